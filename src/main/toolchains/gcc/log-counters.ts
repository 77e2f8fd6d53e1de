import { GCC_PREFIX } from '../../../shared/counter-catalogue';
import type { IterationMetric } from '../../../shared/iteration-metrics';
import type { Compiler } from '../../../shared/manifest';
import { type GccLogEntry, readGccLog, type Statistic } from '../../formats/gcc-log';
import { readChunks } from '../../platform/open-file';
import { NO_FUNCTION, type Subject, type UnitRows } from '../../session/unit-rows';
import { remarkStore } from '../source-remarks';
import { Tally } from '../tally';
import type { FinishedCompile } from '../toolchain';
import { StatisticAttribution } from './attribution';
import type { Rounds } from './rounds';

/** Each of these begins a run of passes on one function. */
const HEADED_PASSES = ['ssa', 'einline', 'adjust_alignment'];

/**
 * These share stdout, so that their order says which function each line is about. The plugin prints the headings
 * alone, for far less than the dumps cost. Without -w, a warning on stderr could land in the middle of a line.
 */
export const logFlags = ({ timelinePlugin }: Compiler): string[] => [
  '-w',
  ...['dump-statistics', 'opt-info-optimized', 'dump-ipa-clones'].map((report) => `-f${report}=stdout`),
  ...(timelinePlugin
    ? [`-fplugin=${timelinePlugin}`, `-fplugin-arg-passlight-headings=${HEADED_PASSES.join()}`]
    : HEADED_PASSES.map((pass) => `-fdump-tree-${pass}=stdout`)),
];

/** What each histogram's value is divided by. */
const HISTOGRAMS = new Map<string, number>([
  ['RPO block visited times', 1],
  ['RPO iterations', 10],
  ['compute_antic iterations', 1],
  ['insert iterations', 1],
] satisfies [IterationMetric, number][]);

const COMMON_NAMES: [RegExp, string][] = [
  [/\.Statements folded$|^fre\.Eliminated$|^combine\.\w+-insn combine$/, 'opt.simplified'],
  [
    /\.(fused multiply-adds|divmod calls|sincos statements) inserted$|bit bswap implementations found$/,
    'opt.intrinsics',
  ],
];

/** The counters that a statistic adds to or, for a histogram, the iterations that it gives. */
export function meaningOf({ pass, counter, value }: Statistic): {
  counters: string[];
  iterations?: { metric: IterationMetric; count: number };
} {
  if (value === null) {
    const common = COMMON_NAMES.find(([pattern]) => pattern.test(`${pass}.${counter}`))?.[1];
    return { counters: [`${GCC_PREFIX}${pass}.${counter}`, ...(common ? [common] : [])] };
  }
  const divisor = HISTOGRAMS.get(counter);
  const iterations = divisor ? { metric: counter as IterationMetric, count: value / divisor } : undefined;
  return { counters: [], iterations };
}

const DEVIRTUALISED_HERE = /^(folding virtual function call|converting indirect call) to /;
const DEVIRTUALISED_IN = /^(?:devirtualizing|converting indirect) call in .*?\/(\d+) to /;
const INLINED_BY_IPA = /^Inlined .*\/(\d+) into .*\/\d+ which now has/;
const LIBRARY_CALLS = /distributed: split to \d+ loops and (\d+) library calls/;
/** gcc's numbers for functions, and its estimates of the caller. */
const INTERNAL_FIGURES = /(?<=\S)\/\d+\b| which now has time .*/g;

type Definitions = Map<string, { file: string; line: number }>;

/** Stores gcc's own statistics, adds to the common counters, and gives the places of the functions that were cloned. */
export function readLog(
  compile: FinishedCompile,
  rows: UnitRows,
  common: Tally,
  rounds: Rounds,
): Pick<Messages, 'definitions' | 'lacksClones'> {
  const own = new Tally();
  const attribution = new StatisticAttribution((statistic: Statistic, subject) => {
    const { counters, iterations } = meaningOf(statistic);
    if (iterations && subject) rounds.add(iterations.metric, subject, statistic.pass, iterations.count);
    for (const name of counters)
      (name.startsWith(GCC_PREFIX) ? own : common).add(name, subject ?? NO_FUNCTION, statistic.count);
  });
  // From gcc 15, messages number functions by their uid.
  const messages = new Messages(common, Number.parseInt(compile.compiler.version) >= 15 ? 'uid' : 'order');
  const storeRemark = remarkStore(compile, rows);
  for (const entry of readGccLog(readChunks(compile.logFile))) {
    // The late inliner speaks outside any function's passes, so a message is placed by its line alone.
    if (entry.kind === 'message' && entry.position)
      storeRemark({
        ...entry.position,
        symbol: null,
        kind: 'passed',
        pass: null,
        message: entry.text.replace(INTERNAL_FIGURES, ''),
      });
    attribution.read(entry);
    messages.read(entry);
  }
  attribution.finish();
  messages.finish();

  // A file in which nothing happened must still count as covered.
  if (own.names().length === 0) rows.addCounter(`${GCC_PREFIX}fre.Eliminated`, null, 0, 'reported');
  for (const name of own.names()) {
    const subjects = own.subjects([name]);
    if (subjects.length > 1 || subjects[0] !== NO_FUNCTION) own.store(rows, [name], subjects, 'reported');
    else rows.addCounter(name, null, own.valueOf(name, NO_FUNCTION), 'reported');
  }
  return messages;
}

/** Counts what gcc's optimisation messages and its list of clones say. */
class Messages {
  readonly definitions: Definitions = new Map();
  private readonly symbols = new Map<number, string>();
  private readonly devirtualisedIn: number[] = [];
  private current: Subject = NO_FUNCTION;
  private hasInlined = false;
  /** The bodies just copied into one function. */
  private copies: { into: string; count: number } | null = null;

  constructor(
    private readonly tally: Tally,
    private readonly numbering: 'uid' | 'order',
  ) {}

  /** gcc lists no clones once it has read a precompiled header, unless the plugin mends that. */
  get lacksClones(): boolean {
    return this.hasInlined && this.tally.subjects(['opt.inlined']).length === 0;
  }

  read(entry: GccLogEntry): void {
    if (entry.kind === 'clone') {
      for (const { symbol, id, file, line } of [entry.from, entry.to]) {
        this.symbols.set(id, symbol);
        if (line > 0) this.definitions.set(symbol, { file, line });
      }
      if (!entry.isInlining) return;
      if (this.copies?.into !== entry.to.symbol) this.countCopies();
      (this.copies ??= { into: entry.to.symbol, count: 0 }).count++;
      return;
    }
    // One decision of the late inliner copies a body with all that was inlined into it before.
    const [, copy] = (entry.kind === 'message' && INLINED_BY_IPA.exec(entry.text)) || [];
    if (copy !== undefined && this.copies) {
      this.copies.count = 1;
      this.symbols.set(Number(copy), this.copies.into);
    }
    this.countCopies();
    if (entry.kind === 'heading') this.symbols.set(entry[this.numbering], (this.current = entry.symbol));
    else if (entry.kind === 'message') this.readMessage(entry.text);
  }

  finish(): void {
    this.countCopies();
    for (const id of this.devirtualisedIn)
      this.tally.add('opt.devirtualized', this.symbols.get(id) ?? NO_FUNCTION);
  }

  private readMessage(text: string): void {
    this.hasInlined ||= /^Inlin(ed|ing) /.test(text);
    const [, caller] = DEVIRTUALISED_IN.exec(text) ?? [];
    const [, libraryCalls] = LIBRARY_CALLS.exec(text) ?? [];
    if (caller) this.devirtualisedIn.push(Number(caller));
    else if (libraryCalls) this.tally.add('opt.intrinsics', this.current, Number(libraryCalls));
    else if (DEVIRTUALISED_HERE.test(text)) this.tally.add('opt.devirtualized', this.current);
  }

  private countCopies(): void {
    if (this.copies) this.tally.add('opt.inlined', this.copies.into, this.copies.count);
    this.copies = null;
  }
}
