import { setMaxListeners } from 'node:events';
import { messageOf } from '../../shared/errors';
import type { RecordingStatus } from '../../shared/recording-status';
import type { Progress } from './progress';

/** One recording or deepening, which starts as it is made. */
export class Recording {
  /** Settles when every child has ended and the session is saved. It never rejects: see the status. */
  readonly ended: Promise<RecordingStatus>;
  private readonly cancellation = new AbortController();

  constructor(
    private readonly progress: Progress,
    work: (signal: AbortSignal) => Promise<void>,
  ) {
    const { signal } = this.cancellation;
    // Every lane listens.
    setMaxListeners(0, signal);
    this.ended = work(signal).then(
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
