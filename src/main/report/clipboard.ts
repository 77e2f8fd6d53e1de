import { stringify } from 'csv-stringify/sync';
import type { TableQuery } from '../../shared/api';
import type { CopiedTable } from '../../shared/results';
import type { SessionReader } from '../session/session-reader';
import { firstRecords, plainTable } from './plain-table';

const MAX_ROWS = 100_000;

/** With tabs between the cells, which a spreadsheet takes apart. */
export async function copyTable(
  reader: SessionReader,
  query: TableQuery,
  hidden: readonly string[],
): Promise<CopiedTable> {
  const { records, isWhole } = await firstRecords(
    (await plainTable(reader, query, hidden)).records,
    MAX_ROWS,
  );
  return {
    text: stringify(records, { delimiter: '\t', escape_formulas: true }),
    rowCount: records.length - 1,
    isWhole,
  };
}
