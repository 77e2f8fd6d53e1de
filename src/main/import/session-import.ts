import { isDeepStrictEqual } from 'node:util';
import { keysOf, NUM, PHASE, STR, UNIT_KIND, UNIT_STATUS } from '../../shared/columns';
import { messageOf, UserError } from '../../shared/errors';
import {
  EXAMPLE_FILES_PER_NOTE,
  hasTimelines,
  isCoverageNote,
  type Manifest,
  type Note,
  sharesClock,
} from '../../shared/manifest';
import { LEVELS } from '../../shared/settings';
import type { CrateScope } from '../../shared/vocabulary';
import { storedColumns } from '../session/columns';
import { readSettledManifest } from '../session/manifest-file';
import { RowBatch } from '../session/row-batch';
import { LOCAL_TABLES, STORED_TABLES, type StoredTable, VIEWED_TABLES } from '../session/schema';
import { SessionReader } from '../session/session-reader';
import type { ImportedSession } from './imported-session';
import type { InputSession } from './inputs';

/** Units are stored anew, with their instruction counts. */
const NOT_COPIED: string[] = ['units', 'instruction_counts', ...LOCAL_TABLES];
const PROFILE_TABLES: StoredTable[] = ['compiler_functions', 'compiler_calls', 'compiler_stacks'];

const UNIT = {
  ...storedColumns('units'),
  unit: NUM,
  key: STR,
  project: STR,
  kind: UNIT_KIND,
  status: UNIT_STATUS,
  scope: keysOf<CrateScope>({ workspace: 0, dependency: 0 }).nullable(),
};

const ONE_RUN_ONLY: Note = {
  topic: 'project',
  text: 'Of a session with repeated runs, only the median one is imported.',
};
const OTHER_MEASURE: Note = {
  topic: 'compiler',
  text: "Instruction counts and profiles are kept only from the sessions that used the first one's tool.",
};

/** The two sides of an A/B recording are one project compiled twice, and their sum would mean nothing. */
export async function refuseBothSides(sessions: readonly InputSession[]): Promise<void> {
  const sides = await Promise.all(
    sessions.map(async ({ path }) => (await readSettledManifest(path).catch(() => null))?.side),
  );
  if (sides.includes('base') && sides.includes('new'))
    throw new UserError(
      'These are both sides of an A/B recording. Import the sessions of one side, or compare the two.',
    );
}

/** A session to add. With `whole` it is a part of one recording, and keeps all that a recording has. */
export interface SessionPart extends InputSession {
  whole?: { runs: number; project?: string; keys?: ReadonlySet<string>; tables: StoredTable[] };
}

/** Adds sessions. Each keeps its hosts, its clock and lanes of its own. */
export async function importSessions(
  sessions: readonly SessionPart[],
  target: ImportedSession,
  signal: AbortSignal,
): Promise<void> {
  for (const { path: folder, name, whole } of sessions) {
    signal.throwIfAborted();
    let reader: SessionReader | null = null;
    try {
      await readSettledManifest(folder);
      await addSession((reader = await SessionReader.open(folder)), name, whole, target);
      if (sessions.length === 1) await addMargins(reader, target);
    } catch (error) {
      target.account.damaged(name, messageOf(error));
    } finally {
      reader?.close();
    }
  }
}

async function addSession(
  reader: SessionReader,
  name: string,
  whole: SessionPart['whole'],
  target: ImportedSession,
): Promise<void> {
  const { manifest } = reader;
  const { account, lanes } = target;
  const all = await reader.select(
    UNIT,
    `FROM ${whole ? `${reader.runs}.units WHERE run < ${whole.runs}` : 'stored.units'} ORDER BY unit`,
  );
  const units = all
    .filter(({ key }) => whole?.keys?.has(key) ?? true)
    .map((unit) => ({ ...unit, project: whole?.project ?? unit.project }));
  const phases = await reader.list(PHASE, 'SELECT DISTINCT phase FROM stored.unit_phases');
  const lastUnit = units.at(-1)?.unit;
  if (lastUnit === undefined && whole && manifest.state === 'complete') return;
  if (lastUnit === undefined) return account.skipped(name, 'a session with no units', true);

  const { profiler, instructionSource } = manifest;
  const keepsProfile = !profiler || profiler === (target.manifest.profiler ??= profiler);
  const keepsCounts =
    !instructionSource || instructionSource === (target.manifest.instructionSource ??= instructionSource);
  const tables = VIEWED_TABLES.filter(
    (table) =>
      'unit' in STORED_TABLES[table] &&
      !NOT_COPIED.includes(table) &&
      (keepsProfile || !PROFILE_TABLES.includes(table)),
  );
  const writer = await target.open();
  const firstUnit = target.reserveUnits(lastUnit + 1);
  await writer.copyFrom(
    reader,
    [...tables, ...(whole?.tables ?? [])],
    firstUnit,
    whole && units.map(({ unit }) => unit),
  );

  const upToDate = new RowBatch();
  for (const row of await reader.select({ output: STR }, 'FROM stored.up_to_date'))
    upToDate.add('up_to_date', row);
  await writer.commit(upToDate.pack());

  const laneCount = units.reduce((count, { lane }) => Math.max(count, (lane ?? -1) + 1), 0);
  const firstLane = lanes.reserve(laneCount, manifest.host?.name ?? name);
  if (!sharesClock(manifest)) lanes.leaveOut();
  await target.commitUnits(
    units.map((unit) => ({
      ...unit,
      unit: firstUnit + unit.unit,
      lane: typeof unit.lane === 'number' ? firstLane + unit.lane : null,
      instructions: keepsCounts ? unit.instructions : null,
    })),
  );
  target.addPhases(phases);
  mergeManifest(whole ? { ...manifest, projects: [] } : manifest, target, account.formats.length === 0);
  if (!whole && manifest.options.repeat > 1) writer.note(ONE_RUN_ONLY, name);
  if (!keepsProfile || !keepsCounts) writer.note(OTHER_MEASURE, name);
  account.read(name, 'session');
  if (manifest.state !== 'complete')
    account.damaged(name, `the session is ${manifest.state}, so it may lack units`);
}

/** Among several sessions, a build's start and end would mostly lie beside the others' units. */
async function addMargins(reader: SessionReader, target: ImportedSession): Promise<void> {
  const margins = new RowBatch();
  for (const us of await reader.list(NUM, 'SELECT us FROM stored.margins'))
    margins.add('margins', { run: 0, us });
  if (margins.tables.length > 0) await (await target.open()).commit(margins.pack());
}

function mergeManifest(from: Manifest, target: ImportedSession, isFirst: boolean): void {
  const { manifest, imported } = target;
  const { options } = manifest;
  for (const compiler of from.compilers) target.addCompiler(compiler);
  for (const project of from.projects) {
    const known = manifest.projects.find(({ name }) => name === project.name);
    if (!known) manifest.projects.push({ ...project, kind: 'import' });
    else if (known.gitCommit !== project.gitCommit) known.gitCommit = null;
  }
  for (const host of from.imported?.hosts ?? (from.host ? [from.host] : []))
    if (!imported.hosts.some((known) => isDeepStrictEqual(known, host))) imported.hosts.push(host);
  imported.formats.push(...(from.imported?.formats ?? []));
  imported.hasTimelines ||= hasTimelines(from);
  manifest.mergeRules = { ...from.mergeRules, ...manifest.mergeRules };
  options.granularityUs = Math.max(options.granularityUs, from.options.granularityUs);
  if (isFirst || LEVELS.indexOf(from.options.level) < LEVELS.indexOf(options.level))
    options.level = from.options.level;
  options.flags = isFirst || options.flags === from.options.flags ? from.options.flags : '';

  // A note that counts a session's own files, or tells of its own import, would be untrue of the whole.
  for (const note of from.notes.filter((note) => note.topic !== 'import' && !isCoverageNote(note))) {
    const known = manifest.notes.find(({ text }) => text === note.text);
    if (!known) manifest.notes.push(structuredClone(note));
    else if (known.files && note.files)
      known.files = {
        count: known.files.count + note.files.count,
        examples: [...known.files.examples, ...note.files.examples].slice(0, EXAMPLE_FILES_PER_NOTE),
      };
  }
}
