import type { FlameSource } from '../../../shared/flames';
import { alongPaths, type CallPath, type Label, type Stack } from './call-path';
import { type Branch, calleeTree, callerTree } from './call-tree';

const MANAGERS: Label = { key: 'managers', name: "Pass managers' own work", category: 'group' };

const isManager = ({ label }: CallPath): boolean => label.category === 'group';

/** What the managers did themselves keeps a frame, so that it swells no other's self time. */
function hideManagers(stacks: readonly Stack[]): Stack[] {
  const shown = alongPaths<CallPath | null>(null, (outer, path) =>
    isManager(path) ? outer : { label: path.label, outer },
  );
  return stacks.map((stack) =>
    isManager(stack.path)
      ? { ...stack, path: { label: MANAGERS, outer: shown(stack.path) }, count: null }
      : { ...stack, path: shown(stack.path)! },
  );
}

/** A frame that is already on the stack goes back to it: A B A C becomes A C. */
function foldRecursion(stacks: readonly Stack[]): Stack[] {
  const seen = new Set<string>();
  const folded = alongPaths<CallPath | null>(null, (outer, { label }) => {
    let earlier = seen.has(label.key) ? outer : null;
    seen.add(label.key);
    while (earlier && earlier.label.key !== label.key) earlier = earlier.outer;
    return earlier ?? { label, outer };
  });
  return stacks.map((stack) => ({ ...stack, path: folded(stack.path)! }));
}

export function simplify(stacks: Stack[], { hidesManagers, foldsRecursion }: FlameSource): Stack[] {
  const shown = hidesManagers ? hideManagers(stacks) : stacks;
  return foldsRecursion ? foldRecursion(shown) : shown;
}

/** The roots of a layout's tree. A pivot is taken at its outermost frame, so that a recursion counts once. */
export function orient(stacks: readonly Stack[], { layout, pivot }: FlameSource): Branch[] {
  if (layout === 'inverted') return callerTree(stacks);
  if (layout !== 'callers' && layout !== 'callees') return calleeTree(stacks);
  const kept = alongPaths<CallPath | null>(null, (outer, path) => {
    if (layout === 'callers') return outer ?? (path.label.key === pivot ? path : null);
    return outer || path.label.key === pivot ? { label: path.label, outer } : null;
  });
  const cut = stacks.flatMap(({ path: whole, self, count }) => {
    const path = kept(whole);
    return path ? { path, self, count: layout === 'callees' || path === whole ? count : null } : [];
  });
  return layout === 'callers' ? callerTree(cut) : calleeTree(cut);
}

/** The branch that the keys lead to, and the frames that they name. Null for a path that is not there. */
export function focusOn(
  roots: Branch[],
  keys: readonly string[],
): { roots: Branch[]; trail: Label[] } | null {
  const trail: Label[] = [];
  let reached: Branch | undefined;
  for (const key of keys) {
    reached = (reached?.children() ?? roots).find(({ label }) => label.key === key);
    if (!reached) return null;
    trail.push(reached.label);
  }
  return { roots: reached ? [reached] : roots, trail };
}
