import { z } from 'zod';
import type {
  Destination,
  FlameSlice,
  FolderListing,
  Home,
  LaneBar,
  MemorySeries,
  ProjectOverview,
  RecordingPreview,
  RecordingStatus,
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
  unit: session.extend({ unit }),
  table: session.extend({
    table: z.enum(TABLE_IDS),
    sort: z.object({ key: z.string(), descending: z.boolean() }).optional(),
    filter: z.string().optional(),
    /** A counter from outside the catalogue to add as a column of `fileStats`. */
    counter: z.string().optional(),
    offset: z.int().min(0),
    limit: z.int().min(1).max(1000),
  }),
  flame: session.extend({
    /** A timeline needs a unit. A merged flame covers the whole session without one. */
    layout: z.enum(['timeline', 'merged']),
    unit: unit.nullable(),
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
  unit: UnitDetails;
  table: TablePage;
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
