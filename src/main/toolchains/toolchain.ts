import type { Compiler, Note } from '../../shared/manifest';
import type { Phase, UnitKind } from '../../shared/vocabulary';
import type { Diversion } from '../platform/linux/file-watch';
import type { Additions } from '../platform/linux/interception';
import type { UnitRows } from '../session/unit-rows';
import type { SourceTree } from './compiler-files';
import type { CompileSetup } from './machine/target';

/** What a unit's timed run measured, to which the timers of a later compile are fitted. */
export interface Headline {
  startUs: number;
  wallUs: number;
  phases: Partial<Record<Phase, number>>;
  /** When its memory peaked and, if it had a timeline, where. */
  peak: { atUs: number; phase: string | null; pass: string | null; symbol: string | null } | null;
}

/** A compile that succeeded, and where its output lies. It crosses to a worker, so it is plain data. */
export interface FinishedCompile extends CompileSetup, SourceTree {
  unit: number;
  /** As in the manifest. */
  sourceFolder?: string;
  directory: string;
  /** In a scratch folder of its own, with all that the compiler wrote beside it. */
  output: string;
  /** Its stdout and stderr. */
  logFile: string;
  readsFile: string;
  recordingEpochUs: number;
  startUs: number;
  wallUs: number;
  peakBytes: number | null;
  granularityUs: number;
  kind: UnitKind;
  /** True if a later compile is to give the events that this one's trace lacks. */
  tracesAgain: boolean;
  /** Present in that later compile. */
  headline?: Headline;
  /** Under a focus, short events are spans too. */
  keepsEveryEvent: boolean;
  /** On the recording's clock, the sample at which memory reached its height, and the one before it. */
  peakWindow: { fromUs: number; toUs: number } | null;
}

/** Adds the compile's rows, and gives the reasons for what it could not add. */
export type Reader = (compile: FinishedCompile, rows: UnitRows) => Note[];

/** An untimed compile of a file with flags of Passlight's own. */
export interface ExtraCompile {
  output: string;
  flags: string[];
  /** True to note when each line of its log came. */
  stampsLines?: boolean;
  env?: Record<string, string>;
}

export interface CounterSetup extends CompileSetup {
  /** False only if no file that the unit reads has this text. */
  mayMention: (text: string) => boolean;
}

/** A stored command, as it is to run with its output in scratch. */
export interface ScratchCompile {
  compiler: Compiler;
  /** With Passlight's own. */
  flags: readonly string[];
  source: string;
  directory: string;
  /** What the build's side files are named after. */
  auxiliaryName?: string;
  output: string;
}

export interface SideFiles {
  flags?: string[];
  diversion?: Diversion;
}

/** A call in the user's own build, whose output stays where the build wants it. */
export interface WrappedCompile extends CompileSetup {
  directory: string;
  env: Record<string, string>;
  output: string;
  /** `readTimers` will be given this as the output, and must find the timers beside it. */
  scratchOutput: string;
  granularityUs: number;
}

/** How to get the timers of such a call without changing what it builds. */
export interface WrappedTimers extends Omit<Additions, 'watch'> {
  /** Matches the trace's path, which the compiler may think lies among the build's files. It is written to scratch. */
  tracePattern?: string;
  /** A trace that the build asked for, which is copied to scratch. */
  ownTrace?: { from: string; to: string };
  /** True where the call runs without timers, which a later compile gives. */
  isUntimed?: boolean;
  /** Where the build's own flags decide it. */
  granularityUs?: number;
  notes?: Note[];
}

/** How a compiler whose LTO objects lld cannot read has its passes timed, in a second link. */
export interface OwnLto {
  whyUntimed(compiler: Compiler): string | null;
  timerFlags(compiler: Compiler, cores: number): string[];
  readTimers: Reader;
}

/** `buildHelpers` is for Passlight's own small programs in C. `traceEveryEvent` holds at any granularity. */
type Ability =
  | 'runAsProcess'
  | 'buildHelpers'
  | 'preprocess'
  | 'printIr'
  | 'trackPassMemory'
  | 'traceEveryEvent'
  | 'useJobserver';

/** What one family of compilers can report, and how to ask for it. */
export interface Toolchain {
  oldestVersion: string;
  /** For `passlight doctor`. */
  reports: string[];
  lacks: string[];
  /** What a reader of any session with this compiler should know. */
  caveats: Note[];
  /** How many files, slowest optimiser time first, are replayed for iteration counts at `stats`. */
  replayedFiles: number;
  can: Partial<Record<Ability, boolean>>;
  /** How to install it, and how to record with it. For `passlight doctor`. */
  debianPackage?: string;
  usage?: string;
  /** For a compiler that gives a timeline only with more installed: the command that would add it, or null if it is there. */
  timelineNeeds?: (compiler: Compiler) => string | null;
  ownLto?: OwnLto;
  /** Have the compile write its unoptimised IR, for a compiler that is built on LLVM. */
  bitcodeFlags?: (output: string) => string[];
  /** For IR that the embedded LLVM cannot read as it is: more flags for that compile, and the arguments that then rewrite it in place. */
  lowering?: {
    flags(compiler: Compiler): string[];
    rewrite(compiler: Compiler, file: string, target: string): string[] | null;
  };
  /** Has the driver print the target that it would give LLVM. */
  tripleFlag?: string;
  /** True where a compile with these flags has no code. */
  leavesNothingToCount?: (flags: readonly string[]) => boolean;
  /** Fits a project's options to this compiler, for every compile. */
  adapt(options: readonly string[][], compiler: Compiler): string[];
  /** What has the compile write its other files to scratch too, and still make the same code. Throws if nothing can. */
  placeSideFiles?(compile: ScratchCompile): SideFiles;
  /** Finds out by trying what more this compiler can report, which is too slow to do for all that are installed. */
  prepare(compiler: Compiler, hostCompilers: readonly string[]): Promise<Compiler>;
  /** For a driver that takes another spelling than Passlight's flags have. `flags` are the project's. */
  spellOwnFlags?: (program: string, flags: readonly string[], own: readonly string[]) => readonly string[];
  commandLine(program: string, flags: readonly string[], source: string, output: string): string[];
  /** True where timers would slow a compile or change its output, so that they get a compile of their own. */
  timesApart?: (compiler: Compiler) => boolean;
  /** Has a compile with these flags keep in `folder` what it would keep in the user's own cache. */
  cacheEnv?: (flags: readonly string[], folder: string) => Record<string, string>;
  /** Gives the reason where a second compile with these flags may not do the timed one's work. */
  whyNotTraced?: (flags: readonly string[]) => Note | false;
  /** True where a coarse trace of this source cannot be read right, so that no level goes without the full one. */
  needsEveryEvent?: (compiler: Compiler, source: string) => boolean;
  /** Options for a call's later compiles, so that what they need does not change its symbols. */
  keepSymbols?: (compiler: Compiler, flags: readonly string[], env: Record<string, string>) => string[][];
  /** `again` is given for a unit's second run, with the cores that its timed one kept busy. */
  timerFlags(
    compiler: Compiler,
    granularityUs: number,
    again?: { cores: number; flags: readonly string[] },
  ): string[];
  /** For the compile that is only for timers. */
  traceEnv?: Record<string, string>;
  /** Gives the reason where there can be no timers. */
  wrapTimers(compile: WrappedCompile): WrappedTimers | string;
  /** Have the compile list the files that it reads in `list`, and with `isAlone` do nothing else. */
  dependencyFlags(list: string, isAlone: boolean): string[];
  /** They run in order and write into `folder`. `readCounters` is given the last. */
  counterCompiles(setup: CounterSetup, folder: string): ExtraCompile[];
  readTimers: Reader;
  readCounters: Reader;
  /** The compiler's messages in its log, without the reports that Passlight asked for. By default, every line. */
  messagesIn?(log: Iterable<string>): Iterable<string>;
}
