import { builtPath } from '../platform/installation';
import { memoise } from '../platform/memoise';
import { createScratch } from '../platform/scratch';
import { type Tasks, WorkerPool } from '../platform/worker-pool';

/** What a job is lent until it ends. */
export interface Resources<T extends Tasks> {
  scratch: string;
  workers: WorkerPool<T>;
  signal: AbortSignal;
  onEnd: (release: () => void) => void;
}

const poolOf = memoise((script) => new WorkerPool(builtPath('main', script)));

/** `workerScript` is the built entry that serves the tasks `T`. */
export async function withResources<T extends Tasks, Result>(
  workerScript: string,
  signal: AbortSignal,
  work: (resources: Resources<T>) => Promise<Result>,
): Promise<Result> {
  const { folder: scratch, remove } = createScratch();
  const workers = poolOf(workerScript) as WorkerPool<T>;
  workers.startOne();
  const releases: (() => void)[] = [];
  try {
    return await work({ scratch, workers, signal, onEnd: (release) => releases.push(release) });
  } finally {
    for (const release of releases) release();
    await remove();
  }
}
