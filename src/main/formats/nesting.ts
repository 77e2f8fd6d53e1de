import { areInOrderOfEnding } from '../kernels/event-columns';
import { NONE } from '../kernels/module';
import { unsetArray } from '../kernels/recycled-arrays';
import { type EventColumns, nestEvents, type Nesting } from '../kernels/timelines';
import { MAX_NESTING, nestedTooDeep } from './limits';

export const NO_PARENT = NONE;

/** Makes trees of each track's events. Of two with the same start and length, the later in its track is the outer. */
export function nest(events: EventColumns, tracks: readonly Int32Array[]): Nesting {
  let nodes = 0;
  const trackEnds = new Int32Array(tracks.map(({ length }) => (nodes += length)));
  const event = unsetArray(Int32Array, nodes);
  const areInOrder = areInOrderOfEnding(events, tracks);
  tracks.forEach((track, index) => {
    const own = event.subarray(trackEnds[index]! - track.length, trackEnds[index]);
    own.set(areInOrder[index] ? track : inOrderOfEnding(events, track));
    own.reverse();
  });
  const nesting = nestEvents(events, { event, trackEnds }, MAX_NESTING);
  if (!nesting) throw nestedTooDeep('spans are');
  return nesting;
}

const inOrderOfEnding = ({ startUs, durUs }: EventColumns, track: Int32Array): number[] =>
  [...track].sort((a, b) => startUs[a]! + durUs[a]! - startUs[b]! - durUs[b]! || durUs[a]! - durUs[b]!);
