import { UserError } from '../../../shared/errors';
import type { Scenario, SimulatedStep, Simulation } from '../../../shared/simulation';
import { SessionReader } from '../../session/session-reader';
import { UNIT_NAMES } from '../tables/sql';
import {
  buildSteps,
  fromClean,
  LIST,
  notableIn,
  onPathUs,
  rebuildSteps,
  stepsAmong,
  withOverheads,
} from './build-steps';
import { caveatsOf } from './caveats';
import { CURVE_JOBS, enoughJobsFor, jobsWithin } from './job-counts';
import { criticalPath, schedule } from './schedule';
import { afterTouching } from './touching';

const MOST_NAMED = 5000;

type Named = Pick<SimulatedStep, 'unit' | 'key' | 'kind' | 'file' | 'output' | 'name'>;

async function namesOf(reader: SessionReader, units: readonly number[] | null): Promise<Map<number, Named>> {
  const sql = `
    SELECT to_json(list({ unit: unit, key: key, kind: kind, file: units.file, output: output, name: names.file })) AS rows
    FROM stored.units JOIN ${UNIT_NAMES} names USING (unit) WHERE ${units ? `unit IN (${[-1, ...units].join()})` : 'true'}`;
  const { rows } = await reader.selectOne({ rows: LIST<Named>() }, sql);
  return new Map(rows.map((row) => [row.unit, row]));
}

/** With `mostSteps`, only that many of the longest steps are listed beside the critical path. The curve is of time against jobs. */
export async function simulate(
  reader: SessionReader,
  scenario: Scenario,
  { mostSteps = Infinity, hasCurve = false } = {},
): Promise<Simulation> {
  const isRebuild = scenario.touched.length > 0;
  const all = await (isRebuild ? rebuildSteps : buildSteps)(reader);
  if (all.units.length === 0)
    throw new UserError('The session has no step with a wall time, so there is nothing to schedule.');
  if (scenario.memoryBytes !== undefined && !all.peaks.some(Boolean))
    throw new UserError("The session does not have its steps' memory, so it cannot say what fits.");
  const { units, durUs, cpuUs } = all;
  const rebuild = isRebuild ? await afterTouching(reader, all, scenario.touched) : null;
  const runs = (step: number): boolean => rebuild?.running.has(step) ?? true;
  // In a rebuild, messages and checks would outnumber the work.
  const isNamed = (step: number): boolean =>
    !rebuild || rebuild.direct.has(step) || (runs(step) && !all.messages.has(units[step]!));
  const [graph, leadUs] = rebuild ? [withOverheads(all, runs), all.leadUs] : [fromClean(all), all.marginsUs];
  const peaks = all.peaks.map((bytes, step) => (runs(step) ? bytes : 0));
  const critical = criticalPath(graph);
  const enoughJobs = enoughJobsFor(graph, critical.lengthUs);
  const jobs =
    scenario.memoryBytes === undefined
      ? (scenario.jobs ?? all.recordedJobs)
      : jobsWithin(graph, peaks, scenario.memoryBytes, scenario.jobs ?? enoughJobs);
  const { startUs, endUs, lane, lent, wallUs, peakBytes } = schedule(graph, jobs, peaks);

  const [named, path] = [[...units.keys()].filter(isNamed), notableIn(all, critical).filter(isNamed)];
  const shown = named.toSorted((a, b) => durUs[b]! - durUs[a]!).slice(0, mostSteps);
  const listed = [...new Set([...shown, ...path])].sort((a, b) => startUs[a]! - startUs[b]! || a - b);
  const names = await namesOf(reader, listed.length > MOST_NAMED ? null : listed.map((step) => units[step]!));
  const threads = lent.filter(({ step }) => names.has(units[step]!));
  const lanes = [...new Set([...listed.map((step) => lane[step]!), ...threads.map((one) => one.lane)])].sort(
    (a, b) => a - b,
  );
  const ranks = new Map(lanes.map((own, at) => [own, at]));
  const describe = (step: number): SimulatedStep => {
    const unit = units[step]!;
    const { key, kind, file, output, name } = names.get(unit)!;
    const fromUs = startUs[step]! + graph.durUs[step]! - durUs[step]!;
    return {
      unit,
      key,
      kind,
      file,
      output,
      name,
      lane: ranks.get(lane[step]!)!,
      startUs: leadUs + fromUs,
      wallUs: endUs[step]! - fromUs,
      slackUs: critical.slackUs[step]!,
    };
  };
  const curveJobs = hasCurve
    ? [...CURVE_JOBS.filter((count) => count < 2 * enoughJobs + 1), enoughJobs, jobs]
    : [];
  const spentUs = cpuUs.filter((_, step) => runs(step));
  // Only a recording of make, Ninja or Cargo tells what the tool does in every build.
  const knowsUnchanged = rebuild?.withScript === null && [all.leadUs, ...all.everyBuildUs].some(Boolean);
  const rebuildUs = (steps: ReadonlySet<number>): number =>
    leadUs +
    schedule(
      withOverheads(all, (step) => steps.has(step)),
      jobs,
    ).wallUs;
  return {
    jobs,
    wallUs: leadUs + wallUs,
    unchangedUs: knowsUnchanged ? rebuildUs(new Set(stepsAmong(units, all.forced))) : null,
    cpuUs: spentUs.includes(null) ? null : spentUs.reduce((sum: number, us) => sum + us!, 0),
    peakBytes: peaks.some(Boolean) ? peakBytes : null,
    fits: peakBytes <= (scenario.memoryBytes ?? Infinity),
    enoughJobs,
    curve: [...new Set(curveJobs)]
      .sort((a, b) => a - b)
      .map((count) => {
        const own = schedule(graph, count, peaks);
        return { jobs: count, wallUs: leadUs + own.wallUs, peakBytes: own.peakBytes };
      }),
    stepCount: named.length,
    steps: listed.map(describe),
    threads: threads.map(({ step, lane: own, fromUs, toUs }) => ({
      unit: units[step]!,
      name: names.get(units[step]!)!.name,
      lane: ranks.get(own)!,
      startUs: leadUs + fromUs,
      wallUs: toUs - fromUs,
    })),
    criticalUs: leadUs + critical.lengthUs,
    criticalPath: path.map((step) => ({ ...describe(step), onPathUs: onPathUs(all, critical, step) })),
    ...(await caveatsOf(reader, all, rebuild, rebuildUs)),
  };
}
