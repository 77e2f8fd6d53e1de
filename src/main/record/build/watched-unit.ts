import { copyFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import type { Note } from '../../../shared/manifest';
import type { Execution } from '../../platform/execution';
import type { Call } from '../../platform/interception';
import type { PackedTable } from '../../session/row-batch';
import { usesLto } from '../../toolchains/flag-effects';
import { toolchainOf, TOOLCHAINS } from '../../toolchains/registry';
import type { WrappedTimers } from '../../toolchains/toolchain';
import type { Driver } from '../compiler-choice';
import { holdsFocus } from '../focus';
import { asTargeted } from '../new-manifest';
import type { PlannedUnit } from '../plan';
import { finishedCompile, type StepContext, type TimedUnit } from '../unit-steps';
import { measuredRow, type Outcome, phaseUs, readTimers, saveUnit } from '../unit-store';
import type { UnitCall } from './call-sorter';

/** For reading the trace of an lld that the build called itself. */
const NO_DRIVER: Driver = {
  program: '',
  compiler: { family: 'clang', label: '', version: '', target: '', path: '' },
};

export const NOT_LLD =
  'Only lld reports what a link spends its time on. Link with -fuse-ld=lld for a timeline.';

/** A unit that a build is running. */
export interface Watched {
  planned: PlannedUnit;
  call: UnitCall;
  folder: string;
  /** Or the reason that there are none. */
  timers: WrappedTimers | string | null;
  lane: number;
  startUs: number;
}

export const wasInterrupted = ({ failure }: Execution): boolean =>
  /SIG(INT|TERM|HUP|QUIT)/.test(failure ?? '');

export function timersOf(
  { kind, driver, command }: PlannedUnit,
  { flags, output, isLld }: UnitCall,
  setup: { env: Call['env']; scratchOutput: string; granularityUs: number },
): Watched['timers'] {
  if (kind === 'other') return null;
  if (kind === 'link' && !isLld) return usesLto(command.options.flat()) ? NOT_LLD : null;
  if (kind === 'compile' && 'problem' in driver)
    return `Only time and memory were measured. ${driver.problem}`;
  const { compiler } = 'compiler' in driver ? driver : NO_DRIVER;
  return toolchainOf(kind, compiler).wrapTimers({
    ...setup,
    compiler,
    flags,
    output,
    directory: command.directory,
  });
}

/** Takes the trace from among the build's files, and gives the size of the output. */
export async function takeFiles({ timers, call, planned }: Watched): Promise<number | undefined> {
  const trace = typeof timers === 'string' ? undefined : timers?.trace;
  // A compile that failed leaves none.
  if (trace) await copyFile(trace.from, trace.to).catch(() => undefined);
  if (trace && !trace.isBuildsOwn) await rm(trace.from, { force: true }).catch(() => undefined);
  const isLinkedAtOnce = planned.kind === 'compile' && call.isInLink;
  return isLinkedAtOnce ? undefined : (await stat(planned.command.output).catch(() => null))?.size;
}

/** Gives the unit again if later steps can run it. */
export async function storeWatched(
  context: StepContext,
  watched: Watched,
  execution: Execution | null,
  objectBytes?: number,
): Promise<TimedUnit | undefined> {
  const { planned, call, folder, timers, lane, startUs } = watched;
  const driver = 'compiler' in planned.driver ? planned.driver : null;
  if (driver && planned.kind === 'compile') context.writer.addCompiler(asTargeted(driver, planned.command));
  for (const note of driver ? TOOLCHAINS[driver.compiler.family].caveats : []) context.writer.note(note);
  const notes: Note[] =
    typeof timers === 'string' ? [{ topic: 'timers', text: timers }] : (timers?.notes ?? []);
  if (planned.run === 0) for (const note of notes) context.writer.note(note, planned.file);

  const outcome = await outcomeOf(context, watched, execution, objectBytes);
  const started = {
    lane,
    start_us: startUs,
    compiler: driver?.compiler.label,
    command: joinWords(call.words),
  };
  if (planned.run === 0) await context.writer.commit([], (units) => units.planned++);
  const { timed } = await saveUnit(context, planned, started, outcome);
  await rm(folder, { recursive: true, force: true });
  return timed;
}

async function outcomeOf(
  context: StepContext,
  { planned, call, folder, timers }: Watched,
  execution: Execution | null,
  object_bytes?: number,
): Promise<Outcome> {
  if (!execution) return { row: { status: 'cancelled' } };
  const { failure, samples, wallUs, cpuUs } = execution;
  const measured = measuredRow(execution, context.progress.epochUs);
  const driver = 'compiler' in planned.driver ? planned.driver : NO_DRIVER;
  if (wasInterrupted(execution)) return { row: { ...measured, status: 'cancelled' }, samples };
  if (failure !== null) {
    const message = await context.runner.failureMessage({ driver, folder }, failure);
    return { row: { ...measured, status: 'failed', message }, samples };
  }

  const { focus } = context.settings;
  let tables: PackedTable[] = [];
  if (timers && typeof timers !== 'string') {
    const job = {
      driver,
      folder,
      flags: call.flags,
      directory: planned.command.directory,
      output: join(folder, 'unit.o'),
    };
    const compile = finishedCompile(context, planned, job, execution);
    compile.granularityUs = timers.granularityUs ?? compile.granularityUs;
    tables = await readTimers(context, planned, { ...compile, keepsEveryEvent: false });
    if (focus && holdsFocus(tables, focus)) tables = await readTimers(context, planned, compile);
  }
  const row = { ...measured, status: 'ok' as const, object_bytes };
  if (driver === NO_DRIVER || (focus && !holdsFocus(tables, focus))) return { row, samples, tables };
  const generatesCode =
    planned.kind === 'link' && (usesLto(planned.command.options.flat()) || phaseUs(tables, 'backend') > 0);
  const timed = {
    ...planned,
    driver,
    generatesCode,
    wallUs,
    cpuUs,
    optimizerUs: phaseUs(tables, 'optimizer'),
  };
  return { row, samples, tables, timed };
}
