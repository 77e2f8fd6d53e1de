import { createHash } from 'node:crypto';

/** Identifies a stack of names. 48 bits fit a double, and a million paths collide once in 500 sessions. */
export const callPathId = (parent: number | null, name: string): number =>
  createHash('sha1')
    .update(`${parent ?? ''}/${name}`)
    .digest()
    .readUIntBE(0, 6);
