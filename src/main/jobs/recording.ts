import { setMaxListeners } from 'node:events';
import { messageOf } from '../../shared/errors';
import type { RecordingStatus } from '../../shared/recording-status';
import { builtPath } from '../platform/installation';
import { createProcessMeter, type ProcessMeter } from '../platform/linux/process-meter';
import { createScratch } from '../platform/scratch';
import { WorkerPool } from '../platform/worker-pool';
import type { Progress } from './progress';
import type { Tasks } from '../compile/tasks';

/** What work that runs compilers is lent. */
export interface Workspace {
  scratch: string;
  workers: WorkerPool<Tasks>;
  signal: AbortSignal;
  /** Gives a meter that is closed with the workspace. */
  createMeter(hostCompilers: readonly string[]): Promise<ProcessMeter>;
}

export type Run = Workspace & { progress: Progress };

export async function inWorkspace<T>(
  signal: AbortSignal,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const { folder: scratch, remove } = createScratch();
  const workers = new WorkerPool<Tasks>(builtPath('main', 'worker.js'));
  workers.startOne();
  const meters: ProcessMeter[] = [];
  const createMeter = async (hostCompilers: readonly string[]): Promise<ProcessMeter> => {
    const meter = await createProcessMeter(hostCompilers);
    meters.push(meter);
    return meter;
  };
  try {
    return await work({ scratch, workers, signal, createMeter });
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    for (const meter of meters) meter.close();
    await workers.close();
    await remove();
  }
}

/** One recording or deepening, which starts as it is made. */
export class Recording {
  /** Settles when every child has ended and the session is saved. It never rejects: see the status. */
  readonly ended: Promise<RecordingStatus>;
  private readonly cancellation = new AbortController();

  constructor(
    private readonly progress: Progress,
    work: (run: Run) => Promise<void>,
  ) {
    const { signal } = this.cancellation;
    // Every lane listens.
    setMaxListeners(0, signal);
    this.ended = inWorkspace(signal, (workspace) => work({ ...workspace, progress })).then(
      () => this.end('complete', null),
      (error: unknown) =>
        error === signal.reason ? this.end('cancelled', null) : this.end('error', messageOf(error)),
    );
  }

  status(): RecordingStatus {
    return this.progress.status();
  }

  cancel(): Promise<RecordingStatus> {
    this.cancellation.abort();
    return this.ended;
  }

  private end(outcome: RecordingStatus['outcome'], error: string | null): RecordingStatus {
    this.progress.end(outcome, error);
    return this.status();
  }
}
