import type * as z from 'zod';
import { NUM, STR_NULL } from '../../../shared/columns';
import { type Manifest, wasBusy } from '../../../shared/manifest';
import { SessionReader } from '../../session/session-reader';
import { IS_MESSAGE } from '../../session/unit-conditions';
import { ownUs } from '../../session/unit-times';
import { rememberLast } from '../tables/remembered';
import { marginsUs } from '../tables/sql';
import { filesOfAutogen, isFromAutogen } from './autogen';
import { jobSlots, usableSlots } from './concurrency';
import { withThreads } from './extra-work';
import { Links } from './links';
import type { CriticalPath, StepGraph } from './schedule';
import { threadedUnits } from './threaded-units';

/** A session's units as steps of a build, in the order in which they started. */
export interface BuildSteps extends StepGraph {
  units: number[];
  /** As each took in the recording. */
  recordedUs: number[];
  cpuUs: (number | null)[];
  peaks: number[];
  /** By step, those that run again if it does: the readers of what it writes, and the rest of its command. */
  readers: Links;
  /** A job slot's time before each step: if it runs, and in any case. */
  aroundUs: number[];
  everyBuildUs: number[];
  /** The recorded build's time before its first step and after its last, and by step the part of `aroundUs` that lies there. */
  marginsUs: number;
  outsideUs: number[];
  /** The build tool's start and end, while no step runs. */
  leadUs: number;
  /** The units that run in every build, and those that only print or check something. */
  forced: Set<number>;
  messages: Set<number>;
  recordedJobs: number;
}

interface Edges {
  unit: number[];
  needs: number[];
  afterUs: (number | null)[];
  /** True where a change to the file runs the unit again. */
  isFollowed: boolean[];
  inCommand: (number | null)[];
}

/** A list as JSON is far faster to hand over than rows. The cast spares a check of each of its many values. */
export const LIST = <T>(): z.ZodType<T[]> => STR_NULL.transform((json) => JSON.parse(json ?? '[]') as T[]);

const SET = LIST<number>().transform((units) => new Set(units));

/** The edges, and whether the unit runs again if the one that it needs does. */
export const FOLLOWED_EDGES = `(
  SELECT edges.*, in_command IS NOT DISTINCT FROM 1 OR (edges.file IS NOT NULL AND undeclared.unit IS NULL AND NOT ${isFromAutogen('edges.file')}) AS is_followed
  FROM stored.edges LEFT JOIN stored.undeclared USING (unit, file))`;

export const stepsAmong = (units: readonly number[], chosen: ReadonlySet<number>): number[] =>
  [...units.keys()].filter((step) => chosen.has(units[step]!));

/** How long the compiles waited for each unit of their CPU time. */
const WAIT_RATE = `(SELECT greatest(sum(wall_us) / sum(cpu_us) - 1, 0) FROM stored.units WHERE kind = 'compile' AND cpu_us > 0)`;
/** A short step waits for a core at each start of a process, and not in proportion to its work. */
const START_US = 10_000;

/**
 * What a step takes with a core of its own. An `other` may also wait by itself, as for the network. So on a busy machine it
 * keeps the part of its wait that is over twice what the crowd explains.
 */
export const stepUs = (manifest: Manifest): string =>
  wasBusy(manifest)
    ? `CASE WHEN kind = 'other' THEN greatest(${ownUs(manifest)}, wall_us - 2 * ${WAIT_RATE} * (cpu_us + ${START_US}))::BIGINT ELSE ${ownUs(manifest)} END`
    : 'wall_us';

async function readSteps(reader: SessionReader): Promise<BuildSteps> {
  // The time between steps has no CPU time of its own, and is taken to be slowed as the compiles are.
  const slowing = wasBusy(reader.manifest) ? `(1 + ${WAIT_RATE})` : '1';
  const columns = {
    units: 'unit',
    recordedUs: stepUs(reader.manifest),
    cpuUs: 'cpu_us',
    peaks: 'coalesce(peak_rss_bytes, 0)',
    aroundUs: `coalesce(us, 0) / ${slowing}`,
    outsideUs: `coalesce(outside_us, 0) / ${slowing}`,
    everyBuildUs: `coalesce(every_build_us, 0) / ${slowing}`,
  };
  const lists = Object.entries(columns).map(
    ([name, sql]) => `to_json(list((${sql})::BIGINT ORDER BY start_us, unit)) AS "${name}"`,
  );
  const [steps, edges, pools, threaded] = await Promise.all([
    reader.selectOne(
      {
        units: LIST<number>(),
        recordedUs: LIST<number>(),
        cpuUs: LIST<number | null>(),
        peaks: LIST<number>(),
        aroundUs: LIST<number>(),
        outsideUs: LIST<number>(),
        everyBuildUs: LIST<number>(),
        marginsUs: NUM,
        forced: SET,
        messages: SET,
        leadUs: NUM,
        recordedJobs: NUM,
      },
      `SELECT ${lists.join()}, coalesce(sum(lead_us), 0) AS leadUs,
         (${marginsUs()} / ${slowing})::BIGINT AS marginsUs,
         (SELECT to_json(list(unit)) FROM stored.forced) AS forced, to_json(list(unit) FILTER (${IS_MESSAGE})) AS messages,
         ${usableSlots(reader.manifest, `greatest(${jobSlots(reader.manifest)}, (SELECT max(jobs) FROM stored.codegen))`)} AS recordedJobs
       FROM stored.units LEFT JOIN stored.overheads USING (unit) WHERE status = 'ok' AND wall_us IS NOT NULL`,
    ),
    reader.selectOne(
      {
        unit: LIST<number>(),
        needs: LIST<number>(),
        afterUs: LIST<number | null>(),
        isFollowed: LIST<boolean>(),
        inCommand: LIST<number | null>(),
      },
      `SELECT to_json(list(unit)) AS unit, to_json(list(needs)) AS needs, to_json(list(after_us)) AS afterUs,
         to_json(list(is_followed)) AS isFollowed, to_json(list(in_command)) AS inCommand FROM ${FOLLOWED_EDGES}`,
    ),
    reader.select(
      { depth: NUM, units: SET },
      'SELECT depth, to_json(list(unit)) AS units FROM stored.pools GROUP BY name, depth',
    ),
    threadedUnits(reader),
  ]);
  const spread = withThreads(steps.units, steps.recordedUs, threaded);
  return {
    ...steps,
    ...spread,
    ...linked({ units: steps.units, durUs: spread.durUs }, edges),
    pools: pools.map(({ depth, units }) => ({ depth, steps: stepsAmong(steps.units, units) })),
  };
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
  const [followers, readers] = [new Links(units.length), new Links(units.length)];
  const [steps, neededSteps] = [edges.unit, edges.needs].map((own) =>
    own.map((unit) => stepOf.get(unit) ?? -1),
  ) as [number[], number[]];
  const known = [...steps.keys()].filter((at) => steps[at]! >= 0 && neededSteps[at]! >= 0);
  const chained = known
    .filter((at) => edges.inCommand[at] !== null)
    .map((at) => ({ step: steps[at]!, needed: neededSteps[at]! }));
  const { first, last } = endsOfCommands(units.length, chained);
  for (const at of known) {
    const step = steps[at]!;
    const needed = neededSteps[at]!;
    // A build tool starts a command once all its needs are met, and takes its outputs only once it has ended.
    const isWhole = edges.afterUs[at] === null && last[needed]! < first[step]!;
    const from = isWhole ? last[needed]! : needed;
    const to = isWhole ? first[step]! : step;
    followers.add(from, to, Math.max(0, durUs[from]! - (edges.afterUs[at] ?? Infinity)));
    if (edges.isFollowed[at]) readers.add(needed, step);
    if (edges.inCommand[at]) readers.add(step, needed);
  }
  return { followers, readers };
}

const remembered = rememberLast<BuildSteps>(1);

export const buildSteps = (reader: SessionReader): Promise<BuildSteps> =>
  remembered(reader, null, () => readSteps(reader));

/** The steps with the times that they take when they run again. */
export async function rebuildSteps(reader: SessionReader): Promise<BuildSteps> {
  const [steps, files] = await Promise.all([buildSteps(reader), filesOfAutogen(reader)]);
  const again = (us: number, step: number): number => Math.round(us / (files.get(steps.units[step]!) ?? 1));
  return {
    ...steps,
    durUs: steps.durUs.map(again),
    cpuUs: steps.cpuUs.map((us, step) => us && again(us, step)),
  };
}

/**
 * The steps as they hold their job slots in a build in which only some run. One that is up to date still passes on the
 * order, and costs what the build tool spends on finding that out.
 */
export function withOverheads(steps: BuildSteps, runs: (step: number) => boolean): StepGraph {
  const { aroundUs, everyBuildUs, followers, pools, extra = [] } = steps;
  const durUs = steps.durUs.map((us, step) => everyBuildUs[step]! + (runs(step) ? aroundUs[step]! + us : 0));
  return { durUs, followers, pools, extra: new Map([...extra].filter(([step]) => runs(step))) };
}

/** Less than this in a whole build is mostly what recording it added. */
const LEAST_OVERHEAD_US = 250_000;

/** It runs from its first step to its last, and so lacks the margins. */
export function fromClean(steps: BuildSteps): StepGraph {
  const aroundUs = steps.aroundUs.map((us, step) => us - steps.outsideUs[step]!);
  const overheadUs = aroundUs.reduce((sum, us, step) => sum + us + steps.everyBuildUs[step]!, 0);
  return overheadUs < LEAST_OVERHEAD_US ? steps : withOverheads({ ...steps, aroundUs }, () => true);
}

/** A critical path without the messages that are under a twentieth of it. CMake's Makefiles print one before each step. */
export const notableIn = (
  { units, messages, durUs }: BuildSteps,
  { steps, lengthUs }: CriticalPath,
): number[] => steps.filter((step) => !messages.has(units[step]!) || durUs[step]! * 20 >= lengthUs);

/** A step's part of the critical path, without the time around it. */
export const onPathUs = ({ durUs }: BuildSteps, { partsUs }: CriticalPath, step: number): number =>
  Math.min(durUs[step]!, partsUs.get(step) ?? 0);
