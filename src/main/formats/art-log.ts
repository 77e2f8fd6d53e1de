import { splitAndroidLogLine } from './android-log-line';
import {
  attemptsIn,
  type ClosingLine,
  closingLineIn,
  counterIn,
  inputIn,
  isMethod,
  type SlowMethod,
  slowMethodIn,
  timingEndIn,
  timingHeadingIn,
  type TimingRow,
  timingRowIn,
} from './art-messages';
import type { LogReader, OnDamage } from './log-reader';

export interface TimingBlock {
  line: number;
  /** `compiler` for the whole run, a method, or whatever else in ART keeps timers. */
  name: string;
  isMethod: boolean;
  tid: string | null;
  /** Parents first. */
  rows: TimingRow[];
  /** Null in a block that is cut short. */
  totalUs: number | null;
}

interface ArenaFigures {
  usedBytes: number;
  allocatedBytes: number;
  lostBytes: number;
  byKind: Map<string, number>;
}

export interface ArenaReport {
  /** Null where the heading is missing. */
  method: string | null;
  /** Of both parts. Android 8 and earlier do not print it. */
  usedBytes: number | null;
  allocator: ArenaFigures | null;
  stack: ArenaFigures | null;
}

/** What one process logged. */
export interface ArtRun {
  line: number;
  pid: string | null;
  tag: string | null;
  input: string | null;
  closing: ClosingLine | null;
  attempts: { attempted: number; compiled: number } | null;
  counters: Map<string, number>;
  timings: TimingBlock[];
  slowMethods: SlowMethod[];
  arenas: ArenaReport[];
}

/** What a thread is in the middle of printing. */
interface Thread {
  announced: string | null;
  block: TimingBlock | null;
  arena: { report: ArenaReport; part: 'allocator' | 'stack' } | null;
}

export const WHOLE_COMPILE = 'compiler';

/** Spares the other lines of a large log the search for a prefix. */
const MAY_START =
  /dex2oat|took|OptStat#|Attempted|Did not compile|TIMINGS|\[Exclusive|[Aa]rena|MEM:|k[A-Z]\w*\s?:/;

const USED = /^Used (\d{1,19}) bytes of arena memory for compiling (.+)$/;
const MEM = /^MEM: used: (\d{1,19}), allocated: (\d{1,19}), lost: (-?\d{1,19})$/;
const KIND = /^([A-Z]\w*) (\d{1,19})$/;
const ALLOCATOR_HEADING = 'ArenaAllocator stats:';

/** Reads dex2oat's messages from a log in which processes and their threads interleave. */
export class ArtLogReader implements LogReader<ArtRun> {
  private readonly runs: ArtRun[] = [];
  private readonly latest = new Map<string | null, ArtRun>();
  private readonly threads = new Map<string, Thread>();
  private place: Pick<ArtRun, 'line' | 'pid' | 'tag'> = { line: 0, pid: null, tag: null };

  constructor(private readonly onDamage: OnDamage) {}

  read(line: string, lineNumber: number): void {
    if (this.threads.size === 0 && !MAY_START.test(line)) return;
    const { pid, tid, tag, message: indented } = splitAndroidLogLine(line);
    const message = indented.trimStart().replace(/\s{2,}|\t/g, ' ');
    if (message === '') return;
    this.place = { line: lineNumber, pid, tag };

    const key = `${pid} ${tid}`;
    const thread = this.threads.get(key) ?? { announced: null, block: null, arena: null };
    const isRead =
      this.readArena(thread, message) || this.readTimings(thread, tid, message, indented.search(/\S/));
    if (thread.announced || thread.block || thread.arena) this.threads.set(key, thread);
    else this.threads.delete(key);
    if (!isRead) this.readSingle(message);
  }

  finish(): ArtRun[] {
    for (const { line, name, isMethod, totalUs } of this.runs.flatMap(({ timings }) => timings))
      if (totalUs === null && (isMethod || name === WHOLE_COMPILE))
        this.onDamage(line, "a block of ART's timings ends without its last line");
    return this.runs;
  }

  /** The latest run of this line's process, unless the line cannot belong to it, as when a pid is used again. */
  private run(isOver: (run: ArtRun) => boolean = ({ closing }) => closing !== null): ArtRun {
    let run = this.latest.get(this.place.pid);
    if (!run || isOver(run)) {
      const nothing = {
        input: null,
        closing: null,
        attempts: null,
        timings: [],
        slowMethods: [],
        arenas: [],
      };
      this.runs.push((run = { ...this.place, ...nothing, counters: new Map() }));
      this.latest.set(run.pid, run);
    }
    return run;
  }

  /** The counters are printed as the compiler is destroyed, which can be after the closing line. */
  private readSingle(message: string): void {
    const counter = counterIn(message);
    if (counter && (counter.isMarked || this.latest.get(this.place.pid)?.attempts))
      this.run(({ counters }) => counters.has(counter.name)).counters.set(counter.name, counter.value);
    const attempts = attemptsIn(message);
    if (attempts) this.run((run) => run.attempts !== null || run.counters.size > 0).attempts = attempts;
    const closing = closingLineIn(message);
    if (closing) this.run().closing = closing;
    const slow = slowMethodIn(message);
    if (slow) this.run().slowMethods.push(slow);
    const input = inputIn(message);
    if (input !== null) this.run((run) => run.closing !== null || run.input !== null).input = input;
  }

  private readTimings(thread: Thread, tid: string | null, message: string, indent: number): boolean {
    const heading = timingHeadingIn(message);
    if (heading !== null) {
      const name = heading === 'QuickCompiler' ? (thread.announced ?? heading) : heading;
      const isOfMethod = name === thread.announced || isMethod(name);
      const { timings } = this.run(
        (run) =>
          run.closing !== null || (name === WHOLE_COMPILE && run.timings.some((one) => one.name === name)),
      );
      thread.block = { line: this.place.line, name, isMethod: isOfMethod, tid, rows: [], totalUs: null };
      thread.announced = null;
      timings.push(thread.block);
      return true;
    }
    if (message.startsWith('TIMINGS ')) thread.announced = message.slice('TIMINGS '.length);
    const { block } = thread;
    if (!block) return false;
    const row = timingRowIn(message, indent);
    const end = timingEndIn(message);
    if (row) block.rows.push(row);
    else if (end && (end.name === block.name || end.name === 'QuickCompiler'))
      [block.totalUs, thread.block] = [end.totalUs, null];
    return row !== null || end !== null;
  }

  private readArena(thread: Thread, message: string): boolean {
    const begin = (method: string | null, usedBytes: number | null): NonNullable<Thread['arena']> => {
      const report = { method, usedBytes, allocator: null, stack: null };
      this.run().arenas.push(report);
      return (thread.arena = { report, part: 'allocator' });
    };
    const { arena } = thread;
    const figures = arena?.report[arena.part];
    const [, total, method] = USED.exec(message) ?? [];
    const [, used, allocated, lost] = MEM.exec(message) ?? [];
    const [, kind, bytes] = (figures && KIND.exec(message)) || [];

    if (method !== undefined) begin(method, Number(total));
    else if (message.endsWith(ALLOCATOR_HEADING)) {
      const named = message.slice(0, -ALLOCATOR_HEADING.length).trim();
      if (named !== '' || !arena || arena.report.allocator) begin(named || null, null);
    } else if (message === 'ArenaStack peak stats:') (arena ?? begin(null, null)).part = 'stack';
    else if (used !== undefined) {
      const { report, part } = arena && !figures ? arena : begin(null, null);
      const sizes = { usedBytes: Number(used), allocatedBytes: Number(allocated), lostBytes: Number(lost) };
      report[part] = { ...sizes, byKind: new Map() };
    } else if (kind !== undefined) figures?.byKind.set(kind, Number(bytes));
    else {
      if (!/^(Number of arenas|=====)/.test(message)) thread.arena = null;
      return false;
    }
    return true;
  }
}
