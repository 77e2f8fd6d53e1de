import { describeCounter, type IterationMetric } from '../../shared/counters';
import type { Origin } from '../../shared/vocabulary';
import type { PackedTable } from './row-batch';
import { RowBatch } from './row-batch';
import type { StoredRow, StoredTable } from './schema';

export type Demangler = (symbols: readonly string[]) => Promise<string[]>;

type NamedTable = 'functions' | 'stats' | 'iterations';

/** The rows of one unit. Callers give symbols; `pack` demangles them all at once. */
export class UnitRows {
  private readonly batch = new RowBatch();
  private readonly named: { table: NamedTable; row: StoredRow<NamedTable> }[] = [];

  constructor(private readonly unit: number) {}

  add<T extends Exclude<StoredTable, NamedTable>>(table: T, row: StoredRow<T>): void {
    (row as StoredRow<StoredTable>).unit = this.unit;
    this.batch.add(table, row);
  }

  addFunction(row: StoredRow<'functions'>): void {
    this.named.push({ table: 'functions', row });
  }

  /** A null symbol makes it a value of the whole file. */
  addCounter(name: string, symbol: string | null, value: number, origin: Origin): void {
    const row: StoredRow<'stats'> = { name, symbol, value, origin, merge: describeCounter(name).merge };
    this.named.push({ table: 'stats', row });
  }

  /** A file with no functions has a true total of zero, which must not read as "not measured". */
  addFunctionCounters(name: string, values: ReadonlyMap<string, number>, origin: Origin): void {
    if (values.size === 0) this.addCounter(name, null, 0, origin);
    for (const [symbol, value] of values) this.addCounter(name, symbol, value, origin);
  }

  addIterations(row: StoredRow<'iterations'> & { metric: IterationMetric }): void {
    this.named.push({ table: 'iterations', row });
  }

  async pack(demangle: Demangler): Promise<PackedTable[]> {
    const symbols = [...new Set(this.named.flatMap(({ row }) => row.symbol ?? []))];
    const demangled = await demangle(symbols);
    const names = new Map(symbols.map((symbol, index) => [symbol, demangled[index]]));
    for (const { table, row } of this.named) {
      this.batch.add(table, { ...row, unit: this.unit, function: row.symbol ? names.get(row.symbol) : null });
    }
    return this.batch.pack();
  }
}
