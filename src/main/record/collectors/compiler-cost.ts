import { join } from 'node:path';
import type { Profiler } from '../../../shared/compiler-cost';
import { UserError } from '../../../shared/errors';
import type { Note } from '../../../shared/manifest';
import { checkInputs, refuseChanged } from '../../compile/compile-again';
import { isNative } from '../../compile/compiler-choice';
import { jobFor } from '../../compile/unit-job';
import type { Tool } from '../../profilers/tool';
import { isSource } from '../../project/source-files';
import { RowBatch } from '../../session/row-batch';
import { type Candidate, type Collector, type Task } from './collector';

const RESUME = 'Resume the recording for the rest.';

const NOT_A_PROCESS: Note = {
  topic: 'compiler',
  text: 'The embedded LLVM runs inside Passlight, so its instructions cannot be counted or profiled. Record with an installed compiler.',
};

const whyNot = ({ costTools, compiler }: Candidate): Note | false =>
  (costTools.counter ?? costTools.profiler) !== undefined && !isNative(compiler) && NOT_A_PROCESS;

/** With LTO, most of the compiler's work is in the link. */
const isMeasurable = ({ isLink, hasCode, compiler, reusedCache }: Candidate): boolean =>
  (!isLink || hasCode) && !reusedCache && isNative(compiler);

/** Compiles with no flag of Passlight's. Watching its files would add to what is counted, so they are checked after it. */
async function compileUnder(tool: Tool, task: Task): Promise<void> {
  const { unit, folder, runner } = task;
  if (
    unit.kind === 'link' &&
    unit.command.options.some(([word = '']) => !word.startsWith('-') && isSource(word))
  )
    throw new UserError('This link also compiles sources, which would count twice. Compile with -c first.');
  const job = jobFor(task, unit, folder, join(folder, 'unit.o'), []);
  try {
    await runner.runOrThrow({ ...job, command: tool.wrap(job.command, folder) }, { isWatched: false });
  } finally {
    await (unit.kind === 'link'
      ? refuseChanged(unit)
      : runner.inFolder((own) => checkInputs(task, unit, own)));
  }
}

export const instructions: Collector = {
  id: 'instructions',
  level: 'time',
  stage: 'measuring',
  cost: 30,
  isEssential: true,
  appliesTo: (candidate) => candidate.costTools.counter !== undefined && isMeasurable(candidate),
  whyNot,
  async run(task) {
    const counter = task.costTools.counter!;
    await compileUnder(counter, task);
    const count = await counter.count(task.folder);
    if (count === null) throw new Error('the counter did not run for the whole compile');
    const batch = new RowBatch(task.unit.unit);
    batch.add('instruction_counts', { instructions: count });
    return { tables: batch.pack(), notes: [] };
  },
  table: 'instruction_counts',
  absence: {
    topic: 'compiler',
    failed: 'The count of instructions is missing',
    waiting: (coverage) => `Instructions were counted in ${coverage}. ${RESUME}`,
  },
};

const profileWith = (profiler: Profiler, stage: Collector['stage'], cost: number): Collector => ({
  id: profiler,
  level: 'time',
  stage,
  cost,
  isEssential: true,
  appliesTo: (candidate) => candidate.costTools.profiler?.profiler === profiler && isMeasurable(candidate),
  async run(task) {
    const { runner, folder, unit, costTools } = task;
    await compileUnder(costTools.profiler!, task);
    const files = await costTools.profiler!.files(folder, runner.signal);
    return {
      tables: await runner.workers.run('readProfile', { unit: unit.unit, profiler, files }),
      notes: [],
    };
  },
  table: 'compiler_functions',
  absence: {
    topic: 'compiler',
    failed: "The compiler's profile is missing",
    waiting: (coverage) => `The compiler was profiled in ${coverage}. ${RESUME}`,
  },
});

export const perf = profileWith('perf', 'sampling', 3);
export const callgrind = profileWith('callgrind', 'profiling', 100);
