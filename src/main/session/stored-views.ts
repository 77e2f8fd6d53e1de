import { join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { messageOf, UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import { withDatabase } from './database';
import { copyToParquet, parquetSource } from './parquet/sql';
import { createRedacted, REDACTED_TABLES } from './redacted-rows';
import { lessReplaced } from './retraced';
import { columnsOf, retraced, type StoredTable, VIEWED_TABLES } from './schema';
import { hasRows, type StoredSession } from './stored-session';

/** Binding every view at once would be half the time of opening a session. */
export const unboundView = (name: string, sql: string): string =>
  `CREATE VIEW ${name} WITH (DEFER_BINDING) AS ${sql}`;

function selectFiles({ folder, manifest, addedColumns }: StoredSession, table: StoredTable): string {
  const files = (manifest.tables[table] ?? []).map((file) => join(folder, file));
  const columns = columnsOf(table);
  const added = table === 'units' ? addedColumns : undefined;
  return files.length === 0
    ? `SELECT ${columns.map(([name, type]) => `NULL::${type} AS "${name}"`).join()} WHERE false`
    : `SELECT ${columns.map(([name]) => `${added?.[name] ?? `"${name}"`} AS "${name}"`).join()} FROM ${parquetSource(files)}`;
}

const redactedName = (schema: string, table: StoredTable): string => `${schema}.redacted_${table}`;

function selectAll(session: StoredSession, table: StoredTable, schema: string, isRedacted: boolean): string {
  const first = isRedacted ? `FROM ${redactedName(schema, table)}` : selectFiles(session, table);
  const rows = lessReplaced(session, table, first);
  if (session.manifest.tables[retraced(table)])
    return `${rows} UNION ALL ${selectFiles(session, retraced(table) as StoredTable)}`;
  if (table !== 'units' || !session.manifest.tables.instruction_counts) return rows;
  return `
    SELECT units.* REPLACE (counts.instructions AS instructions) FROM (${rows}) units
    LEFT JOIN (${selectFiles(session, 'instruction_counts')}) counts USING (unit)`;
}

/** Keeps a table in memory, redacted, if its files hold a secret. */
async function redactTable(
  connection: DuckDBConnection,
  schema: string,
  session: StoredSession,
  wanted: StoredTable,
): Promise<boolean> {
  const table = REDACTED_TABLES.find((one) => one === wanted);
  if (!table || !session.openSecrets) return false;
  const source = { table, sql: selectFiles(session, table) };
  return createRedacted(connection, redactedName(schema, table), source, session.openSecrets);
}

/** Makes a schema with a view of each stored table, whole. Gives the tables whose files hold no secret. */
export async function defineStored(
  connection: DuckDBConnection,
  schema: string,
  session: StoredSession,
): Promise<string[]> {
  await connection.run(`CREATE SCHEMA ${schema}`);
  const harmless: string[] = [];
  for (const table of VIEWED_TABLES) {
    try {
      const isRedacted = await redactTable(connection, schema, session, table);
      if (!isRedacted) harmless.push(table, retraced(table));
      const [view, sql] = [`${schema}.${table}`, selectAll(session, table, schema, isRedacted)];
      // Binding reads a table's first file, and so finds one that is damaged.
      await connection.run(
        hasRows(session.manifest, table) ? `CREATE VIEW ${view} AS ${sql}` : unboundView(view, sql),
      );
    } catch (error) {
      const cause = messageOf(error).split('\n')[0];
      throw new UserError(`The table ${table} of ${session.folder} is damaged: ${cause}`);
    }
  }
  return harmless;
}

/** Writes anew each table whose files hold a secret or lack a column, and lists those as a manifest does. */
export const copyUpgraded = (
  session: StoredSession,
  folder: string,
  fileOf: (table: StoredTable) => string,
): Promise<Manifest['tables']> =>
  withDatabase(async (connect) => {
    const copies: Manifest['tables'] = {};
    for (const table of REDACTED_TABLES.filter(
      (one) => session.openSecrets && session.manifest.tables[one],
    )) {
      const connection = await connect();
      const isRedacted = await redactTable(connection, 'main', session, table);
      if (!isRedacted && !(table === 'units' && session.addedColumns)) continue;
      const rows = isRedacted ? `FROM ${redactedName('main', table)}` : selectFiles(session, table);
      const file = fileOf(table);
      copies[table] = [file];
      await copyToParquet(connection, rows, join(folder, file));
    }
    return copies;
  });
