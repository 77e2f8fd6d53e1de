import type { Category, Phase } from '../../shared/vocabulary';
import { type Nesting, NO_PARENT } from '../formats/nesting';
import { callPathId } from './call-paths';
import { addHeaders } from './header-rows';
import { addTemplates } from './template-rows';
import type { UnitRows } from './unit-rows';

export const SHORTEST_SPAN_US = 50;
export const NO_FUNCTION = -1;

export interface Label {
  name: string;
  category: Category;
  phase: Phase | null;
}

/** One thread's events, or its includes. `label` and `functionId` are given for each node. */
export interface Track extends Nesting {
  thread: number;
  label: Int32Array;
  functionId: Int32Array;
}

export interface Timeline {
  labels: Label[];
  /** By function id. */
  symbols: string[];
  tracks: Track[];
  startUs(event: number): number;
  durUs(event: number): number;
  detail(event: number): string | null;
  /** What an event allocated, less the events inside it. Null if the compiler does not say. */
  ownBytes: ((event: number) => number) | null;
  /** An event's own figure for memory, which is no sum of others. Only spans keep it. */
  spanBytes?: (event: number) => number | undefined;
  /** By thread, where the trace has more than one. */
  threadNames: (string | null)[];
  /** What the compiler counted in its totals but left out of the trace as too short. */
  untraced: { label: Label; count: number; totalUs: number }[];
}

interface Sums {
  count: number;
  self_us: number;
  total_us: number;
}

/** The events of one label on one function. */
type Group = Sums & { label: number; functionId: number; memory_bytes: number | null };

const noSums = (): Sums => ({ count: 0, self_us: 0, total_us: 0 });

interface FunctionTimes {
  optimizerUs: number;
  backendUs: number;
  /** Time in neither of those phases, which only an imported trace has. */
  otherUs: number | null;
  hasBody: boolean;
}

/**
 * Every event goes into the totals and the call paths; only the longer ones are kept as spans.
 * Rows are written out field by field, since a spread costs V8 more than all the sums.
 */
export function addTimeline(rows: UnitRows, timeline: Timeline, shortestSpanUs = SHORTEST_SPAN_US): void {
  timeline.threadNames.forEach((name, thread) => rows.add('threads', { thread, name }));
  const byLabel = timeline.labels.map(noSums);
  const bytesByLabel = timeline.ownBytes && new Float64Array(byLabel.length);
  const functions = timeline.symbols.map((): FunctionTimes => ({
    optimizerUs: 0,
    backendUs: 0,
    otherUs: null,
    hasBody: false,
  }));

  const includes: { track: Track; selfUs: Float64Array }[] = [];
  for (const track of timeline.tracks.filter(({ event }) => event.length > 0)) {
    const selfUs = selfTimes(track, null);
    const totalBytes = timeline.ownBytes && sumUpward(track, timeline.ownBytes);
    addSpans(rows, timeline, track, totalBytes, shortestSpanUs);
    addCallPaths(rows, timeline, track, selfUs, totalBytes);
    if (holdsIncludes(timeline, track)) includes.push({ track, selfUs });
    else addTemplates(rows, timeline, track, selfUs);
    for (const group of sumByFunctionAndLabel(timeline, track, selfUs)) {
      const { label, functionId, memory_bytes } = group;
      addGroup(rows, track.thread, group, timeline.labels[label]!, byLabel[label]!, functions[functionId]);
      if (bytesByLabel) bytesByLabel[label]! += memory_bytes ?? 0;
    }
  }

  addHeaders(rows, timeline, includes);
  addUnitSums(rows, timeline, byLabel, bytesByLabel);
  functions.forEach(({ optimizerUs, backendUs, otherUs, hasBody }, function_id) =>
    rows.addFunction({
      function_id,
      symbol: timeline.symbols[function_id],
      function: null,
      optimizer_us: hasBody && otherUs === null ? optimizerUs : null,
      backend_us: hasBody && otherUs === null ? backendUs : null,
      whole_us: hasBody && otherUs !== null ? optimizerUs + backendUs + otherUs : null,
    }),
  );
}

const holdsIncludes = ({ labels }: Timeline, { label }: Track): boolean =>
  labels[label[0]!]!.category === 'include';

function addGroup(
  rows: UnitRows,
  thread: number,
  { functionId, count, self_us, total_us, memory_bytes }: Group,
  { name, category, phase }: Label,
  ofLabel: Sums,
  owner: FunctionTimes | undefined,
): void {
  const function_id = owner ? functionId : null;
  rows.add('pass_totals', {
    thread,
    function_id,
    name,
    category,
    phase,
    count,
    self_us: ownTime(category, self_us),
    total_us,
    memory_bytes,
  });
  ofLabel.count += count;
  ofLabel.self_us += self_us;
  ofLabel.total_us += total_us;
  if (!owner) return;
  if (phase === 'backend') owner.backendUs += self_us;
  else if (phase === 'optimizer') owner.optimizerUs += self_us;
  else owner.otherUs = (owner.otherUs ?? 0) + self_us;
  // LLVM analyses declarations too, but runs passes only on what is defined.
  owner.hasBody ||= category !== 'analysis';
}

function addUnitSums(
  rows: UnitRows,
  { labels, untraced }: Timeline,
  byLabel: Sums[],
  bytesByLabel: Float64Array | null,
): void {
  const phases = new Map<Phase, number>();
  labels.forEach(({ name, category, phase }, index) => {
    const { count, self_us, total_us } = byLabel[index]!;
    const memory_bytes = bytesByLabel?.[index];
    rows.add('unit_passes', {
      name,
      category,
      phase,
      count,
      self_us: ownTime(category, self_us),
      total_us,
      memory_bytes,
    });
    if (phase) phases.set(phase, (phases.get(phase) ?? 0) + self_us);
  });
  for (const [phase, dur_us] of phases) rows.add('unit_phases', { phase, dur_us });
  for (const { label, count, totalUs } of untraced) {
    const row = {
      name: label.name,
      category: label.category,
      phase: label.phase,
      thread: 0,
      count,
      total_us: totalUs,
    };
    rows.add('pass_totals', row);
    rows.add('unit_passes', row);
  }
}

/** Includes overlap the other events, so a sum of self times stays true only without them. */
const ownTime = (category: Category, selfUs: number): number | null =>
  category === 'include' ? null : selfUs;

function selfTimes({ parent, coveredUs }: Track, isKept: Uint8Array | null): Float64Array {
  const selfUs = coveredUs.slice();
  for (let node = 0; node < parent.length; node++) {
    if (parent[node] !== NO_PARENT && (!isKept || isKept[node])) selfUs[parent[node]!]! -= coveredUs[node]!;
  }
  return selfUs;
}

/** For each node, its own value plus those of all that it contains. */
function sumUpward({ event, parent }: Track, own: (event: number) => number): Float64Array {
  const totals = new Float64Array(event).map(own);
  for (let node = event.length - 1; node >= 0; node--)
    if (parent[node] !== NO_PARENT) totals[parent[node]!]! += totals[node]!;
  return totals;
}

function addSpans(
  rows: UnitRows,
  timeline: Timeline,
  track: Track,
  totalBytes: Float64Array | null,
  shortestUs: number,
): void {
  const isKept = new Uint8Array(track.event.length);
  // Includes are few, and their chains are told from their spans.
  const keepsAll = holdsIncludes(timeline, track);
  for (let node = 0; node < isKept.length; node++)
    isKept[node] = Number(keepsAll || timeline.durUs(track.event[node]!) >= shortestUs);
  // A dropped child's time stays with its parent, so the spans alone still add up.
  const selfUs = selfTimes(track, isKept);
  for (let node = track.event.length - 1; node >= 0; node--) {
    if (!isKept[node]) continue;
    const event = track.event[node]!;
    const { name, category } = timeline.labels[track.label[node]!]!;
    const functionId = track.functionId[node]!;
    rows.add('spans', {
      thread: track.thread,
      depth: track.depth[node],
      category,
      name,
      function_id: functionId === NO_FUNCTION ? null : functionId,
      detail: functionId === NO_FUNCTION ? timeline.detail(event) : null,
      start_us: timeline.startUs(event),
      dur_us: timeline.durUs(event),
      self_us: selfUs[node],
      memory_bytes: totalBytes?.[node] ?? timeline.spanBytes?.(event),
    });
  }
}

function sumByFunctionAndLabel(
  { labels, ownBytes }: Timeline,
  track: Track,
  selfUs: Float64Array,
): Iterable<Group> {
  const groups = new Map<number, Group>();
  const openLabels: number[] = [];
  const timesOpen = new Int32Array(labels.length);
  for (let node = 0; node < track.event.length; node++) {
    while (openLabels.length > track.depth[node]!) timesOpen[openLabels.pop()!]!--;
    const label = track.label[node]!;
    const functionId = track.functionId[node]!;
    const key = functionId * labels.length + label;
    let group = groups.get(key);
    if (!group)
      groups.set(
        key,
        (group = { label, functionId, count: 0, self_us: 0, total_us: 0, memory_bytes: ownBytes && 0 }),
      );
    if (ownBytes) group.memory_bytes! += ownBytes(track.event[node]!);
    group.count++;
    group.self_us += selfUs[node]!;
    // Time inside an event of the same name is already counted, as in clang's own totals.
    if (timesOpen[label]!++ === 0) group.total_us += track.coveredUs[node]!;
    openLabels.push(label);
  }
  return groups.values();
}

function addCallPaths(
  rows: UnitRows,
  { labels }: Timeline,
  track: Track,
  selfUs: Float64Array,
  totalBytes: Float64Array | null,
): void {
  interface CallPath {
    row: Sums & { path: number; memory_bytes: number | null };
    children: Map<number, CallPath>;
  }
  const paths: CallPath[] = [];
  const childrenAtDepth = [new Map<number, CallPath>()];
  const pathAtDepth: number[] = [];
  for (let node = 0; node < track.event.length; node++) {
    const label = labels[track.label[node]!]!;
    if (label.category === 'include') return;
    const depth = track.depth[node]!;
    let entry = childrenAtDepth[depth]!.get(track.label[node]!);
    if (!entry) {
      const parent = pathAtDepth[depth - 1] ?? null;
      const { name, category } = label;
      const path = callPathId(parent, name);
      const memory_bytes = totalBytes && 0;
      const row = { path, parent, name, category, count: 0, self_us: 0, total_us: 0, memory_bytes };
      entry = { row, children: new Map() };
      childrenAtDepth[depth]!.set(track.label[node]!, entry);
      paths.push(entry);
    }
    const { row } = entry;
    row.count++;
    row.self_us += selfUs[node]!;
    row.total_us += track.coveredUs[node]!;
    if (totalBytes) row.memory_bytes! += totalBytes[node]!;
    pathAtDepth[depth] = row.path;
    childrenAtDepth[depth + 1] = entry.children;
  }
  for (const { row } of paths) rows.add('call_paths', row);
}
