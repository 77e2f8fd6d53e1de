import type { SourcePosition } from './llvm-ir';

export interface Remark {
  /** `Passed`, `Missed` or `Analysis`. */
  kind: string;
  pass: string;
  name: string;
  symbol: string;
  position: SourcePosition | null;
  callee: string | null;
  /** The remark's whole-number arguments. */
  numbers: Map<string, number>;
}

const HEADER_FIELDS = { Pass: 'pass', Name: 'name', Function: 'symbol' } as const;
const POSITION = /^DebugLoc:\s+\{ File: (.*),\s+Line: (\d+),\s+Column: (\d+) \}/;

/** Reads LLVM's optimisation record. Its YAML has a fixed shape, which lets it stream line by line. */
export function* readRemarks(lines: Iterable<string>): Generator<Remark> {
  let remark: Remark | null = null;
  /** A long position is wrapped over several lines. */
  let position = '';
  for (const line of lines) {
    if (line.startsWith('--- !')) {
      const kind = line.slice('--- !'.length).trim();
      remark = { kind, pass: '', name: '', symbol: '', position: null, callee: null, numbers: new Map() };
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
      const [, field, text = ''] =
        /^(Pass|Name|Function|\s+- Callee|\s+- Num\w+):\s+(.*\S)/s.exec(line) ?? [];
      if (field === undefined) continue;
      const argument = field.replace(/^\s+- /, '');
      if (argument === field) remark[HEADER_FIELDS[field as keyof typeof HEADER_FIELDS]] = unquote(text);
      else if (argument === 'Callee') remark.callee = unquote(text);
      else remark.numbers.set(argument, Number(unquote(text)));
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
