import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Compiler, Manifest } from '../../shared/manifest';
import type { ProcessMeter } from '../platform/linux/process-meter';
import { type CostTools, findCostTools } from '../profilers/registry';
import type { Project, ProjectIdentity } from '../project/project';
import { TOOLCHAINS } from '../toolchains/registry';
import { CompileRunner } from '../compile/compile-runner';
import { type Driver, hostCompilers, isNative } from '../compile/compiler-choice';
import { findHolders } from './focus';
import { newManifest } from './new-manifest';
import { compilersIn, type Plan, type PlannedUnit, planRecording } from '../compile/plan';
import { withPreparedCompilers } from '../compile/prepared-compilers';
import { variantOf } from '../compile/variant';
import type { Run } from '../compile/workspace';
import { closeSessions, openSession, type SideRequest } from './sides';
import { runCollectors } from './runner';
import type { Side } from './schedule';

export interface RecordingRequest {
  projects: Project[];
  installed: Compiler[];
  sides: [SideRequest, ...SideRequest[]];
}

/** A side with its compiles, and the run that has its scratch folder. */
export interface PlannedSide extends SideRequest {
  plan: Plan;
  run: Run;
  /** True to record only those units that turn out to hold the focus. */
  searches: boolean;
}

interface ReadySide extends PlannedSide {
  units: PlannedUnit[];
  meter: ProcessMeter;
  manifest: Manifest;
}

const NO_METER =
  'CPU time and memory are missing: measuring them needs Linux and a C compiler that builds for this machine.';

const SHARED_LANES =
  "The other side's compiles ran on the same lanes, so the elapsed time covers both, and idle lanes and the most memory in use are not given.";

export async function recordProjects(
  { projects, installed, sides }: RecordingRequest,
  run: Run,
): Promise<void> {
  const costTools = await findCostTools(sides[0].settings, run.scratch, run.progress.warnings);
  const planned: PlannedSide[] = [];
  for (const side of sides) {
    // Paths of one length, since a compiler's work depends a little on them.
    const scratch = sides.length > 1 ? await mkdtemp(join(run.scratch, 'passlight-')) : run.scratch;
    const variant = await variantOf(projects, side.settings, installed);
    const plan = await planRecording(variant, side.settings, installed, scratch, run.signal);
    planned.push({ ...side, plan, run: { ...run, scratch }, searches: side.settings.focus !== '' });
  }
  await recordPlans(planned, projects, installed, costTools);
}

/** Compiles each side's units into scratch. */
export async function recordPlans(
  sides: readonly PlannedSide[],
  projects: readonly ProjectIdentity[],
  installed: readonly Compiler[],
  costTools: CostTools = {},
): Promise<void> {
  const ready: ReadySide[] = [];
  for (const side of sides) ready.push(await prepare(side, projects, installed));

  const opened: Side[] = [];
  let isComplete = false;
  try {
    for (const side of ready) opened.push(await open(side, costTools));
    await runCollectors(opened);
    isComplete = true;
  } finally {
    await closeSessions(opened, isComplete);
  }
}

async function prepare(
  side: PlannedSide,
  projects: readonly ProjectIdentity[],
  installed: readonly Compiler[],
): Promise<ReadySide> {
  const { settings, run } = side;
  const { progress, signal, scratch } = run;
  let units = await withPreparedCompilers(side.plan.units, installed);
  for (const { command } of units) progress.secrets.learnCall(command);
  progress.lanes = Math.min(settings.jobs, units.length);

  const drivers = units.flatMap(({ driver }): Driver[] => ('compiler' in driver ? [driver] : []));
  const native = compilersIn(units).filter(isNative);
  const meter = await run.createMeter(native.length > 0 ? hostCompilers([...installed, ...native]) : []);
  const runner = new CompileRunner(meter, run.workers, scratch, signal);
  const embedded = drivers.find(({ compiler }) => !isNative(compiler));
  if (embedded) {
    progress.stage = 'warming';
    await runner.warmUp(embedded, progress.lanes);
  }
  if (side.searches) units = await findHolders(units, settings, runner, run);
  const manifest = await newManifest(projects, units, settings, progress.epochUs);
  signal.throwIfAborted();
  return { ...side, units, meter, manifest };
}

async function open(side: ReadySide, costTools: CostTools): Promise<Side> {
  const { units, manifest, meter, plan, run } = side;
  const context = await openSession(side, manifest, meter, costTools, run);
  const { writer } = context;
  if (side.side) writer.note({ topic: 'project', text: SHARED_LANES });
  for (const text of plan.notes) writer.note({ topic: 'project', text });
  const compilers = compilersIn(units);
  for (const family of new Set(compilers.map(({ family }) => family)))
    for (const note of TOOLCHAINS[family].caveats) writer.note(note);
  if (compilers.some(isNative) && !meter.measuresResources) writer.note({ topic: 'memory', text: NO_METER });
  return { ...context, planned: units };
}
