import * as z from 'zod';
import { NUM, type RowOf, STR, STR_NULL } from '../../shared/columns';
import { groupBy } from '../../shared/grouping';
import { EXAMPLE_FILES_PER_NOTE, type Note } from '../../shared/manifest';
import { formatCount, plural } from '../../shared/quantities';
import { STEP_OUTCOMES, type StepOutcome } from '../../shared/vocabulary';
import { readRows, renewReads } from '../compile/reads';
import type { TimedUnit } from '../compile/unit-job';
import type { Move } from '../session/moved-units';
import { type PackedTable, RowBatch } from '../session/row-batch';
import type { SessionReader } from '../session/session-reader';
import { COLLECTORS } from './collectors/registry';
import { timers } from './collectors/timers';

const ENTRY = { unit: NUM, file: STR, step: STR, outcome: z.enum(STEP_OUTCOMES), message: STR_NULL };
type Entry = RowOf<typeof ENTRY>;

type Cause = [text: string, files: string[]];
const MOST_CAUSES = 4;

/** The files of each cause, commonest first. A compiler's errors differ for every file, so the rarer ones share a line. */
function byCause(failed: readonly Entry[]): Cause[] {
  const causeOf = ({ file, message }: Entry): string =>
    message?.startsWith(`${file} `) ? `The source${message.slice(file.length)}` : String(message);
  const causes = [...groupBy(failed, causeOf)]
    .map(([cause, entries]): Cause => [cause, entries.map(({ file }) => file)])
    .sort(([, a], [, b]) => b.length - a.length);
  if (causes.length <= MOST_CAUSES) return causes;
  const rest = causes.splice(MOST_CAUSES - 1);
  const others = `There are ${formatCount(rest.length)} more causes, which the SQL view "steps" lists.`;
  return [...causes, [others, rest.flatMap(([, own]) => own)]];
}

/** How each collector has gone on each unit of a session. */
export class Ledger {
  /** The units that compiled, on which the other collectors can follow. */
  readonly timed: TimedUnit[] = [];
  private readonly reads = new Map<string, TimedUnit['timedReads']>();
  private readonly entries = new Map<string, Entry>();

  static async of(reader: SessionReader): Promise<Ledger> {
    const ledger = new Ledger();
    const sources = [
      `SELECT unit, step, outcome, message FROM ${reader.viewsOfRuns}.steps`,
      `SELECT unit, '${timers.id}', status, NULL FROM ${reader.runs}.units WHERE status <> 'cancelled'`,
      ...COLLECTORS.flatMap(({ id, table }) =>
        table ? `SELECT DISTINCT unit, '${id}', 'ok', NULL FROM stored.${table}` : [],
      ),
    ];
    const sql = `SELECT own.*, coalesce(file, key) AS file FROM (${sources.join(' UNION ALL ')}) own JOIN ${reader.runs}.units USING (unit)`;
    ledger.enter(await reader.select(ENTRY, sql));
    return ledger;
  }

  /** Gives the rows that store the same. A unit's own row says how its timers went. */
  enter(entries: readonly Entry[]): PackedTable[] {
    const batch = new RowBatch();
    for (const entry of entries) {
      this.entries.set(`${entry.unit} ${entry.step}`, entry);
      if (entry.step !== timers.id) batch.add('steps', entry);
    }
    return batch.pack();
  }

  /** Takes a unit that compiled, with the steps that apply to it. Gives the rows of those that are new. */
  admit(timed: TimedUnit, steps: readonly string[]): PackedTable[] {
    const { unit, file } = timed;
    // A later compile of any run is held to what run 0 read.
    const name = `${timed.project.name}/${timed.key}`;
    if (timed.run === 0) this.reads.set(name, timed.timedReads);
    else if (!this.reads.has(name)) return [];
    const held = this.reads.get(name);
    const renewed = held && timed.timedReads ? renewReads(held, timed.timedReads) : [];
    this.timed.push({ ...timed, timedReads: held });
    const fresh = steps.filter((step) => !this.outcomeOf(unit, step));
    return [
      ...readRows(unit, renewed),
      ...this.enter(fresh.map((step) => ({ unit, file, step, outcome: 'waiting', message: null }))),
    ];
  }

  /** A later trace takes the place of the timed run's, and so must follow it. */
  moveUnits(moves: ReadonlyMap<number, Move>): void {
    for (const timed of this.timed) {
      const delayUs = moves.get(timed.unit)?.delayUs ?? 0;
      timed.startUs -= delayUs;
      timed.peak &&= { ...timed.peak, atUs: timed.peak.atUs - delayUs };
    }
  }

  outcomeOf(unit: number, step: string): StepOutcome | undefined {
    return this.entries.get(`${unit} ${step}`)?.outcome;
  }

  isComplete(): boolean {
    return [...this.entries.values()].every(({ outcome }) => outcome !== 'waiting');
  }

  /** What is missing, and why. These replace the notes of an earlier state of the session. */
  notes(): Note[] {
    const all = [...this.entries.values()].sort((a, b) => a.unit - b.unit);
    return COLLECTORS.flatMap(({ id: step, absence, followsEachRun }) => {
      if (!absence) return [];
      const { failed: opening, waiting, ...about } = absence;
      const entries = all.filter((entry) => entry.step === step);
      const done = entries.filter(({ outcome }) => outcome === 'ok').length;
      const failed = entries.filter(({ outcome }) => outcome === 'failed');
      const failures = byCause(failed).map(([cause, files]) => ({
        text: `${opening}: ${cause}`,
        files: { count: files.length, examples: files.slice(0, EXAMPLE_FILES_PER_NOTE) },
      }));
      const coverage = `${formatCount(done)} of ${plural(entries.length, followsEachRun ? 'compile' : 'file')}`;
      const rest = done + failed.length < entries.length ? [{ text: waiting(coverage) }] : [];
      return [...rest, ...failures].map((note) => ({ ...about, ...note, step }));
    });
  }
}
