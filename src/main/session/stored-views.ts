import { join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { messageOf, UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import { ADDED_COLUMNS, format1Steps, headersFromSpans } from './migrations';
import { parquetSource } from './parquet/sql';
import { columnsOf, STORED_TABLES, type StoredTable, TABLE_NAMES } from './schema';

export interface StoredSession {
  folder: string;
  manifest: Manifest;
}

/** Binding every view at once would be half the time of opening a session. */
export const unboundView = (name: string, sql: string): string =>
  `CREATE VIEW ${name} WITH (DEFER_BINDING) AS ${sql}`;

function selectFiles({ folder, manifest }: StoredSession, table: StoredTable): string {
  const files = (manifest.tables[table] ?? []).map((file) => join(folder, file));
  const columns = columnsOf(table);
  const names = columns.map(([name]) => `"${name}"`).join();
  const empty = (some: typeof columns): string =>
    `SELECT ${some.map(([name, type]) => `NULL::${type} AS "${name}"`).join()} WHERE false`;
  if (files.length === 0) return empty(columns);
  const added = columns.filter(([name]) => ADDED_COLUMNS[table]?.includes(name));
  const filler = added.length > 0 ? `UNION ALL BY NAME ${empty(added)}` : '';
  return `SELECT ${names} FROM (FROM ${parquetSource(files)} ${filler})`;
}

function selectAll(session: StoredSession, table: StoredTable, schema: string): string {
  const { formatVersion, tables } = session.manifest;
  if (table === 'steps' && formatVersion === 1) return format1Steps(schema);
  if (table === 'unit_headers' && !tables.unit_headers) return headersFromSpans(schema);
  if (table !== 'units' || !tables.instruction_counts) return selectFiles(session, table);
  return `
    SELECT units.* REPLACE (counts.instructions AS instructions) FROM (${selectFiles(session, table)}) units
    LEFT JOIN (${selectFiles(session, 'instruction_counts')}) counts USING (unit)`;
}

/** Makes a schema with a view of each stored table, whole. */
export async function defineStored(
  connection: DuckDBConnection,
  schema: string,
  session: StoredSession,
): Promise<void> {
  await connection.run(`CREATE SCHEMA ${schema}`);
  for (const table of TABLE_NAMES) {
    try {
      const [view, sql] = [`${schema}.${table}`, selectAll(session, table, schema)];
      // Binding reads a table's first file, and so finds one that is damaged.
      await connection.run(
        session.manifest.tables[table] ? `CREATE VIEW ${view} AS ${sql}` : unboundView(view, sql),
      );
    } catch (error) {
      const cause = messageOf(error).split('\n')[0];
      throw new UserError(`The table ${table} of ${session.folder} is damaged: ${cause}`);
    }
  }
}

/** Makes a schema with the part of each table of `whole` that is of run 0, whose units are numbered first. */
export async function defineFirstRun(
  connection: DuckDBConnection,
  schema: string,
  whole: string,
): Promise<void> {
  const last = await connection.runAndReadAll(
    `SELECT coalesce(max(unit), -1) FROM ${whole}.units WHERE run = 0`,
  );
  const condition = `WHERE unit <= ${Number(last.value(0, 0))}`;
  await connection.run(`CREATE SCHEMA ${schema}`);
  for (const table of TABLE_NAMES)
    await connection.run(
      `CREATE VIEW ${schema}.${table} AS FROM ${whole}.${table} ${'unit' in STORED_TABLES[table] ? condition : ''}`,
    );
}
