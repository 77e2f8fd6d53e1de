import type { FlameSlice, Frame, FramePlace } from '../../shared/flames';

export type Direction = 'Left' | 'Right' | 'Up' | 'Down';

const overlap = (a: FramePlace, b: FramePlace): number =>
  Math.min(a.start + a.size, b.start + b.size) - Math.max(a.start, b.start);

/** The frame that an arrow key leads to: the next in the row, or the one that overlaps most in the nearest row. */
export function neighbour(
  { frames, tracks }: FlameSlice,
  from: FramePlace,
  direction: Direction,
): Frame | undefined {
  const order = new Map(tracks.map(({ id }, at) => [id, at]));
  const rowOf = ({ track, depth }: FramePlace): number => (order.get(track) ?? 0) * 1e6 + depth;
  const sign = direction === 'Left' || direction === 'Up' ? -1 : 1;
  const isAcross = direction === 'Left' || direction === 'Right';
  const distance = (frame: Frame): number =>
    sign * (isAcross ? frame.start - from.start : rowOf(frame) - rowOf(from));
  return frames
    .filter(
      (frame) =>
        !frame.bundled &&
        distance(frame) > 0 &&
        (isAcross ? rowOf(frame) === rowOf(from) : overlap(frame, from) > 0),
    )
    .sort((a, b) => distance(a) - distance(b) || overlap(b, from) - overlap(a, from))[0];
}

/** The keys from the root down to a frame of merged stacks. */
export const pathTo = ({ frames }: FlameSlice, frame: FramePlace): string[] =>
  frames
    .filter((outer) => outer.depth <= frame.depth && !outer.bundled && overlap(outer, frame) > 0)
    .sort((a, b) => a.depth - b.depth)
    .flatMap(({ key }) => key ?? []);
