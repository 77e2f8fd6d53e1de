import { splitBlocks } from './lines';
import type { SourcePosition } from './llvm-ir';

/** A long position is wrapped over several lines. */
const REMARK =
  /^--- !(\w+)\r?\nPass: +(.*)\r?\nName: +(.*)\r?\n(?:DebugLoc: +\{ File: (.*),\s+Line: (\d+),\s+Column: (\d+) \}\r?\n)?Function: +(.*)([^]*?)\n\.\.\.\r?\n/gm;
const ARGUMENT = /\n +- (\w+): +(.*)/g;
const CALLEE = /\n +- Callee: +(.*)/;

/** Its arguments are read only when asked for, since most remarks are passed over by their name. */
export class Remark {
  /** `Passed`, `Missed` or `Analysis`. */
  readonly kind: string;
  readonly pass: string;
  readonly name: string;
  readonly symbol: string;
  readonly position: SourcePosition | null;
  private readonly body: string;

  constructor(match: RegExpExecArray) {
    this.kind = match[1]!;
    this.pass = unquote(match[2]!);
    this.name = unquote(match[3]!);
    this.position = match[4]
      ? { file: unquote(match[4]), line: Number(match[5]), column: Number(match[6]) }
      : null;
    this.symbol = unquote(match[7]!);
    this.body = match[8]!;
  }

  get callee(): string | null {
    const text = CALLEE.exec(this.body)?.[1];
    return text === undefined ? null : unquote(text);
  }

  /** Its arguments joined, as the compiler would print them. */
  get message(): string {
    let message = '';
    for (const match of this.body.matchAll(ARGUMENT)) message += unquote(match[2]!);
    return message;
  }

  /** A whole-number argument. A remark leaves out those that are zero. */
  number(key: string): number {
    const at = this.body.indexOf(`- ${key}:`);
    return at < 0 ? 0 : Number(/\d+/.exec(this.body.slice(at + key.length + 3)));
  }
}

/** Reads LLVM's optimisation record. Its YAML has a fixed shape, which lets it stream. */
export function* readRemarks(chunks: Iterable<Uint8Array>): Generator<Remark> {
  let unfinished = '';
  for (const block of splitBlocks(chunks)) {
    const text = unfinished + block;
    let end = 0;
    for (const match of text.matchAll(REMARK)) {
      yield new Remark(match);
      end = match.index + match[0].length;
    }
    unfinished = text.slice(end);
  }
}

function unquote(scalar: string): string {
  if (scalar.startsWith("'")) return scalar.slice(1, -1).replaceAll("''", "'");
  if (!scalar.startsWith('"')) return scalar;
  return scalar
    .slice(1, -1)
    .replace(
      /\\(?:x(\w{2})|u(\w{4})|U(\w{8})|(.))/g,
      (_, ...[x, u, wide, plain]: (string | undefined)[]) =>
        plain ?? String.fromCodePoint(Number.parseInt(x ?? u ?? wide ?? '', 16)),
    );
}
