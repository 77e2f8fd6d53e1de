import type { Job } from './plan';

/** A thread holds a batch's rows and names in memory. A larger one repeats fewer names, and is slower to cancel. */
const MOST_BYTES = 48 * 2 ** 20;
const LEAST_BYTES = 4 * 2 ** 20;
/** What it costs to read any file, as so many bytes of it. */
const BYTES_PER_JOB = 2 ** 15;

const weightOf = ({ bytes }: Job): number => bytes + BYTES_PER_JOB;

/** Divides the jobs, in their order. Batches get smaller toward the end, so that the threads finish together. */
export function inBatches(jobs: readonly Job[], threads: number): Job[][] {
  const batches: Job[][] = [];
  let left = jobs.reduce((sum, job) => sum + weightOf(job), 0);
  let room = 0;
  for (const job of jobs) {
    if (room <= 0) {
      batches.push([]);
      room = Math.min(MOST_BYTES, Math.max(LEAST_BYTES, left / (2 * threads)));
    }
    batches.at(-1)!.push(job);
    room -= weightOf(job);
    left -= weightOf(job);
  }
  return batches;
}
