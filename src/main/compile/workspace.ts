import type { Compiler } from '../../shared/manifest';
import type { Progress } from '../jobs/progress';
import { type Resources, withResources } from '../jobs/resources';
import { createProcessMeter } from '../platform/linux/process-meter';
import { CompileRunner } from './compile-runner';
import { hostCompilers, isNative } from './compiler-choice';
import type { Tasks } from './tasks';

/** What work that runs compilers is lent. */
export type Workspace = Resources<Tasks>;

export type Run = Workspace & { progress: Progress };

export const inWorkspace = <T>(signal: AbortSignal, work: (workspace: Workspace) => Promise<T>): Promise<T> =>
  withResources('worker.js', signal, work);

/** One of the `known` compilers may build the meter, which a list of embedded ones alone does not need. */
export async function createRunner(
  { workers, scratch, signal, onEnd }: Workspace,
  known: readonly Compiler[],
): Promise<CompileRunner> {
  const meter = await createProcessMeter(
    known.length > 0 && !known.some(isNative) ? [] : hostCompilers(known),
  );
  onEnd(() => meter.close());
  return new CompileRunner(meter, workers, scratch, signal);
}
