import type { Execution } from '../../platform/execution';

export type Interval = [fromUs: number, toUs: number];

/** Something that holds one of the build's job slots, in Unix time. */
export interface Job {
  span: Interval;
  /** When it waited for Passlight. */
  waits: Interval[];
  units: { unit: number; span: Interval }[];
}

/** The job of one call. */
export interface CallJob extends Job {
  /** With all that it started. Null for a call that is not measured. */
  cpuUs: number | null;
  peakBytes: number | null;
  /** True for a compile or a link, also one that is not recorded. */
  compiles: boolean;
}

export const jobFrom = (atUs: number): CallJob => ({
  span: [atUs, atUs],
  waits: [],
  units: [],
  cpuUs: null,
  peakBytes: null,
  compiles: false,
});

export const spanOf = ({ startEpochUs, wallUs }: Execution): Interval => [
  startEpochUs,
  startEpochUs + wallUs,
];

export const lengthOf = (intervals: readonly Interval[]): number =>
  intervals.reduce((sum, [fromUs, toUs]) => sum + toUs - fromUs, 0);

/** From the first start to the last end. */
export const extentOf = (intervals: readonly Interval[]): Interval =>
  intervals.reduce((all, one) => [Math.min(all[0], one[0]), Math.max(all[1], one[1])]);

/** The stretches of an interval that none of the others cover. */
export function uncovered([fromUs, toUs]: Interval, covered: readonly Interval[]): Interval[] {
  const gaps: Interval[] = [];
  for (const [startUs, endUs] of [...covered.toSorted((a, b) => a[0] - b[0]), [toUs, toUs] as const]) {
    if (Math.min(startUs, toUs) > fromUs) gaps.push([fromUs, Math.min(startUs, toUs)]);
    fromUs = Math.max(fromUs, endUs);
  }
  return gaps;
}

/** The call has waited since it was last heard of. */
export function endWaiting(job: Job, atUs: number): void {
  if (atUs <= job.span[1]) return;
  job.waits.push([job.span[1], atUs]);
  job.span[1] = atUs;
}

export function noteRun(job: CallJob, execution: Execution): void {
  endWaiting(job, execution.startEpochUs);
  job.span[1] = spanOf(execution)[1];
  job.cpuUs = execution.cpuUs;
  job.peakBytes = execution.peakBytes;
}

type Spanning = Pick<Job, 'span'>;

export const byStart = (a: Spanning, b: Spanning): number => a.span[0] - b.span[0];

export const runInTurn = (jobs: readonly Spanning[]): boolean =>
  jobs.toSorted(byStart).every(({ span }, at, all) => at === 0 || all[at - 1]!.span[1] <= span[0]);
