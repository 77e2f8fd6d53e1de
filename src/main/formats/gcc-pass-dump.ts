import { linesStartingWith } from './lines';

export interface FunctionHeading {
  name: string;
  symbol: string;
  /** The two numbers by which gcc's messages may name the function. */
  uid: number;
  order: number;
}

const HEADING =
  /^;; Function (.*) \(\*?([^\s,]+), funcdef_no=\d+, decl_uid=\d+, cgraph_uid=(\d+), symbol_order=(\d+)/;

export function readFunctionHeading(line: string): FunctionHeading | null {
  const [, name = '', symbol, uid, order] = HEADING.exec(line) ?? [];
  return symbol === undefined ? null : { name, symbol, uid: Number(uid), order: Number(order) };
}

export const functionsInDump = (chunks: Iterable<Uint8Array>): string[] =>
  [...linesStartingWith(chunks, /;; Function /)].flatMap((line) => readFunctionHeading(line)?.symbol ?? []);

/** The lines of one pass's dump that begin with `start`, each with the function whose section holds it. */
export function* searchPassDump(
  chunks: Iterable<Uint8Array>,
  start: RegExp,
): Generator<{ symbol: string; match: RegExpExecArray }> {
  let symbol: string | undefined;
  for (const line of linesStartingWith(chunks, new RegExp(`;; Function |${start.source}`))) {
    if (line.startsWith(';; Function ')) symbol = readFunctionHeading(line)?.symbol;
    else if (symbol !== undefined) yield { symbol, match: start.exec(line)! };
  }
}
