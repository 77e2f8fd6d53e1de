import { CATEGORY_LABELS, type Category, type Phase } from '../../../shared/vocabulary';
import { type GccTimer, type GccTimeReport, readGccTimeReport } from '../../formats/gcc-time-report';

import { callPathId } from '../../session/call-paths';
import type { UnitRows } from '../../session/unit-rows';
import { linesOf } from '../compiler-files';
import type { Reader } from '../toolchain';

const CATEGORY_PATTERNS: [Category, RegExp][] = [
  ['template', /^(template instantiation|constraint )/],
  [
    'frontend',
    /^(preprocessing|lexical analysis|parser |constant expression|name lookup|overload res|module |PCH )/,
  ],
  [
    'analysis',
    /^(df |alias |dominance |tree PTA$|register (scan|information)$|loop analysis$|tree operand scan$)/,
  ],
  [
    'other',
    /^(garbage collection|dump files|plugin |rest of compilation|unaccounted |varconst|initialize rtl|symout)/,
  ],
];

const categoryOf = (name: string): Category =>
  CATEGORY_PATTERNS.find(([, pattern]) => pattern.test(name))?.[0] ?? 'pass';

const PHASE_ROWS: [Phase, RegExp][] = [
  ['frontend', /^phase (parsing|lang\. deferred|late parsing cleanups)$/],
  ['optimizer_and_backend', /^phase opt and generate$/],
];

const sum = (timers: GccTimer[], key: 'wallUs' | 'heapBytes'): number =>
  timers.reduce((total, timer) => total + timer[key], 0);

export const readTimeReport: Reader = (compile, rows) => {
  const report = readGccTimeReport(linesOf(compile.logFile));
  if (!report) throw new Error('gcc printed no time report');

  for (const { name, wallUs, heapBytes } of report.timers) {
    const timer = { name, category: categoryOf(name), self_us: wallUs, memory_bytes: heapBytes };
    rows.add('spans', { ...timer, thread: 0, depth: 0, dur_us: wallUs });
    rows.add('pass_totals', { ...timer, thread: 0, total_us: wallUs });
    rows.add('unit_passes', { ...timer, total_us: wallUs });
  }
  for (const [phase, pattern] of PHASE_ROWS) {
    const parts = report.phases.filter(({ name }) => pattern.test(name));
    if (parts.length > 0) rows.add('unit_phases', { phase, dur_us: sum(parts, 'wallUs') });
  }
  addCallPaths(rows, report);
  rows.addCounter('memory.arena_bytes', null, report.total.heapBytes, 'reported');
  return [];
};

/** The report is flat, so the flame groups its rows by category under gcc's own total. */
function addCallPaths(rows: UnitRows, { timers, total }: GccTimeReport): void {
  const add = (parent: number | null, category: Category, timer: GccTimer, selfUs: number): number => {
    const { name, wallUs: total_us, heapBytes: memory_bytes } = timer;
    const path = callPathId(parent, name);
    rows.add('call_paths', { path, parent, name, category, self_us: selfUs, total_us, memory_bytes });
    return path;
  };
  // Tiny rows are hidden and the rest are rounded, so they can miss the total either way.
  const listedUs = sum(timers, 'wallUs');
  const wallUs = Math.max(total.wallUs, listedUs);
  const root = add(null, 'other', { ...total, name: 'gcc', wallUs }, wallUs - listedUs);
  for (const category of new Set(timers.map(({ name }) => categoryOf(name)))) {
    const members = timers.filter(({ name }) => categoryOf(name) === category);
    const name = `${CATEGORY_LABELS[category]} timers`;
    const group = add(
      root,
      category,
      { name, wallUs: sum(members, 'wallUs'), heapBytes: sum(members, 'heapBytes') },
      0,
    );
    for (const timer of members) add(group, category, timer, timer.wallUs);
  }
}
