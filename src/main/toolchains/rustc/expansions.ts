import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { UnitRows } from '../../session/unit-rows';

interface MonoItem {
  name: string;
  instantiation_count: number;
  total_estimate: number;
}

export const genericsFlags = (folder: string): string[] => [
  `-Zdump-mono-stats=${folder}`,
  '-Zdump-mono-stats-format=json',
];

/** rustc names another crate by the first local path to it, which may be a derive's `extern crate serde as _serde` in a `const _`. */
export const withoutAliases = (name: string): string => name.replace(/\b(?:\w+::)*_::_([a-z]\w*::)/g, '$1');

export function storeGenerics(folder: string, rows: UnitRows): void {
  for (const file of existsSync(folder) ? readdirSync(folder) : []) {
    // The file is empty for a crate with no code.
    for (const item of JSON.parse(readFileSync(join(folder, file), 'utf8') || '[]') as MonoItem[])
      rows.add('generics', {
        name: withoutAliases(item.name),
        count: item.instantiation_count,
        size: item.total_estimate,
      });
  }
}

/** A long name has a line to itself, above its uses, lines, mean lines, bytes and mean bytes. */
const MACRO_ROW = /^macro-stats (\S*(?:!|\]))?\s*(?:(\d[\d_]*) +-?[\d_]+ +\S+ +(-?[\d_]+) +\S+)?$/;

/** Reads what `-Z macro-stats` prints. */
export function storeMacroSizes(log: Iterable<string>, rows: UnitRows): void {
  const numberIn = (text: string): number => Number(text.replaceAll('_', ''));
  let name: string | undefined;
  for (const line of log) {
    const [, own, uses, bytes] = MACRO_ROW.exec(line) ?? [];
    name = own ?? name;
    if (name && uses && bytes) rows.add('macros', { name, uses: numberIn(uses), bytes: numberIn(bytes) });
  }
}
