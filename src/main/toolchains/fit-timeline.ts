import { type Phase, STALL_EVENT } from '../../shared/vocabulary';
import type { Timeline } from '../session/timeline';
import type { Headline } from './toolchain';

/** In this event rustc writes its trace, while its other threads have ended. */
const WRITES_TRACE = 'llvm_dump_timing_file';

/** What a stretch of time is fitted as. `tracing` is work that the timed compile did not do. */
type Part = Phase | 'tracing' | 'other';

interface Edge {
  atUs: number;
  /** The part that follows it. */
  part: Part;
  /** Orders the edges of one instant: ends from the inside out, and then starts from the outside in. */
  rank: number;
}

/** The instants at which one part gives way to another. Threads overlap, so with several no phase is told apart. */
function edgesOf(timeline: Timeline, phases: Headline['phases']): Edge[] {
  const { labels, label, parent, depth, event, startUs, coveredUs, trackEnds } = timeline;
  const isAlone = timeline.threadNames.length === 0;
  const parts = labels.map(({ name, phase }): Part => {
    if (name === WRITES_TRACE || (isAlone && name === STALL_EVENT)) return 'tracing';
    return isAlone && phase && phases[phase] ? phase : 'other';
  });
  const edges: Edge[] = [];
  for (let node = 0, end = isAlone ? (trackEnds[0] ?? 0) : label.length; node < end; node++) {
    const [part, outer] = [parts[label[node]!]!, parts[label[parent[node]!]!] ?? 'other'];
    if (part === outer || coveredUs[node] === 0) continue;
    const atUs = startUs[event[node]!]!;
    edges.push(
      { atUs, part, rank: depth[node]! },
      { atUs: atUs + coveredUs[node]!, part: outer, rank: -1 - depth[node]! },
    );
  }
  return edges.sort((a, b) => a.atUs - b.atUs || a.rank - b.rank);
}

/**
 * Moves a later compile's events onto the timed compile's clock, so that no view can contradict the unit's own figures.
 * Each phase is stretched evenly to the length that it had there, and the time of tracing is taken out.
 */
export function fitTimeline(timeline: Timeline, ownStartUs: number, headline: Headline): Timeline {
  const { event, startUs, durUs, coveredUs } = timeline;
  const lastUs = startUs.reduce((last, atUs, at) => Math.max(last, atUs + durUs[at]!), ownStartUs);
  const edges = [{ atUs: ownStartUs, part: 'other' as const }, ...edgesOf(timeline, headline.phases)];
  const lengths = edges.map(({ atUs }, at) => (edges[at + 1]?.atUs ?? lastUs) - atUs);
  const ownUs = new Map<Part, number>();
  edges.forEach(({ part }, at) => ownUs.set(part, (ownUs.get(part) ?? 0) + lengths[at]!));

  const phases = [...ownUs].filter(
    (entry): entry is [Phase, number] => entry[0] in headline.phases && entry[1] > 0,
  );
  const restUs = phases.reduce((rest, [phase]) => rest - headline.phases[phase]!, headline.wallUs);
  const factors = new Map<Part, number>(phases.map(([phase, us]) => [phase, headline.phases[phase]! / us]));
  // Beside phases, the rest also holds the compiler's exit, which comes after the last event.
  factors.set(
    'other',
    Math.min(Math.max(0, restUs) / (ownUs.get('other') || 1), phases.length > 0 ? 1 : Infinity),
  );

  const slopes = edges.map(({ part }) => factors.get(part) ?? 0);
  const places = [headline.startUs];
  lengths.forEach((us, at) => places.push(places[at]! + us * slopes[at]!));
  const place = (us: number): number => {
    let [from, to] = [0, edges.length];
    while (to - from > 1) {
      const middle = (from + to) >> 1;
      if (edges[middle]!.atUs <= us) from = middle;
      else to = middle;
    }
    const atUs = Math.round(places[from]! + Math.max(0, us - edges[from]!.atUs) * slopes[from]!);
    return Math.min(atUs, headline.startUs + headline.wallUs);
  };

  const fitted = startUs.map(place);
  return {
    ...timeline,
    startUs: fitted,
    durUs: durUs.map((us, at) => place(startUs[at]! + us) - fitted[at]!),
    coveredUs: coveredUs.map((us, node) => place(startUs[event[node]!]! + us) - fitted[event[node]!]!),
    untraced: timeline.untraced.map((rest) => ({
      ...rest,
      totalUs: Math.round(rest.totalUs * factors.get('other')!),
    })),
  };
}
