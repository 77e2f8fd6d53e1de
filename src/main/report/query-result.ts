import type { Json } from '@duckdb/node-api';
import type { Cell } from '../../shared/tables';
import type { ExportFormat } from '../../shared/reports';
import type { QueryResult } from '../session/session-reader';
import { csvLines } from './csv';
import { grid } from './text-grid';

/** Columns are aligned within a block, so that a long result still streams. */
const ROWS_PER_BLOCK = 5000;

export const asCell = (value: Json): Cell =>
  value === null || typeof value === 'string' || typeof value === 'number' ? value : JSON.stringify(value);

async function* json({ columns, rows }: QueryResult): AsyncGenerator<string> {
  let opening = '[';
  for await (const row of rows) {
    yield `${opening}\n  ${JSON.stringify(Object.fromEntries(columns.map((name, index) => [name, row[index]])))}`;
    opening = ',';
  }
  yield opening === '[' ? '[]\n' : '\n]\n';
}

async function* text({ columns, rows }: QueryResult): AsyncGenerator<string> {
  const numeric = columns.map(() => false);
  let block = [columns];
  for await (const row of rows) {
    row.forEach((value, index) => (numeric[index] ||= typeof value === 'number'));
    if (block.push(row.map((value) => String(asCell(value) ?? 'NULL'))) < ROWS_PER_BLOCK) continue;
    yield grid(block, numeric);
    block = [];
  }
  yield grid(block, numeric);
}

async function* csv({ columns, rows }: QueryResult): AsyncGenerator<string> {
  yield csvLines([columns]);
  for await (const row of rows) yield csvLines([row.map(asCell)]);
}

export const RESULT_WRITERS: Partial<Record<ExportFormat, (result: QueryResult) => AsyncGenerator<string>>> =
  { text, json, csv };
