import type { MergeRule } from '../../../shared/counter-catalogue';
import { describeCounter, mergeValues } from '../../../shared/counters';
import type { ImportFormat } from '../../../shared/import-formats';
import { IMPORTED_METHODS } from '../../../shared/imported-counters';
import type { Note, SessionCompiler } from '../../../shared/manifest';
import type { UnitKind } from '../../../shared/vocabulary';
import { NO_FUNCTION, type UnitRows } from '../../session/unit-rows';
import { demangle } from '../../toolchains/embedded/demangle';

/** What an import knows of a unit besides its rows. Whatever its source does not give is null. */
export interface UnitFacts {
  formats: ImportFormat[];
  compiler: Pick<SessionCompiler, 'family' | 'label'>;
  kind: UnitKind;
  /** What the report itself says was compiled. */
  name: string | null;
  wallUs: number | null;
  cpuUs: number | null;
  peakBytes: number | null;
  /** Where its rows' times start on the clock of its file, and the Unix time of that clock's zero. */
  timeline: { startUs: number; epochUs: number | null; granularityUs: number } | null;
  notes: Note[];
}

export type WriteRows = (rows: UnitRows) => void;

/** A unit that is being put together from one report or several. */
export class UnitDraft {
  readonly facts: UnitFacts;
  /** Apart from the other rows, since two reports that time one compile must not both be stored. */
  timers: WriteRows | null = null;
  readonly otherRows: WriteRows[] = [];
  /** What to call a symbol, where the report says. */
  readonly functionNames = new Map<string, string>();
  private readonly counters = new Map<string, { merge: MergeRule; values: Map<string | null, number> }>();
  private readonly timesNamed = new Map<string, number>();
  private readonly namesakes = new Map<string, string>();

  /** `line` is where its report starts in a log. */
  constructor(
    format: ImportFormat,
    compiler: UnitFacts['compiler'],
    readonly line = 0,
  ) {
    const unknown = { name: null, wallUs: null, cpuUs: null, peakBytes: null, timeline: null };
    this.facts = { formats: [format], compiler, kind: 'compile', notes: [], ...unknown };
  }

  note(topic: Note['topic'], text: string): void {
    if (!this.facts.notes.some((note) => note.text === text)) this.facts.notes.push({ topic, text });
  }

  /** A symbol for one more function of this name. From the second on they are numbered, to stay rows of their own. */
  newFunction(name: string): string {
    const times = (this.timesNamed.get(name) ?? 0) + 1;
    this.timesNamed.set(name, times);
    if (times > 1) this.namesakes.set(`${name} #${times}`, name);
    return times > 1 ? `${name} #${times}` : name;
  }

  /** A null symbol is the whole file. A value that comes again is merged by the counter's rule. */
  count(name: string, symbol: string | null, value: number, merge?: MergeRule): void {
    let counter = this.counters.get(name);
    if (!counter)
      this.counters.set(name, (counter = { merge: merge ?? describeCounter(name).merge, values: new Map() }));
    const earlier = counter.values.get(symbol);
    counter.values.set(symbol, earlier === undefined ? value : mergeValues(counter.merge, earlier, value));
  }

  /** Offers a compiler's own counter under each common name that it is a part of. */
  countAsCommon(format: ImportFormat, own: string, symbol: string | null, value: number): void {
    for (const [common, { parts }] of Object.entries(IMPORTED_METHODS[format] ?? {}))
      if (parts?.includes(own)) this.count(common, symbol, value);
  }

  /** Takes in another report of the same compile. What both give stays this one's. */
  absorb(other: UnitDraft): void {
    const { facts } = this;
    const repeatsTimers = this.timers !== null && other.timers !== null;
    facts.formats.push(...other.facts.formats);
    facts.name ??= other.facts.name;
    facts.wallUs ??= other.facts.wallUs;
    facts.cpuUs ??= other.facts.cpuUs;
    facts.peakBytes ??= other.facts.peakBytes;
    this.timers ??= other.timers;
    this.otherRows.push(...other.otherRows);
    for (const { topic, text } of other.facts.notes)
      if (!repeatsTimers || (topic !== 'timers' && topic !== 'functions')) this.note(topic, text);
    if (repeatsTimers)
      this.note('timers', 'Two reports time the same compile, so only the more detailed is used.');
    for (const [name, counter] of other.counters)
      if (!this.counters.has(name)) this.counters.set(name, counter);
    for (const [symbol, name] of other.namesakes) this.namesakes.set(symbol, name);
    for (const [symbol, name] of other.functionNames) this.functionNames.set(symbol, name);
  }

  /** Adds its rows, with its start as their zero. */
  addTo(rows: UnitRows): Promise<void> {
    for (const write of [this.timers, ...this.otherRows]) write?.(rows);
    for (const [name, { merge, values }] of this.counters) {
      const noFunction = values.size > 1 ? NO_FUNCTION : null;
      for (const [symbol, value] of values)
        rows.addCounter(name, symbol ?? noFunction, value, 'reported', merge);
    }
    return rows.nameFunctions(async (symbols, strings) => {
      const idsOf = (texts: Map<string, string>): Map<number, number> =>
        new Map([...texts].map(([symbol, text]) => [strings.idOf(symbol), strings.idOf(text)]));
      const [namesakes, given] = [idsOf(this.namesakes), idsOf(this.functionNames)];
      const demangled = await demangle(
        symbols.map((symbol) => namesakes.get(symbol) ?? symbol),
        strings,
      );
      return symbols.map((symbol, index) => given.get(symbol) ?? demangled[index]!);
    });
  }
}
