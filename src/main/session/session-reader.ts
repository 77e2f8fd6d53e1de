import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type DuckDBConnection,
  type DuckDBInstance,
  type Json,
  quotedString,
  StatementType,
} from '@duckdb/node-api';
import { messageOf, UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import type { Row } from '../../shared/tables';
import { createDatabase } from './database';
import { readManifest } from './manifest-file';
import { ADDED_COLUMNS, FORMAT_1_STEPS } from './migrations';
import { literalPath, parquetSource } from './parquet';
import { ResultCache } from './result-cache';
import { columnsOf, type StoredTable, TABLE_NAMES } from './schema';
import { toJson } from './sql-values';
import { publicViews } from './views';

const INTERRUPT_MS = 50;

export type Parameters = Record<string, string | number | null>;

export interface QueryResult {
  columns: string[];
  rows: AsyncIterable<Json[]>;
}

/** One state of a session, open for queries. DuckDB runs them on its own threads. */
export class SessionReader {
  readonly results = new ResultCache((sql, parameters) => this.all(sql, parameters));

  private constructor(
    readonly folder: string,
    readonly manifest: Manifest,
    private readonly database: DuckDBInstance,
  ) {}

  static async open(path: string): Promise<SessionReader> {
    const manifest = await readManifest(path);
    const reader = new SessionReader(await realpath(path), manifest, await createDatabase());
    const connection = await reader.database.connect();
    try {
      await reader.defineViews(connection);
      return reader;
    } catch (error) {
      reader.close();
      throw error;
    } finally {
      connection.closeSync();
    }
  }

  async all<T = Row>(sql: string, parameters?: Parameters): Promise<T[]> {
    const rows: T[] = [];
    for await (const row of this.each<T>(sql, parameters)) rows.push(row);
    return rows;
  }

  async *each<T = Row>(sql: string, parameters?: Parameters): AsyncGenerator<T> {
    const connection = await this.database.connect();
    try {
      const result = await connection.stream(sql, parameters);
      for await (const rows of result.yieldConvertedRowObjects(toJson)) yield* rows as T[];
    } finally {
      connection.closeSync();
    }
  }

  /** Runs a user's SQL, which may be one statement that only reads. */
  async query<T>(
    sql: string,
    consume: (result: QueryResult) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    if (sql.trim() === '') throw new UserError('The query is empty.');
    const connection = await this.database.connect();
    // An interrupt that comes between two steps of a query is lost, so it is repeated.
    const interrupts = setInterval(() => signal?.aborted && connection.interrupt(), INTERRUPT_MS);
    try {
      const statements = await connection.extractStatements(sql);
      const statement = statements.count === 1 ? await statements.prepare(0) : null;
      if (statement?.statementType !== StatementType.SELECT) {
        throw new UserError('A session is read-only: give one SELECT statement.');
      }
      const result = await statement.stream();
      const rows = async function* (): AsyncGenerator<Json[]> {
        for await (const chunk of result.yieldConvertedRows(toJson)) yield* chunk;
        // An interrupted stream ends as a whole one does.
        signal?.throwIfAborted();
      };
      return await consume({ columns: result.deduplicatedColumnNames(), rows: rows() });
    } catch (error) {
      throw new UserError(signal?.aborted ? 'The query was cancelled.' : messageOf(error));
    } finally {
      clearInterval(interrupts);
      connection.closeSync();
    }
  }

  /** Queries under way keep the database alive until they end. */
  close(): void {
    this.database.closeSync();
  }

  private async defineViews(connection: DuckDBConnection): Promise<void> {
    await connection.run(`
      SET allowed_directories = [${quotedString(this.folder)}, ${literalPath(this.folder)}];
      SET enable_external_access = false;
      SET parquet_metadata_cache = true;
      SET lock_configuration = true;
      CREATE SCHEMA stored`);
    for (const table of TABLE_NAMES) {
      try {
        await connection.run(`CREATE VIEW stored.${table} AS ${this.selectAll(table)}`);
      } catch (error) {
        const cause = messageOf(error).split('\n')[0];
        throw new UserError(`The table ${table} of ${this.folder} is damaged: ${cause}`);
      }
    }
    for (const [name, sql] of Object.entries(publicViews(this.manifest.mergeRules)))
      await connection.run(`CREATE VIEW ${name} AS ${sql}`);
  }

  private selectAll(table: StoredTable): string {
    if (table === 'steps' && this.manifest.formatVersion === 1) return FORMAT_1_STEPS;
    const files = (this.manifest.tables[table] ?? []).map((file) => join(this.folder, file));
    const columns = columnsOf(table);
    const names = columns.map(([name]) => `"${name}"`).join();
    const empty = (some: typeof columns): string =>
      `SELECT ${some.map(([name, type]) => `NULL::${type} AS "${name}"`).join()} WHERE false`;
    if (files.length === 0) return empty(columns);
    const added = columns.filter(([name]) => ADDED_COLUMNS[table]?.includes(name));
    const filler = added.length > 0 ? `UNION ALL BY NAME ${empty(added)}` : '';
    return `SELECT ${names} FROM (FROM ${parquetSource(files)} ${filler})`;
  }
}
