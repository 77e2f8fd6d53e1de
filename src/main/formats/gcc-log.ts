import { type FunctionHeading, readFunctionHeading } from './gcc-pass-dump';
import { linesStartingWith } from './lines';

export interface Statistic {
  kind: 'statistic';
  passNumber: number;
  pass: string;
  counter: string;
  /** Without a signature, so overloads share it. Null for an event outside any function. */
  functionName: string | null;
  count: number;
  /** Present in a histogram, whose `count` is how often this value occurred. */
  value: number | null;
}

interface CallGraphEntry {
  symbol: string;
  /** What follows the slash where a message names the function. */
  id: number;
  file: string;
  line: number;
}

export type GccLogEntry =
  | Statistic
  | ({ kind: 'heading' } & FunctionHeading)
  | { kind: 'message'; text: string; position: { file: string; line: number } | null }
  | { kind: 'clone'; from: CallGraphEntry; to: CallGraphEntry; isInlining: boolean };

const ENTRY_START = /;; Function |\d|Callgraph clone;|(?:\S.*?:\d+: )?optimized: /;
/** `-fdump-statistics-stats` gives totals, with no function. */
const STATISTIC =
  /^(\d+)[ \t]+([^\s"][^"]{0,80}?)[ \t]+"([^"]*?)(?: == (-?\d+))?"(?:[ \t]+"(.*)")?[ \t]+(\d{1,19})$/;
const NODE = String.raw`\*?([^;]+);(\d+);(.*);(\d+);\d+`;
const CLONE = new RegExp(`^Callgraph clone;${NODE};${NODE};([^;]*)$`);
const MESSAGE = /^(?:(\S.*?):(\d+)(?::\d+)?: )?optimized: +(.*)/;

const nodeOf = ([symbol = '', id, file = '', line]: string[]): CallGraphEntry => ({
  symbol,
  id: Number(id),
  file,
  line: Number(line),
});

export function statisticIn(line: string): Statistic | null {
  const [, passNumber, pass = '', counter = '', value, name = '(nofn)', count] = STATISTIC.exec(line) ?? [];
  if (count === undefined) return null;
  return {
    kind: 'statistic',
    passNumber: Number(passNumber),
    pass,
    counter,
    functionName: name === '(nofn)' ? null : name,
    count: Number(count),
    value: value === undefined ? null : Number(value),
  };
}

/** Reads any mix of `-fdump-statistics`, `-fopt-info-optimized`, `-fdump-ipa-clones` and the headings of pass dumps. */
export function* readGccLog(chunks: Iterable<Uint8Array>): Generator<GccLogEntry> {
  for (const line of linesStartingWith(chunks, ENTRY_START)) {
    const heading = readFunctionHeading(line);
    if (heading) yield { kind: 'heading', ...heading };

    const statistic = statisticIn(line);
    if (statistic) yield statistic;

    const clone = CLONE.exec(line);
    if (clone) {
      const isInlining = clone[9] === 'inlining to';
      yield { kind: 'clone', from: nodeOf(clone.slice(1)), to: nodeOf(clone.slice(5)), isInlining };
    }

    const [, file, row, text] = (line.includes('optimized: ') && MESSAGE.exec(line)) || [];
    if (text !== undefined)
      yield { kind: 'message', text, position: file ? { file, line: Number(row) } : null };
  }
}
