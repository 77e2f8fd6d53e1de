export interface PerfFrame {
  /** Null where perf found none. */
  symbol: string | null;
  library: string;
}

/**
 * The count in `perf stat -x';'`. A processor with two kinds of core gives a line for each.
 * Null if nothing was counted, or if the counter was shared with other events and perf scaled it up.
 */
export function readPerfInstructions(lines: Iterable<string>): number | null {
  const counted = [...lines].map((line) => line.split(';')).filter(([count = '']) => /^\d+$/.test(count));
  const running = (fields: string[]): number => Number(fields[4]?.replace(',', '.')) / 100;
  const total = counted.reduce((sum, fields) => sum + Number(fields[0]) * running(fields), 0);
  return counted.reduce((sum, fields) => sum + running(fields), 0) > 0.99 && total > 0
    ? Math.round(total)
    : null;
}

/** The stacks of `perf script -F event,ip,sym,dso`, outermost frame first. A sample that has none is empty. */
export function* readPerfStacks(lines: Iterable<string>): Generator<PerfFrame[]> {
  let stack: PerfFrame[] | null = null;
  for (const line of lines) {
    const [, symbol, library = ''] = /^\t *[\da-f]+ (.*) \(((?:[/[]|inlined).*?)\)$/.exec(line) ?? [];
    if (symbol !== undefined) stack?.push({ symbol: symbol === '[unknown]' ? null : symbol, library });
    else if (/^ *cpu-clock/.test(line)) {
      if (stack) yield stack.reverse();
      stack = [];
    }
  }
  if (stack) yield stack.reverse();
}
