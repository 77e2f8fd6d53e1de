import { join } from 'node:path';
import { formatRoughDuration } from '../../shared/quantities';
import type { Execution } from '../platform/execution';
import { runProgram } from '../platform/programs';
import { UNOPTIMISED_IR_FLAGS } from '../replay/newgvn';
import { optimisationFlag } from '../toolchains/flag-effects';
import { TOOLCHAINS } from '../toolchains/registry';
import { isNative } from './compiler-choice';
import type { Collected } from './tasks';
import type { TimedUnit } from './timed-compile';
import { collectOrNote, finishedCompile, jobFor, type StepContext, type UnitJob } from './unit-steps';

const REPLAY_LIMIT = { atLeastUs: 120e6, timesTheCompile: 20 };

/** Untimed work on a file that compiled: another compile with other flags, and a reading of its output. */
export interface FollowUp {
  topic: 'counters' | 'iterations';
  outputName: string;
  flags(unit: TimedUnit, output: string): string[];
  read(context: StepContext, unit: TimedUnit, job: UnitJob, execution: Execution): Promise<Collected>;
}

export async function followUp(context: StepContext, unit: TimedUnit, step: FollowUp): Promise<void> {
  const { runner, writer } = context;
  const tables = await collectOrNote(context, unit, step.topic, () =>
    runner.inFolder(async (folder) => {
      const output = join(folder, step.outputName);
      const job = jobFor(context, unit, folder, output, step.flags(unit, output));
      const execution = await runner.run(job);
      if (execution.failure !== null) throw new Error(await runner.failureMessage(job, execution.failure));
      return step.read(context, unit, job, execution);
    }),
  );
  await writer.commit(tables);
}

export const COUNTING: FollowUp = {
  topic: 'counters',
  outputName: 'unit.o',
  flags: ({ driver }, output) => TOOLCHAINS[driver.compiler.family].counterFlags(output),
  read: (context, unit, job, execution) =>
    context.runner.workers.run('readCounters', finishedCompile(context, unit, job, execution)),
};

export const REPLAYING: FollowUp = {
  topic: 'iterations',
  outputName: 'unit.bc',
  flags: () => UNOPTIMISED_IR_FLAGS,
  async read({ runner }, { unit, wallUs, driver: { compiler } }, job) {
    const replay = {
      unit,
      bitcode: job.output,
      target: isNative(compiler) ? await effectiveTarget(job) : compiler.target,
      optimisationFlag: optimisationFlag(job.flags),
      keepStatistics: !isNative(compiler),
    };
    const limitUs = Math.max(REPLAY_LIMIT.atLeastUs, wallUs * REPLAY_LIMIT.timesTheCompile);
    const timeout = AbortSignal.timeout(Math.round(limitUs / 1000));
    try {
      return await runner.workers.run('replay', replay, AbortSignal.any([runner.signal, timeout]));
    } catch (error) {
      throw timeout.aborted
        ? new Error(`the replay passed its limit of ${formatRoughDuration(limitUs)}`)
        : error;
    }
  },
};

async function effectiveTarget({ driver, flags, directory }: UnitJob): Promise<string> {
  const { stdout } = await runProgram([driver.program, ...flags, '-print-effective-triple'], {
    cwd: directory,
  });
  return stdout.trim() || driver.compiler.target;
}
