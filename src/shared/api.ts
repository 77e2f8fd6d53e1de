import { z } from 'zod';
import { MERGE_RULES } from './counter-catalogue';
import type {
  BusyLanes,
  CopiedTable,
  Destination,
  Distribution,
  FlameSlice,
  FocusedFunction,
  FolderListing,
  GrowthPlot,
  Home,
  LaneBar,
  MemoryBudget,
  MemorySeries,
  ProjectOverview,
  RecordingPreview,
  RecordingStatus,
  Reproducer,
  SessionCounter,
  SessionSummary,
  Startup,
  UnitDetails,
} from './results';
import { recordSettingsSchema, themeSchema } from './settings';
import { TABLE_IDS, type TablePage } from './tables';
import { REPORT_FORMATS } from './vocabulary';

const path = z.string().min(1);
const nothing = z.object({});
const folder = z.object({ path });
const session = z.object({ session: path });
const unit = z.int().min(0);
const recording = folder.extend({ settings: recordSettingsSchema });

const hotspot = z.object({ unit, symbol: z.string(), metric: z.string() });
export type HotspotId = z.infer<typeof hotspot>;

const tableQuery = z.object({
  table: z.enum(TABLE_IDS),
  sort: z.object({ key: z.string(), descending: z.boolean() }).optional(),
  filter: z.string().optional(),
  /** The columns of a table of counters. By default, all but the compilers' own. */
  counters: z.array(z.string()).max(2000).optional(),
  /** Narrow `functionStats` and `hotspots` to a file, and `fileStats` to a folder. */
  unit: unit.optional(),
  folder: z.string().optional(),
  /** Lists in `statTotals` the counters that have no total too. */
  withAbsent: z.boolean().optional(),
  /** Narrow `hotspots`. */
  metric: z.string().optional(),
  symbol: z.string().optional(),
  worstOfEachFile: z.boolean().optional(),
  /** Narrows `timers`, as `unit` and `symbol` do. Without it the threads are merged. */
  thread: z.int().min(0).optional(),
  /** Ranks `timers` by their time with all that they ran. */
  isCumulative: z.boolean().optional(),
});
export type TableQuery = z.infer<typeof tableQuery>;

/** Every call that a window or a page may make, with the input that it must pass. */
export const INPUT_SCHEMAS = {
  startup: nothing,
  home: nothing,
  setTheme: z.object({ theme: themeSchema }),
  listFolders: z.object({ path: path.nullable() }),
  identify: folder,
  openProject: folder,
  forgetProject: folder,
  previewRecording: recording,
  startRecording: recording,
  recordingStatus: nothing,
  cancelRecording: nothing,
  editSession: session.extend({
    name: z.string().trim().min(1).max(200),
    userNotes: z.string().max(100_000),
  }),
  deleteSession: session,
  summary: session,
  lanes: session,
  busyLanes: session,
  memoryBudget: session,
  focusedFunctions: session,
  focus: session.extend({ focus: z.string().trim().min(1) }),
  unit: session.extend({ unit }),
  table: tableQuery.extend({ session: path, offset: z.int().min(0), limit: z.int().min(1).max(1000) }),
  distribution: tableQuery.extend({ session: path, key: z.string() }),
  copyTable: tableQuery.extend({ session: path, hidden: z.array(z.string()) }),
  counters: session,
  setMergeRule: session.extend({ counter: z.string(), rule: z.enum(MERGE_RULES).nullable() }),
  growthPlot: session.extend({ metric: z.string() }),
  previewRevisit: session,
  deepen: session.extend({ only: z.array(z.string().min(1)) }),
  exportReproducer: session.extend({ hotspot }),
  flame: session.extend({
    /** A timeline needs a unit. A merged flame covers the whole session without one. */
    layout: z.enum(['timeline', 'merged']),
    unit: unit.nullable(),
    /** Narrows a timeline to one function's passes, laid end to end. */
    symbol: z.string().optional(),
    /** Null asks for the whole flame. */
    range: z.object({ fromUs: z.number(), toUs: z.number() }).nullable(),
    pixels: z.int().min(1).max(32_768),
  }),
  memory: session.extend({ unit: unit.nullable() }),
} as const;

interface Outputs {
  startup: Startup;
  home: Home;
  setTheme: null;
  listFolders: FolderListing;
  identify: Destination;
  openProject: ProjectOverview;
  forgetProject: null;
  previewRecording: RecordingPreview;
  startRecording: RecordingStatus;
  recordingStatus: RecordingStatus | null;
  cancelRecording: null;
  editSession: null;
  deleteSession: null;
  summary: SessionSummary;
  lanes: LaneBar[];
  busyLanes: BusyLanes;
  memoryBudget: MemoryBudget;
  focusedFunctions: FocusedFunction[];
  focus: RecordingStatus;
  unit: UnitDetails;
  table: TablePage;
  distribution: Distribution | null;
  copyTable: CopiedTable;
  counters: SessionCounter[];
  setMergeRule: null;
  growthPlot: GrowthPlot;
  previewRevisit: RecordingPreview['steps'];
  deepen: RecordingStatus;
  exportReproducer: Reproducer;
  flame: FlameSlice;
  memory: MemorySeries[];
}

export type Method = keyof typeof INPUT_SCHEMAS;
export type Input<M extends Method> = z.infer<(typeof INPUT_SCHEMAS)[M]>;
export type Output<M extends Method> = Outputs[M];
export type Api = { [M in Method]: (input: Input<M>) => Promise<Output<M>> };

/** Errors cross IPC and HTTP as data, so that their messages arrive unchanged. */
export type Reply<T> = { value: T } | { error: string };

export const exportRequestSchema = session.extend({ format: z.enum(REPORT_FORMATS) });
export type ExportRequest = z.infer<typeof exportRequestSchema>;
