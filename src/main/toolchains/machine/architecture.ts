import type { Compiler } from '../../../shared/manifest';
import type { AssemblyFunction } from '../../formats/assembly';
import { chosenTarget } from '../flag-effects';
import { aarch64 } from './aarch64';
import { x86_64 } from './x86-64';

export interface SpillCounts {
  spills: number;
  fills: number;
}

export interface ProbeCounts {
  fixed: number;
  dynamic: number;
  runtime: number;
}

/** What one processor's code says about a function's frame. */
export interface Architecture {
  name: 'x86-64' | 'AArch64';
  commentMark: string;
  hasFramePointer(code: AssemblyFunction): boolean;
  usesRedZone(code: AssemblyFunction, frameBytes: number): boolean;
  /** From the `Spill` and `Reload` comments that clang writes. */
  clangSpills(code: AssemblyFunction): SpillCounts;
  /** From the `%sfp` comments of `-fverbose-asm`. Null where those miss some, and gcc's RTL has to be read. */
  gccSpills: ((code: AssemblyFunction) => SpillCounts) | null;
  /** From LLVM's machine code after prologue insertion, for a function that has stack probing on. */
  llvmProbes(machineCode: readonly string[]): ProbeCounts;
}

export interface CompileSetup {
  compiler: Compiler;
  /** The project's flags and the user's, without Passlight's. */
  flags: string[];
}

export const targetOf = ({ compiler, flags }: CompileSetup): string => chosenTarget(flags) ?? compiler.target;

/** Null for a target whose assembly Passlight does not read: another processor, or a format other than ELF. */
export function architectureOf(setup: CompileSetup): Architecture | null {
  const target = targetOf(setup);
  const width = setup.flags.findLast((flag) => /^-m(16|x?32|64)$/.test(flag)) ?? '-m64';
  if (width !== '-m64' || /apple|darwin|windows|mingw|cygwin|uefi|x32/.test(target)) return null;
  return /^(x86_64|amd64)/.test(target) ? x86_64 : /^(aarch64|arm64)/.test(target) ? aarch64 : null;
}
