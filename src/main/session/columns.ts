import * as z from 'zod';

/** The columns that a query gives, by name. The type of its rows follows from them, and every row is checked. */
export type Columns = Record<string, z.ZodType>;
export type RowOf<C extends Columns> = z.infer<z.ZodObject<C>>;

export const NUM = z.number();
export const STR = z.string();
export const BOOL = z.boolean();
export const NUM_NULL = NUM.nullable();
export const STR_NULL = STR.nullable();

/** Gives a row with these columns and no others, or throws. */
export function rowChecker<C extends Columns>(columns: C): (row: unknown) => RowOf<C> {
  const schema = z.object(columns);
  return (row) => {
    const { data, error } = schema.safeParse(row);
    if (error) throw new Error(`A query gave other columns than it states.\n${z.prettifyError(error)}`);
    return data;
  };
}
