import type { MergeRules } from '../../shared/counters';
import type { Compiler } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import type { Project } from '../project/project';
import { SessionWriter } from '../session/session-writer';
import { TOOLCHAINS } from '../toolchains/registry';
import { CompileRunner } from './compile-runner';
import { type Driver, hostCompilers, isNative } from './compiler-choice';
import { Inputs } from './inputs';
import { newManifest } from './new-manifest';
import { planRecording } from './plan';
import { PrecompiledHeaders } from './precompiled-headers';
import type { Run } from './recording';
import { runStages } from './stages';
import { StepLedger } from './step-ledger';
import { withPreparedCompilers } from './prepared-compilers';

export interface RecordingRequest {
  projects: Project[];
  settings: RecordSettings;
  installed: Compiler[];
  session: string;
  replace: boolean;
  mergeRules?: MergeRules;
  replayLimitUs?: number;
}

const NO_METER =
  'CPU time and memory are missing: measuring them needs Linux and a C compiler that builds for this machine.';

export async function recordProjects(request: RecordingRequest, run: Run): Promise<void> {
  const { projects, settings, installed, session, replace, mergeRules = {}, replayLimitUs } = request;
  const { progress, signal, scratch } = run;
  const plan = await planRecording(projects, settings, installed, scratch, signal);
  const units = await withPreparedCompilers(plan.units, installed);
  progress.lanes = Math.min(settings.jobs, units.length);

  const manifest = { ...(await newManifest(projects, units, settings, progress.epochUs)), mergeRules };
  const native = manifest.compilers.filter(isNative);
  const meter = await run.createMeter(native.length > 0 ? hostCompilers([...installed, ...native]) : []);
  const runner = new CompileRunner(meter, run.workers, scratch, signal);
  const drivers = units.map(({ driver }) => driver);
  const embedded = drivers.find(
    (driver): driver is Driver => 'compiler' in driver && !isNative(driver.compiler),
  );
  if (embedded) {
    progress.stage = 'warming';
    await runner.warmUp(embedded, progress.lanes);
  }

  // A session that is to be replaced survives everything that can go wrong above.
  signal.throwIfAborted();
  const writer = await SessionWriter.create(session, manifest, replace);
  progress.session = session;
  for (const text of plan.notes) writer.note({ topic: 'project', text });
  for (const { family } of manifest.compilers)
    for (const note of TOOLCHAINS[family].caveats) writer.note(note);
  if (native.length > 0 && !meter.measuresResources) writer.note({ topic: 'memory', text: NO_METER });

  const ledger = new StepLedger();
  const headers = new PrecompiledHeaders(scratch);
  const inputs = new Inputs(scratch);
  let isComplete = false;
  try {
    await runStages(units, { settings, runner, headers, writer, progress, ledger, inputs, replayLimitUs });
    isComplete = true;
  } finally {
    progress.stage = 'saving';
    writer.replaceStepNotes(ledger.notes());
    await writer.finish(isComplete ? 'complete' : signal.aborted ? 'cancelled' : 'interrupted');
  }
}
