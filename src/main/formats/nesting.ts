import type { Trace } from './chrome-trace';
import { MAX_NESTING, nestedTooDeep } from './limits';

export const NO_PARENT = -1;

/** The events of one track as a tree. A node comes before all that it contains. */
export interface Nesting {
  /** The event at each node. */
  event: Int32Array;
  parent: Int32Array;
  depth: Int32Array;
  /** The event's duration, less any part that a later neighbour overlaps: no time is covered twice. */
  coveredUs: Float64Array;
}

type Events = Pick<Trace, 'name' | 'startUs' | 'durUs'>;

/**
 * LLVM writes an event when it ends, so reading backwards meets each parent before its children:
 *
 *     [--------- d ---------]     written: a b c d
 *      [-a-]  [---- c ----]       visited: d c b a
 *               [-b-]
 */
export function nest(events: Events, track: readonly number[]): Nesting {
  const { name, startUs, durUs } = events;
  const event = Int32Array.from(inOrderOfEnding(events, track)).reverse();
  const parent = new Int32Array(event.length);
  const depth = new Int32Array(event.length);
  const coveredUs = new Float64Array(event.length);

  const ancestors: number[] = [];
  /** At each depth, the time from which the nodes visited so far have taken over. */
  const takenFromUs = [Infinity];
  for (let node = 0; node < event.length; node++) {
    const inner = event[node]!;
    const start = startUs[inner]!;
    while (ancestors.length > 0) {
      const outer = event[ancestors.at(-1)!]!;
      // An event of no length at the very start of its namesake ran just before it, not inside.
      const isTwin = durUs[inner] === 0 && start === startUs[outer] && name[inner] === name[outer];
      if (start >= startUs[outer]! && !isTwin) break;
      ancestors.pop();
    }
    const level = ancestors.length;
    if (level >= MAX_NESTING) throw nestedTooDeep('spans are');
    const end = Math.max(start, Math.min(start + durUs[inner]!, takenFromUs[level]!));
    parent[node] = ancestors.at(-1) ?? NO_PARENT;
    depth[node] = level;
    coveredUs[node] = end - start;
    takenFromUs[level] = Math.min(start, takenFromUs[level]!);
    takenFromUs[level + 1] = end;
    ancestors.push(node);
  }
  return { event, parent, depth, coveredUs };
}

function inOrderOfEnding({ startUs, durUs }: Events, track: readonly number[]): readonly number[] {
  const endGap = (a: number, b: number): number => startUs[a]! + durUs[a]! - startUs[b]! - durUs[b]!;
  const compare = (a: number, b: number): number => endGap(a, b) || durUs[a]! - durUs[b]!;
  const follows = (a: number, b: number): boolean =>
    compare(a, b) <= 0 || (endGap(a, b) === 0 && durUs[b] === 0);
  const sorted = track.every((event, index) => index === 0 || follows(track[index - 1]!, event));
  return sorted ? track : track.toSorted(compare);
}
