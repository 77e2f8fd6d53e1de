import { stringify } from 'csv-stringify/sync';
import type { TableQuery } from '../../shared/api';
import type { CopiedTable } from '../../shared/results';
import { type Cell, type Column, partialCoverage, type Row } from '../../shared/tables';
import { wholeTable } from '../analysis/tables';
import type { SessionReader } from '../session/session-reader';

const MAX_ROWS = 100_000;

const heading = ({ label, kind }: Column): string => (kind === 'us' ? `${label} (µs)` : label);

const partialTotals = (row: Row, columns: readonly Column[]): string =>
  columns
    .flatMap((column) =>
      partialCoverage(row, column) ? `${column.label}: ${partialCoverage(row, column)}` : [],
    )
    .join('; ');

/** The rows as they are filtered and sorted, with plain numbers between tabs, which a spreadsheet takes apart. */
export async function copyTable(
  reader: SessionReader,
  query: TableQuery,
  hidden: readonly string[],
): Promise<CopiedTable> {
  const table = await wholeTable(reader, query);
  const columns = table.columns.filter(({ key }) => !hidden.includes(key));
  const hasCoverage = columns.some(({ coverageKey }) => coverageKey);
  const records: (Cell | undefined)[][] = [];
  let isWhole = true;
  for await (const row of table.rows) {
    if (records.length === MAX_ROWS) {
      isWhole = false;
      break;
    }
    records.push([
      ...columns.map(({ key }) => row[key]),
      ...(hasCoverage ? [partialTotals(row, columns)] : []),
    ]);
  }
  const header = [...columns.map(heading), ...(hasCoverage ? ['Partial totals'] : [])];
  return {
    text: stringify([header, ...records], { delimiter: '\t', escape_formulas: true }),
    rowCount: records.length,
    isWhole,
  };
}
