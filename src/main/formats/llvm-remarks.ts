import type { SourcePosition } from './llvm-ir';

export interface Remark {
  /** `Passed`, `Missed` or `Analysis`. */
  kind: string;
  pass: string;
  name: string;
  symbol: string;
  position: SourcePosition | null;
  callee: string | null;
  /** Its arguments joined, as the compiler would print them. */
  message: string;
  /** The remark's whole-number arguments. */
  numbers: Map<string, number>;
}

const HEADER_FIELDS = { Pass: 'pass', Name: 'name', Function: 'symbol' } as const;
const FIELD = /^(?:(Pass|Name|Function)|\s+- (\w+)):\s+(.*\S)/s;
const POSITION = /^DebugLoc:\s+\{ File: (.*),\s+Line: (\d+),\s+Column: (\d+) \}/;

/** Reads LLVM's optimisation record. Its YAML has a fixed shape, which lets it stream line by line. */
export function* readRemarks(lines: Iterable<string>): Generator<Remark> {
  let remark: Remark | null = null;
  /** A long position is wrapped over several lines. */
  let position = '';
  for (const line of lines) {
    if (line.startsWith('--- !')) {
      const kind = line.slice('--- !'.length).trim();
      remark = {
        kind,
        pass: '',
        name: '',
        symbol: '',
        position: null,
        callee: null,
        message: '',
        numbers: new Map(),
      };
    } else if (remark === null) continue;
    else if (line.trimEnd() === '...') {
      yield remark;
      remark = null;
    } else if (position !== '' || line.startsWith('DebugLoc:')) {
      position += line;
      if (!line.trimEnd().endsWith('}')) continue;
      const [, file, row, column] = POSITION.exec(position) ?? [];
      if (file) remark.position = { file: unquote(file), line: Number(row), column: Number(column) };
      position = '';
    } else {
      const [, field, argument, text = ''] = FIELD.exec(line) ?? [];
      const value = unquote(text);
      if (field) remark[HEADER_FIELDS[field as keyof typeof HEADER_FIELDS]] = value;
      else if (argument) remark.message += value;
      if (argument === 'Callee') remark.callee = value;
      else if (argument?.startsWith('Num')) remark.numbers.set(argument, Number(value));
    }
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
