import { memberName } from '../../../shared/function-names';
import { shorten } from '../../../shared/quantities';
import type { Finding } from '../../../shared/results';
import type { SessionReader } from '../../session/session-reader';

/** Gives the worst case of one kind of problem, if the session has one. `wholeUs` is its compile time. */
export type Finder = (reader: SessionReader, wholeUs: number) => Promise<Finding | null>;

/** Nobody acts on less, whatever its share of a tiny project. */
export const LEAST_US = 50_000;

export const briefName = (name: string): string => shorten(memberName(name), 60);
