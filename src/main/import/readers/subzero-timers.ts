import { MAX_NESTING, nestedTooDeep } from '../../formats/limits';
import { EACH_FUNCTION, type SubzeroDump, WHOLE_RUN } from '../../formats/subzero-log';
import type { Label } from '../../session/timeline';
import {
  addFlame,
  addPassTotals,
  addSpans,
  addUnitPasses,
  sumByName,
  type Timer,
  totalOf,
  WHOLE_UNIT,
} from '../../session/timer-totals';
import type { UnitRows } from '../../session/unit-rows';
import { TOTALS_ONLY } from './log-source';
import type { UnitDraft } from './unit-draft';

const MAIN = 'szmain';

function labelOf(name: string): Label {
  // The main timer and those of the queues measure waiting, which is no phase of the work.
  if (name === MAIN || /^q(Trans|Emit)(Push|Pop)$/.test(name))
    return { name, category: 'other', phase: null };
  if (/^(parse|llvmConvert$)/.test(name)) return { name, category: 'frontend', phase: 'frontend' };
  const isGroup = /^(translate|translateFunctions|O2|Om1)$/.test(name);
  return { name, category: isGroup ? 'group' : 'pass', phase: 'backend' };
}

interface Timers {
  tree: Timer[];
  sums: Timer[];
}

/** The cumulative table gives the tree, and the flat one the self times. Both describe the same time. */
function timersOf({ cumulative, flat, updates }: SubzeroDump): Timers {
  const byPath = new Map<string, Timer>();
  const tree: Timer[] = [];
  const rows = cumulative.map((row) => ({ ...row, names: row.name.split('.') }));
  for (const { name: path, names, us, count } of rows.sort((a, b) => a.names.length - b.names.length)) {
    if (names.length > MAX_NESTING) throw nestedTooDeep('timers are');
    const timer: Timer = { ...labelOf(names.at(-1)!), totalUs: us, selfUs: null, count, children: [] };
    (byPath.get(names.slice(0, -1).join('.'))?.children ?? tree).push(timer);
    byPath.set(path, timer);
  }
  // In an excerpt, the rows that are missing would pass for their parent's own time.
  if (updates !== null)
    for (const timer of byPath.values()) timer.selfUs = Math.max(0, timer.totalUs! - totalOf(timer.children));

  const sums = new Map(sumByName(tree).map((sum) => [sum.name, sum]));
  for (const { name, us, count } of flat) {
    const totalUs = sums.get(name)?.totalUs ?? null;
    // Older versions list every timer, also those that never ran.
    if (us > 0 || totalUs !== null)
      sums.set(name, { ...labelOf(name), totalUs, selfUs: us, count, children: [] });
  }
  const flatTree = [...sums.values()].map((sum) => ({ ...sum, totalUs: sum.selfUs }));
  return { tree: tree.length > 0 ? tree : flatTree, sums: [...sums.values()] };
}

/** What is left of the whole run's timers, so that a function's rows and these add up to them. */
function without(whole: readonly Timer[], parts: readonly Timer[]): Timer[] {
  const less = (a: number | null, b?: number | null): number | null => a && Math.max(0, a - (b ?? 0));
  const byName = new Map(parts.map((part) => [part.name, part]));
  return whole.map((timer) => {
    const { totalUs, selfUs, count } = byName.get(timer.name) ?? {};
    return {
      ...timer,
      totalUs: less(timer.totalUs, totalUs),
      selfUs: less(timer.selfUs, selfUs),
      count: less(timer.count, count),
    };
  });
}

function addRows(
  rows: UnitRows,
  whole: Timers | undefined,
  focuses: SubzeroDump[],
  summary?: SubzeroDump,
): void {
  const functions = new Map<string, { id: number; us: number | null }>();
  for (const { name, us } of summary?.flat ?? [])
    functions.set(name, { id: functions.get(name)?.id ?? functions.size, us });
  const focused = focuses.map((dump) => {
    const timers = timersOf(dump);
    if (!functions.has(dump.title))
      functions.set(dump.title, {
        id: functions.size,
        us: dump.cumulative.length > 0 ? totalOf(timers.tree) : null,
      });
    const owner = { thread: 0, functionId: functions.get(dump.title)!.id };
    addPassTotals(rows, timers.sums, owner);
    if (!whole) addSpans(rows, timers.tree, owner);
    return timers;
  });
  for (const [symbol, { id, us }] of functions)
    rows.add('functions', { function_id: id, symbol, whole_us: us });

  const focusedSums = sumByName(focused.flatMap(({ sums }) => sums));
  const { tree, sums } = whole ?? { tree: focused.flatMap((timers) => timers.tree), sums: focusedSums };
  addUnitPasses(rows, sums);
  addFlame(rows, tree);
  if (!whole) return;
  addSpans(rows, tree, WHOLE_UNIT);
  addPassTotals(rows, without(sums, focusedSums), WHOLE_UNIT);
}

export function addSubzeroTimers(unit: UnitDraft, all: readonly SubzeroDump[]): void {
  const dumps = all.filter(({ cumulative, flat }) => cumulative.length + flat.length > 0);
  if (dumps.length === 0) return;
  const wholeDump = dumps.find(({ title }) => title === WHOLE_RUN);
  const summary = dumps.find(({ title }) => title === EACH_FUNCTION);
  const focuses = dumps.filter((dump) => dump !== wholeDump && dump !== summary);
  const whole = wholeDump && timersOf(wholeDump);
  unit.timers = (rows) => addRows(rows, whole, focuses, summary);

  unit.note('timers', TOTALS_ONLY);
  if (focuses.length === 0)
    unit.facts.wallUs = wholeDump?.cumulative.find(({ name }) => name === MAIN)?.us ?? null;
  else
    unit.note(
      'timers',
      whole
        ? "-timing-focus resets Subzero's timers at the function, so the totals can miss what came before it. Run -timing alone for the whole."
        : 'These timers cover only the functions that -timing-focus names.',
    );
  if (wholeDump?.cumulative.length && whole!.tree.length > 1)
    unit.note(
      'timers',
      "Subzero's timers are added over its threads, so they can exceed its wall time. qTransPop and its like are waits.",
    );
}
