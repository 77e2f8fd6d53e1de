export interface GccTimer {
  name: string;
  wallUs: number;
  /** Bytes allocated from the collected heap while the timer ran. */
  heapBytes: number;
}

/** `phases` divide the total one way, and `timers` divide it another. */
export interface GccTimeReport {
  phases: GccTimer[];
  timers: GccTimer[];
  total: GccTimer;
}

export const GCC_REPORT_HEADING = /^\s*Time variable\s.*\bwall\b/;

/** These rows repeat time that other rows hold. */
const OVERLAPPING = /^(\||`-|callgraph functions expansion$|callgraph ipa passes$)/;

/** Wall time and memory are the last two columns, whether or not usr and sys precede them. */
const LAST_COLUMNS = /(\d+\.\d+)\s+(\d+)\s*([kMG]?)B?\s*$/;
const PERCENTAGE = /\(\s*\d+%\)/g;

/** Reads the first complete `-ftime-report` of gcc 8 or later from among other output. */
export function readGccTimeReport(lines: Iterable<string>): GccTimeReport | null {
  let rows: Omit<GccTimeReport, 'total'> | null = null;
  for (const line of lines) {
    if (GCC_REPORT_HEADING.test(line)) rows = { phases: [], timers: [] };
    const colon = line.lastIndexOf(':');
    if (rows === null || colon < 0) continue;
    const [, seconds, size, scale] = LAST_COLUMNS.exec(line.slice(colon).replace(PERCENTAGE, ' ')) ?? [];
    const name = line.slice(0, colon).trim();
    if (seconds === undefined || OVERLAPPING.test(name)) continue;
    const timer = {
      name,
      wallUs: Math.round(Number(seconds) * 1e6),
      heapBytes: Number(size) * (scale ? 1024 ** ('kMG'.indexOf(scale) + 1) : 1),
    };
    if (name === 'TOTAL') return { ...rows, total: timer };
    (name.startsWith('phase ') ? rows.phases : rows.timers).push(timer);
  }
  return null;
}
