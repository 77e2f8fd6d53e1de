import { formatBytes, formatCount, formatDuration, plural } from '../../shared/quantities';
import type { Scenario, SimulatedStep, Simulation } from '../../shared/simulation';
import { grid } from './text-grid';

export const STEPS_LISTED = 20;

const bounded = ({ isLowerBound }: Simulation, figure: string): string =>
  isLowerBound ? `at least ${figure}` : figure;

export function jobFacts(simulation: Simulation): string[][] {
  const { criticalUs, criticalPath, enoughJobs, curve } = simulation;
  const elapsed = (us: number): string => bounded(simulation, formatDuration(us));
  return [
    ['Critical path', `${elapsed(criticalUs)} in ${plural(criticalPath.length, 'step')}`],
    ['Enough jobs', `${formatCount(enoughJobs)}; more gain under 1%`],
    ...curve.map(({ jobs, wallUs }) => [`With ${plural(jobs, 'job')}`, elapsed(wallUs)]),
  ];
}

export function simulationText(simulation: Simulation, { touched }: Scenario): string {
  const { jobs, wallUs, unchangedUs, cpuUs, peakBytes, stepCount, steps, criticalPath, caveat } = simulation;
  const list = (title: string, shown: readonly SimulatedStep[], count = shown.length): string => {
    const longest = new Set(shown.toSorted((a, b) => b.wallUs - a.wallUs).slice(0, STEPS_LISTED));
    const rows = shown
      .filter((step) => longest.has(step))
      .map((step) => [formatDuration(step.wallUs), step.kind, step.name]);
    const heading =
      rows.length < count ? `${title} (the longest ${rows.length} of ${formatCount(count)})` : title;
    return rows.length > 0 ? `\n${heading}\n${grid(rows)}` : '';
  };
  const facts = [
    ['Predicted', touched.length > 0 ? `after a change to ${touched.join(', ')}` : 'for a build from clean'],
    ['Steps', bounded(simulation, formatCount(stepCount))],
    [
      'Elapsed',
      `${bounded(simulation, formatDuration(wallUs))} with ${plural(jobs, 'job')}${touched.length > 0 && unchangedUs === null ? ", besides the build tool's own work" : ''}`,
    ],
    ...(unchangedUs === null ? [] : [['With no change', formatDuration(unchangedUs)]]),
    ...(cpuUs === null ? [] : [['CPU time', bounded(simulation, formatDuration(cpuUs))]]),
    ...(peakBytes === null
      ? []
      : [['Peak memory', `${formatBytes(peakBytes)}, if the steps that overlap peak together`]]),
    ...jobFacts(simulation),
  ];
  const rebuilt = touched.length > 0 ? list('Steps that run again', steps, stepCount) : '';
  const parts = criticalPath.map((step) => ({ ...step, wallUs: step.onPathUs }));
  return grid(facts) + rebuilt + list('Critical path', parts) + (caveat ? `\nNote: ${caveat}\n` : '');
}

export function simulationJson(simulation: Simulation): string {
  const describe = ({ unit, key, kind, file, output, startUs, wallUs, slackUs }: SimulatedStep): object => ({
    unit,
    key,
    kind,
    file,
    output,
    start_us: startUs,
    wall_us: wallUs,
    slack_us: slackUs,
  });
  return `${JSON.stringify({
    origin: 'predicted',
    jobs: simulation.jobs,
    wall_us: simulation.wallUs,
    is_lower_bound: simulation.isLowerBound,
    unchanged_us: simulation.unchangedUs,
    cpu_us: simulation.cpuUs,
    peak_rss_bytes: simulation.peakBytes,
    fits: simulation.fits,
    enough_jobs: simulation.enoughJobs,
    critical_path_us: simulation.criticalUs,
    note: simulation.caveat,
    units: simulation.steps.map(describe),
    critical_path: simulation.criticalPath.map((step) => ({ ...describe(step), on_path_us: step.onPathUs })),
  })}\n`;
}
