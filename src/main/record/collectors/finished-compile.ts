import { logFileOf } from '../../compile/compile-runner';
import type { PlannedUnit } from '../../compile/plan';
import { readsFileOf } from '../../compile/reads';
import type { UnitJob } from '../../compile/unit-job';
import type { Execution } from '../../platform/execution';
import type { FinishedCompile } from '../../toolchains/toolchain';
import type { CollectorContext } from './collector';

/** Memory creeps up to the very end, so it has peaked once it is this near its highest sample. */
export const NEAR_PEAK = 0.99;

export function peakWindow(samples: Execution['samples'], startUs: number): FinishedCompile['peakWindow'] {
  const highest = samples.reduce((most, [, bytes]) => Math.max(most, bytes), 0);
  const at = samples.findIndex(([, bytes]) => bytes >= highest * NEAR_PEAK);
  return at < 0 ? null : { fromUs: startUs + (samples[at - 1]?.[0] ?? 0), toUs: startUs + samples[at]![0] };
}

/** `startUs` is where the compile stands on the session's clock. */
export const finishedCompile = (
  { settings, progress }: Pick<CollectorContext, 'settings' | 'progress'>,
  { unit, kind, project, sourceRoot, buildRoot }: PlannedUnit,
  job: Omit<UnitJob, 'command' | 'env' | 'guarded'>,
  execution: Execution,
  startUs = execution.startEpochUs - progress.epochUs,
): FinishedCompile => ({
  unit,
  compiler: job.driver.compiler,
  flags: job.flags,
  directory: job.directory,
  sourceRoot,
  buildRoot,
  sourceFolder: project.sourceFolder,
  output: job.output,
  logFile: logFileOf(job.folder),
  readsFile: readsFileOf(job.folder),
  recordingEpochUs: execution.startEpochUs - startUs,
  startUs,
  wallUs: execution.wallUs,
  peakBytes: execution.peakBytes,
  granularityUs: settings.granularityUs,
  tracesAgain: settings.tracesAgain,
  kind,
  keepsEveryEvent: settings.focus !== '',
  peakWindow: peakWindow(execution.samples, startUs),
});
