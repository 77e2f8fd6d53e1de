import { EXAMPLE_FILES_PER_NOTE, type Note } from '../../../shared/manifest';
import { formatCount, plural } from '../../../shared/quantities';
import type { Step, StepOutcome } from '../../../shared/vocabulary';
import { type PackedTable, RowBatch } from '../../session/row-batch';
import type { SessionReader } from '../../session/session-reader';
import { COLLECTORS } from './registry';

export interface StepRecord {
  unit: number;
  file: string;
  step: Step;
  outcome: StepOutcome;
  message: string | null;
}

export const storedSteps = (reader: SessionReader): Promise<StepRecord[]> =>
  reader.all('SELECT steps.*, file FROM steps JOIN units USING (unit)');

/** Which untimed work has been done on which file. */
export class StepLedger {
  private readonly records = new Map<string, StepRecord>();

  /** Gives the rows that store the same. */
  enter(records: readonly StepRecord[]): PackedTable[] {
    const batch = new RowBatch();
    for (const record of records) {
      this.records.set(`${record.unit} ${record.step}`, record);
      batch.add('steps', record);
    }
    return batch.pack();
  }

  /** True if the step applies to the unit and has not yet succeeded. */
  lacks(unit: number, step: Step): boolean {
    return (this.records.get(`${unit} ${step}`)?.outcome ?? 'ok') !== 'ok';
  }

  isComplete(): boolean {
    return [...this.records.values()].every(({ outcome }) => outcome !== 'waiting');
  }

  /** What is missing, and why. These replace the notes of an earlier state of the session. */
  notes(): Note[] {
    const all = [...this.records.values()].sort((a, b) => a.unit - b.unit);
    return COLLECTORS.flatMap(({ id: step, absence: { what, waiting, ...about } }) => {
      const records = all.filter((record) => record.step === step);
      const done = records.filter(({ outcome }) => outcome === 'ok').length;
      const failed = records.filter(({ outcome }) => outcome === 'failed');
      const failures = [...new Set(failed.map(({ message }) => message))].map((message) => {
        const files = failed.filter((record) => record.message === message).map(({ file }) => file);
        return {
          text: `${what} are missing: ${message}`,
          files: { count: files.length, examples: files.slice(0, EXAMPLE_FILES_PER_NOTE) },
        };
      });
      const coverage = `${formatCount(done)} of ${plural(records.length, 'file')}`;
      const rest = done + failed.length < records.length ? [{ text: waiting(coverage) }] : [];
      return [...rest, ...failures].map((note) => ({ ...about, ...note, step }));
    });
  }
}
