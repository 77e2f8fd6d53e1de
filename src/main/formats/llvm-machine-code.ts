/** Each function's lines in the output of `-print-after` for a back-end pass, whatever lies between them. */
export function* readMachineCode(lines: Iterable<string>): Generator<{ symbol: string; code: string[] }> {
  let current: { symbol: string; code: string[] } | null = null;
  for (const line of lines) {
    const [, symbol] = /^# Machine code for function (.*): /.exec(line) ?? [];
    if (symbol !== undefined) current = { symbol, code: [] };
    else if (current && line.startsWith('# End machine code')) {
      yield current;
      current = null;
    } else current?.code.push(line);
  }
}
