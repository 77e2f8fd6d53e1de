import * as z from 'zod';
import { INSTRUCTION_SOURCES, PROFILERS } from './compiler-cost';
import { MERGE_RULES } from './counter-catalogue';
import { IMPORT_FORMAT_IDS } from './import-formats';
import { plural } from './quantities';
import { recordSettingsSchema } from './settings';
import { COMPILER_FAMILIES, PHASES, PROJECT_KINDS, SESSION_FAMILIES, SIDES } from './vocabulary';

export const OLDEST_SESSION_FORMAT = 3;
export const SESSION_FORMAT_VERSION = 4;

const compilerSchema = z.object({
  family: z.enum(COMPILER_FAMILIES),
  /** What `units.compiler` holds, such as `clang 19.1.7`. */
  label: z.string(),
  version: z.string(),
  target: z.string(),
  path: z.string(),
  /** True for a clang whose LLVM was built with statistics. */
  countsStatistics: z.boolean().optional(),
  /** The plugin that gave a gcc its timeline. */
  timelinePlugin: z.string().optional(),
  /** True for a gcc that probes the stack unasked, as Ubuntu's does. */
  probesByDefault: z.boolean().optional(),
  /** True for a rustc whose symbols have the legacy mangling, unless it is asked for another. */
  manglesLegacy: z.boolean().optional(),
});
export type Compiler = z.infer<typeof compilerSchema>;

/** An imported compiler has an empty version, target and path. */
const sessionCompilerSchema = compilerSchema.extend({ family: z.enum(SESSION_FAMILIES) });
export type SessionCompiler = z.infer<typeof sessionCompilerSchema>;

const hostSchema = z.object({
  name: z.string(),
  system: z.string(),
  cpu: z.string(),
  cores: z.int(),
  memoryBytes: z.number(),
});

const importedSchema = z.object({
  formats: z.array(z.enum(IMPORT_FORMAT_IDS)),
  /** The hosts of the sessions that went into it. A log does not describe its host. */
  hosts: z.array(hostSchema),
  phases: z.array(z.enum(PHASES)),
  hasTimelines: z.boolean(),
  /** False unless the units' starts are all on one clock, without which nothing can be said of what ran together. */
  sharesClock: z.boolean(),
});

/** What is missing or approximate, why, and what to do about it. */
const noteSchema = z.object({
  topic: z.enum([
    'project',
    'timers',
    'headers',
    'functions',
    'memory',
    'counters',
    'iterations',
    'compiler',
    'import',
  ]),
  text: z.string(),
  /** Present where the note says how far a step has come, so that a deepening replaces it. */
  step: z.string().optional(),
  /** The counters whose absence the note explains, or the prefixes of their sets. */
  counters: z.array(z.string()).optional(),
  /** True where the note says that the session lacks some of its build's units. */
  missesUnits: z.boolean().optional(),
  /** True for what holds of every session of its kind, and so is said only beside what it explains. */
  isUsual: z.boolean().optional(),
  /** True for the note which says that the compiles waited for a processor. */
  saysBusy: z.boolean().optional(),
  /** True for the note which says that the recording was stopped and resumed. */
  saysResumed: z.boolean().optional(),
  /** Present where the note holds for some files only. */
  files: z.object({ count: z.int(), examples: z.array(z.string()) }).optional(),
});
export type Note = z.infer<typeof noteSchema>;

export const EXAMPLE_FILES_PER_NOTE = 3;

/** Such a note says only how many files a step has reached, which a view's coverage bar shows. */
export const isCoverageNote = ({ step, files }: Note): boolean => step !== undefined && !files;

/** The notes that say what a session lacks of its build. They qualify every figure, and so come first. */
export const gapNotes = ({ notes }: Manifest): Note[] => notes.filter(({ missesUnits }) => missesUnits);

/** The notes that tell how this recording went. What its level or its compiler never collects is said at the empty column. */
export const ownNotes = ({ notes, state }: Manifest): Note[] =>
  notes.filter((note) => {
    // Pass times without the short events are not an empty column, and so need their note.
    const isOfLevel = isCoverageNote(note) && note.topic !== 'timers' && state === 'complete';
    const explainsColumns = note.counters !== undefined && note.step === undefined;
    return !note.isUsual && !isOfLevel && !explainsColumns;
  });

/** Wall times then say more of the machine than of the build, so totals and shares are in CPU time. */
export const wasBusy = ({ notes }: Manifest): boolean => notes.some(({ saysBusy }) => saysBusy);

export function noteText({ text, files }: Note): string {
  if (!files) return text;
  const rest = files.count - files.examples.length;
  return `${text} (${files.examples.join(', ')}${rest > 0 ? ` and ${plural(rest, 'more file')}` : ''})`;
}

export const manifestSchema = z.object({
  formatVersion: z.int().min(OLDEST_SESSION_FORMAT).max(SESSION_FORMAT_VERSION),
  passlightVersion: z.string(),
  name: z.string(),
  userNotes: z.string(),
  /** `cancelled` is a stop that was asked for; `interrupted` is any other early end. A `partial` one ran to its end and lacks units. */
  state: z.enum(['recording', 'complete', 'cancelled', 'interrupted', 'partial']),
  /** The zero of every time in the session. */
  startedAt: z.iso.datetime(),
  projects: z.array(
    z.object({
      name: z.string(),
      root: z.string(),
      /** Holds the user's own code where the root does not: the sources of a build folder, a Cargo workspace or a checkout. */
      sourceFolder: z.string().optional(),
      kind: z.enum(PROJECT_KINDS),
      gitCommit: z.string().nullable(),
    }),
  ),
  compilers: z.array(sessionCompilerSchema),
  /** Redacted. The real ones are in the table `originals`, where they differ. */
  options: recordSettingsSchema,
  /** Present in the two sessions of an A/B recording, which share `startedAt`. */
  side: z.enum(SIDES).optional(),
  /** In a shard, of all the units that were shared out. Shards of one recording have the same. */
  wholeDigest: z.string().optional(),
  instructionSource: z.enum(INSTRUCTION_SOURCES).optional(),
  profiler: z.enum(PROFILERS).optional(),
  mergeRules: z.record(z.string(), z.enum(MERGE_RULES)).default({}),
  /** Null in an import, unless all of it is known to come from one machine. */
  host: hostSchema.nullable(),
  imported: importedSchema.optional(),
  /** Shows that the session was made with this data folder. See session/seal.ts. */
  seal: z.string().optional(),
  units: z.object({ planned: z.int(), ok: z.int(), failed: z.int(), wallUs: z.number() }),
  notes: z.array(noteSchema),
  /** True once every run of a build is stored. */
  hasBuildEnded: z.boolean().optional(),
  /** The end of what a build printed, where that went to the window. */
  buildOutput: z.string().optional(),
  /** The Parquet files of each table. A file that is not listed is not part of the session. */
  tables: z.record(z.string(), z.array(z.string().regex(/^[a-z_]+(-\d+)?\.parquet$/))),
});
export type Manifest = z.infer<typeof manifestSchema>;
export type SessionState = Manifest['state'];

/** False once only later compiles are left, which a resumed recording makes without the build. */
export const needsItsBuild = (manifest: Manifest): boolean =>
  isWrappedBuild(manifest) && !(manifest.hasBuildEnded && gapNotes(manifest).length === 0);

/** Such a build starts from clean each time, or builds over the other side's files. */
export const mustBuildAgain = (manifest: Manifest): boolean =>
  manifest.side ? isWrappedBuild(manifest) : needsItsBuild(manifest) && manifest.options.repeat > 1;

export const usesGcc = ({ compilers }: Manifest): boolean => compilers.some(({ family }) => family === 'gcc');

/** Or may, as in an import that names no compiler. */
export const usesC = ({ compilers }: Pick<Manifest, 'compilers'>): boolean =>
  compilers.length === 0 || compilers.some(({ family }) => family !== 'rustc');

export const usesRustc = ({ compilers }: Manifest): boolean =>
  compilers.some(({ family }) => family === 'rustc');

/** True for a recording of the user's own build command, and for a focus made from one. */
export const isWrappedBuild = ({ projects }: Manifest): boolean => projects[0]?.kind === 'build';

export const hasFilter = ({ only, excluded }: Pick<Manifest['options'], 'only' | 'excluded'>): boolean =>
  only.length + excluded.length > 0;

/** True where only some files were asked for. A focus on a build command keeps every step. */
export function hasChosenFiles(manifest: Manifest): boolean {
  const { shard, focus } = manifest.options;
  return (
    hasFilter(manifest.options) || (shard?.count ?? 1) > 1 || (Boolean(focus) && !manifest.tables.overheads)
  );
}

/** True where the other side's compiles, or those not chosen, ran on the same lanes, so that a lane's gaps say nothing. */
export const sharesLanes = (manifest: Manifest): boolean =>
  isWrappedBuild(manifest) ? hasFilter(manifest.options) : manifest.side !== undefined;

export const isImported = ({ projects }: Manifest): boolean => projects[0]?.kind === 'import';

/** True where there is one project to build again. */
export const canRunAgain = (manifest: Manifest): boolean =>
  manifest.projects.length === 1 && !isImported(manifest);

/** A folder's files start in Passlight's order, which says nothing of what its build waits for. */
export const hasOwnOrder = (manifest: Manifest): boolean => isWrappedBuild(manifest) || isImported(manifest);

/** A recorded build's steps may need nothing of each other. Its overheads then tell that its graph was read. */
export const knowsEdges = ({ tables }: Manifest): boolean => Boolean(tables.edges ?? tables.overheads);

export const NOT_IMPORTED = 'The imported files do not give it.';

export const sharesClock = ({ imported }: Manifest): boolean => imported?.sharesClock ?? true;

/** True where the session holds all that ran at each moment, so that idle lanes and memory in use can be told. */
export const showsOverlap = (manifest: Manifest): boolean => sharesClock(manifest) && !sharesLanes(manifest);

const givesTimeline = ({ family, timelinePlugin }: SessionCompiler): boolean =>
  family !== 'gcc' || timelinePlugin !== undefined;
export const hasTimelines = ({ compilers, imported }: Manifest): boolean =>
  imported?.hasTimelines ?? compilers.some(givesTimeline);
export const hasTimeReports = ({ compilers }: Manifest): boolean => !compilers.every(givesTimeline);

/** The notes that apply, as one text, to say why a value is absent. */
export const reasons = ({ notes }: Manifest, applies: (note: Note) => boolean): string | undefined =>
  notes.filter(applies).map(noteText).join(' ') || undefined;
