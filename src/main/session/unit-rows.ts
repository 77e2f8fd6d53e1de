import { describeCounter } from '../../shared/counters';
import type { IterationMetric } from '../../shared/iteration-metrics';
import type { Origin } from '../../shared/vocabulary';
import { memoise } from '../platform/memoise';
import { type PackedTable, RowBatch } from './row-batch';
import type { StoredRow, StoredTable } from './schema';

export type Demangler = (symbols: readonly string[]) => Promise<string[]>;

/** A function's symbol, or what to call it where the compiler's output does not give one. */
export type Subject = string | { label: string };

const symbolOf = (subject: Subject | null): string | null => (typeof subject === 'string' ? subject : null);
const labelOf = (subject: Subject | null): string | null =>
  typeof subject === 'string' ? null : (subject?.label ?? null);

type UnitTable = Exclude<StoredTable, 'inputs'>;
type NamedTable = 'functions' | 'stats' | 'iterations';

const ruleOf = memoise((name: string) => describeCounter(name).merge);

/** The rows of one unit. Callers give symbols; `pack` demangles them all at once. */
export class UnitRows {
  private readonly batch: RowBatch;
  private readonly named: { table: NamedTable; row: StoredRow<NamedTable> }[] = [];

  constructor(unit: number) {
    this.batch = new RowBatch(unit);
  }

  add<T extends Exclude<UnitTable, NamedTable>>(table: T, row: StoredRow<T>): void {
    this.batch.add(table, row);
  }

  addFunction(row: StoredRow<'functions'>): void {
    this.named.push({ table: 'functions', row });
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
    this.named.push({ table: 'stats', row });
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
    this.named.push({ table: 'iterations', row });
  }

  async pack(demangle: Demangler): Promise<PackedTable[]> {
    const symbols = [...new Set(this.named.flatMap(({ row }) => row.symbol ?? []))];
    const demangled = await demangle(symbols);
    const names = new Map(symbols.map((symbol, index) => [symbol, demangled[index]]));
    for (const { table, row } of this.named) {
      if (row.symbol) row.function = names.get(row.symbol);
      this.batch.add(table, row);
    }
    return this.batch.pack();
  }
}
