import { type Phase, STALL_EVENT } from '../../shared/vocabulary';
import type { Timeline } from '../session/timeline';
import type { Headline } from './toolchain';

/** In these rustc names the keys of its profile and writes its trace, which can take longer than the compile itself. */
const OF_TRACING = ['self_profile_alloc_query_strings', 'llvm_dump_timing_file'];

/** What a stretch of time is fitted as. `tracing` is work that the timed compile did not do. */
type Part = Phase | 'tracing' | 'other';

interface Edge {
  atUs: number;
  /** The part that follows it. */
  part: Part;
  /** Orders the edges of one instant: ends from the inside out, and then starts from the outside in. */
  rank: number;
}

const inOrder = (a: Pick<Edge, 'atUs' | 'rank'>, b: typeof a): number => a.atUs - b.atUs || a.rank - b.rank;

const isAlone = ({ threadNames }: Timeline): boolean => threadNames.length === 0;

/** By node, 1 for the work of tracing and all inside it. One of several threads may stall while the rest go on. */
function tracingNodes(timeline: Timeline): Uint8Array {
  const { labels, label, parent } = timeline;
  const isOwn = labels.map(
    ({ name }) => OF_TRACING.includes(name) || (isAlone(timeline) && name === STALL_EVENT),
  );
  const marks = new Uint8Array(label.length);
  // A node comes after its parent.
  label.forEach((own, node) => (marks[node] = isOwn[own] ? 1 : (marks[parent[node]!] ?? 0)));
  return marks;
}

/** The instants at which one part of a single thread gives way to another. */
function edgesOfThread(timeline: Timeline, isTracing: Uint8Array, phases: Headline['phases']): Edge[] {
  const { labels, label, parent, depth, event, startUs, coveredUs, trackEnds } = timeline;
  const parts = labels.map(({ phase }): Part => (phase && phases[phase] ? phase : 'other'));
  const partOf = (node: number): Part => (isTracing[node] ? 'tracing' : (parts[label[node]!] ?? 'other'));
  const edges: Edge[] = [];
  for (let node = 0; node < (trackEnds[0] ?? 0); node++) {
    const [part, outer] = [partOf(node), partOf(parent[node]!)];
    if (part === outer || coveredUs[node] === 0) continue;
    const atUs = startUs[event[node]!]!;
    edges.push(
      { atUs, part, rank: depth[node]! },
      { atUs: atUs + coveredUs[node]!, part: outer, rank: -1 - depth[node]! },
    );
  }
  return edges.sort(inOrder);
}

/** Threads overlap, so no phase is told apart. Tracing makes the compile longer only while no other thread works. */
function edgesOfThreads(timeline: Timeline, isTracing: Uint8Array): Edge[] {
  const { labels, label, parent, event, startUs, coveredUs } = timeline;
  const doing = (node: number): 'tracing' | 'working' | null =>
    isTracing[node] ? 'tracing' : labels[label[node]!]?.phase ? 'working' : null;
  const changes: { atUs: number; rank: 1 | -1; what: 'tracing' | 'working' }[] = [];
  for (let node = 0; node < label.length; node++) {
    const what = doing(node);
    if (!what || what === doing(parent[node]!) || coveredUs[node] === 0) continue;
    const atUs = startUs[event[node]!]!;
    changes.push({ atUs, rank: 1, what }, { atUs: atUs + coveredUs[node]!, rank: -1, what });
  }
  const threads = { tracing: 0, working: 0 };
  return changes
    .sort(inOrder)
    .map(({ atUs, rank, what }): Edge => {
      threads[what] += rank;
      return { atUs, rank, part: threads.tracing > 0 && threads.working === 0 ? 'tracing' : 'other' };
    })
    .filter(({ part }, at, edges) => part !== edges[at - 1]?.part);
}

/**
 * Moves a later compile's events onto the timed compile's clock, so that no view can contradict the unit's own figures.
 * Each phase is stretched evenly to the length that it had there, and the time of tracing is taken out.
 */
export function fitTimeline(timeline: Timeline, ownStartUs: number, headline: Headline): Timeline {
  const { event, startUs, durUs, coveredUs } = timeline;
  const lastUs = startUs.reduce((last, atUs, at) => Math.max(last, atUs + durUs[at]!), ownStartUs);
  const isTracing = tracingNodes(timeline);
  const edges = [
    { atUs: ownStartUs, part: 'other' as const },
    ...(isAlone(timeline)
      ? edgesOfThread(timeline, isTracing, headline.phases)
      : edgesOfThreads(timeline, isTracing)),
  ];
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
  const lengthsUs = durUs.map((us, at) => place(startUs[at]! + us) - fitted[at]!);
  // Beside a thread that works, the timed compile only waited.
  isTracing.forEach((isOwn, node) => isOwn && (lengthsUs[event[node]!] = 0));
  return {
    ...timeline,
    startUs: fitted,
    durUs: lengthsUs,
    coveredUs: coveredUs.map((us, node) =>
      isTracing[node] ? 0 : place(startUs[event[node]!]! + us) - fitted[event[node]!]!,
    ),
    untraced: timeline.untraced.map((rest) => ({
      ...rest,
      totalUs: Math.round(rest.totalUs * factors.get('other')!),
    })),
  };
}
