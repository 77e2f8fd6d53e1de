export interface HistogramEntry {
  symbol: string;
  pass: string;
  counter: string;
  value: number;
}

const FUNCTION_HEADING = /^;; Function .* \(\*?([^\s,]+), funcdef_no=/;
const STATISTICS_HEADING = /^Pass statistics of "(.+)":/;
/** `COUNTER == VALUE: OCCURRENCES` */
const HISTOGRAM_ROW = /^(\w[\w ]*) == (\d+): \d+\s*$/;

/**
 * Reads the histograms in a pass's `-stats` dump. They are those of `-fdump-statistics`,
 * but under each function's symbol, where that file gives overloads one name.
 */
export function* readPassHistograms(lines: Iterable<string>): Generator<HistogramEntry> {
  let symbol: string | undefined;
  let pass: string | undefined;
  for (const line of lines) {
    symbol = FUNCTION_HEADING.exec(line)?.[1] ?? symbol;
    pass = STATISTICS_HEADING.exec(line)?.[1] ?? pass;
    const [, counter, value] = HISTOGRAM_ROW.exec(line) ?? [];
    if (symbol && pass && counter) yield { symbol, pass, counter, value: Number(value) };
  }
}
