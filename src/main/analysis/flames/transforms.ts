import type { FlameSource } from '../../../shared/flames';
import type { Label, Stack } from './stacks';

const MANAGERS: Label = { key: 'managers', name: "Pass managers' own work", category: 'group' };

/** What the managers did themselves keeps a frame, so that it swells no other's self time. */
function hideManagers(stack: Stack): Stack {
  const frames = stack.frames.filter(({ category }) => category !== 'group');
  return stack.frames.at(-1)?.category === 'group'
    ? { ...stack, frames: [...frames, MANAGERS], count: null }
    : { ...stack, frames };
}

/** A frame that is already on the stack goes back to it: A B A C becomes A C. */
function foldRecursion(stack: Stack): Stack {
  const frames: Label[] = [];
  for (const frame of stack.frames) {
    const earlier = frames.findIndex(({ key }) => key === frame.key);
    if (earlier < 0) frames.push(frame);
    else frames.length = earlier + 1;
  }
  return { ...stack, frames };
}

export const simplify = (stacks: readonly Stack[], { hidesManagers, foldsRecursion }: FlameSource): Stack[] =>
  stacks
    .map((stack) => (hidesManagers ? hideManagers(stack) : stack))
    .map((stack) => (foldsRecursion ? foldRecursion(stack) : stack));

/** True where a layout's stacks run from callee to caller. */
export const runsUpward = ({ layout }: FlameSource): boolean => layout === 'inverted' || layout === 'callers';

/** A pivot is taken at its outermost frame, so that a recursion counts once. */
export function orient(stacks: readonly Stack[], { layout, pivot }: FlameSource): readonly Stack[] {
  if (layout === 'inverted') return stacks.map((stack) => ({ ...stack, frames: stack.frames.toReversed() }));
  if (layout !== 'callers' && layout !== 'callees') return stacks;
  return stacks.flatMap(({ frames, self, count }) => {
    const at = frames.findIndex(({ key }) => key === pivot);
    if (at < 0) return [];
    if (layout === 'callees') return { frames: frames.slice(at), self, count };
    return {
      frames: frames.slice(0, at + 1).reverse(),
      self,
      count: at === frames.length - 1 ? count : null,
    };
  });
}

/** The stacks that begin with the keys, and the frames that those name. A path that is not there focuses on nothing. */
export function focusOn(
  stacks: readonly Stack[],
  keys: readonly string[],
): { stacks: readonly Stack[]; trail: Label[] } {
  const inside = stacks.filter(({ frames }) => keys.every((key, at) => frames[at]?.key === key));
  if (keys.length === 0 || inside.length === 0) return { stacks, trail: [] };
  return {
    stacks: inside.map((stack) => ({ ...stack, frames: stack.frames.slice(keys.length - 1) })),
    trail: inside[0]!.frames.slice(0, keys.length),
  };
}
