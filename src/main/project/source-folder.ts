import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { foldersUpFrom, pathWithin, realPathOf } from '../platform/files';
import { repositoryOf } from '../platform/git';

/** The file in which CMake, Meson and Autoconf each say what they configured. */
const RECORDS: [file: string, source: RegExp][] = [
  ['CMakeCache.txt', /^CMAKE_HOME_DIRECTORY:INTERNAL=([^\r\n]+)/m],
  ['meson-info/meson-info.json', /"source": "([^"]+)/],
  ['config.status', /^srcdir='([^']+)/m],
];

const PROJECT_FILES = ['CMakeLists.txt', 'meson.build', 'configure'];

/** The folder from which this one was configured, if it is the top of a build folder. */
export function configuredFrom(folder: string): string | undefined {
  const [file, pattern] = RECORDS.find(([name]) => existsSync(join(folder, name))) ?? [];
  const source = file && pattern?.exec(readFileSync(join(folder, file), 'utf8'))?.[1];
  return source && realPathOf(resolve(folder, source));
}

/** For a build folder apart from its sources, or a part of one that has a Makefile, the folder of those. */
export function sourceFolderOf(folder: string): string | undefined {
  // The copy of a project that was built in place still names the original.
  if (PROJECT_FILES.some((name) => existsSync(join(folder, name)))) return undefined;
  const source = configuredFrom(folder);
  if (source) return pathWithin(folder, source) === null ? source : undefined;
  const hasOuter = dirname(folder) !== folder && existsSync(join(folder, 'Makefile'));
  return hasOuter ? sourceFolderOf(dirname(folder)) : undefined;
}

const CARGO_MANIFEST = z.object({ workspace: z.object({ exclude: z.array(z.string()).default([]) }) });

/** Cargo tells what is wrong with a manifest, and says it better. */
function workspaceIn(folder: string): { exclude: string[] } | undefined {
  try {
    return CARGO_MANIFEST.parse(parse(new TextDecoder().decode(readFileSync(join(folder, 'Cargo.toml')))))
      .workspace;
  } catch {
    return undefined;
  }
}

/** For a member of a Cargo workspace, the folder of that. Cargo reads profiles only there. */
export function workspaceAround(folder: string): string | undefined {
  const top = existsSync(join(folder, 'Cargo.toml')) ? foldersUpFrom(folder).find(workspaceIn) : undefined;
  if (!top || top === folder) return undefined;
  return workspaceIn(top)!.exclude.some((path) => pathWithin(resolve(top, path), folder) !== null)
    ? undefined
    : top;
}

/** Where the root is only a part of the user's code, the folder of all of it. A checkout of the home folder holds libraries too. */
export function sourcesAround(root: string): string | undefined {
  const top = repositoryOf(root);
  return (
    sourceFolderOf(root) ??
    workspaceAround(root) ??
    (top && ![root, homedir(), '/'].includes(top) ? top : undefined)
  );
}
