import { statSync } from 'node:fs';
import { relative } from 'node:path';
import { glob } from 'tinyglobby';
import { withFile } from '../../platform/open-file';
import { runProgram } from '../../platform/programs';

/** Build tools' own probes, and Cargo's files whose names change with its settings. */
const NOT_DELIVERED = /\/(CMakeFiles|meson-private)\/|-[\da-f]{16}\b|\.(o|rlib|dwo|[gp]ch)$/;
const LINKERS_OWN =
  /^(_end|_edata|_etext|__bss_\w+|__end__|_bss_end__|_init|_fini|_start|__data_start|_IO_stdin_used|__TMC_END__|__dso_handle)$/;

/** The programs and libraries that were written since then. */
export async function artefactsIn(root: string, sinceMs: number): Promise<string[]> {
  const files = await glob('**', { cwd: root, absolute: true, dot: true, followSymbolicLinks: false });
  return files.filter((file) => {
    if (NOT_DELIVERED.test(`/${relative(root, file)}`) || statSync(file).mtimeMs < sinceMs - 20) return false;
    return /^(.ELF|!<arch>|!<thin>)/.test(withFile(file, (open) => open.part(0, 7).toString('latin1')));
  });
}

/** By artefact. Weak symbols are copies of inline functions, which come and go with inlining. Null without nm. */
export async function exportsOf(
  root: string,
  artefacts: readonly string[],
): Promise<Map<string, Set<string>> | null> {
  const exported = new Map<string, Set<string>>();
  for (const file of artefacts) {
    const listed = await runProgram([
      'nm',
      file.endsWith('.a') ? '-g' : '-D',
      '--defined-only',
      '-P',
      file,
    ]).catch(() => null);
    if (listed?.exitCode !== 0) return null;
    // A program's copy of a library's variable has that library's version after one @.
    const names = listed.stdout.match(/^[^\s@]+(@@\S+)?(?= [TDBRCi] )/gm) ?? [];
    exported.set(relative(root, file), new Set(names.filter((name) => !LINKERS_OWN.test(name))));
  }
  return exported;
}

/** Each difference in a sentence, with its symbol. An artefact that is gone has none. */
export function changedExports(
  before: ReadonlyMap<string, Set<string>>,
  after: ReadonlyMap<string, Set<string>>,
): { reason: string; symbol?: string }[] {
  return [...before].flatMap(([file, had]) => {
    const has = after.get(file);
    if (!has) return { reason: `${file} is no longer built.` };
    const only = (own: Set<string>, other: Set<string>, verb: string): { reason: string; symbol: string }[] =>
      [...own]
        .filter((symbol) => !other.has(symbol))
        .map((symbol) => ({ reason: `${file} ${verb} ${symbol}.`, symbol }));
    return [...only(had, has, 'no longer exports'), ...only(has, had, 'now exports')];
  });
}

/** As GNU ld, gold, lld and mold say it. mold names the two objects first, and all demangle. */
const DUPLICATE = /(?:multiple definition of [`']|duplicate symbol: (?:\S+: )*)(?:[^\s(]+::)?(\w+)/;

/** The names, without their scopes, that a link's errors say are defined twice. */
export const duplicatesIn = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => DUPLICATE.exec(line)?.[1] ?? []);

/** A symbol may end in its version, and C++ writes a name after its length. */
export function isSymbolOf(symbol: string, name: string): boolean {
  const [plain = ''] = symbol.split('@');
  return plain === name || (plain.startsWith('_Z') && plain.includes(`${name.length}${name}`));
}
