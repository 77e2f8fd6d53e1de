import FlatQueue from 'flatqueue';
import type { Links } from './links';

/** Steps are numbered in the order in which the build tool started them, which is also its preference among those that are ready. */
export interface StepGraph {
  durUs: number[];
  /** From each step to those that it lets start. */
  followers: Links;
  /** Of the steps in each, at most `depth` run at once. */
  pools?: { depth: number; steps: number[] }[];
}

export interface Schedule {
  startUs: Float64Array;
  lane: Int32Array;
  wallUs: number;
  /** The most that ran at one time. */
  jobs: number;
  /** The largest sum of the peaks of steps that ran together. */
  peakBytes: number;
}

/** Starts each step as soon as its needs are met and a job is free, as Make, Ninja and Cargo do. One of no time takes no job. */
export function schedule(
  { durUs, followers, pools = [] }: StepGraph,
  jobs: number,
  peaks: readonly number[] = [],
): Schedule {
  const [startUs, lane] = [new Float64Array(durUs.length), new Int32Array(durUs.length)];
  const [waiting, met] = [followers.counts.slice(), followers.starts()];
  const { first, next, to, earlyUs } = followers;
  const [ready, freeLanes] = [new FlatQueue<number>(), new FlatQueue<number>()];
  /** By their time, the ends of steps and, as `~step`, the moments at which a running step lets another start early. */
  const events = new FlatQueue<number>();
  const meet = (step: number): void => void (--waiting[step]! === 0 && met.push(step));
  const poolOf = new Map(
    pools.flatMap(({ depth, steps }) => {
      const pool = { room: depth, delayed: new FlatQueue<number>() };
      return steps.map((step) => [step, pool] as const);
    }),
  );
  let [nowUs, lanes, bytes, peakBytes] = [0, 0, 0, 0];
  for (;;) {
    while (met.length > 0) {
      const step = met.pop()!;
      startUs[step] = nowUs;
      const pool = poolOf.get(step);
      if (durUs[step] === 0) followers.each(step, meet);
      else (pool && --pool.room < 0 ? pool.delayed : ready).push(step, step);
    }
    while (ready.length > 0 && (freeLanes.length > 0 || lanes < jobs)) {
      const step = ready.pop()!;
      const endUs = nowUs + durUs[step]!;
      startUs[step] = nowUs;
      lane[step] = freeLanes.pop() ?? lanes++;
      peakBytes = Math.max(peakBytes, (bytes += peaks[step] ?? 0));
      events.push(step, endUs);
      for (let at = first[step]!; at >= 0; at = next[at]!)
        if (earlyUs[at]! > 0) events.push(~to[at]!, Math.max(nowUs, endUs - earlyUs[at]!));
    }
    if (events.length === 0) return { startUs, lane, wallUs: nowUs, jobs: lanes, peakBytes };
    for (nowUs = events.peekValue()!; events.peekValue() === nowUs;) {
      const step = events.pop()!;
      if (step < 0) {
        meet(~step);
        continue;
      }
      freeLanes.push(lane[step]!, lane[step]!);
      bytes -= peaks[step] ?? 0;
      const pool = poolOf.get(step);
      const admitted = pool && pool.room++ < 0 ? pool.delayed.pop() : undefined;
      if (admitted !== undefined) ready.push(admitted, admitted);
      for (let at = first[step]!; at >= 0; at = next[at]!) if (earlyUs[at] === 0) meet(to[at]!);
    }
  }
}

/** How long a step waited for a free job, once its needs were met. */
export function queuedUs({ durUs, followers }: StepGraph, { startUs }: Schedule, step: number): number {
  let readyUs = 0;
  durUs.forEach((us, need) =>
    followers.each(need, (next, earlyUs) => {
      if (next === step) readyUs = Math.max(readyUs, startUs[need]! + Math.max(0, us - earlyUs));
    }),
  );
  return startUs[step]! - readyUs;
}

/** The time that the average job stands idle, shared among the steps that run meanwhile. */
export function idleBeside({ durUs }: StepGraph, { startUs }: Schedule, jobs: number): Float64Array {
  const idleUs = new Float64Array(durUs.length);
  const changes = durUs
    .flatMap((us, step) => [
      { atUs: startUs[step]!, step, by: 1 },
      { atUs: startUs[step]! + us, step, by: -1 },
    ])
    .sort((a, b) => a.atUs - b.atUs);
  let [nowUs, running, shareUs] = [0, 0, 0];
  for (const { atUs, step, by } of changes) {
    if (atUs > nowUs && running > 0) shareUs += ((atUs - nowUs) * (jobs - running)) / jobs / running;
    [nowUs, running] = [atUs, running + by];
    idleUs[step]! -= by * shareUs;
  }
  return idleUs;
}

export interface CriticalPath {
  /** The chain that no number of jobs shortens, in order. */
  steps: number[];
  lengthUs: number;
  /** How much later each step could end without lengthening it. */
  slackUs: Float64Array;
}

export function criticalPath({ durUs, followers }: StepGraph): CriticalPath {
  const [waiting, order] = [followers.counts.slice(), followers.starts()];
  const [earliestUs, held] = [new Float64Array(durUs.length), new Int32Array(durUs.length).fill(-1)];
  let last = -1;
  const endOf = (step: number): number => (step < 0 ? 0 : earliestUs[step]! + durUs[step]!);
  for (const step of order) {
    if (endOf(step) >= endOf(last)) last = step;
    followers.each(step, (next, earlyUs) => {
      const readyUs = Math.max(earliestUs[step]!, endOf(step) - earlyUs);
      if (readyUs >= earliestUs[next]!) [earliestUs[next], held[next]] = [readyUs, step];
      if (--waiting[next]! === 0) order.push(next);
    });
  }
  const [lengthUs, latestUs] = [endOf(last), new Float64Array(durUs.length)];
  for (const step of order.reverse()) {
    latestUs[step] = lengthUs - durUs[step]!;
    followers.each(step, (next, earlyUs) => {
      latestUs[step] = Math.min(latestUs[step]!, latestUs[next]! - Math.max(0, durUs[step]! - earlyUs));
    });
  }
  const steps: number[] = [];
  for (let step = last; step >= 0; step = held[step]!) steps.push(step);
  return { steps: steps.reverse(), lengthUs, slackUs: latestUs.map((us, step) => us - earliestUs[step]!) };
}

/** The first whole number from `least` to `most` for which the test holds, if it holds from there on. */
export function firstThat(least: number, most: number, holds: (value: number) => boolean): number {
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
