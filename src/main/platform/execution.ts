/** How one run of a compiler went. Times are microseconds; those named `Epoch` count from 1970. */
export interface Execution {
  /** Null on success, otherwise how the run ended. */
  failure: string | null;
  startEpochUs: number;
  wallUs: number;
  cpuUs: number | null;
  peakBytes: number | null;
  /** The part of the largest sample that files back. */
  mappedBytes?: number;
  /** Counted from the start of the run. */
  samples: [afterUs: number, bytes: number][];
  /** The guarded paths that it tried to change, as bytes. Absent where there was no guard. */
  discarded?: string[];
  /** True for a build's call that could not run with Passlight's additions. The figures are of a run without them. */
  ranPlainly?: boolean;
}

export const SAMPLE_INTERVAL_US = 10_000;

export const epochUs = (): number => Date.now() * 1000;

export function describeExit(exitCode: number | null, signal: string | null): string | null {
  if (exitCode === 0) return null;
  if (signal === null) return `The compiler exited with status ${String(exitCode)}.`;
  return `The compiler was stopped by ${signal}${signal === 'SIGKILL' ? ', perhaps for lack of memory' : ''}.`;
}
