import FlatQueue from 'flatqueue';

/** What a step does beyond its shortest time, in equal pieces. Free jobs may take them from `lastUs` before that time is up. */
export interface ExtraWork {
  pieces: number;
  pieceUs: number;
  lastUs: number;
  /** The most jobs that it can use beside its own. */
  helpers: number;
  /** A link starts threads without asking for jobs. With no more jobs than the `cores` that it had, its extra work takes `us` and no job. */
  unasked?: { cores: number; us: number; bytesPerCore: number };
}

/** A unit that spreads `threadsUs` of its work over threads, which takes `shortestUs` with enough of them. */
export interface Threaded extends Record<'unit' | 'workUs' | 'threadsUs' | 'shortestUs', number> {
  /** For a link, those that it kept busy. */
  cores?: number | null;
  /** Where each thread is a process, what one takes. */
  bytesPerCore?: number;
}

/** Pieces that are as long as rustc's longest codegen units would divide far worse than those do. */
const PIECES_FOR_A_HELPER = 4;
const LEAST_US = 1000;

/** For a step that has `extraUs` more work than its shortest time, of which the last `lastUs` are spread over threads. */
export function extraWorkOf(extraUs: number, lastUs: number): ExtraWork | undefined {
  if (extraUs < LEAST_US || lastUs < LEAST_US) return undefined;
  const pieces = Math.ceil((PIECES_FOR_A_HELPER * extraUs) / lastUs);
  return {
    pieces,
    pieceUs: Math.floor(extraUs / pieces),
    lastUs,
    helpers: Math.ceil(pieces / PIECES_FOR_A_HELPER),
  };
}

/** Such a unit's time in the recording depends on the cores that happened to be free, so its work is laid out anew. */
export function withThreads(
  units: readonly number[],
  recordedUs: readonly number[],
  threaded: readonly Threaded[],
): { durUs: number[]; extra: Map<number, ExtraWork> } {
  const [durUs, extra] = [[...recordedUs], new Map<number, ExtraWork>()];
  const stepOf = new Map(threaded.length > 0 ? units.map((unit, step) => [unit, step]) : []);
  for (const { unit, workUs, threadsUs, shortestUs, cores, bytesPerCore = 0 } of threaded) {
    const step = stepOf.get(unit)!;
    const leastUs = Math.min(recordedUs[step]!, Math.max(0, workUs - threadsUs) + shortestUs);
    const work = extraWorkOf(workUs - leastUs, Math.min(shortestUs, leastUs));
    if (!work) continue;
    durUs[step] = leastUs;
    extra.set(
      step,
      cores ? { ...work, unasked: { cores, bytesPerCore, us: recordedUs[step]! - leastUs } } : work,
    );
  }
  return { durUs, extra };
}

interface Progress {
  left: number;
  /** The lanes that work on its pieces, the first to end first. */
  lanes: number[];
  isOwnDone: boolean;
}

/** Hands out the pieces of the steps that run, during one schedule. */
export class Pieces {
  private readonly open = new Map<number, Progress>();
  private readonly wanting = new FlatQueue<number>();

  constructor(private readonly works: ReadonlyMap<number, ExtraWork>) {}

  offer(step: number): void {
    this.open.set(step, { left: this.works.get(step)!.pieces, lanes: [], isOwnDone: false });
    this.wanting.push(step, step);
  }

  /** The first step that can use another job. */
  next(): number | undefined {
    for (let step; (step = this.wanting.peek()) !== undefined; this.wanting.pop()) {
      const { left, lanes } = this.open.get(step)!;
      if (left > 0 && lanes.length < this.works.get(step)!.helpers) return step;
    }
    return undefined;
  }

  /** What the step's last helper adds to the memory that it was recorded with. */
  bytesOfLast(step: number): number {
    const { cores = Infinity, bytesPerCore = 0 } = this.works.get(step)!.unasked ?? {};
    return this.open.get(step)!.lanes.length >= cores ? bytesPerCore : 0;
  }

  lend(step: number, lane: number): void {
    const progress = this.open.get(step)!;
    progress.left--;
    progress.lanes.push(lane);
  }

  /** Gives the lane whose piece has ended. */
  giveBack(step: number): number {
    this.wanting.push(step, step);
    return this.open.get(step)!.lanes.shift()!;
  }

  /** Whether the step's own job, which has come free, finds another piece. */
  takeOwn(step: number): boolean {
    const progress = this.open.get(step)!;
    progress.isOwnDone = progress.left === 0;
    if (!progress.isOwnDone) progress.left--;
    return !progress.isOwnDone;
  }

  isDone(step: number): boolean {
    const { isOwnDone, lanes } = this.open.get(step)!;
    return isOwnDone && lanes.length === 0;
  }
}
