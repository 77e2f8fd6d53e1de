import { MAX_NESTING, nestedTooDeep } from '../formats/limits';
import { callPathId } from './call-paths';
import type { Label } from './timeline';
import type { UnitRows } from './unit-rows';

/** A timer of a report that has totals and no timeline. */
export interface Timer extends Label {
  totalUs: number | null;
  /** Null where it is not known, and where other rows hold the same time. */
  selfUs: number | null;
  count: number | null;
  children: Timer[];
}

export interface Owner {
  thread: number;
  functionId: number | null;
}

export const WHOLE_UNIT: Owner = { thread: 0, functionId: null };

export const totalOf = (timers: readonly Timer[]): number =>
  timers.reduce((sum, { totalUs }) => sum + (totalUs ?? 0), 0);

/** A timer whose own time is what its children leave. They are rounded, so they can pass it slightly. */
export const timerOver = (label: Label, totalUs: number, children: Timer[] = []): Timer => ({
  ...label,
  totalUs,
  selfUs: Math.max(0, totalUs - totalOf(children)),
  count: null,
  children,
});

/** A timer whose time other rows hold too, so that it takes no part in any sum. */
export const overlappingTimer = (label: Label, totalUs: number): Timer => ({
  ...timerOver(label, totalUs),
  selfUs: null,
});

/** Parents first. A stack of its own, since a report may nest deeper than calls can. */
function* walk(roots: readonly Timer[]): Generator<[timer: Timer, depth: number]> {
  const waiting = roots.map((root): [Timer, number] => [root, 0]).reverse();
  for (let next; (next = waiting.pop());) {
    const [{ children }, depth] = next;
    if (depth >= MAX_NESTING) throw nestedTooDeep('timers are');
    yield next;
    for (const child of children.toReversed()) waiting.push([child, depth + 1]);
  }
}

const plus = (a: number | null, b: number | null): number | null => (a === null ? b : a + (b ?? 0));

/** One childless timer for each name. Time inside a timer of the same name counts once. */
export function sumByName(roots: readonly Timer[]): Timer[] {
  const sums = new Map<string, Timer>();
  const open: string[] = [];
  for (const [timer, depth] of walk(roots)) {
    const key = `${timer.category} ${timer.phase} ${timer.name}`;
    let sum = sums.get(key);
    if (!sum) sums.set(key, (sum = { ...timer, totalUs: null, selfUs: null, count: null, children: [] }));
    open.length = depth;
    if (!open.includes(key)) sum.totalUs = plus(sum.totalUs, timer.totalUs);
    sum.selfUs = plus(sum.selfUs, timer.selfUs);
    sum.count = plus(sum.count, timer.count);
    open.push(key);
  }
  return [...sums.values()];
}

export function addSpans(rows: UnitRows, roots: readonly Timer[], { thread, functionId }: Owner): void {
  for (const [{ name, category, totalUs, selfUs }, depth] of walk(roots))
    rows.add('spans', {
      thread,
      depth,
      category,
      name,
      function_id: functionId,
      dur_us: totalUs,
      self_us: selfUs,
    });
}

export function addPassTotals(rows: UnitRows, sums: readonly Timer[], { thread, functionId }: Owner): void {
  for (const { name, category, phase, count, selfUs, totalUs } of sums)
    rows.add('pass_totals', {
      thread,
      function_id: functionId,
      name,
      category,
      phase,
      count,
      self_us: selfUs,
      total_us: totalUs,
    });
}

export function addUnitPasses(rows: UnitRows, sums: readonly Timer[]): void {
  for (const { name, category, phase, count, selfUs, totalUs } of sums)
    rows.add('unit_passes', { name, category, phase, count, self_us: selfUs, total_us: totalUs });
}

/** The stacks of the merged flames. The roots must not overlap. */
export function addFlame(rows: UnitRows, roots: readonly Timer[]): void {
  const paths = new Map<number, { parent: number | null; timer: Timer }>();
  const open: number[] = [];
  for (const [timer, depth] of walk(roots)) {
    const parent = open[depth - 1] ?? null;
    const path = (open[depth] = callPathId(parent, timer.name));
    const known = paths.get(path)?.timer;
    if (!known) paths.set(path, { parent, timer: { ...timer } });
    else for (const key of ['totalUs', 'selfUs', 'count'] as const) known[key] = plus(known[key], timer[key]);
  }
  for (const [path, { parent, timer }] of paths) {
    const { name, category, count, selfUs, totalUs } = timer;
    rows.add('call_paths', { path, parent, name, category, count, self_us: selfUs, total_us: totalUs });
  }
}

/** Stores a report of the whole unit. Its overlapping timers are listed, but are in no flame and no span. */
export function addTimers(rows: UnitRows, roots: readonly Timer[], overlapping: readonly Timer[] = []): void {
  const sums = sumByName([...roots, ...overlapping]);
  addSpans(rows, roots, WHOLE_UNIT);
  addPassTotals(rows, sums, WHOLE_UNIT);
  addUnitPasses(rows, sums);
  addFlame(rows, roots);
}
