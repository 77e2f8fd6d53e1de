import { quotedIdentifier } from '@duckdb/node-api';
import type { TableQuery } from '../../shared/api';
import type { Column, Row, Sort, TableId, TablePage } from '../../shared/tables';
import type { Parameters, SessionReader } from '../session/session-reader';
import { holdUps } from './concurrency';
import { fileStats, folderStats, functionStats, statTotals } from './counter-tables';
import { functionCounters } from './focus';
import { hotspots } from './hotspots';
import { passMemory, peaks } from './memory-tables';
import type { DefineTable, TableDefinition } from './table-definition';
import { files, frontend, functions, heap, passes } from './time-tables';
import { timers } from './timers';

const TABLES: Record<TableId, DefineTable> = {
  files,
  passes,
  frontend,
  functions,
  functionStats,
  fileStats,
  folderStats,
  statTotals,
  hotspots,
  peaks,
  heap,
  passMemory,
  timers,
  holdUps,
  functionCounters,
};

interface MatchingRows {
  table: TableDefinition;
  /** What follows FROM to select the rows that pass the filter. */
  from: string;
  parameters: Parameters;
  sort: Sort;
  orderBy: string;
}

/** A table is computed once and kept, so that a new sort or filter only scans it. */
export async function matchingRows(reader: SessionReader, query: TableQuery): Promise<MatchingRows> {
  const table = await TABLES[query.table](reader, query);
  const kept = await reader.results.tableOf(table.sql, table.parameters);
  const matches = table.searched.map((field) => `contains(lower("${field}"), lower($filter))`).join(' OR ');
  const narrowing = Object.entries(table.narrowedTo ?? {}).filter(([, value]) => value !== undefined);
  const conditions = [
    `($filter = '' OR ${matches})`,
    ...narrowing.map(([field]) => `"${field}" = $${field}`),
  ];
  // Only a key of the table's own reaches the SQL.
  const sort =
    query.sort && table.columns.some(({ key }) => key === query.sort?.key) ? query.sort : table.sort;
  return {
    table,
    from: `${kept} WHERE ${conditions.join(' AND ')}`,
    parameters: { filter: query.filter?.trim() ?? '', ...Object.fromEntries(narrowing) },
    sort,
    orderBy: `ORDER BY ${quotedIdentifier(sort.key)} ${sort.descending ? 'DESC' : 'ASC'} NULLS LAST, ${table.identity}`,
  };
}

export async function tablePage(
  reader: SessionReader,
  { offset, limit, ...query }: TableQuery & { offset: number; limit: number },
): Promise<TablePage> {
  const { table, from, parameters, sort, orderBy } = await matchingRows(reader, query);
  const page = { columns: table.columns, sort };
  const countOf = async (rows: string, bound?: Parameters): Promise<number> =>
    (await reader.all<{ count: number }>(`SELECT count(*) AS count FROM ${rows}`, bound))[0]?.count ?? 0;
  if (offset === 0) {
    const first = reader.all(`FROM ${from} ${orderBy} LIMIT ${limit}`, parameters);
    const [rows, rowCount] = await Promise.all([first, countOf(from, parameters)]);
    return { ...page, rows, rowCount };
  }
  // The top of a table needs no full sort. Scrolling sorts it once, and each page is then a lookup.
  const sorted = await reader.results.tableOf(`FROM ${from} ${orderBy}`, parameters);
  const rows = await reader.all(
    `FROM ${sorted} WHERE rowid BETWEEN ${offset} AND ${offset + limit - 1} ORDER BY rowid`,
  );
  return { ...page, rows, rowCount: await countOf(sorted) };
}

/** Every row that matches, streamed. */
export async function wholeTable(
  reader: SessionReader,
  query: TableQuery,
): Promise<{ columns: Column[]; rows: AsyncIterable<Row> }> {
  const { table, from, parameters, orderBy } = await matchingRows(reader, query);
  return { columns: table.columns, rows: reader.each(`FROM ${from} ${orderBy}`, parameters) };
}
