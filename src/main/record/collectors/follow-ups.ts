import { messageOf, UserError } from '../../../shared/errors';
import { shorten } from '../../../shared/quantities';
import type { Step } from '../../../shared/vocabulary';
import { type PackedTable, RowBatch } from '../../session/row-batch';
import { comparisonCompiles } from '../../toolchains/clang/ir-comparison';
import { memoryCompile } from '../../toolchains/clang/pass-memory';
import { toolchainOf } from '../../toolchains/registry';
import type { ExtraCompile, FinishedCompile } from '../../toolchains/toolchain';
import { compileAgain, dependencyFlags } from '../../compile/compile-again';
import { isNative, projectFlags } from '../../compile/compiler-choice';
import { scratchProblem } from '../../compile/diagnostics';
import { mayMention } from '../../compile/reads';
import { replayUnit } from './replaying';
import type { Collected } from '../../compile/tasks';
import { finishedCompile, type StepContext } from './unit-steps';
import type { TimedUnit } from '../../compile/unit-job';

/** Untimed work on a file that compiled, in a scratch folder of its own. */
type Work = (folder: string) => Promise<Collected>;

/** Collects those of the steps that the file still lacks. */
export async function followUp(
  context: StepContext,
  unit: TimedUnit,
  wanted: readonly Step[],
): Promise<void> {
  const steps = wanted.filter((step) => context.ledger.lacks(unit.unit, step));
  if (steps.includes('counters'))
    await attempt(context, unit, ['counters'], (folder) => count(context, unit, folder));
  if (steps.includes('ir')) {
    await attempt(context, unit, ['ir'], async (folder) =>
      context.runner.workers.run(
        'compareIr',
        await compileAll(context, unit, folder, comparisonCompiles(folder)),
      ),
    );
  }
  if (steps.includes('memory'))
    await attempt(context, unit, ['memory'], (folder) => measurePasses(context, unit, folder));
  const replayed = steps.filter((step) => step === 'iterations' || step === 'statistics');
  if (replayed.length > 0)
    await attempt(context, unit, replayed, (folder) => replayUnit(context, unit, folder, replayed));
}

/** What cannot be collected for one file is stored with its cause, and the other files go on. */
async function attempt(
  context: StepContext,
  { unit, file }: TimedUnit,
  steps: Step[],
  work: Work,
): Promise<void> {
  const { runner, writer, progress, ledger } = context;
  let tables: PackedTable[] = [];
  let message: string | null = null;
  try {
    const collected = await runner.inFolder(work);
    tables = collected.tables;
    for (const note of collected.notes) writer.note(note, file);
  } catch (error) {
    runner.signal.throwIfAborted();
    message = shorten(
      (error instanceof UserError ? null : scratchProblem(runner.scratch)) ?? messageOf(error),
      300,
    );
    // A replay can abort on valid IR, which is no fault of the project or its compiler.
    if (steps.includes('counters') || steps.includes('ir')) progress.isPartial = true;
  }
  const outcome = message === null ? 'ok' : 'failed';
  await writer.commit([
    ...tables,
    ...ledger.enter(steps.map((step) => ({ unit, file, step, outcome, message }))),
  ]);
}

async function count(context: StepContext, unit: TimedUnit, folder: string): Promise<Collected> {
  const { compiler } = unit.driver;
  const setup = {
    compiler,
    flags: projectFlags(unit.driver, unit.command.options),
    mayMention: (text: string) => mayMention(unit, unit.timedReads, text),
  };
  const compiles = toolchainOf(unit.kind, compiler).counterCompiles(setup, folder);
  compiles.at(-1)?.flags.push(...dependencyFlags(unit, folder, false));
  const finished = await compileAll(context, unit, folder, compiles);
  const { tables, notes } = await context.runner.workers.run('readCounters', finished);
  if (unit.kind === 'link') return { tables, notes };
  return {
    tables: [...tables, ...untracedPeak(finished), ...(await context.inputs.remember(unit, folder))],
    notes,
  };
}

async function measurePasses(context: StepContext, unit: TimedUnit, folder: string): Promise<Collected> {
  const finished = await compileAll(context, unit, folder, [memoryCompile(folder)]);
  const { tables, notes } = await context.runner.workers.run('readPassMemory', finished);
  return { tables: [...tables, ...untracedPeak(finished)], notes };
}

/** An untimed compile keeps no trace in memory, so its peak is nearer a plain build's. */
function untracedPeak({ unit, peakBytes, compiler }: FinishedCompile): PackedTable[] {
  const batch = new RowBatch();
  if (peakBytes !== null && isNative(compiler)) batch.add('untraced_peaks', { unit, bytes: peakBytes });
  return batch.pack();
}

async function compileAll(
  context: StepContext,
  unit: TimedUnit,
  folder: string,
  compiles: readonly ExtraCompile[],
): Promise<FinishedCompile> {
  for (const compile of compiles.slice(0, -1)) await compileAgain(context, unit, folder, compile);
  const { job, execution } = await compileAgain(context, unit, folder, compiles.at(-1)!);
  return finishedCompile(context, unit, job, execution);
}
