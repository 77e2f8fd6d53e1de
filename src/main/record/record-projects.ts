import type { Compiler } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import type { Project, ProjectIdentity } from '../project/project';
import { TOOLCHAINS } from '../toolchains/registry';
import { CompileRunner } from './compile-runner';
import { type Driver, hostCompilers, isNative } from './compiler-choice';
import { findHolders } from './focus';
import { newManifest } from './new-manifest';
import { type Plan, planRecording } from './plan';
import { withPreparedCompilers } from './prepared-compilers';
import type { Run } from './recording';
import { closeSession, type Destination, openSession } from './session-steps';
import { runStages } from './stages';

export interface RecordingRequest<P = Project> extends Destination {
  projects: P[];
  settings: RecordSettings;
  installed: Compiler[];
}

const NO_METER =
  'CPU time and memory are missing: measuring them needs Linux and a C compiler that builds for this machine.';

export async function recordProjects(request: RecordingRequest, run: Run): Promise<void> {
  const { projects, settings, installed } = request;
  const plan = await planRecording(projects, settings, installed, run.scratch, run.signal);
  await recordPlan(request, plan, run, { searches: settings.focus !== '' });
}

/** Compiles the plan's units into scratch. With `searches`, only those that turn out to hold the focus. */
export async function recordPlan(
  request: RecordingRequest<ProjectIdentity>,
  plan: Plan,
  run: Run,
  { searches }: { searches: boolean },
): Promise<void> {
  const { projects, settings, installed } = request;
  const { progress, signal, scratch } = run;
  let units = await withPreparedCompilers(plan.units, installed);
  progress.lanes = Math.min(settings.jobs, units.length);

  const drivers = units.flatMap(({ driver }): Driver[] => ('compiler' in driver ? [driver] : []));
  const native = [...new Set(drivers.map(({ compiler }) => compiler).filter(isNative))];
  const meter = await run.createMeter(native.length > 0 ? hostCompilers([...installed, ...native]) : []);
  const runner = new CompileRunner(meter, run.workers, scratch, signal);
  const embedded = drivers.find(({ compiler }) => !isNative(compiler));
  if (embedded) {
    progress.stage = 'warming';
    await runner.warmUp(embedded, progress.lanes);
  }
  if (searches) units = await findHolders(units, settings, runner, run);
  const manifest = await newManifest(projects, units, settings, progress.epochUs);

  // A session that is to be replaced survives everything that can go wrong above.
  signal.throwIfAborted();
  const context = await openSession(request, manifest, meter, run);
  const { writer } = context;
  for (const text of plan.notes) writer.note({ topic: 'project', text });
  for (const { family } of manifest.compilers)
    for (const note of TOOLCHAINS[family].caveats) writer.note(note);
  if (native.length > 0 && !meter.measuresResources) writer.note({ topic: 'memory', text: NO_METER });

  let isComplete = false;
  try {
    await runStages(units, context);
    isComplete = true;
  } finally {
    await closeSession(context, isComplete);
  }
}
