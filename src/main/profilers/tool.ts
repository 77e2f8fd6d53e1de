import type { InstructionSource, Profiler } from '../../shared/compiler-cost';

/** A program that runs a compile and writes what it saw into `folder`. */
export interface Tool {
  /** Found out by trying, since a kernel or a container can forbid what is installed. */
  works(folder: string): Promise<boolean>;
  wrap(command: readonly string[], folder: string): string[];
  /** What it costs, where that would surprise. */
  warning?: string;
}

export interface InstructionCounter extends Tool {
  source: InstructionSource;
  /** Over the compile's processes. */
  count(folder: string): Promise<number | null>;
}

export interface CompilerProfiler extends Tool {
  profiler: Profiler;
  /** The files that `readProfile` takes. */
  files(folder: string, signal: AbortSignal): Promise<string[]>;
}
