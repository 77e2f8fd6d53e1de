import { PAUSE_EVENTS, PHASE_LABELS } from '../../shared/vocabulary';
import { type Label, NO_FUNCTION, type Timeline } from '../session/timeline';
import { addTimeline } from '../session/timeline-rows';
import type { UnitRows } from '../session/unit-rows';
import { fitTimeline } from './fit-timeline';
import type { FinishedCompile, Headline } from './toolchain';

type Place = { at_us: number; phase_label: string; pass: string | null; function_id: number | null };
type Window = NonNullable<FinishedCompile['peakWindow']>;

export function storeTimeline(rows: UnitRows, own: Timeline, compile: FinishedCompile): void {
  const { headline, peakWindow } = compile;
  const timeline = headline ? fitTimeline(own, compile.startUs, headline) : own;
  addTimeline(rows, timeline, {
    shortestSpanUs: compile.keepsEveryEvent ? 0 : undefined,
    countsUses: !compile.tracesAgain,
  });
  if (headline?.peak) rows.add('peak_places', placeHeadlinePeak(timeline, headline.peak));
  else if (!headline && peakWindow) rows.add('peak_places', placePeak(timeline, peakWindow));
}

/** A fitted timeline is too rough to name a pass at an instant, so only the timed compile's own does. */
function placeHeadlinePeak(
  timeline: Timeline,
  { atUs, phase, pass, symbol }: NonNullable<Headline['peak']>,
): Place {
  if (phase === null) return placePeak(timeline, { fromUs: -Infinity, toUs: atUs });
  const id = symbol === null ? -1 : timeline.symbols.indexOf(timeline.strings.encode(symbol));
  return { at_us: atUs, phase_label: phase, pass, function_id: id < 0 ? null : id };
}

/** A track's first node, and the one after its last. */
type Nodes = [first: number, end: number];

interface Activity {
  /** That of the innermost event at the instant of the sample. A thread that only waits has none. */
  phase: Label['phase'];
  /** The innermost pass that ran all the time from the sample before. */
  pass: string | null;
  functionId: number;
  /** The innermost event that belongs to no phase, other than the root. */
  other?: string;
}

/** The nodes that run at an instant, outermost first. A track lists its nodes from the last to end to the first. */
function nodesAt({ event, parent, startUs, durUs }: Timeline, [first, end]: Nodes, atUs: number): number[] {
  const endOf = (node: number): number => startUs[event[node]!]! + durUs[event[node]!]!;
  let [from, to] = [first, end];
  while (from < to) {
    const middle = (from + to) >> 1;
    if (endOf(middle) >= atUs) from = middle + 1;
    else to = middle;
  }
  const around: number[] = [];
  for (let node = from - 1; node >= first; node = parent[node]!)
    if (startUs[event[node]!]! <= atUs) around.push(node);
  return around.reverse();
}

function activityOn(timeline: Timeline, track: Nodes, { fromUs, toUs }: Window): Activity {
  const activity: Activity = { phase: null, pass: null, functionId: NO_FUNCTION };
  for (const node of nodesAt(timeline, track, toUs)) {
    const startUs = timeline.startUs[timeline.event[node]!]!;
    const { name, category, phase } = timeline.labels[timeline.label[node]!]!;
    if (PAUSE_EVENTS.includes(name)) continue;
    activity.phase = phase;
    if (phase === null && category === 'other' && timeline.depth[node]! > 0) activity.other = name;
    if (phase === null || startUs > fromUs || category === 'group' || name === 'Frontend') continue;
    activity.pass = name;
    activity.functionId = timeline.functionId[node]!;
  }
  return activity;
}

/**
 * Memory rose somewhere between two samples, so a pass is named only if it ran throughout, and alone.
 * Otherwise the place is the phase, or the phases of the threads that were at work.
 */
export function placePeak(timeline: Timeline, window: Window): Place {
  const { trackEnds, labels, label, event, startUs } = timeline;
  const tracks = Array.from(trackEnds, (end, track): Nodes => [trackEnds[track - 1] ?? 0, end]).filter(
    ([first, end]) => first < end && labels[label[first]!]!.category !== 'include',
  );
  const activities = tracks.map((track) => activityOn(timeline, track, window));
  const busy = activities.filter(({ phase }) => phase !== null);
  const phases = [...new Set(busy.map(({ phase }) => PHASE_LABELS[phase!]))].sort();
  const hasPhase = (isWanted: (fromUs: number) => boolean): boolean =>
    label.some(
      (own, node) =>
        labels[own]!.phase !== null &&
        labels[own]!.category !== 'include' &&
        isWanted(startUs[event[node]!]!),
    );
  const between = (): string => {
    if (!hasPhase((fromUs) => fromUs <= window.toUs)) return 'Start-up';
    return hasPhase((fromUs) => fromUs > window.toUs) ? 'Between phases' : 'Output and exit';
  };
  const { pass = null, functionId = NO_FUNCTION } = busy.length === 1 ? busy[0]! : {};
  return {
    at_us: window.toUs,
    phase_label: phases.join(', ') || (activities[0]?.other ?? between()),
    pass,
    function_id: functionId === NO_FUNCTION ? null : functionId,
  };
}
