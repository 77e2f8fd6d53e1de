import * as z from 'zod';
import type { Bisection } from './bisection';
import {
  BREAKDOWNS,
  type Comparison,
  GEOMEAN_PARTS,
  type HistoryPoint,
  type RelatedSession,
} from './comparison';
import type { CompilerProfile } from './compiler-cost';
import { MERGE_RULES } from './counter-catalogue';
import { type FlameHits, type FlameSlice, flameSourceSchema, type MemorySeries, rangeSchema } from './flames';
import { type Improvement, improveOptionsSchema } from './improvement';
import type { LaneBar, RecordingStatus } from './recording-status';
import type { Reduction } from './reduction';
import { EXPORT_FORMATS } from './reports';
import type {
  BusyLanes,
  CopiedTable,
  Destination,
  Distribution,
  Finding,
  FocusedFunction,
  FolderListing,
  GrowthPlot,
  Home,
  ImportStatus,
  MemoryBudget,
  ProjectOverview,
  RecordingPreview,
  Reproducer,
  SelectionFacts,
  SessionCounter,
  SessionSummary,
  Source,
  SqlAnswer,
  Startup,
  TreemapFile,
  UnitDetails,
} from './results';
import { selectionSchema, subjectSchema } from './selection';
import { panelsSchema, recordSettingsSchema, themeSchema } from './settings';
import { scenarioSchema, type Simulation } from './simulation';
import { TABLE_IDS, type TablePage } from './tables';

const path = z.string().min(1);
const nothing = z.object({});
const folder = z.object({ path });
const session = z.object({ session: path });
/** `trust` is true once the user has seen what the session would run, and has agreed. */
const toRun = session.extend({ trust: z.boolean().optional() });
const unit = z.int().min(0);
const selected = session.extend({ selection: selectionSchema });
const recording = folder.extend({ settings: recordSettingsSchema });

const hotspot = z.object({ unit, symbol: z.string(), metric: z.string() });
export type HotspotId = z.infer<typeof hotspot>;

export const sortSchema = z.object({ key: z.string(), descending: z.boolean() });

const tableQuery = z.object({
  table: z.enum(TABLE_IDS),
  sort: sortSchema.optional(),
  filter: z.string().optional(),
  /** Puts the rows whose whole name is the filter first. */
  isExactFirst: z.boolean().optional(),
  /** The columns of a table of counters. By default, all but the compilers' own. */
  counters: z.array(z.string()).max(2000).optional(),
  /** Narrow `functionStats` and `hotspots` to a file, and `fileStats` to a folder. */
  unit: unit.optional(),
  folder: z.string().optional(),
  /** Lists in `statTotals` the counters that have no total too. */
  withAbsent: z.boolean().optional(),
  /** Narrow `hotspots`. In `changes`, the metric is what is compared. */
  metric: z.string().optional(),
  symbol: z.string().optional(),
  worstOfEachFile: z.boolean().optional(),
  /** Narrows `timers`, as `unit` and `symbol` do. Without it the threads are merged. */
  thread: z.int().min(0).optional(),
  /** Ranks `timers` by their time with all that they ran. */
  isCumulative: z.boolean().optional(),
  /** Lists in `headers` the system headers that only other system headers include. */
  withInternals: z.boolean().optional(),
  /** The critical path has each step's part of it, also where that is its whole time. */
  withOnPath: z.boolean().optional(),
  /** What the tables of the details panel are about. */
  of: selectionSchema.optional(),
  /** The stacks that `frames` lists. */
  flame: flameSourceSchema.optional(),
  /** Narrows the compiler's profile, whose callers and callees are those of `symbol`. */
  units: z.array(unit).optional(),
  /** The session that `changes` compares with, what its rows are, and whether they are the added and removed ones. */
  base: path.optional(),
  by: z.enum(BREAKDOWNS).optional(),
  geomeanBy: z.enum(GEOMEAN_PARTS).optional(),
  isOneSided: z.boolean().optional(),
});
export type TableQuery = z.infer<typeof tableQuery>;

const shownTable = z.object({ title: z.string(), query: tableQuery, hidden: z.array(z.string()) });
export type ShownTable = z.infer<typeof shownTable>;

/** A report of the session, unless it is of a query's result, of what a view shows, or of a comparison with `base`. */
export const exportRequestSchema = session.extend({
  format: z.enum(EXPORT_FORMATS),
  sql: z.string().optional(),
  view: shownTable.optional(),
  base: path.optional(),
  geomeanBy: z.enum(GEOMEAN_PARTS).optional(),
});
export type ExportRequest = z.infer<typeof exportRequestSchema>;

/** Every call that a window or a page may make, with the input that it must pass. */
export const INPUT_SCHEMAS = {
  startup: nothing,
  home: nothing,
  setTheme: z.object({ theme: themeSchema }),
  setPanels: z.object({ panels: panelsSchema }),
  listFolders: z.object({ path: path.nullable() }),
  identify: folder,
  import: z.object({ paths: z.array(path).min(1), isDropped: z.boolean() }),
  importStatus: nothing,
  cancelImport: nothing,
  openProject: folder,
  forgetProject: folder,
  previewRecording: recording,
  startRecording: recording,
  recordingStatus: nothing,
  cancelRecording: nothing,
  editSession: session.extend({
    name: z.string().trim().min(1).max(200).optional(),
    userNotes: z.string().max(100_000).optional(),
  }),
  deleteSession: session,
  rememberPlace: session.extend({ place: z.string().max(100_000) }),
  summary: session,
  findings: session,
  describe: selected,
  source: selected,
  editor: nothing,
  setEditor: z.object({ command: z.string().trim() }),
  openInEditor: selected,
  treemap: session.extend({ weight: z.enum(['time', 'memory']) }),
  runSql: session.extend({ sql: z.string(), id: z.uuid() }),
  cancelSql: z.object({ id: z.uuid() }),
  sqlViews: session,
  lanes: session,
  busyLanes: session,
  simulate: scenarioSchema.extend({ session: path }),
  sourceFiles: session.extend({ typed: z.string() }),
  memoryBudget: session,
  focusedFunctions: session,
  focus: toRun.extend({ focus: z.string().trim().min(1) }),
  unit: session.extend({ unit }),
  table: tableQuery.extend({ session: path, offset: z.int().min(0), limit: z.int().min(1).max(1000) }),
  prepareTables: z.object({ session: path, tables: z.array(tableQuery.shape.table) }),
  locateRow: tableQuery.extend({ session: path, subject: subjectSchema }),
  distribution: tableQuery.extend({ session: path, key: z.string() }),
  copyTable: tableQuery.extend({ session: path, hidden: z.array(z.string()) }),
  counters: session,
  setMergeRule: session.extend({ counter: z.string(), rule: z.enum(MERGE_RULES).nullable() }),
  growthPlot: session.extend({ metric: z.string() }),
  previewRevisit: session,
  resume: toRun,
  deepen: toRun.extend({ only: z.array(z.string().min(1)) }),
  exportReproducer: toRun.extend({ hotspot }),
  flame: flameSourceSchema.extend({
    session: path,
    /** Null asks for the whole flame. */
    range: rangeSchema.nullable(),
    pixels: z.int().min(1).max(32_768),
    /** The lanes in view. The others get only their units. */
    lanes: z.object({ first: z.int(), last: z.int() }).optional(),
  }),
  flameHits: flameSourceSchema.extend({ session: path, index: z.int().min(0) }),
  memory: session.extend({ unit: unit.nullable() }),
  compilerProfile: session.extend({ units: z.array(unit) }),
  relatedSessions: session,
  comparison: session.extend({ base: path, geomeanBy: z.enum(GEOMEAN_PARTS).optional() }),
  history: session.extend({ metric: z.string() }),
  checkExport: exportRequestSchema,
  startImprove: toRun.extend({ options: improveOptionsSchema }),
  storedImprovement: session,
  startBisect: toRun.extend({
    good: z.string(),
    bad: z.string(),
    metric: z.string(),
    percent: z.number().min(0),
  }),
  startReduce: toRun.extend({ hotspot, budgetMinutes: improveOptionsSchema.shape.budgetMinutes }),
  investigation: nothing,
  cancelInvestigation: nothing,
} as const;

interface Outputs {
  startup: Startup;
  home: Home;
  setTheme: null;
  setPanels: null;
  listFolders: FolderListing;
  identify: Destination;
  import: Destination;
  importStatus: ImportStatus;
  cancelImport: null;
  openProject: ProjectOverview;
  forgetProject: null;
  previewRecording: RecordingPreview;
  startRecording: RecordingStatus;
  recordingStatus: RecordingStatus | null;
  cancelRecording: null;
  editSession: null;
  deleteSession: null;
  rememberPlace: null;
  summary: SessionSummary;
  findings: Finding[];
  describe: SelectionFacts;
  source: Source;
  editor: { chosen: string; found: string | null };
  setEditor: null;
  openInEditor: null;
  treemap: TreemapFile[];
  runSql: SqlAnswer;
  cancelSql: null;
  sqlViews: Record<string, string[]>;
  lanes: LaneBar[];
  busyLanes: BusyLanes;
  simulate: Simulation;
  sourceFiles: string[];
  memoryBudget: MemoryBudget;
  focusedFunctions: FocusedFunction[];
  focus: RecordingStatus;
  unit: UnitDetails;
  table: TablePage;
  prepareTables: null;
  locateRow: number | null;
  distribution: Distribution | null;
  copyTable: CopiedTable;
  counters: SessionCounter[];
  setMergeRule: null;
  growthPlot: GrowthPlot;
  previewRevisit: RecordingPreview['steps'];
  resume: RecordingStatus;
  deepen: RecordingStatus;
  exportReproducer: Reproducer;
  flame: FlameSlice;
  flameHits: FlameHits;
  memory: MemorySeries[];
  compilerProfile: CompilerProfile | null;
  relatedSessions: RelatedSession[];
  comparison: Comparison;
  history: { metric: string; points: HistoryPoint[] };
  checkExport: null;
  startImprove: Improvement;
  storedImprovement: Improvement | null;
  startBisect: Bisection;
  startReduce: Reduction;
  investigation: Improvement | Bisection | Reduction | null;
  cancelInvestigation: null;
}

export type Method = keyof typeof INPUT_SCHEMAS;
export type Input<M extends Method> = z.infer<(typeof INPUT_SCHEMAS)[M]>;
export type Output<M extends Method> = Outputs[M];

/** Errors cross IPC and HTTP as data, so that their messages arrive unchanged. */
export type Reply<T> = { value: T } | { error: string };
