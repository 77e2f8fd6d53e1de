import { readFileSync, writeFileSync } from 'node:fs';
import type { Compiler } from '../../../shared/manifest';
import { clangBitcodeFlags, inGccMode } from '../c-driver';
import { EMBEDDED_LLVM } from '../embedded/version';

/** Above zero for a clang that is newer than the embedded one, and below for an older one. One with statistics optimises its own IR. */
export const versionsAhead = ({ version, countsStatistics }: Compiler): number =>
  countsStatistics ? 0 : Number.parseInt(version) - Number.parseInt(EMBEDDED_LLVM.version);

/** A newer clang's IR is written as text for `lowerIr`, and without its debug records, which LLVM 22 cannot read. */
export const loweringFlags = (compiler: Compiler): string[] =>
  versionsAhead(compiler) > 0 ? ['-S', '-g0'] : [];

/** LLVM 23 gives this attribute a size, and LLVM 22 refuses that. A string's text is left as it is. */
const SIZED_ATTRIBUTE = /("[^"\n]*")| dead_on_return\b(?:\(\d+\))?/g;

/** Prepares the file, and gives the arguments that then rewrite it as bitcode which the embedded LLVM reads. */
export function lowerIr(compiler: Compiler, file: string, target: string): string[] | null {
  const inPlace = [...inGccMode(compiler.path), '-c', `--target=${target}`, '-x', 'ir', file, '-o', file];
  const ahead = versionsAhead(compiler);
  if (ahead > 0) {
    writeFileSync(file, readFileSync(file, 'latin1').replace(SIZED_ATTRIBUTE, '$1'), 'latin1');
    return [...clangBitcodeFlags(), ...inPlace];
  }
  // LLVM 22 refuses the older form of `llvm.coro.end`. At -O0 clang splits coroutines into plain functions, and optimises nothing.
  return ahead < 0 && readFileSync(file).includes('llvm.coro.end')
    ? ['-O0', '-w', '-emit-llvm', ...inPlace]
    : null;
}
