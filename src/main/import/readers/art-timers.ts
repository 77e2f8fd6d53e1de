import { type ArtRun, type TimingBlock, WHOLE_COMPILE } from '../../formats/art-log';
import type { Label } from '../../session/timeline';
import {
  addFlame,
  addPassTotals,
  addSpans,
  addUnitPasses,
  sumByName,
  type Timer,
  timerOver,
  WHOLE_UNIT,
} from '../../session/timer-totals';
import type { UnitRows } from '../../session/unit-rows';
import { TOTALS_ONLY } from './log-source';
import type { UnitDraft } from './unit-draft';

/** The main thread's timer for the time in which methods are compiled. */
const HOLDS_METHODS = /^Compile Dex File/;

const labelled = (name: string, category: Label['category']): Label => ({ name, category, phase: null });

/** A row with children is followed by a deeper one, unless pasting has lost the indentation. */
const keepsNesting = ({ rows }: TimingBlock): boolean =>
  rows.every(
    ({ exclusiveUs, totalUs, indent }, at) =>
      totalUs === exclusiveUs || (rows[at + 1]?.indent ?? Infinity) > indent,
  );

/** `dead_code_elimination$after_inlining` is one placement of a pass, which counts under its own name. */
const passOf = (label: string): string => label.split('$')[0] || label;

function treeOf(block: TimingBlock, hasMethods: boolean): Timer[] {
  const isNested = keepsNesting(block);
  const top: Timer[] = [];
  const open: { indent: number; timer: Timer }[] = [];
  for (const { label, indent, exclusiveUs, totalUs } of block.rows) {
    while (open.length > 0 && (!isNested || open.at(-1)!.indent >= indent)) open.pop();
    const isOverlapped = hasMethods && !block.isMethod && HOLDS_METHODS.test(label);
    const timer: Timer = {
      ...labelled(block.isMethod ? passOf(label) : label, isOverlapped ? 'group' : 'pass'),
      totalUs: isNested ? totalUs : exclusiveUs,
      selfUs: isOverlapped ? null : exclusiveUs,
      count: 1,
      children: [],
    };
    (open.at(-1)?.timer.children ?? top).push(timer);
    open.push({ indent, timer });
  }
  if (block.totalUs === null) return top;
  const root = block.isMethod ? labelled('Method', 'group') : labelled('dex2oat', 'other');
  return [{ ...timerOver(root, block.totalUs, top), count: 1 }];
}

function addRows(rows: UnitRows, run: ArtRun, whole: TimingBlock | undefined, methods: TimingBlock[]): void {
  const tree = whole ? treeOf(whole, methods.length > 0) : [];
  addSpans(rows, tree, WHOLE_UNIT);
  addPassTotals(rows, sumByName(tree), WHOLE_UNIT);

  const functions = new Map<string, { id: number; us: number | null }>();
  const threads = new Map<string | null, number>();
  const methodTrees = methods.flatMap((block) => {
    const { name, tid, totalUs } = block;
    const known = functions.get(name) ?? { id: functions.size, us: 0 };
    functions.set(name, {
      id: known.id,
      us: known.us === null || totalUs === null ? null : known.us + totalUs,
    });
    if (!threads.has(tid)) threads.set(tid, threads.size + (whole ? 1 : 0));
    const owner = { thread: threads.get(tid)!, functionId: known.id };
    const own = treeOf(block, true);
    addSpans(rows, own, owner);
    addPassTotals(rows, sumByName(own), owner);
    return own;
  });
  addUnitPasses(rows, sumByName([...tree, ...methodTrees]));
  addFlame(rows, whole ? tree : methodTrees);

  if (threads.size + (whole ? 1 : 0) > 1) {
    if (whole) rows.add('threads', { thread: 0, name: 'Whole run' });
    for (const [tid, thread] of threads)
      rows.add('threads', { thread, name: tid ? `Thread ${tid}` : 'Methods' });
  }
  for (const { work, method, us } of run.slowMethods)
    if (work === 'Compilation' && !functions.has(method)) functions.set(method, { id: functions.size, us });
  for (const [symbol, { id, us }] of functions)
    rows.add('functions', { function_id: id, symbol, whole_us: us });
}

export function addArtTimers(unit: UnitDraft, run: ArtRun): void {
  const whole = run.timings.find(({ name }) => name === WHOLE_COMPILE);
  const methods = run.timings.filter(({ isMethod }) => isMethod);
  const hasSlowMethods = run.slowMethods.some(({ work }) => work === 'Compilation');
  if (!whole && methods.length === 0 && !hasSlowMethods) return;
  unit.timers = (rows) => addRows(rows, run, whole, methods);

  if (whole || methods.length > 0) unit.note('timers', TOTALS_ONLY);
  if (whole && !keepsNesting(whole))
    unit.note('timers', 'The timings have lost their indentation, so only exclusive times are shown.');
  if (methods.length > 0)
    unit.note('timers', "Methods' times are added over dex2oat's threads, so they can exceed its wall time.");
  if (whole && methods.length > 0)
    unit.note(
      'timers',
      "Compile Dex File holds the methods' time, so it has no self time. Group the flame by function for their passes.",
    );
  if (hasSlowMethods && methods.length === 0)
    unit.note(
      'functions',
      'dex2oat logs only the methods that took longer than its threshold, so these are outliers and their sum is no total. Pass --dump-pass-timings for every method.',
    );
}
