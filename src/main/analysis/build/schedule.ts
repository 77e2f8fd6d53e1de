import FlatQueue from 'flatqueue';
import { type ExtraWork, Pieces } from './extra-work';
import type { Links } from './links';

/** Steps are numbered in the order in which the build tool started them, which is also its preference among those that are ready. */
export interface StepGraph {
  /** With all the jobs that each can use. */
  durUs: number[];
  extra?: ReadonlyMap<number, ExtraWork>;
  /** From each step to those that it lets start. */
  followers: Links;
  /** Of the steps in each, at most `depth` run at once. */
  pools?: { depth: number; steps: number[] }[];
}

export interface Schedule {
  startUs: Float64Array;
  endUs: Float64Array;
  lane: Int32Array;
  /** When jobs worked on the pieces of steps in other lanes. */
  lent: { step: number; lane: number; fromUs: number; toUs: number }[];
  wallUs: number;
  /** The most that ran at one time. */
  jobs: number;
  /** The largest sum of the peaks of steps that ran together. */
  peakBytes: number;
}

/** What can happen to a step: its own job comes free, it lets another start early, it offers its pieces, or one of those ends. */
const [OWN_END, EARLY, OFFER, PIECE_END, EVENT_KINDS] = [0, 1, 2, 3, 4];

/** Leaves those links as they were recorded that had a core for each of the jobs. */
function withJobs(graph: StepGraph, jobs: number): StepGraph {
  const kept = [...(graph.extra ?? [])].filter(([, { unasked }]) => jobs <= (unasked?.cores ?? 0));
  if (kept.length === 0) return graph;
  const [durUs, extra] = [[...graph.durUs], new Map(graph.extra)];
  for (const [step, { unasked }] of kept) {
    durUs[step]! += unasked!.us;
    extra.delete(step);
  }
  return { ...graph, durUs, extra };
}

/**
 * Starts each step as soon as its needs are met and a job is free, as Make, Ninja and Cargo do. One of no time takes no job.
 * A job that no step takes helps one that runs.
 */
export function schedule(graph: StepGraph, jobs: number, peaks: readonly number[] = []): Schedule {
  const { durUs, followers, pools = [], extra = new Map<number, ExtraWork>() } = withJobs(graph, jobs);
  const [startUs, endUs] = [new Float64Array(durUs.length), new Float64Array(durUs.length)];
  const [lane, lent]: [Int32Array, Schedule['lent']] = [new Int32Array(durUs.length), []];
  const [waiting, met] = [followers.counts.slice(), followers.starts()];
  const { first, next, to, earlyUs } = followers;
  const [ready, events] = [new FlatQueue<number>(), new FlatQueue<number>()];
  // The lane that came free last is taken first, so that a chain of steps stays in one.
  const freeLanes: number[] = [];
  const [pieces, lastLent] = [new Pieces(extra), new Map<number, Schedule['lent'][number]>()];
  const poolOf = new Map(
    pools.flatMap(({ depth, steps }) => {
      const pool = { room: depth, delayed: new FlatQueue<number>() };
      return steps.map((step) => [step, pool] as const);
    }),
  );
  let [nowUs, lanes, bytes, peakBytes] = [0, 0, 0, 0];
  const meet = (step: number): void => void (--waiting[step]! === 0 && met.push(step));
  const plan = (kind: number, step: number, inUs: number): void =>
    events.push(step * EVENT_KINDS + kind, nowUs + Math.max(0, inUs));
  const hasFreeJob = (): boolean => freeLanes.length > 0 || lanes < jobs;

  const start = (step: number): void => {
    startUs[step] = nowUs;
    lane[step] = freeLanes.pop() ?? lanes++;
    peakBytes = Math.max(peakBytes, (bytes += peaks[step] ?? 0));
    plan(OWN_END, step, durUs[step]!);
    if (extra.has(step)) plan(OFFER, step, durUs[step]! - extra.get(step)!.lastUs);
    for (let at = first[step]!; at >= 0; at = next[at]!)
      if (earlyUs[at]! > 0) plan(EARLY, to[at]!, durUs[step]! - earlyUs[at]!);
  };
  const help = (step: number): void => {
    const { pieceUs } = extra.get(step)!;
    const helper = freeLanes.pop() ?? lanes++;
    pieces.lend(step, helper);
    peakBytes = Math.max(peakBytes, (bytes += pieces.bytesOfLast(step)));
    const last = lastLent.get(helper);
    if (last?.step === step && last.toUs === nowUs) last.toUs += pieceUs;
    else {
      const span = { step, lane: helper, fromUs: nowUs, toUs: nowUs + pieceUs };
      lent.push(span);
      lastLent.set(helper, span);
    }
    plan(PIECE_END, step, pieceUs);
  };
  const end = (step: number): void => {
    endUs[step] = nowUs;
    freeLanes.push(lane[step]!);
    bytes -= peaks[step] ?? 0;
    const pool = poolOf.get(step);
    const admitted = pool && pool.room++ < 0 ? pool.delayed.pop() : undefined;
    if (admitted !== undefined) ready.push(admitted, admitted);
    for (let at = first[step]!; at >= 0; at = next[at]!) if (earlyUs[at] === 0) meet(to[at]!);
  };
  const handle = (kind: number, step: number): void => {
    if (kind === EARLY) return meet(step);
    if (kind === OFFER) return pieces.offer(step);
    if (!extra.has(step)) return end(step);
    if (kind === PIECE_END) {
      bytes -= pieces.bytesOfLast(step);
      freeLanes.push(pieces.giveBack(step));
    } else if (pieces.takeOwn(step)) plan(OWN_END, step, extra.get(step)!.pieceUs);
    if (pieces.isDone(step)) end(step);
  };

  for (;;) {
    while (met.length > 0) {
      const step = met.pop()!;
      startUs[step] = endUs[step] = nowUs;
      const pool = poolOf.get(step);
      if (durUs[step] === 0) followers.each(step, meet);
      else (pool && --pool.room < 0 ? pool.delayed : ready).push(step, step);
    }
    while (ready.length > 0 && hasFreeJob()) start(ready.pop()!);
    for (let step; hasFreeJob() && (step = pieces.next()) !== undefined;) help(step);
    if (events.length === 0) return { startUs, endUs, lane, lent, wallUs: nowUs, jobs: lanes, peakBytes };
    for (nowUs = events.peekValue()!; events.peekValue() === nowUs;) {
      const event = events.pop()!;
      handle(event % EVENT_KINDS, Math.floor(event / EVENT_KINDS));
    }
  }
}

/** How long a step waited for a free job, once its needs were met. */
export function queuedUs(
  { durUs, followers }: StepGraph,
  { startUs, endUs }: Schedule,
  step: number,
): number {
  let readyUs = 0;
  durUs.forEach((us, need) =>
    followers.each(need, (next, earlyUs) => {
      if (next === step)
        readyUs = Math.max(readyUs, earlyUs > 0 ? startUs[need]! + Math.max(0, us - earlyUs) : endUs[need]!);
    }),
  );
  return startUs[step]! - readyUs;
}

/** The time that the average job stands idle, shared among the steps that run meanwhile. */
export function idleBeside({ startUs, endUs, lent }: Schedule, jobs: number): Float64Array {
  const idleUs = new Float64Array(startUs.length);
  const spans = [...[...startUs].map((fromUs, step) => ({ fromUs, toUs: endUs[step]! })), ...lent];
  const changes = spans
    .flatMap(({ fromUs, toUs }, step) => [
      { atUs: fromUs, step, by: 1 },
      { atUs: toUs, step, by: -1 },
    ])
    .sort((a, b) => a.atUs - b.atUs);
  let [nowUs, busy, running, shareUs] = [0, 0, 0, 0];
  for (const { atUs, step, by } of changes) {
    if (atUs > nowUs && running > 0) shareUs += ((atUs - nowUs) * (jobs - busy)) / jobs / running;
    [nowUs, busy] = [atUs, busy + by];
    if (step >= startUs.length) continue;
    running += by;
    idleUs[step]! -= by * shareUs;
  }
  return idleUs;
}

export interface CriticalPath {
  /** The chain that no number of jobs shortens, in order. */
  steps: number[];
  lengthUs: number;
  /** Each of its steps' part of that length, which ends when the next can start. */
  partsUs: Map<number, number>;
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
  const partsUs = new Map<number, number>();
  for (let [step, untilUs] = [last, lengthUs]; step >= 0; [step, untilUs] = [held[step]!, earliestUs[step]!])
    partsUs.set(step, untilUs - earliestUs[step]!);
  const slackUs = latestUs.map((us, step) => us - earliestUs[step]!);
  return { steps: [...partsUs.keys()].reverse(), lengthUs, partsUs, slackUs };
}
