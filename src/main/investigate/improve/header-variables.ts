import { basename } from 'node:path';
import type { Outline } from '../../formats/outline';

/**
 * The static variables of its headers that a unit uses, also through their inline functions. Alone it has its own
 * copy of each, and in a batch it would share that.
 */
export function headerVariablesOf(source: Outline, headers: readonly Outline[]): string[] {
  if (headers.every(({ variables }) => variables.length === 0)) return [];
  const [files, reached] = [[source, ...headers], new Set(['', ...source.mentions.keys()])];
  for (const name of reached)
    for (const { mentions } of files) for (const next of mentions.get(name) ?? []) reached.add(next);
  return headers.flatMap(({ path, variables }) =>
    variables.filter((name) => reached.has(name)).map((name) => `${name} in ${basename(path)}`),
  );
}
