import type { Input } from '../../shared/api';
import type { Column, Row, Sort, TableId, TablePage } from '../../shared/tables';
import type { SessionReader } from '../session/session-reader';
import { fileStats, functionStats, hotspots, statTotals } from './counter-tables';
import type { DefineTable, TableDefinition } from './table-definition';
import { files, frontend, functions, heap, passes, peaks } from './time-tables';

const TABLES: Record<TableId, DefineTable> = {
  files,
  passes,
  frontend,
  functions,
  functionStats,
  fileStats,
  statTotals,
  hotspots,
  peaks,
  heap,
};

const orderBy = ({ key, descending }: Sort, { identity }: TableDefinition): string =>
  `ORDER BY "${key}" ${descending ? 'DESC' : 'ASC'} NULLS LAST, ${identity}`;

export async function tablePage(
  reader: SessionReader,
  request: Omit<Input<'table'>, 'session'>,
): Promise<TablePage> {
  const table = await TABLES[request.table](reader, request);
  const { columns } = table;
  // Only a key of the table's own reaches the SQL.
  const sort =
    request.sort && columns.some(({ key }) => key === request.sort?.key) ? request.sort : table.sort;
  const matches = table.searched.map((field) => `contains(lower("${field}"), lower($filter))`).join(' OR ');
  const matching = `(${table.sql}) WHERE $filter = '' OR ${matches}`;
  const parameters = { ...table.parameters, filter: request.filter?.trim() ?? '' };
  const [rows, [total]] = await Promise.all([
    reader.all(
      `FROM ${matching} ${orderBy(sort, table)} LIMIT ${request.limit} OFFSET ${request.offset}`,
      parameters,
    ),
    reader.all<{ count: number }>(`SELECT count(*) AS count FROM ${matching}`, parameters),
  ]);
  return { columns, sort, rows, rowCount: total?.count ?? 0 };
}

/** Every row of a table in its default order, streamed. */
export async function wholeTable(
  reader: SessionReader,
  id: TableId,
): Promise<{ columns: Column[]; rows: AsyncIterable<Row> }> {
  const table = await TABLES[id](reader, {});
  return {
    columns: table.columns,
    rows: reader.each(`FROM (${table.sql}) ${orderBy(table.sort, table)}`, table.parameters),
  };
}
