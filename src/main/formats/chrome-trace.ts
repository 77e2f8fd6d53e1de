import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  JsonScanner,
  OPEN_ARRAY,
  OPEN_OBJECT,
  phrase,
  QUOTE,
} from './json-scanner';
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

/** What an event says of itself beyond LLVM's fields, as ids in `strings`, or `NO_DETAIL`. */
export interface Annotation {
  category: number;
  function: number;
  symbol: number;
  phase: number;
}

export interface CounterEvent extends Annotation {
  name: number;
  pass: number;
  atUs: number;
  /** Its numeric arguments, each with the id of its key. */
  values: [key: number, value: number][];
}

export interface TracedProcess extends Trace {
  processName: string | null;
  /** By event. Only those that have a category, a function or a phase have one. */
  annotations: Map<number, Annotation>;
  counters: CounterEvent[];
  /** The `B` events that no `E` closes. */
  unclosed: number;
  /** Other than LLVM's includes. They need not nest, so they are not read. */
  hasAsyncEvents: boolean;
}

function withScanner<T>(
  chunks: Iterable<Uint8Array>,
  firstByte: number,
  read: (scanner: JsonScanner) => T,
): T {
  const scanner = new JsonScanner(chunks, firstByte);
  try {
    return read(scanner);
  } finally {
    scanner.close();
  }
}

/** Reads the Chrome trace that LLVM's time profiler writes, which is of one process. */
export const readChromeTrace = (chunks: Iterable<Uint8Array>): Trace =>
  withScanner(chunks, 0, (scanner) => new TraceReader(scanner, false).read()[0]!);

/** Reads any Chrome trace, as an object or as a bare list of events, and says where in the file it ends. */
export const readTracedProcesses = (
  chunks: Iterable<Uint8Array>,
  firstByte = 0,
): { processes: TracedProcess[]; endByte: number } =>
  withScanner(chunks, firstByte, (scanner) => ({
    processes: new TraceReader(scanner, true).read(),
    endByte: scanner.offset,
  }));

const WORDS = [
  ...(['name', 'ph', 'ts', 'dur', 'pid', 'tid', 'cat', 'args'] as const),
  ...(['detail', 'count', 'bytes', 'function', 'symbol', 'phase', 'pass'] as const),
  ...(['X', 'B', 'E', 'b', 'e', 'C', 'M', 'thread_name', 'process_name', 'Source', ''] as const),
];

/** What stands between the values of nearly every event of LLVM's. Stepping over it saves reading the keys. */
const BEFORE_LENGTH = phrase(',"ph":"X","dur":');
const BEFORE_NAME = phrase(',"name":');
const BEFORE_DETAIL = phrase(',"args":{"detail":');
const opening = (processId: number, threadId: number): DataView =>
  phrase(`{"pid":${processId},"tid":${threadId},"ts":`);

/** Past this, a double no longer holds every microsecond. */
const LATEST_US = Number.MAX_SAFE_INTEGER;

interface Begun {
  name: number;
  detail: number;
  startUs: number;
  annotation: Annotation | null;
}

interface Process {
  trace: TracedProcess;
  /** By thread, the `B` events and the async ones that have begun. LLVM gives all of the latter one id. */
  open: Record<'nested' | 'async', Map<number, Begun[]>>;
}

class TraceReader {
  private readonly words: Record<(typeof WORDS)[number], number>;
  private readonly processes = new Map<number, Process>();
  private last = { processId: 0, threadId: 0, opening: opening(0, 0) };
  private detail = NO_DETAIL;
  private count: number | null = null;
  private bytes: number | null = null;
  private pass = NO_DETAIL;
  private annotation: Annotation | null = null;
  private values: CounterEvent['values'] | null = null;

  constructor(
    private readonly scanner: JsonScanner,
    private readonly partsProcesses: boolean,
  ) {
    this.words = Object.fromEntries(WORDS.map((word) => [word, scanner.idOf(word)])) as typeof this.words;
  }

  read(): TracedProcess[] {
    let beginningOfTimeUs: number | null = null;
    this.processOf(0);
    if (this.scanner.peek() === OPEN_ARRAY) this.readBareList();
    else beginningOfTimeUs = this.readObject();
    return [...this.processes.values()].map(({ trace, open }) => {
      trace.beginningOfTimeUs = beginningOfTimeUs;
      for (const begun of open.nested.values()) trace.unclosed += begun.length;
      return trace;
    });
  }

  private readObject(): number | null {
    const { scanner } = this;
    let sawEvents = false;
    let beginningOfTimeUs: number | null = null;
    for (let more = scanner.enter(OPEN_OBJECT, CLOSE_OBJECT); more; more = scanner.more(CLOSE_OBJECT)) {
      const key = scanner.strings.text(scanner.key());
      if (key === 'traceEvents') {
        sawEvents = true;
        if (scanner.enter(OPEN_ARRAY, CLOSE_ARRAY)) {
          do this.readEvent();
          while (scanner.more(CLOSE_ARRAY));
        }
      } else if (key === 'beginningOfTime') beginningOfTimeUs = this.time();
      else scanner.skipValue();
    }
    if (!sawEvents) throw new FormatError('the JSON has no traceEvents');
    return beginningOfTimeUs;
  }

  /** The format lets a bare list go without its closing bracket, so that a program can simply append to it. */
  private readBareList(): void {
    const { scanner } = this;
    if (!scanner.enter(OPEN_ARRAY, CLOSE_ARRAY)) return;
    do if (scanner.peek() !== CLOSE_ARRAY) this.readEvent();
    while (!scanner.isAtEnd() && scanner.more(CLOSE_ARRAY) && !scanner.isAtEnd());
  }

  private time(): number {
    const us = this.scanner.number();
    if (Math.abs(us) > LATEST_US) throw this.scanner.error('a time is too large for microseconds');
    return us;
  }

  /** Some writers name their processes and threads. A name becomes a negative number. */
  private id(): number {
    return this.scanner.peek() === QUOTE ? -1 - this.scanner.string() : this.scanner.number();
  }

  private annotated(): Annotation {
    return (this.annotation ??= {
      category: NO_DETAIL,
      function: NO_DETAIL,
      symbol: NO_DETAIL,
      phase: NO_DETAIL,
    });
  }

  private readEvent(): void {
    const { scanner, words } = this;
    let name = -1;
    let type = -1;
    let processId = 0;
    let threadId = 0;
    let timeUs = 0;
    let durUs = 0;
    this.detail = this.pass = NO_DETAIL;
    this.count = this.bytes = this.annotation = this.values = null;
    const opensAsLast = scanner.skips(this.last.opening);
    if (opensAsLast) {
      ({ processId, threadId } = this.last);
      timeUs = this.time();
      if (scanner.skips(BEFORE_LENGTH)) {
        type = words.X;
        durUs = Math.max(0, this.time());
      }
      if (scanner.skips(BEFORE_NAME)) name = scanner.string();
      if (scanner.skips(BEFORE_DETAIL)) this.readArgs(words.detail);
    }
    let more = opensAsLast ? scanner.more(CLOSE_OBJECT) : scanner.enter(OPEN_OBJECT, CLOSE_OBJECT);
    for (; more; more = scanner.more(CLOSE_OBJECT)) {
      const key = scanner.key();
      if (key === words.name) name = scanner.string();
      else if (key === words.ph) type = scanner.string();
      else if (key === words.ts) timeUs = this.time();
      else if (key === words.dur) durUs = Math.max(0, this.time());
      else if (key === words.tid) threadId = this.id();
      else if (key === words.pid) processId = this.id();
      else if (key === words.args && scanner.peek() === OPEN_OBJECT) {
        if (scanner.enter(OPEN_OBJECT, CLOSE_OBJECT)) this.readArgs(scanner.key());
      } else if (key === words.cat && scanner.peek() === QUOTE) {
        const category = scanner.string();
        if (category !== words[''] && category !== words.Source) this.annotated().category = category;
      } else scanner.skipValue();
    }
    if (name === -1 && type !== words.E) return;
    // A named process or thread has a negative number, which is not how it is written.
    if (
      (processId !== this.last.processId || threadId !== this.last.threadId) &&
      Math.min(processId, threadId) >= 0
    )
      this.last = { processId, threadId, opening: opening(processId, threadId) };

    const { trace, open } = this.processOf(this.partsProcesses ? processId : 0);
    const { detail, annotation } = this;
    if (type === words.X) {
      if (!this.takeTotal(trace, name, durUs))
        this.add(trace, threadId, name, detail, timeUs, durUs, annotation);
    } else if (type === words.M && detail !== NO_DETAIL) {
      if (name === words.thread_name) trace.threadNames.set(threadId, trace.strings.text(detail));
      else if (name === words.process_name) trace.processName = trace.strings.text(detail);
    } else if ((type === words.b || type === words.e) && name !== words.Source) trace.hasAsyncEvents = true;
    else if (type === words.b || type === words.B) {
      const byThread = type === words.B ? open.nested : open.async;
      const begun = byThread.get(threadId) ?? [];
      begun.push({ name, detail, startUs: timeUs, annotation });
      byThread.set(threadId, begun);
    } else if (type === words.e || type === words.E) {
      const begun = (type === words.E ? open.nested : open.async).get(threadId)?.pop();
      if (!begun) return;
      const lengthUs = Math.max(0, timeUs - begun.startUs);
      this.add(trace, threadId, begun.name, begun.detail, begun.startUs, lengthUs, begun.annotation);
    } else if (type === words.C)
      trace.counters.push({
        ...this.annotated(),
        name,
        pass: this.pass,
        atUs: timeUs,
        values: this.values ?? [],
      });
  }

  private processOf(id: number): Process {
    let process = this.processes.get(id);
    if (!process) {
      const own = {
        processName: null,
        annotations: new Map<number, Annotation>(),
        counters: [],
        unclosed: 0,
        hasAsyncEvents: false,
      };
      const trace = { ...emptyTrace(this.scanner.strings), ...own };
      this.processes.set(id, (process = { trace, open: { nested: new Map(), async: new Map() } }));
    }
    return process;
  }

  /** Reads on from the first key to the end of the object. */
  private readArgs(firstKey: number): void {
    this.readArg(firstKey);
    while (this.scanner.more(CLOSE_OBJECT)) this.readArg(this.scanner.key());
  }

  private readArg(key: number): void {
    const { scanner, words } = this;
    if (scanner.peek() === QUOTE) {
      const text = scanner.string();
      if (key === words.detail || key === words.name) this.detail = text;
      else if (key === words.function) this.annotated().function = text;
      else if (key === words.symbol) this.annotated().symbol = text;
      else if (key === words.phase) this.annotated().phase = text;
      else if (key === words.pass) this.pass = text;
      return;
    }
    const value = scanner.numberIfAny();
    if (value === null) return;
    if (key === words.count) this.count = value;
    else if (key === words.bytes) this.bytes = value;
    if (this.partsProcesses) (this.values ??= []).push([key, value]);
  }

  private takeTotal(trace: Trace, name: number, us: number): boolean {
    if (this.count === null) return false;
    const total = /^Total (.+)/s.exec(trace.strings.text(name))?.[1];
    if (total !== undefined) trace.totals.set(total, { count: this.count, us });
    return total !== undefined;
  }

  private add(
    trace: TracedProcess,
    threadId: number,
    name: number,
    detail: number,
    startUs: number,
    durUs: number,
    annotation: Annotation | null,
  ): void {
    if (this.bytes !== null) trace.bytes[trace.name.length] = this.bytes;
    if (annotation) trace.annotations.set(trace.name.length, annotation);
    trace.name.push(name);
    trace.detail.push(detail);
    trace.threadId.push(threadId);
    trace.startUs.push(startUs);
    trace.durUs.push(durUs);
  }
}
