import { setMaxListeners } from 'node:events';

export interface Steps {
  done: number;
  total: number;
}

/** Work that can be followed and cancelled, together with the jobs inside it. */
export class Job {
  private readonly cancellation = new AbortController();
  readonly signal = this.cancellation.signal;
  private readonly inner = new Set<Job>();
  private ended: Promise<unknown> | null = null;

  constructor(
    private readonly outer?: Job,
    private readonly own: Steps = { done: 0, total: 0 },
  ) {
    // Every lane listens.
    setMaxListeners(0, this.signal);
    outer?.inner.add(this);
    if (outer?.signal.aborted) this.cancellation.abort();
  }

  /** Any failure of a cancelled job is its cancellation. */
  run<T>(work: (job: Job) => Promise<T>): Promise<T> {
    const result = Promise.resolve(this)
      .then(work)
      .catch((error: unknown) => {
        this.signal.throwIfAborted();
        throw error;
      })
      // A job that only holds others forgets those that have ended. One with work of its own goes on counting them.
      .finally(() => void (this.outer?.ended ?? this.outer?.inner.delete(this)));
    this.ended = result.catch(() => undefined);
    return result;
  }

  steps(): Steps {
    return [...this.inner]
      .map((job) => job.steps())
      .reduce((a, b) => ({ done: a.done + b.done, total: a.total + b.total }), this.own);
  }

  /** Settles when it and all inside it have ended. */
  async cancel(): Promise<void> {
    this.cancellation.abort();
    await Promise.all([this.ended, this.cancelInner()]);
  }

  async cancelInner(): Promise<void> {
    await Promise.all([...this.inner].map((job) => job.cancel()));
  }
}
