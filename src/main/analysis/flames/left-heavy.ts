import type { Frame } from '../../../shared/flames';
import type { Label, Stack } from './stacks';
import type { Viewport } from './viewport';

export const STACKS_TRACK = 'stacks';

interface TreeNode {
  label: Label;
  size: number;
  self: number;
  count: number | null;
  otherSize?: number;
  children: Map<string, TreeNode>;
}

/** In stacks that run upward, every frame counts the runs of the root, and none has time of its own. */
function merge(stacks: readonly Stack[], isUpward: boolean): Map<string, TreeNode> {
  const roots = new Map<string, TreeNode>();
  for (const { frames, self, count, otherSelf } of stacks) {
    let siblings = roots;
    frames.forEach((label, depth) => {
      let node = siblings.get(label.key);
      if (!node)
        siblings.set(label.key, (node = { label, size: 0, self: 0, count: null, children: new Map() }));
      const isLast = depth === frames.length - 1;
      node.size += self;
      if (otherSelf !== undefined) node.otherSize = (node.otherSize ?? 0) + otherSelf;
      if (isLast) node.self += self;
      if (count !== null && (isLast || isUpward)) node.count = (node.count ?? 0) + count;
      siblings = node.children;
    });
  }
  return roots;
}

/** Children start at their parent's left edge, widest first. The frames come row by row, left to right. */
export function layOutLeftHeavy(stacks: readonly Stack[], isUpward: boolean): Frame[] {
  const frames: Frame[] = [];
  const queue = [{ siblings: merge(stacks, isUpward), depth: 0, left: 0 }];
  for (const { siblings, depth, left } of queue) {
    let start = left;
    const widestFirst = [...siblings.values()].sort(
      (a, b) => b.size - a.size || (a.label.key < b.label.key ? -1 : 1),
    );
    for (const { label, size, self, count, otherSize, children } of widestFirst.filter(
      ({ size }) => size > 0,
    )) {
      frames.push({
        ...label,
        track: STACKS_TRACK,
        depth,
        start,
        size,
        self: isUpward ? null : self,
        count,
        ...(otherSize !== undefined && { otherSize }),
        bundled: false,
        isHit: false,
      });
      if (children.size > 0) queue.push({ siblings: children, depth: depth + 1, left: start });
      start += size;
    }
  }
  return frames;
}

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
