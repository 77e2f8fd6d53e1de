import type { Compiler, Note } from '../../shared/manifest';
import type { Level } from '../../shared/settings';
import type { UnitRows } from '../session/unit-rows';
import type { SourceTree } from './compiler-files';
import type { CompileSetup } from './machine/architecture';

/** A compile that succeeded, and where its output lies. It crosses to a worker, so it is plain data. */
export interface FinishedCompile extends CompileSetup, SourceTree {
  unit: number;
  level: Level;
  directory: string;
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

/** An untimed compile of a file with flags of Passlight's own. */
export interface ExtraCompile {
  output: string;
  flags: string[];
}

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
  /** Finds out by trying what more this compiler can report, which is too slow to do for all that are installed. */
  prepare(compiler: Compiler, hostCompilers: readonly string[]): Promise<Compiler>;
  timerFlags(compiler: Compiler, granularityUs: number): string[];
  /** They run in order and write into `folder`. `readCounters` is given the last. */
  counterCompiles(setup: CompileSetup, folder: string): ExtraCompile[];
  readTimers: Reader;
  readCounters: Reader;
  /** True for the line from which the log is a report and no longer the compiler's messages. */
  startsReport?: (line: string) => boolean;
}
