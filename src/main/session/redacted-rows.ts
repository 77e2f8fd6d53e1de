import type { DuckDBConnection } from '@duckdb/node-api';
import type { Secrets } from '../../shared/redaction/secrets';
import type { RowBatch } from './row-batch';

/** The columns that may repeat a command line, and how each is redacted. */
const REDACTED_COLUMNS = {
  units: { command: 'inCommand', message: 'inText' },
  steps: { message: 'inText' },
} as const;

export type RedactedTable = keyof typeof REDACTED_COLUMNS;
export const REDACTED_TABLES = Object.keys(REDACTED_COLUMNS) as RedactedTable[];

/** Redacts rows that are about to be stored, and adds the commands that it changes to the table `originals`. */
export function redactBatch(batch: RowBatch, secrets: Secrets): void {
  const { strings } = batch;
  const textOf = (id: number): string => strings.text(id | 0);
  for (const id of batch.columnsFrom('units', 0).command) if (id >= 0) secrets.learn(textOf(id));
  for (const table of REDACTED_TABLES) {
    const columns: Record<string, Float64Array> = batch.columnsFrom(table, 0);
    for (const [name, redact] of Object.entries(REDACTED_COLUMNS[table])) {
      columns[name]!.forEach((id, row, cells) => {
        if (Number.isNaN(id)) return;
        const text = textOf(id);
        const redacted = secrets[redact](text);
        if (redacted === text) return;
        cells[row] = strings.idOf(redacted);
        if (name === 'command') batch.add('originals', { unit: columns.unit![row], text });
      });
    }
  }
}

/** Makes the table `name` of the rows of `sql`, redacted. Gives false, and makes none, if they hold no secret. */
export async function createRedacted(
  connection: DuckDBConnection,
  name: string,
  { table, sql }: { table: RedactedTable; sql: string },
  secrets: Secrets,
): Promise<boolean> {
  const columns = Object.entries(REDACTED_COLUMNS[table]);
  const names = columns.map(([column]) => column);
  const read = await connection.runAndReadAll(`SELECT ${names.join()} FROM (${sql})`);
  const rows = read.getRowsJS() as (string | null)[][];
  const redacted = rows.map((row) => row.map((text, at) => text && secrets[columns[at]![1]](text)));
  if (redacted.every((row, index) => row.every((text, at) => text === rows[index]![at]))) return false;

  await connection.run(`CREATE TABLE texts (${names.map((column) => `${column} VARCHAR`).join()})`);
  const appender = await connection.createAppender('texts');
  for (const row of redacted) {
    for (const text of row) {
      if (text === null) appender.appendNull();
      else appender.appendVarchar(text);
    }
    appender.endRow();
  }
  appender.closeSync();
  await connection.run(`
    CREATE TABLE ${name} AS SELECT own.* REPLACE (${names.map((column) => `texts.${column} AS ${column}`).join()})
    FROM (${sql}) own POSITIONAL JOIN texts;
    DROP TABLE texts`);
  return true;
}
