import { schedule, type StepGraph } from './schedule';

const NO_GAIN = 1.01;
export const CURVE_JOBS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256];

/** The first whole number from `least` to `most` for which the test holds, if it holds from there on. */
function firstThat(least: number, most: number, holds: (value: number) => boolean): number {
  // The answer is mostly close to `least`, and each test is a whole schedule.
  for (let stride = 1; least + stride < most; stride *= 2) {
    if (holds(least + stride)) most = least + stride;
    else least += stride + 1;
  }
  while (least < most) {
    const middle = (least + most) >> 1;
    if (holds(middle)) most = middle;
    else least = middle + 1;
  }
  return least;
}

export function enoughJobsFor(graph: StepGraph, criticalUs: number): number {
  const extra = [...(graph.extra?.values() ?? [])];
  const workUs = [
    ...graph.durUs,
    ...extra.map(({ pieces, pieceUs, unasked }) => unasked?.us ?? pieces * pieceUs),
  ].reduce((sum, us) => sum + us, 0);
  const mostJobs = extra.reduce((sum, { helpers }) => sum + helpers, graph.durUs.length);
  const leastUs = graph.pools?.length ? schedule(graph, Infinity).wallUs : criticalUs;
  const fewest = Math.max(1, Math.floor(workUs / (NO_GAIN * leastUs || 1)));
  const isEnough = (count: number): boolean => schedule(graph, count).wallUs <= leastUs * NO_GAIN;
  if (fewest <= 100) {
    const found = firstThat(fewest, mostJobs, isEnough);
    // One more job can lengthen a schedule, so the search may pass over a smaller count, which the curve would show.
    return CURVE_JOBS.find((count) => count >= fewest && count < found && isEnough(count)) ?? found;
  }
  // A count to within 5% spares most of the search.
  const countAt = (power: number): number => Math.min(mostJobs, Math.ceil(fewest * 1.05 ** power));
  const most = Math.ceil(Math.log(mostJobs / fewest) / Math.log(1.05));
  return countAt(firstThat(0, most, (power) => isEnough(countAt(power))));
}

/** A build tool knows nothing of memory, so the answer to a limit is the most jobs that stay under it. */
export function jobsWithin(
  graph: StepGraph,
  peaks: readonly number[],
  memoryBytes: number,
  most: number,
): number {
  const isOver = (count: number): boolean => schedule(graph, count, peaks).peakBytes > memoryBytes;
  return isOver(most) ? Math.max(1, firstThat(1, most, isOver) - 1) : most;
}
