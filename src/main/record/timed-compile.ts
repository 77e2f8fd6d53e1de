import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { messageOf } from '../../shared/errors';
import { shorten } from '../../shared/quantities';
import type { RecordSettings } from '../../shared/settings';
import type { UnitStatus } from '../../shared/vocabulary';
import type { Execution } from '../platform/execution';
import { type PackedTable, RowBatch, unpack } from '../session/row-batch';
import type { StoredRow } from '../session/schema';
import { TOOLCHAINS } from '../toolchains/registry';
import type { FinishedCompile } from '../toolchains/toolchain';
import { isNative } from './compiler-choice';
import { isMissingFile } from './diagnostics';
import type { PlannedUnit } from './plan';
import { isPrecompiledHeader } from './precompiled-headers';
import { stepsOf } from './step-ledger';
import {
  type CompileContext,
  finishedCompile,
  jobFor,
  type RunnableUnit,
  type StepContext,
  type TimedUnit,
  type UnitJob,
} from './unit-steps';

const BUILD_FIRST =
  'If the build generates this file, build the project once with a compile_commands.json, then record again.';
const NO_SYSTEM_HEADERS =
  'The embedded LLVM has only the standard C and C++ headers. Record with clang or gcc for others.';
const GCC_MODULES =
  "gcc's C++ modules write into the build folder and need the build's own order, so this file was not compiled.";

interface Outcome {
  row: StoredRow<'units'> & { status: UnitStatus };
  samples?: Execution['samples'];
  tables?: PackedTable[];
  timed?: TimedUnit;
}

const failed = (message: string): Outcome => ({ row: { status: 'failed', message } });

export const timedJob = (
  context: CompileContext,
  unit: RunnableUnit,
  { granularityUs }: RecordSettings,
  folder: string,
  output: string,
): UnitJob =>
  jobFor(
    context,
    unit,
    folder,
    output,
    TOOLCHAINS[unit.driver.compiler.family].timerFlags(unit.driver.compiler, granularityUs),
  );

/** A configured project is compiled from a copy, which is gone by the time anyone reads the text. */
export const asInProject = ({ sourceRoot, project }: PlannedUnit, text: string): string =>
  text.replaceAll(sourceRoot, () => project.root);

/** Compiles a file with no flags of Passlight's but the timers', and stores its unit however that ends. */
export function timeUnit(
  context: StepContext,
  planned: PlannedUnit,
  lane: number,
): Promise<{ status: UnitStatus; timed?: TimedUnit }> {
  return context.runner.inFolder(async (folder) => {
    const { driver, command } = planned;
    const placed = { lane, start_us: context.progress.nowUs };
    if ('problem' in driver) return saveUnit(context, planned, placed, failed(driver.problem));

    const unit = { ...planned, driver };
    const output = isPrecompiledHeader(command)
      ? await context.headers.reserveOutput(command)
      : join(folder, 'unit.o');
    const job = timedJob(context, unit, context.settings, folder, output);
    const started = { ...placed, compiler: driver.compiler.label, command: joinWords(job.command) };
    return saveUnit(context, planned, started, await compile(context, unit, job));
  });
}

async function compile(context: StepContext, unit: RunnableUnit, job: UnitJob): Promise<Outcome> {
  const { runner } = context;
  const refusal = whyNotCompiled(job);
  if (refusal) return failed(refusal);
  let execution: Execution;
  try {
    execution = await runner.run(job);
  } catch (error) {
    return runner.signal.aborted ? { row: { status: 'cancelled' } } : failed(messageOf(error));
  }

  const finished = finishedCompile(context, unit, job, execution);
  const { wallUs, cpuUs, peakBytes, failure, samples } = execution;
  const measured = { start_us: finished.startUs, wall_us: wallUs, cpu_us: cpuUs, peak_rss_bytes: peakBytes };
  if (failure !== null) {
    const message = withAdvice(await runner.failureMessage(job, failure), unit);
    return { row: { ...measured, status: 'failed', message }, samples };
  }

  const tables = await readTimers(context, unit, finished);
  const object_bytes = (await stat(job.output).catch(() => null))?.size;
  const optimizerUs = unpack(tables, 'unit_phases').find(({ phase }) => phase === 'optimizer')?.dur_us ?? 0;
  return {
    row: { ...measured, status: 'ok', object_bytes },
    samples,
    tables,
    timed: { ...unit, wallUs, cpuUs, optimizerUs },
  };
}

/** A compile that has finished is kept even if the recording is cancelled now, so this takes no signal. */
async function readTimers(
  { runner, writer, progress }: StepContext,
  { file }: PlannedUnit,
  finished: FinishedCompile,
): Promise<PackedTable[]> {
  try {
    const { tables, notes } = await runner.workers.run('readTimers', finished);
    for (const note of notes) writer.note(note);
    return tables;
  } catch (error) {
    progress.isPartial = true;
    writer.note({ topic: 'timers', text: `Timers are missing: ${shorten(messageOf(error), 300)}` }, file);
    return [];
  }
}

function whyNotCompiled({ driver, flags, directory }: UnitJob): string | null {
  if (!existsSync(directory))
    return `The command's folder ${directory} does not exist. Configure the build again.`;
  return driver.compiler.family === 'gcc' && flags.some((flag) => /^-fmodules(-ts)?$/.test(flag))
    ? GCC_MODULES
    : null;
}

function withAdvice(message: string, { project, driver }: RunnableUnit): string {
  if (!isMissingFile(message)) return message;
  const advice = [
    ...(project.kind === 'loose' ? [] : [BUILD_FIRST]),
    ...(isNative(driver.compiler) ? [] : [NO_SYSTEM_HEADERS]),
  ];
  return [message, ...advice].join('\n\n');
}

async function saveUnit(
  { writer, progress, ledger }: StepContext,
  planned: PlannedUnit,
  started: StoredRow<'units'> & { start_us: number },
  { row, samples = [], tables = [], timed }: Outcome,
): Promise<{ status: UnitStatus; timed?: TimedUnit }> {
  const { status } = row;
  const { unit, key, project, target, file, output } = planned;
  const [command, message] = [started.command, row.message].map((text) => text && asInProject(planned, text));
  const identity = { unit, key, run: 0, project: project.name, target, file, output };
  const batch = new RowBatch();
  batch.add('units', {
    ...identity,
    host: hostname(),
    kind: 'compile',
    ...started,
    ...row,
    command,
    message,
  });
  const startUs = row.start_us ?? started.start_us;
  for (const [afterUs, rss_bytes] of samples)
    batch.add('memory', { unit, at_us: startUs + afterUs, rss_bytes });

  const steps = timed ? stepsOf(planned) : [];
  const waiting = ledger.enter(
    steps.map((step) => ({ unit, file, step, outcome: 'waiting', message: null })),
  );

  await writer.commit([...batch.pack(), ...tables, ...waiting], (units) => {
    if (status === 'failed') units.failed++;
    if (!timed) return;
    units.ok++;
    units.wallUs += timed.wallUs;
  });
  if (status === 'failed') progress.fail({ file, message: message ?? '' });
  return { status, timed };
}
