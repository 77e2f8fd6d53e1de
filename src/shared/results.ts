import { BOOL, NUM, NUM_NULL, type RowOf, STR } from './columns';
import type { MergeRule } from './counter-catalogue';
import type { ExperimentKind } from './improvement';
import type { Compiler, Manifest } from './manifest';
import type { Quantity } from './quantities';
import type { Failure } from './recording-status';
import type { Selection } from './selection';
import type { Panels, RecordSettings, Theme } from './settings';
import type { Cell } from './tables';
import type {
  FrameCategory,
  Origin,
  Phase,
  ProjectKind,
  RemarkKind,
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
  files: { name: string; path: string }[];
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

export interface SessionSummary {
  manifest: Manifest;
  /** From a build's start to its end, or from the first timed compile to the last. */
  elapsedUs: number | null;
  /** These cover the compiles that succeeded. */
  wallUs: number | null;
  cpuUs: number | null;
  /** The base of shares. It is more than `wallUs` where units kept several threads busy. */
  compileUs: number | null;
  /** With repeats, how many runs are as whole as the first, and the least and the most that those figures were in them. */
  spread:
    | ({ runs: number } & Record<'elapsedUs' | 'compileUs' | 'cpuUs', [least: number, most: number] | null>)
    | null;
  instructions: { count: number; files: number } | null;
  phases: { phase: Phase; us: number }[];
  assemblerUs: number;
  /** The time of the units that have no phases, and how many of them are recorded compiles. */
  untimedUs: Record<UnitKind, number>;
  untimedCompiles: number;
  /** The column by which passes are ranked. */
  passMeasure: 'self_us' | 'total_us';
  peak: { bytes: number; file: string } | null;
  /** The most memory in use by all units at one time, from their samples. */
  peakInUse: { bytes: number; atUs: number } | null;
  /** The most units that ran at one time. */
  lanes: number;
  /** Fewer than the lanes where short commands ran beside the build's jobs. */
  jobSlots: number;
  /** The compiles that were planned, of which `compiledCount` succeeded. */
  fileCount: number;
  compiledCount: number;
  linkCount: number;
  /** Generators, archivers and the like. */
  otherCount: number;
  /** The units that `wallUs` covers. An imported one may have no wall time. */
  timedCount: number;
  failures: Failure[];
  iterationMetrics: { metric: string; files: number }[];
  /** For each kind of untimed work, the files that it applies to and those that have it. */
  steps: { step: string; files: number; done: number }[];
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

export const GROWTH_POINT = {
  unit: NUM,
  symbol: STR,
  function: STR,
  file: STR,
  size: NUM,
  count: NUM,
  passUs: NUM_NULL,
  excess: NUM,
  isOutlier: BOOL,
};

export interface GrowthPlot {
  /** Null where no function was timed, and counts stand in for times. */
  expected: { fixedUs: number; usPerInstruction: number } | null;
  /** Outliers first, the largest leading. `excess` is a multiple of the expected time, or of the median count. */
  points: RowOf<typeof GROWTH_POINT>[];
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
  /** True if the value of a secret was replaced in it. */
  hasStandIns: boolean;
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
  arena: { label: string; bytes: number; file: string } | null;
}

export interface FocusedFunction {
  unit: number;
  symbol: string;
  function: string;
  file: string;
  totalUs: number;
}

export interface Finding {
  kind:
    | 'header'
    | 'template'
    | 'function'
    | 'file'
    | 'copies'
    | 'iterations'
    | 'tail'
    | 'memory'
    | 'generic'
    | 'macro'
    | 'versions'
    | 'dependency'
    | 'lto'
    | 'sources'
    | 'unity'
    | 'chain'
    | 'links'
    | 'program';
  /** The kind of change that `improve` can try for it. */
  experiment?: ExperimentKind;
  title: string;
  evidence: string;
  /** What to do about it. */
  advice: string;
  /** The part of the build that is at stake, by which findings rank. */
  weight: number;
  link: { view: 'flame' | 'time' | 'hotspots' | 'memory' | 'build'; tab: string; selected: Selection | null };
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
