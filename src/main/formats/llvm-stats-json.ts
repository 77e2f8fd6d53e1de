import { CLOSE_OBJECT, JsonScanner, OPEN_OBJECT } from './json-scanner';
import { FormatError } from './limits';
import type { LogReader, OnDamage } from './log-reader';

/** A name repeats when two files declare one counter, and for each instance of a pass. */
export type Pair = [name: string, value: number];

export const isTimerKey = (name: string): boolean => name.startsWith('time.');

function readPairs(chunks: Iterable<Uint8Array>): Pair[] {
  const scanner = new JsonScanner(chunks);
  const pairs: Pair[] = [];
  try {
    for (let more = scanner.enter(OPEN_OBJECT, CLOSE_OBJECT); more; more = scanner.more(CLOSE_OBJECT))
      pairs.push([scanner.strings.decode(scanner.key()), scanner.number()]);
  } finally {
    scanner.close();
    scanner.strings.release();
  }
  return pairs;
}

/** The counters of LLVM's statistics file, without its timers. */
export const readLlvmStatistics = (chunks: Iterable<Uint8Array>): Pair[] =>
  readPairs(chunks).filter(([name]) => !isTimerKey(name));

export interface LlvmStatisticsObject {
  line: number;
  pairs: Pair[];
}

const FIRST_PAIR = /^\{\s*"[\w-]+\.(?:[^"\\]|\\.){1,4000}"\s*:\s*-?\d/;
/** Other programs write flat objects with dotted keys too, but they seldom capitalise them. */
const TELLING_KEY = /"(?:time\.[^"]+\.wall"|[\w-]+\.[A-Z])/;

/** Finds the objects of `-stats-json` among other output, one pair to a line or all on one. */
export class LlvmStatisticsJsonReader implements LogReader<LlvmStatisticsObject> {
  private readonly objects: LlvmStatisticsObject[] = [];
  private open: { line: number; lines: string[] } | null = null;

  constructor(private readonly onDamage: OnDamage) {}

  read(raw: string, lineNumber: number): void {
    const line = raw.trimStart();
    if (line === '') return;
    if (this.open && !/^["},]/.test(line)) this.close();
    if (line.startsWith('{')) this.open = { line: lineNumber, lines: [] };
    if (!this.open) return;
    const { lines } = this.open;
    lines.push(line);
    if (lines.length === 2 && !FIRST_PAIR.test(lines.join(''))) this.open = null;
    else if (line.endsWith('}')) this.close();
  }

  finish(): LlvmStatisticsObject[] {
    this.close();
    return this.objects;
  }

  private close(): void {
    const { line = 0, lines = [] } = this.open ?? {};
    this.open = null;
    const text = lines.join('\n');
    if (!FIRST_PAIR.test(text) || !lines.some((one) => TELLING_KEY.test(one))) return;
    try {
      this.objects.push({ line, pairs: readPairs([Buffer.from(text)]) });
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      const problem = text.endsWith('}') ? 'are not valid JSON' : 'end without their closing brace';
      this.onDamage(line, `LLVM's statistics ${problem}, and are left out`);
    }
  }
}
