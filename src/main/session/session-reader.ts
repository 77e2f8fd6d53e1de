import { type DuckDBConnection, type Json, quotedString } from '@duckdb/node-api';
import type { Column, Columns, RowOf } from '../../shared/columns';
import { messageOf, UserError } from '../../shared/errors';
import { type Manifest, wasBusy } from '../../shared/manifest';
import type { Secrets } from '../../shared/redaction/secrets';
import type { Row } from '../../shared/tables';
import { rowChecker } from './columns';
import { Database } from './database';
import { literalPath } from './parquet/sql';
import { readSession } from './read-session';
import { ResultCache } from './result-cache';
import { defineInCpuTime, defineMedianRun, defineWhole } from './shown-views';
import { type Parameters, toJson } from './sql-values';
import { filesOf, type StoredSession } from './stored-session';
import { defineStored, unboundView } from './stored-views';
import { COMMENT, refuseUnlessReading } from './user-query';
import { publicViews } from './views';

const INTERRUPT_MS = 50;
/** What DuckDB says of a page that it cannot read. Opening a session reads only the tables' footers. */
const UNREADABLE = /TProtocolException|don't know what type|Decompression failure|might be corrupted/;

export interface QueryResult {
  columns: string[];
  rows: AsyncIterable<Json[]>;
}

/** The schema whose public views hold every run, for users' SQL. */
const EVERY_RUN = 'every_run';

/**
 * One state of a session, open for queries. DuckDB runs them on its own threads.
 * The schema `stored` and the public views hold the run that is shown, and `base` the session that this one is compared with.
 */
export class SessionReader implements StoredSession {
  readonly results = new ResultCache((sql, parameters) => this.all(sql, parameters));
  /** The schema whose stored tables hold every run. */
  readonly runs: string;
  /** The same for the public views. */
  readonly viewsOfRuns: string;

  private readonly database = new Database();

  readonly folder: string;
  readonly manifest: Manifest;
  readonly openSecrets?: Secrets;
  readonly addedColumns: StoredSession['addedColumns'];
  readonly originals: StoredSession['originals'];

  private constructor(
    session: StoredSession,
    readonly base: StoredSession | null,
  ) {
    [this.folder, this.manifest, this.originals] = [session.folder, session.manifest, session.originals];
    [this.openSecrets, this.addedColumns] = [session.openSecrets, session.addedColumns];
    this.runs = session.manifest.options.repeat > 1 || wasBusy(session.manifest) ? 'runs' : 'stored';
    this.viewsOfRuns = this.runs === 'stored' ? 'main' : EVERY_RUN;
  }

  static async open(path: string, basePath?: string): Promise<SessionReader> {
    const base = basePath === undefined ? null : await readSession(basePath);
    const reader = new SessionReader(await readSession(path), base);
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

  async select<C extends Columns>(columns: C, sql: string, parameters?: Parameters): Promise<RowOf<C>[]> {
    return (await this.all(sql, parameters)).map(rowChecker(columns));
  }

  /** For a query that always gives one row, such as an aggregate. */
  async selectOne<C extends Columns>(columns: C, sql: string, parameters?: Parameters): Promise<RowOf<C>> {
    return rowChecker(columns)((await this.all(sql, parameters))[0]);
  }

  /** For a query of one column. */
  async list<T>(column: Column<T>, sql: string, parameters?: Parameters): Promise<T[]> {
    return (await this.all(sql, parameters)).map((row) => column.parse(Object.values(row)[0]));
  }

  /** For a result that is too large to hold. */
  stream<C extends Columns>(columns: C, sql: string, parameters?: Parameters): AsyncGenerator<RowOf<C>> {
    return this.rows(rowChecker(columns), sql, parameters);
  }

  /** For a query whose columns are known only as it runs. */
  async all(sql: string, parameters?: Parameters): Promise<Row[]> {
    const connection = await this.database.connect();
    try {
      // A stream is always prepared first, which costs a small query a third more.
      const result = await connection.run(sql, parameters);
      return (await result.convertRowObjects(toJson)) as Row[];
    } catch (error) {
      throw this.explained(error);
    } finally {
      connection.closeSync();
    }
  }

  each(sql: string, parameters?: Parameters): AsyncGenerator<Row> {
    return this.rows((row) => row as Row, sql, parameters);
  }

  private async *rows<T>(read: (row: unknown) => T, sql: string, parameters?: Parameters): AsyncGenerator<T> {
    const connection = await this.database.connect();
    try {
      const result = await connection.stream(sql, parameters);
      for await (const rows of result.yieldConvertedRowObjects(toJson)) yield* rows.map(read);
    } catch (error) {
      throw this.explained(error);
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
    if (sql.replace(COMMENT, '').replace(/[\s;]/g, '') === '') throw new UserError('The query is empty.');
    const connection = await this.database.connect();
    // An interrupt that comes between two steps of a query is lost, so it is repeated.
    const interrupt = (): unknown => signal?.aborted && connection.interrupt();
    const interrupts = setInterval(interrupt, INTERRUPT_MS);
    signal?.addEventListener('abort', interrupt);
    try {
      if (this.runs !== 'stored') await connection.run(`USE ${EVERY_RUN}`);
      await refuseUnlessReading(connection, sql);
      const result = await connection.stream(sql);
      const rows = async function* (): AsyncGenerator<Json[]> {
        for await (const chunk of result.yieldConvertedRows(toJson)) yield* chunk;
        // An interrupted stream ends as a whole one does.
        signal?.throwIfAborted();
      };
      return await consume({ columns: result.deduplicatedColumnNames(), rows: rows() });
    } catch (error) {
      throw new UserError(signal?.aborted ? 'The query was cancelled.' : messageOf(this.explained(error)));
    } finally {
      clearInterval(interrupts);
      signal?.removeEventListener('abort', interrupt);
      connection.closeSync();
    }
  }

  /** Queries under way keep the database alive until they end. */
  close(): void {
    void this.database.close();
  }

  private explained(error: unknown): unknown {
    if (!UNREADABLE.test(messageOf(error))) return error;
    const folders = [this.folder, ...(this.base ? [this.base.folder] : [])].join(' or ');
    return new UserError(`A table of ${folders} is damaged: ${messageOf(error).split('\n')[0]}`);
  }

  private async defineViews(connection: DuckDBConnection): Promise<void> {
    await connection.run('SET parquet_metadata_cache = true');
    const files = filesOf(this, await defineStored(connection, this.runs, this));
    if (this.base) files.push(...filesOf(this.base, await defineStored(connection, 'base', this.base)));
    await connection.run(`
      SET allowed_paths = [${files.flatMap((file) => [quotedString(file), literalPath(file)]).join()}];
      SET enable_external_access = false;
      SET lock_configuration = true`);
    const definePublic = async (schema: string, stored: string): Promise<void> => {
      const views = Object.entries(publicViews(this.manifest, stored));
      await connection.run(views.map(([name, sql]) => unboundView(`${schema}.${name}`, sql)).join(';'));
    };
    if (this.runs === 'stored') {
      await defineWhole(connection, this.manifest);
      return definePublic('main', 'stored');
    }
    const timed = wasBusy(this.manifest) ? 'timed' : 'stored';
    await defineMedianRun(connection, timed, this.runs);
    if (timed !== 'stored') await defineInCpuTime(connection, 'stored', timed);
    await defineWhole(connection, this.manifest);
    await connection.run(`CREATE SCHEMA ${EVERY_RUN}`);
    await definePublic(EVERY_RUN, this.runs);
    await definePublic('main', timed);
  }
}
