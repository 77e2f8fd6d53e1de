import type { Frame } from '../../../shared/flames';
import { alongPaths, type Label, type Stack } from './call-path';
import type { Branch } from './call-tree';
import type { Viewport } from './viewport';

export const STACKS_TRACK = 'stacks';

const FURTHER: Label = {
  key: 'further',
  name: 'More callers: focus on a frame to see them',
  category: 'other',
};

const SPARE_FRAMES = 100_000;
const FRAMES_FOR_A_PATH = 8;

/** Only a tree that runs upward can be larger than this, where deep stacks differ near their ends. */
export function mostFramesFor(stacks: readonly Stack[]): number {
  let paths = 0;
  const visit = alongPaths(0, () => ++paths);
  for (const { path } of stacks) visit(path);
  return SPARE_FRAMES + FRAMES_FOR_A_PATH * paths;
}

/**
 * Children start at their parent's left edge, widest first. The frames come row by row, left to right.
 * Once there are `mostFrames`, one more row stands for all the rest.
 */
export function layOutLeftHeavy(roots: Branch[], mostFrames = Infinity): Frame[] {
  const frames: Frame[] = [];
  let row = [{ siblings: roots, left: 0 }];
  for (let depth = 0; row.length > 0; depth++) {
    const isLast = frames.length >= mostFrames;
    const next: typeof row = [];
    for (const { siblings, left } of row) {
      let start = left;
      const widestFirst = (isLast ? [standIn(siblings)] : siblings)
        .filter(({ size }) => size > 0)
        .sort((a, b) => b.size - a.size || (a.label.key < b.label.key ? -1 : 1));
      for (const branch of widestFirst) {
        const { label, size, self, count, otherSize } = branch;
        const frame: Frame = {
          track: STACKS_TRACK,
          depth,
          start,
          size,
          self,
          count,
          bundled: false,
          isHit: false,
          ...label,
        };
        if (otherSize !== undefined) frame.otherSize = otherSize;
        frames.push(frame);
        next.push({ siblings: branch.children(), left: start });
        start += size;
      }
    }
    row = next;
  }
  return frames;
}

export const sizeOf = (branches: readonly Branch[]): number =>
  branches.reduce((sum, { size }) => sum + size, 0);

const standIn = (branches: readonly Branch[]): Branch => ({
  label: FURTHER,
  size: sizeOf(branches),
  self: null,
  count: null,
  children: () => [],
});

/** The frames in view, with runs of narrow ones bundled. They must come row by row, left to right. */
export function visibleFrames(
  frames: readonly Frame[],
  { from, to, narrowest }: Viewport,
  matches: (frame: Frame) => boolean,
): Frame[] {
  const visible: Frame[] = [];
  for (const frame of frames) {
    if (frame.start >= to || frame.start + frame.size <= from) continue;
    const last = visible.at(-1);
    const isHit = matches(frame);
    if (frame.size >= narrowest) visible.push({ ...frame, isHit });
    else if (last?.bundled && last.depth === frame.depth && frame.start - last.start < narrowest) {
      last.size = frame.start + frame.size - last.start;
      last.count = (last.count ?? 0) + 1;
      last.isHit ||= isHit;
      delete last.otherSize;
    } else visible.push({ ...frame, bundled: true, count: 1, self: null, isHit });
  }
  return visible;
}
