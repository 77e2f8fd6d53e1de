import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { messageOf, UserError } from '../../../shared/errors';
import type { RecordSettings } from '../../../shared/settings';
import { isNative } from '../../compile/compiler-choice';
import { isMissingFile } from '../../compile/diagnostics';
import type { PlannedUnit } from '../../compile/plan';
import {
  describeFiles,
  inputsOpened,
  type Read,
  readRows,
  shownPath,
  shownTarget,
} from '../../compile/reads';
import { type CompileContext, jobFor, type RunnableUnit, type UnitJob } from '../../compile/unit-job';
import type { Execution } from '../../platform/execution';
import { type PackedTable, RowBatch } from '../../session/row-batch';
import { isOwnPath } from '../../toolchains/compiler-files';
import { toolchainOf } from '../../toolchains/registry';
import type { ExtraCompile } from '../../toolchains/toolchain';
import type { Collector, Task } from './collector';
import { finishedCompile } from './finished-compile';
import { measuredRow, type Outcome, readTimers, timingOf, unitResult } from './unit-store';

const BUILD_FIRST =
  'If the build generates this file, run the build once and record again, or record the build itself.';
const NEEDS_NINJA =
  'If the build generates this file, install Ninja, with which Passlight makes such files, or record the build itself.';
const NO_SYSTEM_HEADERS =
  'The embedded LLVM has only the standard C and C++ headers. Record with clang or gcc for others.';

const failed = (message: string): Outcome => ({ row: { status: 'failed', message } });

/** `isTraced` is false for a compile that is to stay plain. */
export function timedJob(
  context: CompileContext,
  unit: RunnableUnit,
  settings: RecordSettings,
  folder: string,
  { output, flags: placing }: ExtraCompile,
): UnitJob & { isTraced: boolean } {
  const { compiler } = unit.driver;
  const toolchain = toolchainOf(unit.kind, compiler);
  const isTraced = !toolchain.timesApart?.(compiler);
  const flags = isTraced ? toolchain.timerFlags(compiler, settings.granularityUs) : [];
  return { ...jobFor(context, unit, folder, output, [...placing, ...flags]), isTraced };
}

/** Compiles a file with no flags of Passlight's but the timers', and gives its unit however that ends. */
export const timers: Collector<PlannedUnit> = {
  id: 'timers',
  level: 'time',
  stage: 'timing',
  cost: 1,
  isEssential: true,
  appliesTo: () => true,
  async run(task) {
    const { unit: planned, folder, lane } = task;
    const { driver, command } = planned;
    const placed = { lane, start_us: task.progress.clock.place(lane, task.progress.nowUs, 0) };
    if ('problem' in driver) return unitResult(planned, placed, failed(driver.problem));

    const unit = { ...planned, driver };
    const outputs = await task.products.placeOutputs(command, folder);
    let job: ReturnType<typeof timedJob>;
    try {
      job = timedJob(task, unit, task.settings, folder, outputs);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return unitResult(planned, placed, failed(error.message));
    }
    const started = { ...placed, command: joinWords(job.command) };
    return unitResult(planned, started, await compile(task, unit, job));
  },
  read: (compile, rows) => toolchainOf(compile.kind, compile.compiler).readTimers(compile, rows),
};

async function compile(
  context: Task<PlannedUnit>,
  unit: RunnableUnit,
  job: ReturnType<typeof timedJob>,
): Promise<Outcome> {
  const { runner, progress, lane } = context;
  if (!existsSync(job.directory))
    return failed(`The command's folder ${job.directory} does not exist. Configure the build again.`);
  let execution: Execution;
  try {
    execution = await runner.runWithin(job, context.compileLimitUs);
  } catch (error) {
    return runner.signal.aborted ? { row: { status: 'cancelled' } } : failed(messageOf(error));
  }

  const { failure, samples } = execution;
  const startUs = progress.clock.place(lane, execution.startEpochUs - progress.epochUs, execution.wallUs);
  const measured = measuredRow(execution, startUs);
  if (failure !== null) {
    const message = withAdvice(await runner.failureMessage(job, failure), unit);
    return { row: { ...measured, status: 'failed', message }, samples };
  }

  const finished = finishedCompile(context, unit, job, execution, startUs);
  const tables = job.isTraced ? await readTimers(context, unit, finished) : [];
  const timing = timingOf(execution, startUs, tables, finished);
  const object_bytes = (await stat(job.output).catch(() => null))?.size;
  const reads = unit.run > 0 ? [] : await describeFiles(unit, inputsOpened(unit, job.folder, runner.scratch));
  const timedReads = { reads, startMs: execution.startEpochUs / 1000 };
  return {
    row: { ...measured, status: 'ok', object_bytes, granularity_us: timing.granularityUs },
    samples,
    tables: [...tables, ...readRows(unit.unit, reads), ...graphRows(unit, reads)],
    timed: { ...unit, ...timing, timedReads },
  };
}

function withAdvice(message: string, { project, driver, buildRoot }: RunnableUnit): string {
  if (!isMissingFile(message)) return message;
  const advice = [
    ...(project.kind === 'database' ? [BUILD_FIRST] : []),
    ...(buildRoot !== null && !existsSync(join(buildRoot, 'build.ninja')) ? [NEEDS_NINJA] : []),
    ...(isNative(driver.compiler) ? [] : [NO_SYSTEM_HEADERS]),
  ];
  return [message, ...advice].join('\n\n');
}

/** What a change would rebuild follows from these. */
function graphRows(unit: RunnableUnit, reads: readonly Read[]): PackedTable[] {
  const batch = new RowBatch(unit.unit);
  const own = reads.filter(({ path }) => isOwnPath(shownPath(unit, path), unit.project.sourceFolder));
  for (const file of new Set(own.map(({ path }) => shownTarget(unit, path)))) batch.add('sources', { file });
  for (const { unit: needs, file } of unit.run === 0 ? (unit.needs ?? []) : [])
    batch.add('edges', { needs, file });
  return batch.pack();
}
