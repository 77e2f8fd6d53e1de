import { createHash } from 'node:crypto';
import { memoise } from '../platform/memoise';

const MOST_REMEMBERED_PARENTS = 10_000;

const idsByParent = memoise(() => new Map<number, number>());

/** Identifies a stack of names. 48 bits fit a double, and a million paths collide once in 500 sessions. */
export function callPathId(parent: number | null, name: string): number {
  const known = idsByParent(name);
  let id = known.get(parent ?? -1);
  if (id === undefined) {
    if (known.size >= MOST_REMEMBERED_PARENTS) known.clear();
    id = createHash('sha1')
      .update(`${parent ?? ''}/${name}`)
      .digest()
      .readUIntBE(0, 6);
    known.set(parent ?? -1, id);
  }
  return id;
}
