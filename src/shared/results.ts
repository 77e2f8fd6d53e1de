import type { MergeRule } from './counter-catalogue';
import type { Compiler, Manifest } from './manifest';
import type { Quantity } from './quantities';
import type { Selection } from './selection';
import type { Panels, RecordSettings, Theme } from './settings';
import type { Cell } from './tables';
import type {
  FrameCategory,
  Origin,
  Phase,
  ProjectKind,
  RemarkKind,
  Step,
  UnitKind,
  UnitStatus,
} from './vocabulary';

export interface Destination {
  kind: 'project' | 'session';
  path: string;
  /** Where in a session the user last was, as the page gave it. */
  place?: string;
  /** For the folder of an A/B recording, whose new side is the `path`. */
  base?: string;
}

export interface Startup {
  destination: Destination | null;
  theme: Theme;
  panels: Panels;
  warning: string | null;
}

export type LibraryEntry = { path: string } & ({ manifest: Manifest } | { problem: string });

export interface Home {
  samplePath: string;
  recentProjects: string[];
  recentSessions: { path: string; name: string }[];
  library: LibraryEntry[];
}

export interface FolderListing {
  path: string;
  parent: string | null;
  folders: { name: string; path: string }[];
}

export interface ProjectOverview {
  root: string;
  name: string;
  kind: ProjectKind;
  /** What was found, in a sentence. */
  finding: string;
  notes: string[];
  /** Project-relative sources. Until CMake or Meson has run, these are only candidates. */
  files: string[];
  compilers: Compiler[];
  /** Commands that would build the folder as it stands. */
  buildCommands: string[];
  /** What a null `settings.compiler` stands for. */
  defaultCompiler: string;
  settings: RecordSettings;
}

export interface RecordingPreview {
  /** The files that the globs leave in, whether excluded one by one or not. */
  matchingFiles: string[];
  steps: { title: string; commands: string[] }[];
}

export type RecordingStage =
  | 'preparing'
  | 'checking'
  | 'warming'
  | 'searching'
  | 'building'
  | 'reading'
  | 'timing'
  | 'counting'
  | 'replaying'
  | 'measuring'
  | 'sampling'
  | 'profiling'
  | 'saving'
  | 'ended';

export const STAGE_LABELS: Record<RecordingStage, string> = {
  preparing: 'Preparing',
  checking: 'Checking that the sources are unchanged',
  warming: 'Warming up the embedded LLVM',
  searching: 'Looking for the function',
  building: 'Running the build',
  reading: 'Reading the last timers',
  timing: 'Timing compiles',
  counting: 'Collecting counters',
  replaying: 'Replaying the optimiser',
  measuring: 'Counting instructions',
  sampling: 'Sampling the compiler',
  profiling: 'Profiling the compiler',
  saving: 'Saving',
  ended: 'Ended',
};

export const ACTIVITY_LABELS = { recording: 'Recording', deepening: 'Deepening' };

export interface LaneBar {
  lane: number;
  file: string;
  /** What to write on the bar, where the file's name would not tell it from others, as with a crate. */
  label?: string | null;
  kind?: UnitKind;
  startUs: number;
  wallUs: number;
  /** `followUp` is untimed work on a file: its counters or its replay. */
  status: UnitStatus | 'running' | 'followUp';
  unit: number | null;
}

export interface Failure {
  file: string;
  message: string;
}

export interface RecordingStatus {
  /** A deepening adds to a session that is already there. */
  kind: keyof typeof ACTIVITY_LABELS;
  projectRoot: string;
  /** The session's folder, once it exists. */
  session: string | null;
  /** In an A/B recording, the other side's folder. `session` is the new side's. */
  base: string | null;
  warnings: string[];
  stage: RecordingStage;
  outcome: 'complete' | 'cancelled' | 'error' | null;
  error: string | null;
  stepsDone: number;
  stepsTotal: number;
  elapsedUs: number;
  /** Null until a compile has finished to estimate from. */
  remainingUs: number | null;
  lanes: number;
  bars: LaneBar[];
  /** True if a compile failed, or its timers or counters could not be read. */
  isPartial: boolean;
  /** The exit status of the user's build, once it has ended. */
  buildStatus: number | null;
  /** The end of what the build has printed, where that does not go to a terminal. */
  buildOutput: string;
  failureCount: number;
  /** The first few failures; the session keeps them all. */
  failures: Failure[];
}

export interface SessionSummary {
  manifest: Manifest;
  /** From the start of the first timed compile to the end of the last. */
  elapsedUs: number | null;
  /** These cover the compiles that succeeded. */
  wallUs: number | null;
  cpuUs: number | null;
  instructions: { count: number; files: number } | null;
  phases: { phase: Phase; us: number }[];
  peak: { bytes: number; file: string } | null;
  /** The most memory in use by all units at one time, from their samples. */
  peakInUse: { bytes: number; atUs: number } | null;
  /** The most units that ran at one time. */
  lanes: number;
  linkCount: number;
  /** The units that `wallUs` covers. An imported one may have no wall time. */
  timedCount: number;
  failures: Failure[];
  iterationMetrics: { metric: string; files: number }[];
  /** For each kind of untimed work, the files that it applies to and those that have it. */
  steps: { step: Step; files: number; done: number }[];
}

export interface SessionCounter {
  name: string;
  /** Empty if the session has no value of it. */
  origins: Origin[];
  byFunction: boolean;
  /** The rule in force, and the one that holds unless the user overrides it. */
  rule: MergeRule;
  ownRule: MergeRule;
}

export interface Distribution {
  count: number;
  zeros: number;
  mean: number;
  median: number;
  p90: number;
  p99: number;
  max: number;
  isWhole: boolean;
  bins: { from: number; below: number; count: number }[];
}

export interface GrowthPlot {
  /** Null where no function was timed, and counts stand in for times. */
  expected: { fixedUs: number; usPerInstruction: number } | null;
  /** Outliers first, the largest leading. `excess` is a multiple of the expected time, or of the median count. */
  points: {
    unit: number;
    symbol: string;
    function: string;
    file: string;
    size: number;
    count: number;
    passUs: number | null;
    excess: number;
    isOutlier: boolean;
  }[];
  /** The functions of which the points are a sample. */
  total: number;
}

export interface CopiedTable {
  text: string;
  rowCount: number;
  isWhole: boolean;
}

export interface Reproducer {
  folder: string;
  files: string[];
  recordedCount: number;
  /** What its script printed when Passlight ran it. */
  count: number;
}

export interface UnitDetails {
  unit: number;
  file: string;
  status: UnitStatus;
  message: string | null;
  kind: UnitKind;
  peakBytes: number | null;
  /** The phase, and the pass if one can be named, in which sampled memory reached its height. */
  peakPlace: string | null;
  hasTimeline: boolean;
  /** Empty unless there are several. */
  threads: { thread: number; name: string }[];
}

export interface MemorySeries {
  name: string;
  points: [atUs: number, bytes: number][];
}

/** How many units were running, as a mean over each of equal periods. */
export interface BusyLanes {
  periodUs: number;
  means: number[];
}

export interface MemoryBudget {
  /** The units that were running when most memory was in use, with their part of it. */
  atPeak: { unit: number; file: string; bytes: number }[];
  /** Each unit's peak, largest first, as far as any number of jobs needs. */
  peaks: number[];
  arena: { bytes: number; file: string } | null;
}

export interface FocusedFunction {
  unit: number;
  symbol: string;
  function: string;
  file: string;
  totalUs: number;
}

export interface Finding {
  kind: 'header' | 'template' | 'function' | 'file' | 'copies' | 'iterations' | 'tail' | 'memory';
  title: string;
  evidence: string;
  /** The part of the build that is at stake, by which findings rank. */
  weight: number;
  link: { view: 'flame' | 'time' | 'hotspots' | 'memory'; tab: string; selected: Selection };
}

export interface Fact {
  label: string;
  value: number;
  quantity: Quantity;
}

export interface SelectionFacts {
  title: string;
  category: FrameCategory | null;
  /** A function's file, or an instantiation's family. */
  owner: { name: string; selection: Selection } | null;
  facts: Fact[];
}

export interface LineRemark {
  line: number;
  kind: RemarkKind;
  pass: string | null;
  message: string;
}

export interface SourceFile {
  file: string;
  line: number | null;
  /** `unknown` is a file that was written after a recording which kept no digest of it. */
  state: 'same' | 'changed' | 'unknown' | 'gone' | 'withheld' | 'large';
  text: string | null;
  /** True where no compiler gave the line, and it was found by searching for the name. */
  isFoundByName: boolean;
  counters: Fact[];
  remarks: LineRemark[];
}

export type Source = SourceFile | { absence: string };

export interface TreemapFile {
  /** Null where the entry stands for the smallest files of a folder. */
  unit: number | null;
  path: string;
  value: number;
  /** The category that has most of its time. */
  category: FrameCategory;
}

export interface SqlAnswer {
  columns: string[];
  rows: Cell[][];
  isWhole: boolean;
  elapsedUs: number;
}

/** How many of an import's files have been read. The total is 0 until they have all been found. */
export interface ImportStatus {
  done: number;
  total: number;
}
