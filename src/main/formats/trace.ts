import { NONE } from '../kernels/module';
import { unsetArray } from '../kernels/recycled-arrays';
import type { StringPool } from '../kernels/string-pool';
import type { EventColumns } from '../kernels/timelines';

export const NO_DETAIL = NONE;

/** Events as columns, in the order in which the file completes them. Names and details are ids in a pool. */
export interface Events extends EventColumns {
  threadId: Float64Array;
  /** What each event allocated, less the events inside it. Null if the trace does not say. */
  bytes: Float64Array | null;
}

export interface TraceEvent {
  name: number;
  detail: number;
  threadId: number;
  startUs: number;
  durUs: number;
  bytes: number | null;
}

export interface Trace extends Events {
  strings: StringPool;
  /** LLVM's `Total NAME` events, by the id of NAME. They cover every event, whatever the granularity. */
  totals: Map<number, { count: number; us: number }>;
  /** By thread id. */
  threadNames: Map<number, string>;
  /** The Unix time of the trace's zero. */
  beginningOfTimeUs: number | null;
  /** True where includes begin and end apart from the other events, as they do since clang 19. */
  hasIncludePairs: boolean;
}

const FIELDS = ['name', 'detail', 'threadId', 'startUs', 'durUs', 'bytes'] as const;

const columnsFor = (length: number, hasBytes: boolean): Events => ({
  name: unsetArray(Int32Array, length),
  detail: unsetArray(Int32Array, length),
  threadId: unsetArray(Float64Array, length),
  startUs: unsetArray(Float64Array, length),
  durUs: unsetArray(Float64Array, length),
  bytes: hasBytes ? new Float64Array(length) : null,
});

export const someEvents = (events: Events, from: number, to?: number): Events => ({
  name: events.name.subarray(from, to),
  detail: events.detail.subarray(from, to),
  threadId: events.threadId.subarray(from, to),
  startUs: events.startUs.subarray(from, to),
  durUs: events.durUs.subarray(from, to),
  bytes: events.bytes && events.bytes.subarray(from, to),
});

/** Gathers events, singly or in runs. */
export class EventList {
  length = 0;
  private columns: Events;

  /** `expected` spares the copies of growing. */
  constructor(expected = 0) {
    this.columns = columnsFor(expected, false);
  }

  add({ name, detail, threadId, startUs, durUs, bytes }: TraceEvent): void {
    const at = this.grow(1, bytes !== null);
    const { columns } = this;
    columns.name[at] = name;
    columns.detail[at] = detail;
    columns.threadId[at] = threadId;
    columns.startUs[at] = startUs;
    columns.durUs[at] = durUs;
    if (bytes !== null) columns.bytes![at] = bytes;
  }

  addAll(run: Events): void {
    this.copy(run, this.grow(run.name.length, Boolean(run.bytes)));
  }

  events(): Events {
    return someEvents(this.columns, 0, this.length);
  }

  /** Gives the first of the new events. */
  private grow(count: number, hasBytes: boolean): number {
    const first = this.length;
    if (first + count > this.columns.name.length) {
      const held = this.events();
      this.columns = columnsFor(2 * (first + count), held.bytes !== null);
      this.copy(held, 0);
    }
    if (hasBytes) this.columns.bytes ??= new Float64Array(this.columns.name.length);
    this.length += count;
    return first;
  }

  private copy(run: Events, at: number): void {
    for (const field of FIELDS) if (run[field]) this.columns[field]!.set(run[field], at);
  }
}

export function appendEvents(trace: Trace, runs: readonly Events[]): void {
  const all = new EventList(runs.reduce((sum, { name }) => sum + name.length, trace.name.length));
  for (const run of [trace, ...runs]) all.addAll(run);
  Object.assign(trace, all.events());
}

export const emptyTrace = (strings: StringPool): Trace => ({
  strings,
  ...new EventList().events(),
  totals: new Map(),
  threadNames: new Map(),
  beginningOfTimeUs: null,
  hasIncludePairs: false,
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
  /** The events that were a `B` and an `E`. An inner one of those always comes before the one around it. */
  pairs: Set<number>;
  /** The `B` events that no `E` closes. */
  unclosed: number;
  /** Other than LLVM's includes. They need not nest, so they are not read. */
  hasAsyncEvents: boolean;
}
