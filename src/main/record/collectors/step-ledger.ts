import { LLVM_PREFIX } from '../../../shared/counter-catalogue';
import { EXAMPLE_FILES_PER_NOTE, type Note } from '../../../shared/manifest';
import { formatCount, plural } from '../../../shared/quantities';
import type { Step, StepOutcome } from '../../../shared/vocabulary';
import { numbersValues } from '../../replay/pipeline';
import { type PackedTable, RowBatch } from '../../session/row-batch';
import type { SessionReader } from '../../session/session-reader';
import { countsStatistics } from '../../toolchains/clang/counters';
import { IR_COUNTERS } from '../../toolchains/clang/ir-comparison';
import { optimisationFlag, usesGccModules, whyNoMachineCode } from '../../toolchains/flag-effects';
import { projectFlags } from '../../compile/compiler-choice';
import { isPrecompiledHeader } from '../../compile/precompiled-headers';
import type { PlannedUnit } from '../../compile/plan';

const DEEPEN = 'Record at the deep level, or deepen this session.';

export interface StepRecord {
  unit: number;
  file: string;
  step: Step;
  outcome: StepOutcome;
  message: string | null;
}

/** The untimed work that can be done on a file, at the deepest level. */
export function stepsOf({ driver, command, kind, generatesCode }: PlannedUnit): Step[] {
  if ('problem' in driver || isPrecompiledHeader(command)) return [];
  if (kind !== 'compile') return generatesCode ? ['counters'] : [];
  const { family } = driver.compiler;
  const flags = projectFlags(driver, command.options);
  // gcc's modules would be written into the build folder again, and a crate that is only checked has no code.
  if (family === 'gcc') return usesGccModules(flags) ? [] : ['counters'];
  if (flags.includes('--emit=metadata')) return [];
  const applies: Record<Step, boolean> = {
    counters: true,
    ir: family !== 'rustc' && whyNoMachineCode(flags) === null,
    iterations: numbersValues(optimisationFlag(flags)),
    statistics: !countsStatistics(driver),
    memory: family === 'clang',
  };
  return (Object.keys(applies) as Step[]).filter((step) => applies[step]);
}

const EXPLANATIONS: Record<
  Step,
  Omit<Note, 'text'> & { what: string; waiting: (done: number, all: number) => string }
> = {
  counters: {
    topic: 'counters',
    what: 'Counters',
    waiting: (done, all) =>
      `Counters and iteration counts were collected for ${formatCount(done)} of ${plural(all, 'file')}. Record at the stats level, or deepen this session.`,
  },
  ir: {
    topic: 'counters',
    counters: IR_COUNTERS,
    what: 'Selects and removed checks',
    waiting: (done, all) =>
      `Selects and removed checks were counted in ${formatCount(done)} of ${plural(all, 'file')}. ${DEEPEN}`,
  },
  iterations: {
    topic: 'iterations',
    what: "NewGVN's iteration counts",
    waiting: (done, all) => `NewGVN examined ${formatCount(done)} of ${plural(all, 'file')}. ${DEEPEN}`,
  },
  statistics: {
    topic: 'counters',
    counters: ['opt.simplified', LLVM_PREFIX],
    what: "LLVM's statistics",
    waiting: (done, all) =>
      `This compiler counts no statistics, so LLVM's and the simplifications come from a replay, which covers ${formatCount(done)} of ${plural(all, 'file')}. ${DEEPEN}`,
  },
  memory: {
    topic: 'memory',
    what: "Figures for each pass's memory",
    waiting: (done, all) =>
      `clang's memory for each pass was measured in ${formatCount(done)} of ${plural(all, 'file')}. ${DEEPEN}`,
  },
};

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
    return Object.entries(EXPLANATIONS).flatMap(([step, { what, waiting, ...about }]) => {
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
      const rest = done + failed.length < records.length ? [{ text: waiting(done, records.length) }] : [];
      return [...rest, ...failures].map((note) => ({ ...about, ...note, step: step as Step }));
    });
  }
}
