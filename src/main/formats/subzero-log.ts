import { type LogReader, type OnDamage, secondsToUs } from './log-reader';

/** The rows of one function, or of `_FINAL_` or `_TOTAL_`. Sizes are in bytes. */
export interface SubzeroStatistics {
  name: string;
  values: Map<string, number>;
}

export interface SubzeroTimer {
  /** In the cumulative table, a dotted path. */
  name: string;
  us: number;
  /** Null where it is not printed, and for a timer that was still open. */
  count: number | null;
}

export interface SubzeroDump {
  line: number;
  title: string;
  cumulative: SubzeroTimer[];
  flat: SubzeroTimer[];
  /** Null in a dump that is cut short. */
  updates: number | null;
}

export interface SubzeroRun {
  line: number;
  functions: SubzeroStatistics[];
  final: SubzeroStatistics | null;
  /** The last running total, and the number of functions that it covers. */
  runningTotal: (SubzeroStatistics & { covered: number }) | null;
  dumps: SubzeroDump[];
}

export const WHOLE_RUN = 'Total across all functions';
export const EACH_FUNCTION = 'Per-function summary';

const IR_INSTRUCTIONS = 'IR Instructions';
const IR_BLOCKS = 'IR Blocks';
export const CONSTANT_POOLS = 'CPool Sizes';

const METRICS = [
  ...['Inst Count', 'Regs Saved', 'Frame Bytes', 'Spills', 'Fills', 'Spills+Fills', 'R/P Imms'],
  ...['Memory Usage', 'Cfg Memory', 'Liveness Memory', CONSTANT_POOLS],
];
const squeezed = (text: string): string => text.replace(/\s+/g, '').toLowerCase();
const METRIC_SPELLINGS = new Map(METRICS.map((metric) => [squeezed(metric), metric]));

const SIZED_NAME = /\(i=(\d{1,15}):b=(\d{1,15})\)$/;
const VALUE = /^(\d{1,19})\s*(MB)?$/;
const POOL = /^(\w+)=(\d{1,19})$/;

const HEADING = /(?:^|\s[-–—]\s+)(Cumulative|Flat)\s+(?:function\s+)?times:$/i;
const OLD_ROW = /^(\d{1,9}\.\d{6})\s+\(\s*[\d.]+%\):\s+(?:\[\s*(\d{1,15})\]\s+)?(\S.*)$/;
const ROW = /^(\d{1,9}\.\d{6})\s+(?:(?:[\d.]+|-?nan)%\s+){1,2}(\d{1,15})\s+(\S.*)$/;
const LAST_LINE = /^Number\s+of\s+timer\s+updates:\s*(\d{1,19})$/i;

/** Reads `-szstats`, `-timing`, `-timing-funcs` and `-timing-focus`. */
export class SubzeroLogReader implements LogReader<SubzeroRun> {
  private readonly runs: SubzeroRun[] = [];
  /** The rows of one name stand together, so a metric that comes again starts another function of that name. */
  private block: { label: string; metrics: Set<string>; statistics: SubzeroStatistics } | null = null;
  private table: { dump: SubzeroDump; rows: SubzeroTimer[] } | null = null;

  constructor(private readonly onDamage: OnDamage) {}

  read(raw: string, lineNumber: number): void {
    const line = raw.trimStart();
    if (line.startsWith('|')) return this.readStatistic(line, lineNumber);
    const heading = line.endsWith(':') ? HEADING.exec(line) : null;
    if (heading) {
      const title = line.slice(0, heading.index).trim().replace(/\s+/g, ' ') || WHOLE_RUN;
      return this.openTable(title, heading[1]!.toLowerCase() === 'flat', lineNumber);
    }
    if (!this.table) return;
    const [, seconds, count, name] = ROW.exec(line) ?? OLD_ROW.exec(line) ?? [];
    const [, updates] = LAST_LINE.exec(line) ?? [];
    if (name !== undefined)
      this.table.rows.push({ name, us: secondsToUs(seconds!), count: Number(count) || null });
    else if (updates !== undefined) [this.table.dump.updates, this.table] = [Number(updates), null];
    else if (/^\d+\.\d{6}\s/.test(line))
      this.onDamage(lineNumber, "a row of Subzero's timers cannot be read, and is left out");
  }

  finish(): SubzeroRun[] {
    for (const { line, functions, final, dumps } of this.runs) {
      if (functions.length > 0 && !final)
        this.onDamage(line, "Subzero's statistics end without their _FINAL_ rows");
      for (const dump of dumps)
        if (dump.updates === null)
          this.onDamage(dump.line, "Subzero's timers end without their number of updates");
    }
    return this.runs;
  }

  /** The latest run, unless what has come cannot belong to it. */
  private runFor(lineNumber: number, isOver: (run: SubzeroRun) => boolean): SubzeroRun {
    let run = this.runs.at(-1);
    if (!run || isOver(run))
      this.runs.push((run = { line: lineNumber, functions: [], final: null, runningTotal: null, dumps: [] }));
    return run;
  }

  private readStatistic(line: string, lineNumber: number): void {
    // A name may hold a bar, as `operator|` does, so the cells are counted from the end.
    const cells = line.slice(1).split('|');
    const at = cells.findLastIndex((cell, index) => index > 0 && METRIC_SPELLINGS.has(squeezed(cell)));
    if (at < 0) return;
    const metric = METRIC_SPELLINGS.get(squeezed(cells[at]!))!;
    const rest = cells.slice(at + 1).map((cell) => cell.trim());
    const [, amount, megabytes] = (rest.length === 1 && VALUE.exec(rest[0]!)) || [];
    if (amount === undefined && metric !== CONSTANT_POOLS) {
      if (rest.length <= 1 && !rest[0]?.startsWith('(requires'))
        this.onDamage(lineNumber, `Subzero's ${metric} is no number, and is left out`);
      return;
    }

    const { values } = this.blockFor(cells.slice(0, at).join('|').trim(), metric, lineNumber);
    if (amount !== undefined) values.set(metric, Number(amount) * (megabytes ? 2 ** 20 : 1));
    for (const cell of rest) {
      const [, pool, size] = POOL.exec(cell) ?? [];
      if (size !== undefined) values.set(`${metric}.${pool}`, Number(size));
    }
  }

  private blockFor(label: string, metric: string, lineNumber: number): SubzeroStatistics {
    if (this.block?.label !== label || this.block.metrics.has(metric)) {
      const sized = SIZED_NAME.exec(label);
      const statistics = { name: label.slice(0, sized?.index), values: new Map<string, number>() };
      if (sized) statistics.values.set(IR_INSTRUCTIONS, Number(sized[1])).set(IR_BLOCKS, Number(sized[2]));
      const run = this.runFor(lineNumber, ({ final }) => final !== null);
      if (label === '_FINAL_') run.final = statistics;
      else if (label === '_TOTAL_') run.runningTotal = { ...statistics, covered: run.functions.length };
      else run.functions.push(statistics);
      this.block = { label, metrics: new Set(), statistics };
    }
    this.block.metrics.add(metric);
    return this.block.statistics;
  }

  private openTable(title: string, isFlat: boolean, lineNumber: number): void {
    let dump = this.table?.dump;
    if (!isFlat || dump?.title !== title || this.table?.rows === dump.flat) {
      // Subzero prints each focus as it goes, then the whole run, then each function's time, then _FINAL_.
      const isFocus = title !== WHOLE_RUN && title !== EACH_FUNCTION;
      const { dumps } = this.runFor(
        lineNumber,
        (run) =>
          (isFocus && run.final !== null) ||
          run.dumps.some((earlier) => earlier.title === (isFocus ? WHOLE_RUN : title)),
      );
      dumps.push((dump = { line: lineNumber, title, cumulative: [], flat: [], updates: null }));
    }
    this.table = { dump, rows: isFlat ? dump.flat : dump.cumulative };
  }
}
