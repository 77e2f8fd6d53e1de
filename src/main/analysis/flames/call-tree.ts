import { alongPaths, type CallPath, type Label, type Stack } from './call-path';

/** The stacks that agree up to a frame. */
export interface Branch {
  label: Label;
  size: number;
  /** Null in a tree that runs upward, where no frame has time of its own. */
  self: number | null;
  count: number | null;
  otherSize?: number;
  /** To be asked once. */
  children(): Branch[];
}

const plus = (a: number | null | undefined, b: number): number => (a ?? 0) + b;

/** The roots of the tree that runs from caller to callee. Frames merge where `keyOf` agrees. */
export function calleeTree(stacks: readonly Stack[], keyOf = ({ key }: Label): string => key): Branch[] {
  type Node = Branch & { outer: Node | null; inner: Map<string, Node> };
  const roots = new Map<string, Node>();
  const nodes: Node[] = [];
  const nodeOf = alongPaths<Node | null>(null, (outer, { label }) => {
    const [siblings, key] = [outer?.inner ?? roots, keyOf(label)];
    if (!siblings.has(key)) {
      const inner = new Map<string, Node>();
      nodes.push({ label, size: 0, self: 0, count: null, outer, inner, children: () => [...inner.values()] });
      siblings.set(key, nodes.at(-1)!);
    }
    return siblings.get(key)!;
  });
  for (const { path, self, count, otherSelf } of stacks) {
    const node = nodeOf(path)!;
    node.size = node.self = plus(node.self, self);
    if (count !== null) node.count = plus(node.count, count);
    if (otherSelf !== undefined) node.otherSize = plus(node.otherSize, otherSelf);
  }
  for (const { outer, size, otherSize } of nodes.reverse()) {
    if (!outer) continue;
    outer.size += size;
    if (otherSize !== undefined) outer.otherSize = plus(outer.otherSize, otherSize);
  }
  return [...roots.values()];
}

/** A stack, and the frame that a walk up it has reached. */
interface Climb {
  stack: Stack;
  at: CallPath | null;
}

function climb(climbs: readonly Climb[]): Branch[] {
  const branches = new Map<string, Branch & { climbs: Climb[] }>();
  for (const one of climbs) {
    if (!one.at) continue;
    const { label, outer } = one.at;
    let branch = branches.get(label.key);
    if (!branch) {
      const own: Climb[] = [];
      branch = { label, size: 0, self: null, count: null, climbs: own, children: () => climb(own) };
      branches.set(label.key, branch);
    }
    const { self, count, otherSelf } = one.stack;
    branch.size += self;
    if (count !== null) branch.count = plus(branch.count, count);
    if (otherSelf !== undefined) branch.otherSize = plus(branch.otherSize, otherSelf);
    one.at = outer;
    branch.climbs.push(one);
  }
  return [...branches.values()];
}

/**
 * The roots of the tree that runs from callee to caller, in which every frame counts the runs of its root.
 * Stacks share nothing at that end, so it can be as large as the square of the depth, and is made only as it is asked for.
 */
export const callerTree = (stacks: readonly Stack[]): Branch[] =>
  climb(stacks.map((stack) => ({ stack, at: stack.path })));

/** Depth first, in the order given. The list of branches, from the root down to the one visited, is reused. */
export function* walk(
  roots: Branch[],
  order: (siblings: Branch[]) => Branch[] = (siblings) => siblings,
): Generator<readonly Branch[]> {
  const trail: Branch[] = [];
  const waiting = [order(roots).toReversed()];
  while (waiting.length > 0) {
    const branch = waiting.at(-1)!.pop();
    if (!branch) waiting.pop();
    else {
      trail.length = waiting.length - 1;
      trail.push(branch);
      yield trail;
      waiting.push(order(branch.children()).toReversed());
    }
  }
}
