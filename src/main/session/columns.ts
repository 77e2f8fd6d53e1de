import * as z from 'zod';
import { type Columns, NUM_NULL, type RowOf, STR_NULL } from '../../shared/columns';
import { columnsOf, type STORED_TABLES, type StoredTable } from './schema';

type Stored<T extends StoredTable> = (typeof STORED_TABLES)[T];

/** Any of a stored table's columns may be NULL. */
export const storedColumns = <T extends StoredTable>(
  table: T,
): { [C in keyof Stored<T>]: Stored<T>[C] extends 'VARCHAR' ? typeof STR_NULL : typeof NUM_NULL } =>
  Object.fromEntries(
    columnsOf(table).map(([name, type]) => [name, type === 'VARCHAR' ? STR_NULL : NUM_NULL]),
  ) as never;

/** Gives a row with these columns and no others, or throws. */
export function rowChecker<C extends Columns>(columns: C): (row: unknown) => RowOf<C> {
  const schema = z.object(columns) as z.ZodObject<C>;
  return (row) => {
    const { data, error } = schema.safeParse(row);
    if (error) throw new Error(`A query gave other columns than it states.\n${z.prettifyError(error)}`);
    return data;
  };
}
