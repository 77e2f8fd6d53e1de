export interface Remark {
  pass: string;
  name: string;
  symbol: string;
  /** The remark's whole-number arguments. */
  numbers: Map<string, number>;
}

const HEADER_FIELDS = { Pass: 'pass', Name: 'name', Function: 'symbol' } as const;

/** Reads LLVM's optimisation record. Its YAML has a fixed shape, which lets it stream line by line. */
export function* readRemarks(lines: Iterable<string>): Generator<Remark> {
  let remark: Remark | null = null;
  for (const line of lines) {
    if (line.startsWith('--- !')) remark = { pass: '', name: '', symbol: '', numbers: new Map() };
    else if (remark === null) continue;
    else if (line.trimEnd() === '...') {
      yield remark;
      remark = null;
    } else {
      const [, field, text] = /^(Pass|Name|Function):\s+(.*\S)/s.exec(line) ?? [];
      if (field && text) remark[HEADER_FIELDS[field as keyof typeof HEADER_FIELDS]] = unquote(text);
      const [, key, number] = /^\s+- (Num\w+):\s+'?(\d+)'?\s*$/.exec(line) ?? [];
      if (key) remark.numbers.set(key, Number(number));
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
