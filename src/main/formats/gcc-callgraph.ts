/** A function with code. The title of one that is not an ordinary global starts with `FILE:`. */
const DEFINED_FUNCTION = /^node: \{ title: "(?:.*?:)??\*?([^:"]+)" label: "(.*)\\n(\d+) bytes \(/s;

export interface CallGraphNode {
  symbol: string;
  frameBytes: number;
  definedAt: { file: string; line: number } | null;
}

/** Reads `-fcallgraph-info=su`, which has the figures of `-fstack-usage` under each function's symbol. */
export function* readCallGraph(lines: Iterable<string>): Generator<CallGraphNode> {
  for (const text of lines) {
    const [, symbol, label = '', bytes] = DEFINED_FUNCTION.exec(text) ?? [];
    if (symbol === undefined) continue;
    const [, file, line] = /.*\\n(.*):(\d+):\d+$/s.exec(label) ?? [];
    yield { symbol, frameBytes: Number(bytes), definedAt: file ? { file, line: Number(line) } : null };
  }
}
