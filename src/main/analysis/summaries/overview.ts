import * as z from 'zod';
import { BOOL, NUM, NUM_NULL, PHASE, STR, STR_NULL, UNIT_KIND, UNIT_STATUS } from '../../../shared/columns';
import { UserError } from '../../../shared/errors';
import { sharesClock } from '../../../shared/manifest';
import type { LaneBar } from '../../../shared/recording-status';
import type { SessionSummary, UnitDetails } from '../../../shared/results';
import { ASSEMBLER_EVENT, PHASES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { runsLikeFirst } from '../../session/shown-views';
import { spentUs } from '../../session/unit-times';
import { jobSlots } from '../build/concurrency';
import { peakInUse } from '../build/memory-budget';
import { PEAK_PLACES } from '../tables/memory-tables';
import { marginsUs, UNIT_NAMES, WHOLE_US } from '../tables/sql';
import { passMeasure } from '../tables/time-tables';

const MAX_FAILURES = 50;
const MAX_BARS = 2000;

const TIMES = { elapsedUs: NUM_NULL, compileUs: NUM_NULL, cpuUs: NUM_NULL };
const UNIT = { unit: NUM, file: STR, kind: UNIT_KIND, status: UNIT_STATUS };

const PHASE_TIMES = 'SELECT phase, sum(dur_us) AS us FROM stored.unit_phases GROUP BY phase';
const ASSEMBLER = `SELECT coalesce(sum(self_us), 0) AS assemblerUs FROM stored.unit_passes WHERE name = '${ASSEMBLER_EVENT}' AND phase IS NULL`;
const PEAK = `SELECT peak_rss_bytes AS bytes, file FROM ${UNIT_NAMES} WHERE bytes IS NOT NULL ORDER BY bytes DESC, unit LIMIT 1`;
const FAILURES = `SELECT file, coalesce(message, '') AS message FROM ${UNIT_NAMES} WHERE status = 'failed' ORDER BY unit LIMIT ${MAX_FAILURES}`;
const METRICS =
  'SELECT metric, count(DISTINCT unit) AS files FROM iterations GROUP BY metric ORDER BY metric';
const STEPS_DONE = `SELECT step, count(*) AS files, count(*) FILTER (outcome = 'ok') AS done FROM steps GROUP BY step`;
const INSTRUCTIONS =
  'SELECT sum(instructions) AS count, count(instructions) AS files FROM units HAVING files > 0';

const elapsed = (margins?: string): string =>
  `max(start_us + wall_us) - min(start_us) + ${marginsUs(margins)}`;

const RANGE = z.tuple([NUM, NUM]).nullable();

async function spreadOf(reader: SessionReader): Promise<SessionSummary['spread']> {
  if (reader.manifest.options.repeat === 1) return null;
  const range = (name: string): string =>
    `CASE WHEN count(${name}) > 1 THEN [min(${name}), max(${name})] END AS ${name}`;
  const sql = `
    SELECT count(*) AS runs, ${Object.keys(TIMES).map(range).join()} FROM (
      SELECT ${elapsed(`${reader.runs}.margins WHERE run = units.run`)} AS elapsedUs, sum(${spentUs(reader.manifest)}) AS compileUs, sum(cpu_us) AS cpuUs
      FROM ${reader.runs}.units WHERE status = 'ok' AND run IN (${runsLikeFirst(reader.runs)}) GROUP BY run)`;
  return reader.selectOne({ runs: NUM, elapsedUs: RANGE, compileUs: RANGE, cpuUs: RANGE }, sql);
}

/** An import may know the time of few units. Such a sum, above parts that are far larger, would pass for the whole. */
export async function summarise(reader: SessionReader): Promise<SessionSummary> {
  const summary = await figuresOf(reader);
  const partsUs = summary.phases.reduce((sum, { us }) => sum + us, 0);
  const isPartial = summary.timedCount < summary.manifest.units.ok;
  const unlessLess = (us: number | null): number | null =>
    isPartial && us !== null && us < partsUs ? null : us;
  return summary.manifest.imported
    ? {
        ...summary,
        wallUs: unlessLess(summary.wallUs),
        compileUs: unlessLess(summary.wallUs) && summary.compileUs,
        cpuUs: summary.wallUs === null ? summary.cpuUs : unlessLess(summary.cpuUs),
      }
    : summary;
}

const COUNTS = { timedCount: NUM, compiledCount: NUM, fileCount: NUM, linkCount: NUM, otherCount: NUM };

async function figuresOf(reader: SessionReader): Promise<SessionSummary> {
  const ofTimes = `
    SELECT CASE WHEN ${sharesClock(reader.manifest)} THEN ${elapsed()} END AS elapsedUs,
      CASE WHEN count(wall_us) FILTER (status = 'ok') > 0 THEN ${WHOLE_US} END AS compileUs,
      count(wall_us) FILTER (status = 'ok') AS timedCount,
      sum(wall_us) FILTER (status = 'ok') AS wallUs, sum(cpu_us) FILTER (status = 'ok') AS cpuUs,
      coalesce(max(lane) + 1, 0) AS lanes, ${jobSlots(reader.manifest)} AS jobSlots,
      count(*) FILTER (kind = 'link' AND status = 'ok') AS linkCount,
      count(*) FILTER (kind = 'other' AND status = 'ok') AS otherCount,
      count(*) FILTER (kind = 'compile' AND status = 'ok') AS compiledCount,
      ${reader.manifest.units.planned} - count(*) FILTER (kind <> 'compile') AS fileCount
    FROM units`;
  const untimed = (kind: string): string =>
    `coalesce(sum(${spentUs(reader.manifest)}) FILTER (kind = '${kind}'), 0) AS ${kind}`;
  // An imported compile may have timers that belong to no phase, and an empty file's phases are too short to trace.
  const ofUntimed = `
    SELECT ${['compile', 'link', 'other'].map(untimed).join()}, count(*) FILTER (kind = 'compile') AS untimedCompiles
    FROM units ANTI JOIN stored.unit_phases USING (unit)
    WHERE status = 'ok' AND (kind <> 'compile' OR (${!reader.manifest.imported} AND unit NOT IN (SELECT unit FROM stored.unit_passes)))`;
  const [
    times,
    { untimedCompiles, ...untimedUs },
    phases,
    { assemblerUs },
    [peak],
    failures,
    metrics,
    steps,
    inUse,
    [instructions],
  ] = await Promise.all([
    reader.selectOne({ ...TIMES, ...COUNTS, wallUs: NUM_NULL, lanes: NUM, jobSlots: NUM }, ofTimes),
    reader.selectOne({ compile: NUM, link: NUM, other: NUM, untimedCompiles: NUM }, ofUntimed),
    reader.select({ phase: PHASE, us: NUM }, PHASE_TIMES),
    reader.selectOne({ assemblerUs: NUM }, ASSEMBLER),
    reader.select({ bytes: NUM, file: STR }, PEAK),
    reader.select({ file: STR, message: STR }, FAILURES),
    reader.select({ metric: STR, files: NUM }, METRICS),
    reader.select({ step: STR, files: NUM, done: NUM }, STEPS_DONE),
    peakInUse(reader),
    reader.select({ count: NUM, files: NUM }, INSTRUCTIONS),
  ]);
  return {
    manifest: reader.manifest,
    ...times,
    spread: await spreadOf(reader),
    phases: phases.sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase)),
    assemblerUs,
    untimedUs,
    untimedCompiles,
    passMeasure: await passMeasure(reader),
    peak: peak ?? null,
    peakInUse: inUse,
    instructions: instructions ?? null,
    failures,
    iterationMetrics: metrics,
    steps,
  };
}

/** The timed compiles on their lanes, counted from the first one's start. A chart holds only so many, so the longest. */
export const laneBars = (reader: SessionReader): Promise<LaneBar[]> =>
  reader.select(
    { ...UNIT, label: STR_NULL, lane: NUM, startUs: NUM, wallUs: NUM },
    `SELECT unit, file, crate AS label, unit_kind AS kind, lane, status, start_us - min(start_us) OVER () AS startUs, wall_us AS wallUs
     FROM ${UNIT_NAMES} WHERE start_us + wall_us IS NOT NULL ORDER BY wall_us DESC LIMIT ${MAX_BARS}`,
  );

const threadsOf = (reader: SessionReader, unit: number): Promise<UnitDetails['threads']> =>
  reader.select(
    { thread: NUM, name: STR },
    "SELECT thread, coalesce(nullif(name, ''), 'Thread ' || (thread + 1)) AS name FROM stored.threads WHERE unit = $unit ORDER BY thread",
    { unit },
  );

export async function unitDetails(reader: SessionReader, unit: number): Promise<UnitDetails> {
  const [details] = await reader.select(
    { ...UNIT, message: STR_NULL, peakBytes: NUM_NULL, peakPlace: STR_NULL, hasTimeline: BOOL },
    `SELECT unit, file, status, message, unit_kind AS kind, peak_rss_bytes AS peakBytes, nullif(place, '') AS peakPlace,
       EXISTS (FROM stored.spans WHERE unit = $unit AND start_us IS NOT NULL) AS hasTimeline
     FROM ${UNIT_NAMES} LEFT JOIN ${PEAK_PLACES} USING (unit) WHERE unit = $unit`,
    { unit },
  );
  if (!details) throw new UserError(`The session has no unit ${unit}.`);
  return { ...details, threads: await threadsOf(reader, unit) };
}
