import { describeCounter } from '../../shared/counters';
import type { IterationMetric } from '../../shared/iteration-metrics';
import type { Origin } from '../../shared/vocabulary';
import type { StringPool } from '../kernels/string-pool';
import { memoise } from '../platform/memoise';
import { type PackedTable, RowBatch, type SomeColumns } from './row-batch';
import type { StoredRow, StoredTable } from './schema';

/** Symbols and names are ids in the pool. */
export type Demangler = (symbols: readonly number[], strings: StringPool) => Promise<number[]>;

/** A function's symbol, or what to call it where the compiler's output does not give one. */
export type Subject = string | { label: string };

export const NO_FUNCTION: Subject = { label: '(outside any function)' };

const symbolOf = (subject: Subject | null): string | null => (typeof subject === 'string' ? subject : null);
const labelOf = (subject: Subject | null): string | null =>
  typeof subject === 'string' ? null : (subject?.label ?? null);

export type UnitTable = Exclude<StoredTable, 'inputs' | 'up_to_date' | 'churn' | 'unbuilt'>;
const NAMED_TABLES = ['functions', 'stats', 'iterations'] as const;
type NamedTable = (typeof NAMED_TABLES)[number];

const ruleOf = memoise((name: string) => describeCounter(name).merge);

/** The rows of one unit. Callers give symbols, and `nameFunctions` demangles them all at once. */
export class UnitRows {
  /** By table, the first row of this unit. */
  private readonly firstRows: [table: NamedTable, row: number][];

  /** Units that share a batch are added one after another. */
  constructor(
    unit: number,
    private readonly batch = new RowBatch(),
  ) {
    batch.unit = unit;
    this.firstRows = NAMED_TABLES.map((table) => [table, batch.rowCountOf(table)]);
  }

  get strings(): StringPool {
    return this.batch.strings;
  }

  add<T extends Exclude<UnitTable, 'stats' | 'iterations'>>(table: T, row: StoredRow<T>): void {
    this.batch.add(table, row);
  }

  addColumns(table: UnitTable, columns: SomeColumns, count: number): void {
    this.batch.addColumns(table, columns, count);
  }

  /** A null subject makes it a value of the whole file. */
  addCounter(
    name: string,
    subject: Subject | null,
    value: number,
    origin: Origin,
    merge = ruleOf(name),
  ): void {
    const row: StoredRow<'stats'> = {
      name,
      symbol: symbolOf(subject),
      function: labelOf(subject),
      value,
      origin,
      merge,
    };
    this.batch.add('stats', row);
  }

  /** A file with no functions has a true total of zero, which must not read as "not measured". */
  addFunctionCounters(name: string, values: ReadonlyMap<Subject, number>, origin: Origin): void {
    if (values.size === 0) this.addCounter(name, null, 0, origin);
    for (const [subject, value] of values) this.addCounter(name, subject, value, origin);
  }

  addIterations(
    subject: Subject | null,
    {
      metric,
      pass,
      count,
      origin,
    }: { metric: IterationMetric | (string & {}); pass: string; count: number; origin: Origin },
  ): void {
    const row = { metric, pass, count, origin, symbol: symbolOf(subject), function: labelOf(subject) };
    this.batch.add('iterations', row);
  }

  async nameFunctions(demangle: Demangler): Promise<void> {
    for (const [table, first] of this.firstRows) {
      if (this.batch.rowCountOf(table) === first) continue;
      const { symbol, function: name } = this.batch.columnsFrom(table, first);
      const rows: number[] = [];
      for (let row = 0; row < symbol.length; row++) if (!Number.isNaN(symbol[row])) rows.push(row);
      const names = await demangle(
        rows.map((row) => symbol[row]! | 0),
        this.strings,
      );
      rows.forEach((row, index) => (name[row] = names[index]!));
    }
  }

  async pack(demangle: Demangler): Promise<PackedTable[]> {
    await this.nameFunctions(demangle);
    return this.batch.pack();
  }
}
