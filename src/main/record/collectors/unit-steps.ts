import type { RecordSettings } from '../../../shared/settings';
import { logFileOf } from '../../compile/compile-runner';
import type { Inputs } from '../../compile/inputs';
import type { PlannedUnit } from '../../compile/plan';
import type { CompileContext, UnitJob } from '../../compile/unit-job';
import type { Progress } from '../../jobs/progress';
import type { Execution } from '../../platform/execution';
import type { CostTools } from '../../profilers/registry';
import type { SessionWriter } from '../../session/session-writer';
import type { FinishedCompile } from '../../toolchains/toolchain';
import type { StepLedger } from './step-ledger';

/** What every step on a file works with. A step commits what it found before it returns. */
export interface StepContext extends CompileContext {
  settings: RecordSettings;
  writer: SessionWriter;
  progress: Progress;
  ledger: StepLedger;
  inputs: Inputs;
  /** Without it, the limit follows the file's compile time. */
  replayLimitUs?: number;
  compileLimitUs?: number;
  costTools?: CostTools;
  /** In a resumed recording, the units whose compiler has been counted, and profiled. */
  measured?: Record<keyof CostTools, ReadonlySet<number>>;
}

/** Memory creeps up to the very end, so it has peaked once it is this near its highest sample. */
const NEAR_PEAK = 0.99;

function peakWindow(samples: Execution['samples'], startUs: number): FinishedCompile['peakWindow'] {
  const highest = samples.reduce((most, [, bytes]) => Math.max(most, bytes), 0);
  const at = samples.findIndex(([, bytes]) => bytes >= highest * NEAR_PEAK);
  return at < 0 ? null : { fromUs: startUs + (samples[at - 1]?.[0] ?? 0), toUs: startUs + samples[at]![0] };
}

export const finishedCompile = (
  { settings, progress }: Pick<StepContext, 'settings' | 'progress'>,
  { unit, kind, sourceRoot, buildRoot }: PlannedUnit,
  job: Omit<UnitJob, 'command' | 'env' | 'guarded'>,
  execution: Execution,
): FinishedCompile => ({
  unit,
  compiler: job.driver.compiler,
  flags: job.flags,
  directory: job.directory,
  sourceRoot,
  buildRoot,
  level: settings.level,
  output: job.output,
  logFile: logFileOf(job.folder),
  recordingEpochUs: progress.epochUs,
  startUs: execution.startEpochUs - progress.epochUs,
  wallUs: execution.wallUs,
  peakBytes: execution.peakBytes,
  granularityUs: settings.granularityUs,
  kind,
  keepsEveryEvent: settings.focus !== '',
  peakWindow: peakWindow(execution.samples, execution.startEpochUs - progress.epochUs),
});
