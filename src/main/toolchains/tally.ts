import type { Origin } from '../../shared/vocabulary';
import type { Subject, UnitRows } from '../session/unit-rows';

/** Adds up counters for each function, before it is known which functions they are stored for. */
export class Tally {
  private readonly counters = new Map<string, Map<Subject, number>>();

  add(name: string, subject: Subject, amount = 1): void {
    let values = this.counters.get(name);
    if (!values) this.counters.set(name, (values = new Map<Subject, number>()));
    values.set(subject, (values.get(subject) ?? 0) + amount);
  }

  /** For a value that does not add up over the copies of a function. */
  raise(name: string, subject: Subject, value: number): void {
    this.add(name, subject, Math.max(0, value - this.valueOf(name, subject)));
  }

  valueOf(name: string, subject: Subject): number {
    return this.counters.get(name)?.get(subject) ?? 0;
  }

  names(): string[] {
    return [...this.counters.keys()];
  }

  /** The functions for which any of these counters was added to. */
  subjects(names: readonly string[]): Subject[] {
    return names.flatMap((name) => [...(this.counters.get(name)?.keys() ?? [])]);
  }

  /** Stores each counter for exactly these functions, as 0 where nothing was added. */
  store(rows: UnitRows, names: readonly string[], subjects: Iterable<Subject>, origin: Origin): void {
    const distinct = [...new Set(subjects)];
    for (const name of names) {
      rows.addFunctionCounters(name, new Map(distinct.map((one) => [one, this.valueOf(name, one)])), origin);
    }
  }
}
