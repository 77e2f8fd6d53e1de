import { CLOSE_ARRAY, CLOSE_OBJECT, JsonScanner, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './json-scanner';
import { FormatError } from './limits';
import { StringPool } from './string-pool';

export const NO_DETAIL = -1;

/** Events as columns, in the order in which the file completes them. Names and details are ids in `strings`. */
export interface Trace {
  strings: StringPool;
  name: number[];
  detail: number[];
  threadId: number[];
  startUs: number[];
  durUs: number[];
  /** What each event allocated, less the events inside it. Empty if the trace does not say. */
  bytes: number[];
  /** LLVM's `Total NAME` events, by NAME. They cover every event, whatever the granularity. */
  totals: Map<string, { count: number; us: number }>;
  /** By thread id. */
  threadNames: Map<number, string>;
  /** The Unix time of the trace's zero. */
  beginningOfTimeUs: number | null;
}

export const emptyTrace = (strings = new StringPool()): Trace => ({
  strings,
  name: [],
  detail: [],
  threadId: [],
  startUs: [],
  durUs: [],
  bytes: [],
  totals: new Map(),
  threadNames: new Map(),
  beginningOfTimeUs: null,
});

/** Reads the Chrome trace that LLVM's time profiler writes. */
export function readChromeTrace(chunks: Iterable<Uint8Array>): Trace {
  const scanner = new JsonScanner(chunks);
  try {
    return new TraceReader(scanner).read();
  } finally {
    scanner.close();
  }
}

const WORDS = [
  'name',
  'ph',
  'ts',
  'dur',
  'tid',
  'args',
  'detail',
  'count',
  'bytes',
  'X',
  'b',
  'e',
  'M',
  'thread_name',
] as const;

class TraceReader {
  private readonly trace: Trace;
  private readonly words: Record<(typeof WORDS)[number], number>;
  /** Async events that have begun. LLVM gives them all one id, so an end closes the latest on its thread. */
  private readonly open = new Map<number, { name: number; detail: number; startUs: number }[]>();
  private detail = NO_DETAIL;
  private count: number | null = null;
  private bytes: number | null = null;

  constructor(private readonly scanner: JsonScanner) {
    this.words = Object.fromEntries(WORDS.map((word) => [word, scanner.idOf(word)])) as typeof this.words;
    this.trace = emptyTrace(scanner.strings);
  }

  read(): Trace {
    const { scanner } = this;
    let sawEvents = false;
    for (let more = scanner.enter(OPEN_OBJECT, CLOSE_OBJECT); more; more = scanner.more(CLOSE_OBJECT)) {
      const key = scanner.strings.text(scanner.key());
      if (key === 'traceEvents') {
        sawEvents = true;
        if (scanner.enter(OPEN_ARRAY, CLOSE_ARRAY)) {
          do this.readEvent();
          while (scanner.more(CLOSE_ARRAY));
        }
      } else if (key === 'beginningOfTime') this.trace.beginningOfTimeUs = scanner.number();
      else scanner.skipValue();
    }
    if (!sawEvents) throw new FormatError('the JSON has no traceEvents');
    return this.trace;
  }

  private readEvent(): void {
    const { scanner, words } = this;
    let name = -1;
    let type = -1;
    let threadId = 0;
    let timeUs = 0;
    let durUs = 0;
    this.detail = NO_DETAIL;
    this.count = this.bytes = null;
    for (let more = scanner.enter(OPEN_OBJECT, CLOSE_OBJECT); more; more = scanner.more(CLOSE_OBJECT)) {
      const key = scanner.key();
      if (key === words.name) name = scanner.string();
      else if (key === words.ph) type = scanner.string();
      else if (key === words.ts) timeUs = scanner.number();
      else if (key === words.dur) durUs = Math.max(0, scanner.number());
      else if (key === words.tid) threadId = scanner.number();
      else if (key === words.args) this.readArgs();
      else scanner.skipValue();
    }
    if (name === -1) return;

    if (type === words.X) {
      if (!this.takeTotal(name, durUs)) this.add(name, this.detail, threadId, timeUs, durUs);
    } else if (type === words.M) {
      if (name === words.thread_name && this.detail !== NO_DETAIL)
        this.trace.threadNames.set(threadId, this.trace.strings.text(this.detail));
    } else if (type === words.b) {
      const begun = this.open.get(threadId) ?? [];
      begun.push({ name, detail: this.detail, startUs: timeUs });
      this.open.set(threadId, begun);
    } else if (type === words.e) {
      const begun = this.open.get(threadId)?.pop();
      if (begun)
        this.add(begun.name, begun.detail, threadId, begun.startUs, Math.max(0, timeUs - begun.startUs));
    }
  }

  private readArgs(): void {
    const { scanner, words } = this;
    for (let more = scanner.enter(OPEN_OBJECT, CLOSE_OBJECT); more; more = scanner.more(CLOSE_OBJECT)) {
      const key = scanner.key();
      if ((key === words.detail || key === words.name) && scanner.peek() === QUOTE)
        this.detail = scanner.string();
      else if (key === words.count) this.count = scanner.number();
      else if (key === words.bytes) this.bytes = scanner.number();
      else scanner.skipValue();
    }
  }

  private takeTotal(name: number, us: number): boolean {
    if (this.count === null) return false;
    const total = /^Total (.+)/s.exec(this.trace.strings.text(name))?.[1];
    if (total !== undefined) this.trace.totals.set(total, { count: this.count, us });
    return total !== undefined;
  }

  private add(name: number, detail: number, threadId: number, startUs: number, durUs: number): void {
    const { trace } = this;
    if (this.bytes !== null) trace.bytes[trace.name.length] = this.bytes;
    trace.name.push(name);
    trace.detail.push(detail);
    trace.threadId.push(threadId);
    trace.startUs.push(startUs);
    trace.durUs.push(durUs);
  }
}
