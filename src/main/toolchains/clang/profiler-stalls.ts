import { STALL_EVENT } from '../../../shared/vocabulary';
import { EventList, NO_DETAIL, someEvents, type Trace } from '../../formats/trace';

const FIRST_CAPACITY = 128;
const SHORTEST_STALL_US = 5000;
/** Growing takes 0.2 to 0.7 µs for each event held. A longer silence has real work in it too. */
const MOST_US_PER_EVENT = 1;

/**
 * LLVM's profiler keeps a thread's events in a vector that grows from 128 to 2n + 1. The event that
 * overflows it is followed by a pause, over 100 ms in a large file, which would be charged to whatever
 * was running and can make a trivial function the slowest. Each such pause becomes an event of its own.
 */
export function markProfilerStalls(trace: Trace): void {
  const name = trace.strings.idOf(STALL_EVENT);
  const overflowing = overflowingEvents(trace.threadId);
  const marked = new EventList(overflowing.length > 0 ? trace.name.length + overflowing.length : 0);
  let copied = 0;
  for (const { event, held } of overflowing) {
    const startUs = trace.startUs[event]! + trace.durUs[event]!;
    const durUs = Math.min(silenceAfter(trace, event, startUs), held * MOST_US_PER_EVENT);
    if (durUs < SHORTEST_STALL_US) continue;
    marked.addAll(someEvents(trace, copied, (copied = event + 1)));
    marked.add({ name, detail: NO_DETAIL, threadId: trace.threadId[event]!, startUs, durUs, bytes: null });
  }
  if (copied === 0) return;
  marked.addAll(someEvents(trace, copied));
  Object.assign(trace, marked.events());
}

/** Those after which the pause can be long enough to mark. Each thread has a vector of its own, and its events stand together. */
function overflowingEvents(threadId: Float64Array): { event: number; held: number }[] {
  const overflowing = [];
  for (let event = 0, held = 0, capacity = FIRST_CAPACITY; event < threadId.length; event++, held++) {
    if (event > 0 && threadId[event] !== threadId[event - 1]) {
      held = 0;
      capacity = FIRST_CAPACITY;
    }
    if (held < capacity) continue;
    if (held * MOST_US_PER_EVENT >= SHORTEST_STALL_US) overflowing.push({ event, held });
    capacity = 2 * capacity + 1;
  }
  return overflowing;
}

/** The time until a later event of its thread begins or ends. */
function silenceAfter({ startUs, durUs, threadId }: Trace, event: number, endUs: number): number {
  let nextUs = Infinity;
  for (let later = event + 1; later < threadId.length && threadId[later] === threadId[event]; later++) {
    const start = startUs[later]!;
    nextUs = Math.min(nextUs, start > endUs ? start : start + durUs[later]!);
  }
  return nextUs === Infinity ? 0 : nextUs - endUs;
}
