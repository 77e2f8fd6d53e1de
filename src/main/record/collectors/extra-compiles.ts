import { compileAgain } from '../../compile/compile-again';
import { isNative } from '../../compile/compiler-choice';
import type { TimedUnit } from '../../compile/unit-job';
import { type PackedTable, RowBatch } from '../../session/row-batch';
import type { ExtraCompile, FinishedCompile } from '../../toolchains/toolchain';
import type { CollectorContext } from './collector';
import { finishedCompile } from './finished-compile';

/** Runs them in order, and gives the last. */
export async function compileAll(
  context: CollectorContext,
  unit: TimedUnit,
  folder: string,
  compiles: readonly ExtraCompile[],
): Promise<FinishedCompile> {
  for (const compile of compiles.slice(0, -1)) await compileAgain(context, unit, folder, compile);
  const { job, execution } = await compileAgain(context, unit, folder, compiles.at(-1)!);
  return finishedCompile(context, unit, job, execution);
}

/** An untimed compile keeps no trace in memory, so its peak is nearer a plain build's. */
export function untracedPeak({ unit, peakBytes, compiler }: FinishedCompile): PackedTable[] {
  const batch = new RowBatch();
  if (peakBytes !== null && isNative(compiler)) batch.add('untraced_peaks', { unit, bytes: peakBytes });
  return batch.pack();
}
