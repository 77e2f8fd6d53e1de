import { LRUCache } from 'lru-cache';
import type { Parameters } from './sql-values';

const RESULTS_KEPT = 12;

type Run = (sql: string, parameters?: Parameters) => Promise<unknown>;

/** Keeps the last few query results as tables, so that paging through one does not compute it again. */
export class ResultCache {
  /** Apart from the cache, which would push out a slow result before it has a table to drop. */
  private readonly computing = new Map<string, Promise<string>>();
  private readonly tables = new LRUCache<string, string>({
    max: RESULTS_KEPT,
    dispose: (name) => void this.run(`DROP TABLE ${name}`).catch(() => undefined),
  });
  private made = 0;

  constructor(private readonly run: Run) {}

  /** The name of a table that holds the result, with `rowid` counting its rows in order. */
  async tableOf(sql: string, parameters?: Parameters): Promise<string> {
    const key = JSON.stringify([sql, parameters]);
    return this.tables.get(key) ?? this.computing.get(key) ?? this.create(key, sql, parameters);
  }

  private create(key: string, sql: string, parameters?: Parameters): Promise<string> {
    const name = `stored.result_${this.made++}`;
    const created = this.run(`CREATE TABLE ${name} AS ${sql}`, parameters)
      .then(() => (this.tables.set(key, name), name))
      .finally(() => this.computing.delete(key));
    this.computing.set(key, created);
    return created;
  }
}
