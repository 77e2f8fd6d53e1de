import type { Compiler, Note } from '../../shared/manifest';
import type { UnitRows } from '../session/unit-rows';

/** A compile that succeeded, and where its output lies. It crosses to a worker, so it is plain data. */
export interface FinishedCompile {
  unit: number;
  compiler: Compiler;
  /** The project's flags and the user's, without Passlight's. */
  flags: string[];
  directory: string;
  sourceRoot: string;
  /** In a scratch folder of its own, with all that the compiler wrote beside it. */
  output: string;
  /** Its stdout and stderr. */
  logFile: string;
  recordingEpochUs: number;
  startUs: number;
  wallUs: number;
  peakBytes: number | null;
  granularityUs: number;
}

/** Adds the compile's rows, and gives the reasons for what it could not add. */
export type Reader = (compile: FinishedCompile, rows: UnitRows) => Note[];

/** What one family of compilers can report, and how to ask for it. */
export interface Toolchain {
  oldestMajorVersion: number;
  /** For `passlight doctor`. */
  reports: string[];
  lacks: string[];
  /** What a reader of any session with this compiler should know. */
  caveats: Note[];
  /** How many files, slowest optimiser time first, are replayed for iteration counts at `stats`. */
  replayedFiles: number;
  /** Fits a project's options to this compiler, for every compile. */
  adapt(options: readonly string[][]): string[];
  timerFlags(granularityUs: number): string[];
  counterFlags(output: string): string[];
  readTimers: Reader;
  readCounters: Reader;
  /** True for the line from which the log is a report and no longer the compiler's messages. */
  startsReport?: (line: string) => boolean;
}
