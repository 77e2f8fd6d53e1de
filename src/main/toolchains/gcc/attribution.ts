import type { GccLogEntry, Statistic } from '../../formats/gcc-log';
import type { Subject } from '../../session/unit-rows';

/** The inliner's transformation is the one step on a function that comes before its heading. */
const BEFORE_HEADING = 'inline';

/**
 * gcc's statistics name a function without its signature, so overloads share a name. But gcc takes one function
 * at a time through each run of passes, and a dump at the start of each run puts its symbol in the same stream:
 *
 *     93 inline "..." "over" 1        the next heading's
 *     ;; Function over (_Z4overi, ...
 *     110 ccp "..." "over" 2          this heading's, until the pass numbers start again
 *
 * A statistic outside any such run is placed by name, and marked ambiguous if several functions have that name.
 */
export class StatisticAttribution {
  private heading: { name: string; symbol: string } | null = null;
  private lastPass = 0;
  private readonly unplaced: Statistic[] = [];
  private readonly symbolsByName = new Map<string, Set<string>>();

  constructor(private readonly place: (statistic: Statistic, subject: Subject | null) => void) {}

  read(entry: GccLogEntry): void {
    if (entry.kind === 'heading') {
      const { name, symbol } = (this.heading = entry);
      this.lastPass = 0;
      this.symbolsByName.set(name, (this.symbolsByName.get(name) ?? new Set<string>()).add(symbol));
      const isOwn = (statistic?: Statistic): boolean =>
        statistic?.pass === BEFORE_HEADING && statistic.functionName === name;
      while (isOwn(this.unplaced.at(-1))) this.place(this.unplaced.pop()!, symbol);
    } else if (entry.kind === 'statistic') {
      const { functionName, passNumber, pass } = entry;
      if (this.heading?.name === functionName && passNumber >= this.lastPass && pass !== BEFORE_HEADING) {
        this.lastPass = passNumber;
        this.place(entry, this.heading.symbol);
      } else {
        this.heading = null;
        this.unplaced.push(entry);
      }
    }
  }

  finish(): void {
    const labels = new Map<string, Subject>();
    for (const statistic of this.unplaced) {
      const name = statistic.functionName;
      const [symbol, ...others] = this.symbolsByName.get(name ?? '') ?? [];
      if (name === null || (symbol !== undefined && others.length === 0))
        this.place(statistic, symbol ?? null);
      else {
        if (!labels.has(name)) labels.set(name, { label: others.length > 0 ? `${name} (ambiguous)` : name });
        this.place(statistic, labels.get(name)!);
      }
    }
  }
}
