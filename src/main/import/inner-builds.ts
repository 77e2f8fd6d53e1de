import { existsSync, readFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { memoise } from '../platform/memoise';
import { isProbe } from '../project/driver-call';

export const RUN_BY_A_STEP =
  "a build that one of Ninja's steps ran, and whose time that step has. Import its folder by itself";

/** CMake runs small builds of its own while it configures, to probe the compiler and to fetch dependencies. */
export const isOfConfiguring = (folder: string): boolean =>
  isProbe(basename(folder)) || /\/_deps\/[^/]+-subbuild$/.test(folder);

/**
 * For a folder with a Ninja build that has run, gives the test for the builds below it that its steps run, as with
 * CMake's `ExternalProject`.
 */
export function innerBuildsOf(outer: string): ((folder: string) => boolean) | undefined {
  if (!['.ninja_log', 'build.ninja'].every((name) => existsSync(join(outer, name)))) return undefined;
  const textOf = memoise((file) => readFileSync(file, 'utf8'));
  // The commands have the paths from before the folder was moved, so only their ends count.
  return (folder) =>
    ['.ninja_log', 'CMakeCache.txt'].some((name) => existsSync(join(folder, name))) &&
    [' &&', '" &&'].some((end) =>
      textOf(join(outer, 'build.ninja')).includes(`/${relative(outer, folder)}${end}`),
    );
}
