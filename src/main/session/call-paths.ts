import { createHash } from 'node:crypto';
import { memoise } from '../platform/memoise';

const hash = memoise((text) => createHash('sha1').update(text).digest().readUIntBE(0, 6));

/** Identifies a stack of names. 48 bits fit a double, and a million paths collide once in 500 sessions. */
export const callPathId = (parent: number | null, name: string): number => hash(`${parent ?? ''}/${name}`);
