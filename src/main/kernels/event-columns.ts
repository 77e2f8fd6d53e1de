import { changeInPlace, kernels, tablesFrom, upload, withScratch } from './module';
import { unsetArray } from './recycled-arrays';

interface Times {
  startUs: Float64Array;
  durUs: Float64Array;
}

/** The event after each run of one thread's. */
export const threadRunEnds = (threadId: Float64Array): Int32Array =>
  tablesFrom(() => kernels.threadRuns(upload(threadId), threadId.length)).runs!.end as Int32Array;

export interface Thread {
  id: number;
  firstUs: number;
  tracks: [others: Int32Array, apart: Int32Array];
}

/** Each thread's events, with those named `apart` on a track of their own. Threads come in the order in which they began. */
export function splitThreads(
  { threadId, name, startUs }: { threadId: Float64Array; name: Int32Array; startUs: Float64Array },
  apart: number,
): Thread[] {
  const { threads, tracks, events } = tablesFrom(() =>
    kernels.splitThreads(upload(threadId), upload(name), upload(startUs), name.length, apart),
  );
  const track = (at: number): Int32Array =>
    (events!.event as Int32Array).subarray(at > 0 ? tracks!.end![at - 1] : 0, tracks!.end![at]);
  return Array.from(threads!.id!, (id, at): Thread => ({
    id,
    firstUs: threads!.firstUs![at]!,
    tracks: [track(2 * at), track(2 * at + 1)],
  })).sort((a, b) => a.firstUs - b.firstUs);
}

/** From the start of the first event to the end of the last, and the length of the shortest. */
export function extentOf({ startUs, durUs }: Times): { startUs: number; endUs: number; shortestUs: number } {
  const found = changeInPlace(unsetArray(Float64Array, 3), (copy) =>
    kernels.extent(upload(startUs), upload(durUs), startUs.length, copy),
  );
  return { startUs: found[0]!, endUs: found[1]!, shortestUs: found[2]! };
}

/** In place. */
export const shiftTimes = (timesUs: Float64Array, byUs: number): Float64Array =>
  changeInPlace(timesUs, (copy) => kernels.shift(copy, timesUs.length, byUs));

/** In place. */
export const replaceIds = (ids: Int32Array, changes: ReadonlyMap<number, number>): Int32Array =>
  changeInPlace(ids, (copy) => {
    const [from, to] = [new Int32Array(changes.keys()), new Int32Array(changes.values())];
    kernels.replaceIds(copy, ids.length, upload(from), upload(to), changes.size);
  });

/** For each track, whether it lists its events as they end. */
export const areInOrderOfEnding = ({ startUs, durUs }: Times, tracks: readonly Int32Array[]): boolean[] =>
  withScratch(() => {
    const [starts, lengths] = [upload(startUs), upload(durUs)];
    return tracks.map(
      (track) => kernels.isInOrderOfEnding(starts, lengths, upload(track), track.length) !== 0,
    );
  });
