import { STALL_EVENT } from '../../../shared/vocabulary';
import { EventList, NO_DETAIL, someEvents, type Trace } from '../../formats/trace';
import { threadRunEnds } from '../../kernels/event-columns';

const FIRST_CAPACITY = 128;
/** With fewer events, growing takes under a millisecond. */
const FEWEST_HELD = 8000;
const SHORTEST_STALL_US = 1000;
/** Growing takes 0.15 to 0.7 µs for each event held, and many times that where new memory is slow to come by. */
const MOST_US_PER_EVENT = 10;
/**
 * Growing frees a string or two of each event. malloc merges those in its next few large requests, which with clang 14
 * to 22 takes up to three quarters as long again, within 200 events. rustc's allocator has no such work.
 */
const AFTERMATH = { events: 200, ofStall: 0.75, mostUsPerEvent: 0.3, leastOfStall: 0.04, shortestUs: 500 };

interface Silence {
  startUs: number;
  durUs: number;
}

/** From an event's end on, the stretches in which none of the later events starts or ends. */
function silencesAfter({ startUs, durUs }: Trace, { event, threadEnd }: Overflow): Silence[] {
  const endOf = (at: number): number => startUs[at]! + durUs[at]!;
  const last = Math.min(event + AFTERMATH.events, threadEnd - 1);
  const [fromUs, toUs] = [endOf(event), endOf(last)];
  const edges = [fromUs];
  for (let at = event + 1; at < threadEnd; at++) {
    if (startUs[at]! > fromUs && startUs[at]! <= toUs) edges.push(startUs[at]!);
    if (at <= last) edges.push(Math.max(fromUs, endOf(at)));
  }
  return edges
    .sort((a, b) => a - b)
    .flatMap((us, at) => (at > 0 ? { startUs: edges[at - 1]!, durUs: us - edges[at - 1]! } : []));
}

function stallsAfter(trace: Trace, overflow: Overflow, hasAftermath: boolean): Silence[] {
  const [first, ...later] = silencesAfter(trace, overflow);
  if (!first || first.durUs < SHORTEST_STALL_US) return [];
  const stallUs = Math.min(first.durUs, overflow.held * MOST_US_PER_EVENT);
  const stalls = [{ ...first, durUs: stallUs }];
  const shortestUs = Math.max(AFTERMATH.shortestUs, stallUs * AFTERMATH.leastOfStall);
  let leftUs = Math.floor(Math.min(stallUs * AFTERMATH.ofStall, overflow.held * AFTERMATH.mostUsPerEvent));
  for (const { startUs, durUs } of hasAftermath ? later : []) {
    if (Math.min(durUs, leftUs) < shortestUs) continue;
    stalls.push({ startUs, durUs: Math.min(durUs, leftUs) });
    leftUs -= durUs;
  }
  return stalls;
}

/**
 * LLVM's profiler keeps a thread's events in a vector that grows from 128 to 2n + 1. The event that
 * overflows it is followed by pauses, over 100 ms in a large file, which would be charged to whatever
 * was running and can make a trivial function the slowest. Each such pause becomes an event of its own.
 */
export function markProfilerStalls(trace: Trace, { hasAftermath = true } = {}): void {
  const name = trace.strings.idOf(STALL_EVENT);
  const stalls = overflowingEvents(trace.threadId).flatMap((overflow) =>
    stallsAfter(trace, overflow, hasAftermath).map((stall) => ({ ...stall, event: overflow.event })),
  );
  if (stalls.length === 0) return;
  const marked = new EventList(trace.name.length + stalls.length);
  let copied = 0;
  for (const { event, startUs, durUs } of stalls) {
    // Events stand in the order of their ends.
    let next = Math.max(copied, event + 1);
    while (trace.startUs[next]! + trace.durUs[next]! <= startUs) next++;
    marked.addAll(someEvents(trace, copied, (copied = next)));
    marked.add({ name, detail: NO_DETAIL, threadId: trace.threadId[event]!, startUs, durUs, bytes: null });
  }
  marked.addAll(someEvents(trace, copied));
  Object.assign(trace, marked.events());
}

interface Overflow {
  event: number;
  held: number;
  /** The event after the last of its thread. */
  threadEnd: number;
}

/** Those after which the pause can be long enough to mark. Each thread has a vector of its own, and its events stand together. */
function overflowingEvents(threadId: Float64Array): Overflow[] {
  const overflowing: Overflow[] = [];
  threadRunEnds(threadId).forEach((threadEnd, run, ends) => {
    const first = run > 0 ? ends[run - 1]! : 0;
    for (let held = FIRST_CAPACITY; first + held < threadEnd; held = 2 * held + 1)
      if (held >= FEWEST_HELD) overflowing.push({ event: first + held, held, threadEnd });
  });
  return overflowing;
}
