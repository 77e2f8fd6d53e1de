import { CATEGORY_LABELS, type Category, type Phase, TIME_REPORT_STEP_US } from '../../../shared/vocabulary';
import { type GccTimer, type GccTimeReport, readGccTimeReport } from '../../formats/gcc-time-report';
import { callPathId } from '../../session/call-paths';
import type { UnitRows } from '../../session/unit-rows';
import { linesOf } from '../compiler-files';
import type { FinishedCompile } from '../toolchain';

const CATEGORY_PATTERNS: [Category, RegExp][] = [
  ['template', /^(template instantiation|constraint )/],
  [
    'frontend',
    /^(preprocessing|lexical analysis|parser\b|constant expression|name lookup|overload res|module |PCH )/,
  ],
  [
    'analysis',
    /^(df |alias |dominance |tree PTA$|register (scan|information)$|loop analysis$|tree operand scan$)/,
  ],
  [
    'other',
    /^(phase |garbage collection|dump files|plugin |rest of compilation|unaccounted |varconst|initialize rtl|symout)/,
  ],
];

const categoryOf = (name: string): Category =>
  CATEGORY_PATTERNS.find(([, pattern]) => pattern.test(name))?.[0] ?? 'pass';

const PHASE_ROWS: [Phase, RegExp][] = [
  ['frontend', /^phase (parsing|lang\. deferred|late parsing cleanups)$/],
  ['optimizer_and_backend', /^phase opt and generate$/],
];

/** Some hosts print user time alone. */
const timeOf = ({ wallUs, userUs }: GccTimer): number => wallUs ?? userUs ?? 0;

const timeOfAll = (timers: GccTimer[]): number => timers.reduce((us, timer) => us + timeOf(timer), 0);

const heapOfAll = (timers: GccTimer[]): number | null =>
  timers.some(({ heapBytes }) => heapBytes === null)
    ? null
    : timers.reduce((bytes, { heapBytes }) => bytes + heapBytes!, 0);

/** Asks for the clock of resources/launcher/gcc-clock.h. */
export const FAST_CLOCK_ENV = { PASSLIGHT_FAST_CLOCK: '1' };
const FAST_CLOCK_RATE = 100;

/** A gcc that is linked statically, or that reads another clock, does not get it. */
const ranOnFastClock = ({ userUs, systemUs, wallUs }: GccTimer): boolean =>
  userUs === 0 && wallUs !== null && wallUs > 0 && systemUs === 3 * wallUs;

/** Gives the step in which the times were read. */
export function readTimeReport(compile: FinishedCompile, rows: UnitRows): number {
  const report = readGccTimeReport(linesOf(compile.logFile));
  if (!report?.total) throw new Error('gcc printed no time report');
  const rate = ranOnFastClock(report.total) ? FAST_CLOCK_RATE : 1;
  const factor = (compile.headline ? compile.headline.wallUs / compile.wallUs : 1) / rate;
  const fit = (timer: GccTimer): GccTimer => ({ ...timer, wallUs: Math.floor(timeOf(timer) * factor) });
  storeTimeReport(rows, {
    ...report,
    timers: report.timers.map(fit),
    phases: report.phases.map(fit),
    total: fit(report.total),
  });
  if (report.total.heapBytes !== null)
    rows.addCounter('memory.arena_bytes', null, report.total.heapBytes, 'reported');
  return TIME_REPORT_STEP_US / rate;
}

export function storeTimeReport(rows: UnitRows, { timers: listed, phases, total }: GccTimeReport): void {
  // Phases divide the same time as timers do, so they stand in only where the report ends before those.
  const timers = listed.length === 0 && !total ? phases : listed;
  for (const timer of timers) {
    const { name, heapBytes } = timer;
    const us = timeOf(timer);
    const row = { name, category: categoryOf(name), self_us: us, memory_bytes: heapBytes };
    rows.add('spans', { ...row, thread: 0, depth: 0, dur_us: us });
    rows.add('pass_totals', { ...row, thread: 0, total_us: us });
    rows.add('unit_passes', { ...row, total_us: us });
  }
  for (const [phase, pattern] of PHASE_ROWS) {
    const parts = phases.filter(({ name }) => pattern.test(name));
    if (parts.length > 0) rows.add('unit_phases', { phase, dur_us: timeOfAll(parts) });
  }
  addCallPaths(rows, timers, total);
}

/** The report is flat, so the flame groups its rows by category under gcc's own total. */
function addCallPaths(rows: UnitRows, timers: GccTimer[], total: GccTimer | null): void {
  const add = (
    parent: number | null,
    category: Category,
    name: string,
    [self_us, total_us]: [self: number, total: number],
    memory_bytes: number | null,
  ): number => {
    const path = callPathId(parent, name);
    rows.add('call_paths', { path, parent, name, category, self_us, total_us, memory_bytes });
    return path;
  };
  // Tiny rows are hidden and the rest are rounded, so they can miss the total either way.
  const listedUs = timeOfAll(timers);
  const wholeUs = Math.max(total ? timeOf(total) : 0, listedUs);
  const root = add(null, 'other', 'gcc', [wholeUs - listedUs, wholeUs], heapOfAll(total ? [total] : timers));
  for (const category of new Set(timers.map(({ name }) => categoryOf(name)))) {
    const members = timers.filter(({ name }) => categoryOf(name) === category);
    const name = `${CATEGORY_LABELS[category]} timers`;
    const group = add(root, category, name, [0, timeOfAll(members)], heapOfAll(members));
    for (const timer of members)
      add(group, category, timer.name, [timeOf(timer), timeOf(timer)], timer.heapBytes);
  }
}
