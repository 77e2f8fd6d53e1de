import { copyFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import type { Note } from '../../../shared/manifest';
import type { RecordSettings } from '../../../shared/settings';
import type { Driver } from '../../compile/compiler-choice';
import type { PlannedUnit } from '../../compile/plan';
import { type Read, readRows, readsFileOf, type TimedReads, writtenSince } from '../../compile/reads';
import type { Execution } from '../../platform/execution';
import { asBytes, factsOf } from '../../platform/linux/file-watch';
import type { Additions, Call } from '../../platform/linux/interception';
import { wasSuspended } from '../../platform/linux/suspensions';
import { namesStream } from '../../project/options';
import type { PackedTable } from '../../session/row-batch';
import { usesLto } from '../../toolchains/flag-effects';
import { toolchainOf, TOOLCHAINS } from '../../toolchains/registry';
import type { FinishedCompile, WrappedTimers } from '../../toolchains/toolchain';
import { finishedCompile } from '../collectors/finished-compile';
import { timers as timersCollector } from '../collectors/timers';
import { measuredRow, type Outcome, readTimers, timingOf, unitResult } from '../collectors/unit-store';
import { holdsFocus } from '../focus';
import { asTargeted } from '../new-manifest';
import { store } from '../runner';
import type { Side } from '../schedule';
import { digestOfFile } from './build-products';
import { hasReusedCache, readsOfCall, REUSED_CACHE } from './call-reads';
import type { UnitCall } from './call-sorter';
import { FILE_TIME_LAG_US } from './file-flow';
import { SUSPENDED_TIMERS, whyNoTimers } from './lost-timers';
import type { StepRow } from './other-steps';

/** For reading the trace of an lld that the build called itself. */
const NO_DRIVER: Driver = {
  program: '',
  compiler: { family: 'clang', label: '', version: '', target: '', path: '' },
};

export const NOT_LLD =
  'Only lld, for ELF and Mach-O, reports what a link spends its time on. Link with -fuse-ld=lld for a timeline.';

const READS_STREAM =
  'The call reads from a pipe, so it ran with nothing added and cannot run again. It has time and memory only.';

const readsStream = ({ words, flags }: UnitCall): boolean => [...words, ...flags].some(namesStream);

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
  call: UnitCall,
  env: Call['env'],
  folder: string,
  { granularityUs }: RecordSettings,
): Watched['timers'] {
  const { flags, output, takesTraceFlags } = call;
  if (kind === 'other') return null;
  if (readsStream(call)) return READS_STREAM;
  const { compiler } = 'compiler' in driver ? driver : NO_DRIVER;
  if (kind === 'link' && !takesTraceFlags) {
    const { ownLto } = toolchainOf(kind, compiler);
    if (!usesLto(command.options.flat())) return null;
    return ownLto ? (ownLto.whyUntimed(compiler) ?? { isUntimed: true }) : NOT_LLD;
  }
  if (kind === 'compile' && 'problem' in driver)
    return `Only time and memory were measured. ${driver.problem}`;
  const places = { directory: command.directory, output, scratchOutput: join(folder, 'unit.o') };
  return toolchainOf(kind, compiler).wrapTimers({ compiler, flags, env, granularityUs, ...places });
}

const mayRunAgain = ({ kind, command, driver }: PlannedUnit): boolean =>
  'compiler' in driver && (kind === 'compile' || (kind === 'link' && usesLto(command.options.flat())));

export function additionsOf({ planned, call, folder, timers }: Watched): Additions {
  const asked = typeof timers === 'string' ? null : timers;
  // What assembly and other languages read tells which changes run them again.
  if (readsStream(call) || (!asked && !mayRunAgain(planned) && planned.kind === 'link')) return {};
  const stem = join(folder, planned.kind === 'link' ? 'unit.o' : 'unit');
  const diversion = asked?.tracePattern === undefined ? undefined : { pattern: asked.tracePattern, stem };
  return { ...asked, watch: { readsFile: readsFileOf(folder), diversion } };
}

/** What must be seen of a call before the build goes on, and perhaps moves or changes it. */
export interface Aftermath {
  output?: { digest: string | null; bytes: number };
  reads: Read[];
}

export async function takeAftermath(
  watched: Watched,
  execution: Execution | null,
  scratch: string,
): Promise<Aftermath> {
  const { timers, call, planned, folder } = watched;
  if (execution?.failure !== null) return { reads: [] };
  const trace = typeof timers === 'string' ? undefined : timers?.ownTrace;
  if (trace) await copyFile(trace.from, trace.to).catch(() => undefined);
  const isRead = mayRunAgain(planned) && !execution.ranPlainly;
  const reads = isRead ? await readsOfCall(planned, call, folder, scratch) : [];

  const facts = factsOf(asBytes(planned.command.output));
  // A file of that name may be an earlier call's.
  const isWritten = facts?.isFile() && facts.ctimeMs >= (execution.startEpochUs - FILE_TIME_LAG_US) / 1000;
  const isOwn = isWritten && !call.isInLink && !call.flags.includes('-fsyntax-only');
  if (!facts || !isOwn) return { reads };
  return { reads, output: { digest: await digestOfFile(planned.command.output), bytes: Number(facts.size) } };
}

/** A probe is stored as one of the build's other steps, whose failure the build may ignore. */
export const probeRow = ({ planned: { unit, run, key, project, file }, call }: Watched): StepRow => ({
  ...{ unit, run, key, file },
  project: project.name,
  command: joinWords(call.words),
  label: `${file} (probe)`,
});

export async function storeWatched(
  context: Side,
  watched: Watched,
  execution: Execution | null,
  aftermath: Aftermath,
): Promise<void> {
  const { planned, call, folder, timers, lane, startUs } = watched;
  const driver = 'compiler' in planned.driver ? planned.driver : null;
  if (driver && planned.kind === 'compile') context.writer.addCompiler(asTargeted(driver, planned.command));
  for (const note of driver ? TOOLCHAINS[driver.compiler.family].caveats : []) context.writer.note(note);
  const notes: Note[] =
    typeof timers === 'string' ? [{ topic: 'timers', text: timers }] : (timers?.notes ?? []);
  if (planned.run === 0) for (const note of notes) context.writer.note(note, planned.file);

  const outcome = await outcomeOf(context, watched, execution, aftermath);
  const started = { lane, start_us: startUs, command: joinWords(call.words) };
  if (planned.run === 0) await context.writer.commit([], (units) => units.planned++);
  await store(context, planned, [timersCollector.id], unitResult(planned, started, outcome));
  await rm(folder, { recursive: true, force: true });
}

async function outcomeOf(
  context: Side,
  { planned, call, folder, timers }: Watched,
  execution: Execution | null,
  { output, reads }: Aftermath,
): Promise<Outcome> {
  if (!execution) return { row: { status: 'cancelled' } };
  const { failure, samples } = execution;
  const startUs = execution.startEpochUs - context.progress.epochUs;
  const measured = measuredRow(execution, startUs);
  const driver = 'compiler' in planned.driver ? planned.driver : NO_DRIVER;
  if (wasInterrupted(execution)) return { row: { ...measured, status: 'cancelled' }, samples };
  if (failure !== null) {
    const message = await context.runner.failureMessage({ driver, folder }, failure);
    return { row: { ...measured, status: 'failed', message }, samples };
  }

  const { focus } = context.settings;
  let tables: PackedTable[] = [];
  let compile: FinishedCompile | undefined;
  const asked = typeof timers === 'string' ? null : timers;
  if (asked && !asked.isUntimed && execution.ranPlainly) {
    context.progress.isPartial = true;
    const text = await whyNoTimers(context, { driver, folder });
    context.writer.note({ topic: 'timers', text }, planned.file);
  } else if (asked && !asked.isUntimed && wasSuspended(execution)) {
    context.writer.note(SUSPENDED_TIMERS, planned.file);
  } else if (asked && !asked.isUntimed) {
    const places = { folder, directory: planned.command.directory, output: join(folder, 'unit.o') };
    compile = finishedCompile(context, planned, { driver, flags: call.flags, ...places }, execution);
    compile.granularityUs = asked.granularityUs ?? compile.granularityUs;
    compile.tracesAgain &&= compile.granularityUs > 0 && !call.flags.includes('-fsyntax-only');
    tables = await readTimers(context, planned, { ...compile, keepsEveryEvent: false });
    if (focus && holdsFocus(tables, focus)) tables = await readTimers(context, planned, compile);
  }
  const timing = timingOf(execution, startUs, tables, compile);
  const row = {
    ...measured,
    status: 'ok' as const,
    object_bytes: output?.bytes,
    granularity_us: timing.granularityUs,
  };
  // Only its timers can tell that a unit lacks the focus.
  const lacksFocus = focus && !asked?.isUntimed && !holdsFocus(tables, focus);
  if (driver === NO_DRIVER || readsStream(call) || lacksFocus) return { row, samples, tables };
  const generatesCode =
    planned.kind === 'link' && (usesLto(planned.command.options.flat()) || Boolean(timing.phases.backend));
  const timedReads: TimedReads = { reads, startMs: execution.startEpochUs / 1000 };
  if (planned.run === 0 && context.settings.repeat > 1)
    timedReads.remade = writtenSince(planned, reads, context.progress.epochUs / 1000);
  const reusedCache = hasReusedCache(planned, call, folder);
  if (reusedCache && planned.run === 0)
    context.writer.note(REUSED_CACHE, planned.naming?.label ?? planned.file);
  const command = { ...planned.command, ...(reusedCache && { reusedCache }) };
  const timed = { ...planned, command, driver, generatesCode, timedReads, ...timing };
  return {
    row,
    samples,
    tables: [...tables, ...readRows(planned.unit, planned.run === 0 ? reads : [])],
    timed,
  };
}
