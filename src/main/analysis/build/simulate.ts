import { NUM } from '../../../shared/columns';
import { UserError } from '../../../shared/errors';
import { hasOwnOrder, isWrappedBuild } from '../../../shared/manifest';
import type { Scenario, SimulatedStep, Simulation } from '../../../shared/simulation';
import { SessionReader } from '../../session/session-reader';
import { UNIT_NAMES } from '../tables/sql';
import { afterTouching, type BuildSteps, buildSteps } from './build-steps';
import { criticalPath, firstThat, schedule } from './schedule';

const MOST_NAMED = 5000;
const NO_GAIN = 1.01;
const CURVE_JOBS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256];

function caveatOf({ manifest }: SessionReader): string | null {
  // A build that succeeded meant its compiles to fail, as when a Makefile tries a library.
  const hasFailed = isWrappedBuild(manifest)
    ? manifest.notes.some(({ missesUnits }) => missesUnits)
    : manifest.units.failed > 0;
  if (manifest.state !== 'complete' || hasFailed) return 'The session lacks some steps of its build.';
  if (!hasOwnOrder(manifest))
    return 'A recording of a folder has only its compiles. Record the build itself for its links and generators.';
  if (manifest.notes.some(({ saysResumed }) => saysResumed))
    return 'The recording was resumed, so it may lack some steps, and some of what they need. Record the build from clean.';
  return manifest.tables.edges
    ? null
    : 'The session does not say which step needs which, so all are taken to be independent.';
}

async function incrementalCaveat(reader: SessionReader, units: readonly number[]): Promise<string | null> {
  const sql = "SELECT unit FROM stored.units WHERE regexp_matches(command, '-C ?incremental=')";
  const incremental = new Set(await reader.list(NUM, sql));
  return units.some((unit) => incremental.has(unit))
    ? 'These times are of compiles from clean. rustc builds these crates incrementally, and so can take much less.'
    : null;
}

/** A build tool knows nothing of memory, so the answer to a limit is the most jobs that stay under it. */
function jobsFor(steps: BuildSteps, { jobs, memoryBytes }: Scenario, enough: () => number): number {
  if (memoryBytes === undefined) return jobs ?? steps.recordedJobs;
  const most = jobs ?? enough();
  const isOver = (count: number): boolean => schedule(steps, count, steps.peaks).peakBytes > memoryBytes;
  return isOver(most) ? Math.max(1, firstThat(1, most, isOver) - 1) : most;
}

async function namesOf(
  reader: SessionReader,
  units: readonly number[] | null,
): Promise<Map<number, Pick<SimulatedStep, 'key' | 'kind' | 'file' | 'output' | 'name'>>> {
  const rows = await reader.all(`
    SELECT unit, key, kind, units.file, output, names.file AS name FROM stored.units JOIN ${UNIT_NAMES} names USING (unit)
    WHERE ${units ? `unit IN (${[-1, ...units].join()})` : 'true'}`);
  return new Map(rows.map((row) => [Number(row.unit), row as never]));
}

/** With `mostSteps`, only that many of the longest steps are listed beside the critical path. The curve is of time against jobs. */
export async function simulate(
  reader: SessionReader,
  scenario: Scenario,
  { mostSteps = Infinity, hasCurve = false } = {},
): Promise<Simulation> {
  const all = await buildSteps(reader);
  if (all.units.length === 0)
    throw new UserError('The session has no step with a wall time, so there is nothing to schedule.');
  if (scenario.memoryBytes !== undefined && !all.peaks.some(Boolean))
    throw new UserError("The session does not have its steps' memory, so it cannot say what fits.");
  const steps = scenario.touched.length > 0 ? await afterTouching(reader, all, scenario.touched) : all;
  const { units, durUs, cpuUs, peaks } = steps;
  const critical = criticalPath(steps);
  const workUs = durUs.reduce((sum, us) => sum + us, 0);
  const fewest = Math.max(1, Math.floor(workUs / (NO_GAIN * critical.lengthUs || 1)));
  const isEnough = (count: number): boolean => schedule(steps, count).wallUs <= critical.lengthUs * NO_GAIN;
  // Beyond a hundred jobs, a count to within 5% spares most of the search.
  const stride = fewest > 100 ? Math.floor(fewest / 20) : 1;
  const strides = (count: number): number => Math.ceil(count / stride);
  const enoughJobs =
    stride * firstThat(strides(fewest), strides(units.length), (count) => isEnough(count * stride));
  const jobs = jobsFor(steps, scenario, () => enoughJobs);
  const { startUs, lane, wallUs, peakBytes } = schedule(steps, jobs, peaks);

  const shown = [...units.keys()].sort((a, b) => durUs[b]! - durUs[a]!).slice(0, mostSteps);
  const listed = [...new Set([...shown, ...critical.steps])].sort(
    (a, b) => startUs[a]! - startUs[b]! || a - b,
  );
  const names = await namesOf(reader, listed.length > MOST_NAMED ? null : listed.map((step) => units[step]!));
  const describe = (step: number): SimulatedStep => {
    const unit = units[step]!;
    const { key, kind, file, output, name } = names.get(unit)!;
    const [start, slack] = [startUs[step]!, critical.slackUs[step]!];
    return {
      unit,
      key,
      kind,
      file,
      output,
      name,
      lane: lane[step]!,
      startUs: start,
      wallUs: durUs[step]!,
      slackUs: slack,
    };
  };
  const curveJobs = hasCurve
    ? [...CURVE_JOBS.filter((count) => count < 2 * enoughJobs + 1), enoughJobs, jobs]
    : [];
  const caveats = [
    caveatOf(reader),
    units.length === 0 && 'No recorded step read that. One that was up to date in the recording may.',
    scenario.touched.length > 0 && (await incrementalCaveat(reader, units)),
  ];
  return {
    jobs,
    wallUs,
    cpuUs: cpuUs.includes(null) ? null : cpuUs.reduce((sum: number, us) => sum + us!, 0),
    peakBytes: all.peaks.some(Boolean) ? peakBytes : null,
    fits: peakBytes <= (scenario.memoryBytes ?? Infinity),
    enoughJobs,
    curve: [...new Set(curveJobs)]
      .sort((a, b) => a - b)
      .map((count) => {
        const own = schedule(steps, count, peaks);
        return { jobs: count, wallUs: own.wallUs, peakBytes: own.peakBytes };
      }),
    stepCount: units.length,
    steps: listed.map(describe),
    criticalUs: critical.lengthUs,
    criticalPath: critical.steps.map(describe),
    caveat: caveats.filter(Boolean).join(' ') || null,
  };
}
