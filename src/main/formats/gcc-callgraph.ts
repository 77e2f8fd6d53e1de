/** A function with code. The title of one that is not an ordinary global starts with `FILE:`. */
const DEFINED_FUNCTION = /^node: \{ title: "(?:.*?:)??\*?([^:"]+)" label: ".*\\n(\d+) bytes \(/s;

/** Reads `-fcallgraph-info=su`, which has the figures of `-fstack-usage` under each function's symbol. */
export function* readFrameSizes(lines: Iterable<string>): Generator<{ symbol: string; frameBytes: number }> {
  for (const line of lines) {
    const [, symbol, bytes] = DEFINED_FUNCTION.exec(line) ?? [];
    if (symbol !== undefined) yield { symbol, frameBytes: Number(bytes) };
  }
}
