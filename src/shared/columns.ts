import * as z from 'zod';
import { CATEGORIES, PHASES, UNIT_KINDS, type UnitStatus } from './vocabulary';

export type Column<T> = z.ZodType<T>;

/** The columns that a query gives, by name. The type of its rows follows from them, and every row is checked. */
export type Columns = Record<string, z.ZodType>;
export type RowOf<C extends Columns> = z.infer<z.ZodObject<C>>;

/** An imported log's figures, or their sum, can be too large for JSON's numbers, and then arrive as text. */
const TOO_LARGE = z.string().regex(/^-?(\d{16,}|Infinity)$|^NaN$/);

/** It rounds what a double cannot hold, so select a 64-bit hash as text. */
export const NUM = z.number().or(TOO_LARGE.transform(Number));
export const STR = z.string();
export const BOOL = z.boolean();
export const NUM_NULL = NUM.nullable();
export const STR_NULL = STR.nullable();
export const BOOL_NULL = BOOL.nullable();

/** A column that holds one of these keys. Unlike a list, a record must have every word of its type. */
export const keysOf = <K extends string>(words: Record<K, unknown>): z.ZodType<K> =>
  z.enum(Object.keys(words) as K[]);

export const CATEGORY = z.enum(CATEGORIES);
export const PHASE = z.enum(PHASES);
export const UNIT_KIND = z.enum(UNIT_KINDS);
export const UNIT_STATUS = keysOf<UnitStatus>({ ok: 0, failed: 0, cancelled: 0, cached: 0 });
