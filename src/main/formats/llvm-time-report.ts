import { ignoreDamage, type LogReader, type OnDamage, readReports, secondsToUs } from './log-reader';

/** A column that the table does not print is null. */
export interface LlvmTimer {
  name: string;
  wallUs: number;
  cpuUs: number | null;
  /** The net change of allocated memory, which comes with `-track-memory`. */
  netBytes: number | null;
  instructions: number | null;
}

export interface LlvmTimerTable {
  line: number;
  title: string;
  timers: LlvmTimer[];
  /** Null in a table that is cut short. */
  total: LlvmTimer | null;
}

export const LLVM_RULE = /^===-+===$/;
const COLUMN = /User Time|System Time|User\+System|Wall Time|Mem|Instr/g;
const TIME_CELL = /(?:(\d{1,9}\.\d+) ?\( ?[\d.]+%\)|-----) /y;
const COUNT_CELL = /(-?\d{1,19}) /y;

/** Reads the tables of `-ftime-report` and `-time-passes`. */
export class LlvmTimeReportReader implements LogReader<LlvmTimerTable> {
  private readonly tables: LlvmTimerTable[] = [];
  private open: LlvmTimerTable | null = null;
  private columns: string[] = [];
  private heading: { line: number; title: string } | null = null;
  private previous = '';

  constructor(private readonly onDamage: OnDamage) {}

  read(raw: string, lineNumber: number): void {
    const line = raw.trimStart();
    if (line === '') return;
    if (LLVM_RULE.test(line)) {
      const title = this.previous.replace(/\s+/g, ' ').replace(/^\.\.\. | \.\.\.$/g, '');
      [this.heading, this.open] = [{ line: Math.max(1, lineNumber - 1), title }, null];
    } else if (this.heading && /^--.*---\s?Name\s?---$/.test(line)) {
      this.tables.push((this.open = { ...this.heading, timers: [], total: null }));
      this.columns = line.replace(/\s+/g, ' ').match(COLUMN) ?? [];
      this.heading = null;
    } else if (this.open) {
      const timer = this.rowIn(line.replace(/\s+/g, ' '));
      if (timer?.name === 'Total') [this.open.total, this.open] = [timer, null];
      else if (timer) this.open.timers.push(timer);
      else if (line.includes('%)'))
        this.onDamage(lineNumber, "a row of LLVM's timers cannot be read, and is left out");
    }
    this.previous = line;
  }

  finish(): LlvmTimerTable[] {
    for (const { line, total } of this.tables)
      if (!total) this.onDamage(line, "a table of LLVM's timers ends without its Total");
    return this.tables.filter(({ timers }) => timers.length > 0);
  }

  private rowIn(line: string): LlvmTimer | null {
    const cells = new Map<string, number>();
    let at = 0;
    for (const column of this.columns) {
      const isCount = column === 'Mem' || column === 'Instr';
      const cell = isCount ? COUNT_CELL : TIME_CELL;
      cell.lastIndex = at;
      const match = cell.exec(line);
      if (!match) return null;
      // Dashes stand for a time in a column whose total is under 0.1 µs.
      cells.set(column, isCount ? Number(match[1]) : secondsToUs(match[1] ?? 0));
      at = cell.lastIndex;
    }
    const wallUs = cells.get('Wall Time');
    if (wallUs === undefined) return null;
    return {
      name: line.slice(at),
      wallUs,
      cpuUs: cells.get('User+System') ?? null,
      netBytes: cells.get('Mem') ?? null,
      instructions: cells.get('Instr') ?? null,
    };
  }
}

export const readLlvmTimerTables = (lines: Iterable<string>): LlvmTimerTable[] =>
  readReports(new LlvmTimeReportReader(ignoreDamage), lines);
