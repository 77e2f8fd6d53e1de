import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { messageOf } from '../../../shared/errors';
import type { RecordSettings } from '../../../shared/settings';
import type { UnitStatus } from '../../../shared/vocabulary';
import type { Execution } from '../../platform/execution';
import { usesGccModules } from '../../toolchains/flag-effects';
import { toolchainOf } from '../../toolchains/registry';
import { isNative } from '../../compile/compiler-choice';
import { isMissingFile } from '../../compile/diagnostics';
import type { PlannedUnit } from '../../compile/plan';
import { isPrecompiledHeader } from '../../compile/precompiled-headers';
import { describeFiles, inputsOpened, readRows } from '../../compile/reads';
import { finishedCompile } from './finished-compile';
import type { StepContext } from './step-context';
import {
  type CompileContext,
  jobFor,
  type RunnableUnit,
  type TimedUnit,
  type UnitJob,
} from '../../compile/unit-job';
import { measuredRow, type Outcome, phaseUs, readTimers, saveUnit } from './unit-store';

const BUILD_FIRST =
  'If the build generates this file, build the project once and record again, or record the build itself: passlight record -- BUILD COMMAND';
const NO_SYSTEM_HEADERS =
  'The embedded LLVM has only the standard C and C++ headers. Record with clang or gcc for others.';
const GCC_MODULES =
  "gcc's C++ modules write into the build folder and need the build's own order, so this file was not compiled. Record the build itself.";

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
    toolchainOf(unit.kind, unit.driver.compiler).timerFlags(unit.driver.compiler, granularityUs),
  );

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
    execution = await runner.runWithin(job, context.compileLimitUs);
  } catch (error) {
    return runner.signal.aborted ? { row: { status: 'cancelled' } } : failed(messageOf(error));
  }

  const finished = finishedCompile(context, unit, job, execution);
  const { wallUs, cpuUs, failure, samples } = execution;
  const measured = measuredRow(execution, context.progress.epochUs);
  if (failure !== null) {
    const message = withAdvice(await runner.failureMessage(job, failure), unit);
    return { row: { ...measured, status: 'failed', message }, samples };
  }

  const tables = await readTimers(context, unit, finished);
  const object_bytes = (await stat(job.output).catch(() => null))?.size;
  const optimizerUs = phaseUs(tables, 'optimizer');
  const reads = unit.run > 0 ? [] : await describeFiles(unit, inputsOpened(unit, job.folder, runner.scratch));
  const timedReads = { reads, startMs: execution.startEpochUs / 1000 };
  return {
    row: { ...measured, status: 'ok', object_bytes },
    samples,
    tables: [...tables, ...readRows(unit.unit, reads)],
    timed: { ...unit, wallUs, cpuUs, optimizerUs, timedReads },
  };
}

function whyNotCompiled({ driver, flags, directory }: UnitJob): string | null {
  if (!existsSync(directory))
    return `The command's folder ${directory} does not exist. Configure the build again.`;
  return driver.compiler.family === 'gcc' && usesGccModules(flags) ? GCC_MODULES : null;
}

function withAdvice(message: string, { project, driver }: RunnableUnit): string {
  if (!isMissingFile(message)) return message;
  const advice = [
    ...(project.kind === 'loose' || project.kind === 'build' ? [] : [BUILD_FIRST]),
    ...(isNative(driver.compiler) ? [] : [NO_SYSTEM_HEADERS]),
  ];
  return [message, ...advice].join('\n\n');
}
