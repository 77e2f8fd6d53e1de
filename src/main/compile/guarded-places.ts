import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { repositoryOf } from '../platform/git';
import { memoise } from '../platform/memoise';
import type { CompileCommand } from '../project/compile-command';
import { physical } from '../platform/files';

const realFolder = memoise((folder) =>
  join(existsSync(folder) ? realpathSync.native(folder) : physical(folder), '/'),
);

const realPlace = memoise((path) => (existsSync(path) ? realpathSync.native(path) : physical(path)));

const projectFolder = memoise((root) => realFolder(repositoryOf(root) ?? root));

/** Any part of a word may be a path: `-Wa,-al=../a.lst`, `-MF/x/a.d`, or a variable's `/x/a.d target`. */
const pathsIn = (word: string): string[] =>
  word
    .split(/[,=:\s]/)
    .concat(word, word.slice(word.indexOf('=') + 1))
    .flatMap((part) => (part.includes('/') ? part.replace(/^-[A-Za-z]+(?=[./])/, '') : []));

/** The starts of the paths that a compile into scratch must leave alone: its project, and all that its command names. */
export function guardedPlaces(
  root: string,
  { directory, source, output, options, env }: CompileCommand,
): string[] {
  const folders = [projectFolder(root), ...[directory, dirname(source), dirname(output)].map(realFolder)];
  const named = [...options.flat(), ...Object.values(env)].flatMap(pathsIn);
  const others = named.map((path) => realPlace(resolve(directory, path)));
  return [...new Set([...folders, ...others.filter((path) => !path.startsWith(folders[0]!))])];
}
