import type { Json } from '@duckdb/node-api';
import { grid } from '../report/text-grid';
import type { QueryResult } from '../session/session-reader';
import type { Workbench } from '../workbench/workbench';
import { print } from './terminal';

/** Columns are aligned within a block, so that a long result still streams. */
const ROWS_PER_BLOCK = 5000;

async function* asJson({ columns, rows }: QueryResult): AsyncGenerator<string> {
  let opening = '[';
  for await (const row of rows) {
    yield `${opening}\n  ${JSON.stringify(Object.fromEntries(columns.map((name, index) => [name, row[index]])))}`;
    opening = ',';
  }
  yield opening === '[' ? '[]\n' : '\n]\n';
}

const cellText = (value: Json): string =>
  value === null ? 'NULL' : typeof value === 'string' ? value : JSON.stringify(value);

async function* asText({ columns, rows }: QueryResult): AsyncGenerator<string> {
  const numeric = columns.map(() => false);
  let block = [columns];
  for await (const row of rows) {
    row.forEach((value, index) => (numeric[index] ||= typeof value === 'number'));
    if (block.push(row.map(cellText)) < ROWS_PER_BLOCK) continue;
    yield grid(block, numeric);
    block = [];
  }
  yield grid(block, numeric);
}

export const query = (workbench: Workbench, session: string, sql: string, json: boolean): Promise<void> =>
  workbench.sessions.use(
    session,
    (reader) => reader.query(sql, (result) => print((json ? asJson : asText)(result))),
    {
      repeatable: false,
    },
  );
