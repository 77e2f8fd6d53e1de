import { existsSync } from 'node:fs';
import { isAbsolute, posix, resolve } from 'node:path';
import * as z from 'zod';
import { NUM, STR } from '../../../shared/columns';
import { nameSome } from '../../../shared/comparison';
import { UserError } from '../../../shared/errors';
import { displayPath, physical } from '../../platform/files';
import { SessionReader } from '../../session/session-reader';
import { rememberLast } from '../tables/remembered';
import { spentUs } from '../tables/sql';
import type { StepGraph } from './schedule';

/** A session's units as steps of a build, in the order in which they started. */
export interface BuildSteps extends StepGraph {
  units: number[];
  cpuUs: (number | null)[];
  peaks: number[];
  /** By step, those that run again if it does: the readers of what it writes, and the rest of its command. */
  readers: number[][];
  /** As many as ran at once in the recording. */
  recordedJobs: number;
}

interface Edges {
  unit: number[];
  needs: number[];
  afterUs: (number | null)[];
  hasFile: boolean[];
  isInCommand: boolean[];
}

/** Lists are far faster to hand over than rows. The casts spare a check of each of their many values. */
const LIST = <T>(): z.ZodType<T[]> => z.custom<T[] | null>().transform((list) => list ?? []);

async function readSteps(reader: SessionReader): Promise<BuildSteps> {
  // A step that only waits, as for the network, has no CPU time to stand for it on a busy machine.
  const durUs = `CASE WHEN kind = 'other' THEN wall_us ELSE ${spentUs(reader.manifest)} END`;
  const lists = (columns: Record<string, string>, order: string): string =>
    Object.entries(columns)
      .map(([name, sql]) => `list((${sql})::DOUBLE ORDER BY ${order}) AS "${name}"`)
      .join();
  const [steps, edges] = await Promise.all([
    reader.selectOne(
      {
        units: LIST<number>(),
        durUs: LIST<number>(),
        cpuUs: LIST<number | null>(),
        peaks: LIST<number>(),
        recordedJobs: NUM,
      },
      `SELECT ${lists({ units: 'unit', durUs, cpuUs: 'cpu_us', peaks: 'coalesce(peak_rss_bytes, 0)' }, 'start_us, unit')},
         coalesce(max(lane) + 1, 1) AS recordedJobs
       FROM stored.units WHERE status = 'ok' AND wall_us IS NOT NULL`,
    ),
    reader.selectOne(
      {
        unit: LIST<number>(),
        needs: LIST<number>(),
        afterUs: LIST<number | null>(),
        hasFile: LIST<boolean>(),
        isInCommand: LIST<boolean>(),
      },
      `SELECT list(unit) AS unit, list(needs) AS needs, list(after_us::DOUBLE) AS afterUs, list(file IS NOT NULL) AS hasFile,
         list(in_command IS NOT NULL) AS isInCommand FROM stored.edges`,
    ),
  ]);
  return { ...steps, ...linked(steps, edges) };
}

/** For each step, the first and the last of its command. */
function endsOfCommands(
  count: number,
  chained: { step: number; needed: number }[],
): Record<'first' | 'last', number[]> {
  const first = Array.from({ length: count }, (_, step) => step);
  const last = [...first];
  for (const { step, needed } of chained.sort((a, b) => a.step - b.step)) first[step] = first[needed]!;
  for (const { step, needed } of chained.reverse()) last[needed] = last[step]!;
  return { first, last };
}

function linked(
  { units, durUs }: Pick<BuildSteps, 'units' | 'durUs'>,
  edges: Edges,
): Pick<BuildSteps, 'followers' | 'readers'> {
  const stepOf = new Map(units.map((unit, step) => [unit, step]));
  const [followers, readers] = [
    units.map((): StepGraph['followers'][number] => []),
    units.map((): number[] => []),
  ];
  const [steps, neededSteps] = [edges.unit, edges.needs].map((own) =>
    own.map((unit) => stepOf.get(unit) ?? -1),
  ) as [number[], number[]];
  const known = [...steps.keys()].filter((at) => steps[at]! >= 0 && neededSteps[at]! >= 0);
  const chained = known
    .filter((at) => edges.isInCommand[at])
    .map((at) => ({ step: steps[at]!, needed: neededSteps[at]! }));
  const { first, last } = endsOfCommands(units.length, chained);
  for (const at of known) {
    const step = steps[at]!;
    const needed = neededSteps[at]!;
    // A build tool starts a command once all its needs are met, and takes its outputs only once it has ended.
    const isWhole = edges.afterUs[at] === null && last[needed]! < first[step]!;
    const from = isWhole ? last[needed]! : needed;
    const to = isWhole ? first[step]! : step;
    followers[from]!.push({ step: to, afterUs: Math.min(durUs[from]!, edges.afterUs[at] ?? Infinity) });
    if (edges.hasFile[at] || edges.isInCommand[at]) readers[needed]!.push(step);
    if (edges.isInCommand[at]) readers[step]!.push(needed);
  }
  return { followers, readers };
}

const remembered = rememberLast<BuildSteps>(1);

export const buildSteps = (reader: SessionReader): Promise<BuildSteps> =>
  remembered(reader, null, () => readSteps(reader));

/** Which unit reads which file. Only the Statistics level lists the system's headers. */
const READERS = `(
  SELECT unit, file FROM stored.sources UNION ALL SELECT unit, file FROM stored.dependencies
  UNION ALL SELECT unit, file FROM stored.edges UNION ALL SELECT unit, file FROM stored.units WHERE kind = 'compile')`;

/** Some of the project's files whose path holds the text, those that most units read first. */
export const filesRead = (reader: SessionReader, typed: string): Promise<string[]> =>
  reader.list(
    STR,
    `SELECT file FROM ${READERS} ANTI JOIN (SELECT output AS file FROM stored.units) USING (file)
     WHERE contains(lower(file), lower($typed)) GROUP BY file ORDER BY starts_with(file, '/'), count(DISTINCT unit) DESC, file LIMIT 20`,
    { typed },
  );

/** A path may be given from the project's folder, from the working directory, or by an ending that only one file has. */
async function readersOf(reader: SessionReader, typed: string): Promise<number[]> {
  const full = physical(resolve(typed));
  const spellings = [
    posix.normalize(typed),
    ...reader.manifest.projects.map(({ root }) => displayPath(root, full)),
    full,
  ];
  const found = await reader.select(
    { file: STR, units: NUM.array() },
    `SELECT file, list(DISTINCT unit) AS units FROM ${READERS}
     WHERE list_contains(from_json($spellings, '["VARCHAR"]'), file) OR ends_with(file, '/' || $ending) GROUP BY file ORDER BY file`,
    { spellings: JSON.stringify(spellings), ending: spellings[0]!.replace(/^(\.\.\/)+/, '') },
  );
  const exact = spellings.flatMap((spelling) => found.filter(({ file }) => file === spelling))[0];
  if (!exact && found.length > 1)
    throw new UserError(
      `${typed} may be ${nameSome(
        found.map(({ file }) => file),
        5,
      )}. Give more of its path.`,
    );
  const known = exact ?? found[0];
  const exists = reader.manifest.projects.some(
    ({ root }) => existsSync(resolve(root, typed)) && !isAbsolute(typed),
  );
  if (!known && !(exists && reader.manifest.tables.sources))
    throw new UserError(`The session knows of no step that reads ${typed}.`);
  return known?.units ?? [];
}

/** The steps that would run again after a change to the files, as a build of their own. */
export async function afterTouching(
  reader: SessionReader,
  all: BuildSteps,
  files: readonly string[],
): Promise<BuildSteps> {
  const direct = new Set((await Promise.all(files.map((file) => readersOf(reader, file)))).flat());
  const stale = new Set([...all.units.keys()].filter((step) => direct.has(all.units[step]!)));
  for (const step of stale) for (const next of all.readers[step]!) stale.add(next);
  const kept = [...stale].sort((a, b) => a - b);
  const numbers = new Map(kept.map((step, at) => [step, at]));
  const pick = <T>(values: readonly T[]): T[] => kept.map((step) => values[step]!);
  return {
    ...all,
    units: pick(all.units),
    durUs: pick(all.durUs),
    cpuUs: pick(all.cpuUs),
    peaks: pick(all.peaks),
    readers: [],
    followers: pick(all.followers).map((own) =>
      own.flatMap(({ step, afterUs }) => (numbers.has(step) ? { step: numbers.get(step)!, afterUs } : [])),
    ),
  };
}
