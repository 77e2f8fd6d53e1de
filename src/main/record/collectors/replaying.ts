import { join } from 'node:path';
import { formatRoughDuration } from '../../../shared/quantities';
import type { Step } from '../../../shared/vocabulary';
import { runProgram } from '../../platform/programs';
import { findSlowestToConverge } from '../../replay/bisection';
import { type Pipeline, pipelineArguments, UNOPTIMISED_IR_FLAGS } from '../../replay/pipeline';
import type { Replay } from '../../replay/replay';
import { NEWGVN_MAXIMUM, readStatistics, statisticsFlags } from '../../toolchains/clang/statistics';
import { linesOf } from '../../toolchains/compiler-files';
import { chosenTarget, optimisationFlag } from '../../toolchains/flag-effects';
import { rustcIrFlags } from '../../toolchains/rustc/rustc';
import { logFileOf } from '../../compile/compile-runner';
import { isNative } from '../../compile/compiler-choice';
import type { Collected } from '../../compile/tasks';
import { compileAgain } from '../../compile/compile-again';
import type { StepContext } from './unit-steps';
import type { CompileContext, RunnableUnit, TimedUnit, UnitJob } from '../../compile/unit-job';

const DEFAULT_LIMIT = { atLeastUs: 120e6, timesTheCompile: 20 };

/** Has the file's own compiler write its unoptimised IR, and says which pipeline it would have run on that. */
export async function writeBitcode(
  context: CompileContext,
  unit: RunnableUnit,
  folder: string,
  output: string,
): Promise<{ job: UnitJob; pipeline: Pipeline }> {
  const { compiler, program } = unit.driver;
  const flags = compiler.family === 'rustc' ? rustcIrFlags(output) : UNOPTIMISED_IR_FLAGS;
  const { job } = await compileAgain(context, unit, folder, { output, flags });
  const asked =
    compiler.family === 'clang'
      ? await runProgram([program, ...job.flags, '-print-effective-triple'], { cwd: job.directory })
      : null;
  const target = asked?.stdout.trim() || (chosenTarget(job.flags) ?? compiler.target);
  return { job, pipeline: { target, optimisationFlag: optimisationFlag(job.flags) } };
}

export async function replayUnit(
  context: StepContext,
  unit: TimedUnit,
  folder: string,
  steps: readonly Step[],
): Promise<Collected> {
  const { runner, replayLimitUs } = context;
  const { job, pipeline } = await writeBitcode(context, unit, folder, join(folder, 'unit.bc'));
  const { compiler } = job.driver;
  if (compiler.countsStatistics) return examineWithOwnLlvm(context, unit, job, pipeline);

  const lacksNewGvn = !isNative(compiler) && !job.flags.some((flag) => /^--?enable-newgvn/.test(flag));
  const replay: Replay = {
    ...pipeline,
    unit: unit.unit,
    bitcode: job.output,
    keepsIterations: steps.includes('iterations'),
    keepsStatistics: steps.includes('statistics') ? 'all' : lacksNewGvn ? 'newgvn' : 'none',
  };
  const limitUs =
    replayLimitUs ?? Math.max(DEFAULT_LIMIT.atLeastUs, unit.wallUs * DEFAULT_LIMIT.timesTheCompile);
  const timeout = AbortSignal.timeout(Math.round(limitUs / 1000));
  try {
    return await runner.workers.run('replay', replay, AbortSignal.any([runner.signal, timeout]));
  } catch (error) {
    if (!timeout.aborted) throw error;
    throw new Error(
      `the replay passed its limit of ${formatRoughDuration(limitUs)}, which --replay-limit raises`,
      {
        cause: error,
      },
    );
  }
}

/** An LLVM that counts statistics needs no stand-in, but gives only the file's slowest function. */
async function examineWithOwnLlvm(
  { runner }: StepContext,
  { unit }: TimedUnit,
  job: UnitJob,
  pipeline: Pipeline,
): Promise<Collected> {
  const output = join(job.folder, 'optimised.bc');
  const command = [
    job.driver.program,
    ...pipelineArguments(pipeline, job.output, output),
    ...statisticsFlags(output),
  ];
  const slowest = await findSlowestToConverge(async (flags) => {
    await runner.runOrThrow({ ...job, command: [...command, ...flags] });
    return { maximum: readStatistics(output).get(NEWGVN_MAXIMUM) ?? 0, log: linesOf(logFileOf(job.folder)) };
  });
  return runner.workers.run('storeSlowest', { unit, slowest });
}
