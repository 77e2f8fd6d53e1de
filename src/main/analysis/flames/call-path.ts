import type { FrameLabel } from '../../../shared/flames';

export type Label = FrameLabel & { key: string };

/** A frame and those around it. Stacks share their outer frames, since copies would grow with the square of the depth. */
export interface CallPath {
  label: Label;
  outer: CallPath | null;
}

/** `self` and `count` belong to the innermost frame. */
export interface Stack {
  path: CallPath;
  self: number;
  count: number | null;
  /** In a differential flame, its self time on the side that is not drawn. */
  otherSelf?: number;
}

/** Takes one label or more, outermost first. */
export const pathOf = (labels: readonly Label[]): CallPath =>
  labels.reduce<CallPath | null>((outer, label) => ({ label, outer }), null)!;

/** Outermost first. */
export function labelsOf(path: CallPath): Label[] {
  const labels: Label[] = [];
  for (let at: CallPath | null = path; at; at = at.outer) labels.push(at.label);
  return labels.reverse();
}

/** Gives a path's value from that of the path around it. Each is worked out once, and without recursion. */
export function alongPaths<T>(outermost: T, step: (outer: T, path: CallPath) => T): (path: CallPath) => T {
  const known = new Map<CallPath, T>();
  return (path) => {
    const unknown: CallPath[] = [];
    let at: CallPath | null = path;
    for (; at && !known.has(at); at = at.outer) unknown.push(at);
    let value = at ? known.get(at)! : outermost;
    for (const inner of unknown.reverse()) known.set(inner, (value = step(value, inner)));
    return value;
  };
}
