import type { Parameters } from './sql-values';

const RESULTS_KEPT = 12;

type Run = (sql: string, parameters?: Parameters) => Promise<unknown>;

/** Keeps the last few query results as tables, so that paging through one does not compute it again. */
export class ResultCache {
  private readonly computing = new Map<string, Promise<string>>();
  /** A map keeps the order of insertion, so the first entry is the one least recently asked for. */
  private readonly tables = new Map<string, string>();
  private made = 0;

  constructor(private readonly run: Run) {}

  /** The name of a table that holds the result, with `rowid` counting its rows in order. */
  async tableOf(sql: string, parameters?: Parameters): Promise<string> {
    const key = JSON.stringify([sql, parameters]);
    const name =
      this.tables.get(key) ?? (await (this.computing.get(key) ?? this.create(key, sql, parameters)));
    this.computing.delete(key);
    this.tables.delete(key);
    this.tables.set(key, name);
    for (const [oldKey, old] of [...this.tables].slice(0, -RESULTS_KEPT)) {
      this.tables.delete(oldKey);
      this.run(`DROP TABLE ${old}`).catch(() => undefined);
    }
    return name;
  }

  private create(key: string, sql: string, parameters?: Parameters): Promise<string> {
    const name = `stored.result_${this.made++}`;
    const created = this.run(`CREATE TABLE ${name} AS ${sql}`, parameters).then(() => name);
    this.computing.set(key, created);
    created.catch(() => this.computing.delete(key));
    return created;
  }
}
