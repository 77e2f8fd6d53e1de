import { join } from 'node:path';
import type { Manifest } from '../../shared/manifest';
import type { Connect } from './database';
import { copyToParquet, parquetSource } from './parquet/sql';
import { retraced, TIMER_TABLES } from './schema';
import { filesOf, type StoredSession } from './stored-session';

type Place = Pick<StoredSession, 'folder' | 'manifest'>;

const MARK = retraced('unit_passes');

/** The rows of `table`, which `sql` selects, less what a waiting second trace has replaced. */
export function lessReplaced(session: Place, table: string, sql: string): string {
  if (!session.manifest.tables[MARK]) return sql;
  const isReplaced = `unit IN (SELECT unit FROM ${parquetSource(filesOf(session, [MARK]))})`;
  if (table === 'units')
    return `SELECT * REPLACE (CASE WHEN ${isReplaced} THEN 0 ELSE granularity_us END AS granularity_us) FROM (${sql})`;
  return TIMER_TABLES.some((one) => one === table) ? `FROM (${sql}) WHERE NOT ${isReplaced}` : sql;
}

/** Puts the waiting rows in the place of those that they replace, and gives the files that then hold the tables. */
export async function absorbRetraced(
  connect: Connect,
  session: Place,
  newPart: (table: string) => string,
): Promise<Manifest['tables']> {
  const tables = { ...session.manifest.tables };
  for (const table of tables[MARK] ? [...TIMER_TABLES, 'units'] : []) {
    const files = [...(tables[retraced(table)] ?? [])];
    if (tables[table]) {
      const connection = await connect();
      const kept = lessReplaced(session, table, `FROM ${parquetSource(filesOf(session, [table]))}`);
      if ((await connection.runAndReadAll(`FROM (${kept}) LIMIT 1`)).currentRowCount > 0) {
        files.unshift(newPart(table));
        await copyToParquet(connection, kept, join(session.folder, files[0]!));
      }
    }
    delete tables[retraced(table)];
    if (files.length > 0) tables[table] = files;
    else delete tables[table];
  }
  return tables;
}
