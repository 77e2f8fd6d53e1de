import { groupBy } from '../../../shared/grouping';
import type { Compile } from './changes';
import type { Survey } from './survey';

const LEAST_VALUES = 3;

const macroOf = (option: readonly string[]): string => /^-D(\w+)/.exec(option.join(''))?.[1] ?? '';

/**
 * Takes out of the commands each macro that differs from file to file and that no file mentions, as Kbuild's names of
 * the file are. It would keep every file from sharing flags with another. Gives the names.
 */
export function dropUnusedMacros(compiles: readonly Compile[], survey: Survey): string[] {
  if (survey.units.size < compiles.length) return [];
  const paths = [...new Set([...survey.units.values()].flatMap(({ files }) => [...files.keys()]))];
  const options = compiles.flatMap(({ command }) => command.options).filter(macroOf);
  const values = options.map((option) => option.join('').replace(/^[^=]*/, '')).join();
  const unused = [...groupBy(options, macroOf)]
    .filter(([, own]) => new Set(own.map(String)).size >= LEAST_VALUES)
    .map(([name]) => name)
    .filter((name) => !values.includes(name) && !paths.some((path) => survey.wordsOf(path).all.has(name)));
  for (const { command } of compiles)
    command.options = command.options.filter((option) => !unused.includes(macroOf(option)));
  return unused;
}
