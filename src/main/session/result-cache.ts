import type { Parameters } from './session-reader';

const RESULTS_KEPT = 8;

type Run = (sql: string, parameters?: Parameters) => Promise<unknown>;

/** Keeps the last few query results as tables, so that paging through one does not compute it again. */
export class ResultCache {
  private readonly tables = new Map<string, Promise<string>>();
  private made = 0;

  constructor(private readonly run: Run) {}

  /** The name of a table that holds the result, with `rowid` counting its rows in order. */
  tableOf(sql: string, parameters?: Parameters): Promise<string> {
    const key = JSON.stringify([sql, parameters]);
    const table = this.tables.get(key) ?? this.create(sql, parameters);
    // A map keeps the order of insertion, so the first entry is the one least recently asked for.
    this.tables.delete(key);
    this.tables.set(key, table);
    table.catch(() => this.tables.delete(key));
    for (const [oldKey, old] of [...this.tables].slice(0, -RESULTS_KEPT)) {
      this.tables.delete(oldKey);
      old.then((name) => this.run(`DROP TABLE ${name}`)).catch(() => undefined);
    }
    return table;
  }

  private async create(sql: string, parameters?: Parameters): Promise<string> {
    const name = `stored.result_${this.made++}`;
    await this.run(`CREATE TABLE ${name} AS ${sql}`, parameters);
    return name;
  }
}
