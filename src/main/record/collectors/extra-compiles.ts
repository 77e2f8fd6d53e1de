import { compileAgain } from '../../compile/compile-again';
import { isNative } from '../../compile/compiler-choice';
import { coresUsed, withJobserver } from '../../compile/cores';
import type { Collected } from '../../compile/tasks';
import { RowBatch } from '../../session/row-batch';
import { toolchainOf } from '../../toolchains/registry';
import type { ExtraCompile, FinishedCompile } from '../../toolchains/toolchain';
import type { Task } from './collector';
import { finishedCompile } from './finished-compile';

/**
 * Runs the compiles in order, and gives the last to the collector's `read`.
 * One that keeps no trace in memory has a peak that is nearer a plain build's, which `keepsPeak` stores.
 */
export async function compileAndRead(
  task: Task,
  compiles: readonly ExtraCompile[],
  { keepsPeak, facts }: { keepsPeak?: boolean; facts?: Partial<FinishedCompile> } = {},
): Promise<Collected> {
  const { unit, folder, runner, steps } = task;
  for (const compile of compiles.slice(0, -1)) await compileAgain(task, unit, folder, compile);
  const last = compiles.at(-1)!;
  const run = (env?: Record<string, string>): ReturnType<typeof compileAgain> =>
    compileAgain(task, unit, folder, { ...last, env: { ...last.env, ...env } });
  // Its times and its memory depend on how many threads run, so as many do as in the timed compile.
  const { job, execution } = await (toolchainOf(unit.kind, unit.driver.compiler).can.useJobserver
    ? withJobserver(coresUsed(unit), folder, run)
    : run());
  const compile = { ...finishedCompile(task, unit, job, execution), ...facts };
  const { tables, notes } = await runner.read(steps[0]!, compile);
  const peaks = new RowBatch(unit.unit);
  if (keepsPeak && compile.peakBytes !== null && isNative(compile.compiler))
    peaks.add('untraced_peaks', { bytes: compile.peakBytes });
  return { tables: [...tables, ...peaks.pack()], notes };
}
