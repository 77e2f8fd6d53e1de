import { join } from 'node:path';
import { LLVM_PREFIX } from '../../../shared/counter-catalogue';
import { formatRoughDuration } from '../../../shared/quantities';
import type { Step } from '../../../shared/vocabulary';
import { writeBitcode } from '../../compile/bitcode';
import { logFileOf } from '../../compile/compile-runner';
import { isNative } from '../../compile/compiler-choice';
import type { Collected } from '../../compile/tasks';
import type { TimedUnit, UnitJob } from '../../compile/unit-job';
import { findSlowestToConverge } from '../../replay/bisection';
import { numbersValues, type Pipeline, pipelineArguments } from '../../replay/pipeline';
import type { Replay } from '../../replay/replay';
import { countsStatistics } from '../../toolchains/clang/counters';
import { NEWGVN_MAXIMUM, readStatistics, statisticsFlags } from '../../toolchains/clang/statistics';
import { linesOf } from '../../toolchains/compiler-files';
import { optimisationFlag } from '../../toolchains/flag-effects';
import { type Candidate, type Collector, type CollectorContext, DEEPEN } from './collector';

const DEFAULT_LIMIT = { atLeastUs: 120e6, timesTheCompile: 20 };

const writesBitcode = ({ isLink, toolchain }: Candidate): boolean =>
  !isLink && toolchain.bitcodeFlags !== undefined;

// A replay can abort on valid IR, which is no fault of the project or its compiler.
const REPLAY = { stage: 'replaying', isEssential: false, run: replayUnit } as const;

export const iterations: Collector = {
  ...REPLAY,
  id: 'iterations',
  level: 'stats',
  appliesTo: (candidate) => writesBitcode(candidate) && numbersValues(optimisationFlag(candidate.flags)),
  absence: {
    topic: 'iterations',
    what: "NewGVN's iteration counts",
    waiting: (coverage) => `NewGVN examined ${coverage}. ${DEEPEN}`,
  },
};

export const statistics: Collector = {
  ...REPLAY,
  id: 'statistics',
  level: 'deep',
  appliesTo: (candidate) => writesBitcode(candidate) && !countsStatistics(candidate),
  absence: {
    topic: 'counters',
    counters: ['opt.simplified', LLVM_PREFIX],
    what: "LLVM's statistics",
    waiting: (coverage) =>
      `This compiler counts no statistics, so LLVM's and the simplifications come from a replay, which covers ${coverage}. ${DEEPEN}`,
  },
};

async function replayUnit(
  context: CollectorContext,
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
  { runner }: CollectorContext,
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
