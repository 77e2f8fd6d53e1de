import { messageOf } from '../../shared/errors';
import type { RecordingStatus } from '../../shared/recording-status';
import { Job } from './job';
import type { Progress } from './progress';

/** A job that compiles, with a status for people to follow. It starts as it is made. */
export class Recording {
  /** Settles when every child has ended and the session is saved. It never rejects: see the status. */
  readonly ended: Promise<RecordingStatus>;
  private readonly job: Job;

  constructor(
    outer: Job,
    private readonly progress: Progress,
    work: (job: Job) => Promise<void>,
  ) {
    this.job = new Job(outer, progress);
    this.ended = this.job
      .run(work)
      .then(
        () => progress.end('complete', null),
        (error: unknown) =>
          this.job.signal.aborted ? progress.end('cancelled', null) : progress.end('error', messageOf(error)),
      )
      .then(() => this.status());
  }

  status(): RecordingStatus {
    return this.progress.status(this.job.steps());
  }

  /** Runs `work` once the timed compiles are saved, if other stages follow. */
  beforeLaterStages(work: () => Promise<void>): void {
    this.progress.beforeLaterStages = work;
  }

  cancel(): Promise<RecordingStatus> {
    return this.job.cancel().then(() => this.ended);
  }
}
