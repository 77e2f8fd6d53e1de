import { ignoreDamage, type LogReader, type OnDamage, readReports, secondsToUs } from './log-reader';

/** A column that the report does not print is null. */
export interface GccTimer {
  name: string;
  userUs: number | null;
  systemUs: number | null;
  wallUs: number | null;
  /** Bytes allocated from the collected heap while the timer ran. */
  heapBytes: number | null;
}

/** `phases` divide the total one way, and `timers` divide it another. */
export interface GccTimeReport {
  line: number;
  phases: GccTimer[];
  timers: GccTimer[];
  /** These repeat time that other rows hold. */
  overlapping: GccTimer[];
  /** Null in a report that is cut short. */
  total: GccTimer | null;
}

type TimeColumn = 'userUs' | 'systemUs' | 'wallUs';

export const GCC_REPORT_HEADING = /^\s*Time variable\s.*\bwall\b/;
const HEADING = /^(?:time\s+variable\s+(?:usr|wall)\b|execution\s+times\s+\(seconds\)$)/i;

const OVERLAPPING = /^(\||`-|callgraph functions expansion$|callgraph ipa passes$)/;

const COLUMNS: Record<string, TimeColumn> = { usr: 'userUs', sys: 'systemUs', wall: 'wallUs' };
const COLUMN_NAME = /usr|sys|wall/g;
const PERCENTAGE = /\(\s*\d+%\)/g;
const CELLS = /^((?: ?\d{1,9}\.\d\d){1,3})(?: (\d{1,15}) ?([kMG]?)B?)?$/;
const LONGEST_ROW = 300;

const columnsIn = (text: string): TimeColumn[] =>
  (text.toLowerCase().match(COLUMN_NAME) ?? []).map((name) => COLUMNS[name]!);

/** Reads `-ftime-report` in the layouts of gcc 4 and later. */
export class GccTimeReportReader implements LogReader<GccTimeReport> {
  private readonly reports: GccTimeReport[] = [];
  private open: GccTimeReport | null = null;
  private columns: TimeColumn[] = [];

  constructor(private readonly onDamage: OnDamage) {}

  read(line: string, lineNumber: number): void {
    if (line.length > LONGEST_ROW) return;
    if (HEADING.test(line.trimStart())) {
      this.open = { line: lineNumber, phases: [], timers: [], overlapping: [], total: null };
      this.reports.push(this.open);
      this.columns = columnsIn(line);
      return;
    }
    const timer = this.open || (this.reports.length > 0 && line.includes('TOTAL')) ? this.rowIn(line) : null;
    const { open } = this;
    if (!timer && open && line.includes('%)'))
      this.onDamage(lineNumber, "a row of gcc's time report cannot be read, and is left out");
    if (!timer) return;
    if (!open) {
      if (timer.name === 'TOTAL') this.dropInterleaved(lineNumber);
    } else if (timer.name === 'TOTAL') [open.total, this.open] = [timer, null];
    else if (OVERLAPPING.test(timer.name)) open.overlapping.push(timer);
    else (timer.name.startsWith('phase ') ? open.phases : open.timers).push(timer);
  }

  finish(): GccTimeReport[] {
    for (const { line, total } of this.reports)
      if (!total) this.onDamage(line, "gcc's time report ends without its TOTAL");
    return this.reports.filter(({ phases, timers, total }) => total || phases.length + timers.length > 0);
  }

  private rowIn(line: string): GccTimer | null {
    const colon = line.lastIndexOf(':');
    if (colon < 0) return null;
    const rest = line.slice(colon + 1);
    const bare = rest.replace(PERCENTAGE, ' ').replace(/usr|sys|wall|ggc/g, ' ');
    const [, times, size, scale] = CELLS.exec(bare.replace(/\s+/g, ' ').trim()) ?? [];
    const name = line.slice(0, colon).trim().replace(/\s+/g, ' ');
    if (times === undefined || (name !== 'TOTAL' && !rest.includes('%'))) return null;
    // Up to gcc 7 each row labels its own cells, and TOTAL has those of the rows above it.
    const labelled = columnsIn(rest);
    if (labelled.length > 0) this.columns = labelled;
    const seconds = times.match(/\d+\.\d\d/g)!;
    if (seconds.length !== this.columns.length) return null;
    const heapBytes =
      size === undefined ? null : Number(size) * (scale ? 1024 ** ('kMG'.indexOf(scale) + 1) : 1);
    const timer: GccTimer = { name, userUs: null, systemUs: null, wallUs: null, heapBytes };
    this.columns.forEach((column, index) => (timer[column] = secondsToUs(seconds[index]!)));
    return timer;
  }

  /** A TOTAL too many closes a report into which another broke, so the rows of both belong to neither. */
  private dropInterleaved(lineNumber: number): void {
    const first = this.reports.findLastIndex(({ total }) => !total);
    if (first < 0) return;
    this.onDamage(
      this.reports[first]!.line,
      `the time reports of several gcc runs are mixed up to line ${lineNumber}, and are left out (build with make -O or Ninja)`,
    );
    this.reports.length = first;
  }
}

/** The first complete report from among other output. */
export const readGccTimeReport = (lines: Iterable<string>): GccTimeReport | null =>
  readReports(new GccTimeReportReader(ignoreDamage), lines).find(({ total }) => total) ?? null;
