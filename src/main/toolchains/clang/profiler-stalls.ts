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
  // Each thread has a vector of its own, and its events stand together in the file.
  const overflowing: { event: number; held: number }[] = [];
  for (let event = 0, held = 0, capacity = FIRST_CAPACITY; event < trace.name.length; event++, held++) {
    if (event > 0 && trace.threadId[event] !== trace.threadId[event - 1])
      [held, capacity] = [0, FIRST_CAPACITY];
    if (held < capacity) continue;
    overflowing.push({ event, held });
    capacity = 2 * capacity + 1;
  }

  const name = trace.strings.idOf(STALL_EVENT);
  const marked = new EventList();
  let copied = 0;
  for (const { event, held } of overflowing) {
    if (held * MOST_US_PER_EVENT < SHORTEST_STALL_US) continue;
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

/** The time until a later event of its thread begins or ends. */
function silenceAfter({ startUs, durUs, threadId }: Trace, event: number, endUs: number): number {
  let nextUs = Infinity;
  for (let later = event + 1; threadId[later] === threadId[event]; later++) {
    const start = startUs[later]!;
    nextUs = Math.min(nextUs, start > endUs ? start : start + durUs[later]!);
  }
  return nextUs === Infinity ? 0 : nextUs - endUs;
}
