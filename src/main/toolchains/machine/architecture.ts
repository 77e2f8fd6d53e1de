import type { AssemblyFunction } from '../../formats/assembly';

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
