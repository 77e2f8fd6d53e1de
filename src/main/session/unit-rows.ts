import { describeCounter } from '../../shared/counters';
import type { IterationMetric } from '../../shared/iteration-metrics';
import type { Origin } from '../../shared/vocabulary';
import type { PackedTable } from './row-batch';
import { RowBatch } from './row-batch';
import type { StoredRow, StoredTable } from './schema';

export type Demangler = (symbols: readonly string[]) => Promise<string[]>;

/** A function's symbol, or what to call it where the compiler's output does not give one. */
export type Subject = string | { label: string };

const columnsFor = (subject: Subject | null): { symbol?: string; function?: string } =>
  typeof subject === 'string' ? { symbol: subject } : { function: subject?.label };

type UnitTable = Exclude<StoredTable, 'inputs'>;
type NamedTable = 'functions' | 'stats' | 'iterations';

/** The rows of one unit. Callers give symbols; `pack` demangles them all at once. */
export class UnitRows {
  private readonly batch = new RowBatch();
  private readonly named: { table: NamedTable; row: StoredRow<NamedTable> }[] = [];

  constructor(private readonly unit: number) {}

  add<T extends Exclude<UnitTable, NamedTable>>(table: T, row: StoredRow<T>): void {
    (row as StoredRow<UnitTable>).unit = this.unit;
    this.batch.add(table, row);
  }

  addFunction(row: StoredRow<'functions'>): void {
    this.named.push({ table: 'functions', row });
  }

  /** A null subject makes it a value of the whole file. */
  addCounter(name: string, subject: Subject | null, value: number, origin: Origin): void {
    const { merge } = describeCounter(name);
    const row: StoredRow<'stats'> = { name, ...columnsFor(subject), value, origin, merge };
    this.named.push({ table: 'stats', row });
  }

  /** A file with no functions has a true total of zero, which must not read as "not measured". */
  addFunctionCounters(name: string, values: ReadonlyMap<Subject, number>, origin: Origin): void {
    if (values.size === 0) this.addCounter(name, null, 0, origin);
    for (const [subject, value] of values) this.addCounter(name, subject, value, origin);
  }

  addIterations(
    subject: Subject | null,
    row: { metric: IterationMetric; pass: string; count: number; origin: Origin },
  ): void {
    this.named.push({ table: 'iterations', row: { ...row, ...columnsFor(subject) } });
  }

  async pack(demangle: Demangler): Promise<PackedTable[]> {
    const symbols = [...new Set(this.named.flatMap(({ row }) => row.symbol ?? []))];
    const demangled = await demangle(symbols);
    const names = new Map(symbols.map((symbol, index) => [symbol, demangled[index]]));
    for (const { table, row } of this.named) {
      if (row.symbol) row.function = names.get(row.symbol);
      row.unit = this.unit;
      this.batch.add(table, row);
    }
    return this.batch.pack();
  }
}
