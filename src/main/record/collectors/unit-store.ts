import { hostname } from 'node:os';
import { messageOf } from '../../../shared/errors';
import { shorten } from '../../../shared/quantities';
import type { Phase, UnitStatus } from '../../../shared/vocabulary';
import type { Execution } from '../../platform/execution';
import { type PackedTable, RowBatch, unpack } from '../../session/row-batch';
import type { StoredRow } from '../../session/schema';
import type { FinishedCompile } from '../../toolchains/toolchain';
import { commandRow } from '../../compile/stored-commands';
import { scratchProblem } from '../../compile/diagnostics';
import type { PlannedUnit } from '../../compile/plan';
import { stepsOf } from './registry';
import type { StepContext } from './step-context';
import type { TimedUnit } from '../../compile/unit-job';

/** How a timed compile or link ended. */
export interface Outcome {
  row: StoredRow<'units'> & { status: UnitStatus };
  samples?: Execution['samples'];
  tables?: PackedTable[];
  /** Present if untimed work can follow. */
  timed?: TimedUnit;
}

export const measuredRow = (
  { startEpochUs, wallUs, cpuUs, peakBytes }: Execution,
  zeroEpochUs: number,
): StoredRow<'units'> => ({
  start_us: startEpochUs - zeroEpochUs,
  wall_us: wallUs,
  cpu_us: cpuUs,
  peak_rss_bytes: peakBytes,
});

export const phaseUs = (tables: readonly PackedTable[], wanted: Phase): number =>
  unpack(tables, 'unit_phases').find(({ phase }) => phase === wanted)?.dur_us ?? 0;

/** A configured project is compiled from a copy, which is gone by the time anyone reads the text. */
export const asInProject = ({ sourceRoot, project }: PlannedUnit, text: string): string =>
  text.replaceAll(sourceRoot, () => project.root);

/** A compile that has finished is kept even if the recording is cancelled now, so this takes no signal. */
export async function readTimers(
  { runner, writer, progress }: StepContext,
  { file, run }: PlannedUnit,
  finished: FinishedCompile,
): Promise<PackedTable[]> {
  try {
    const { tables, notes } = await runner.workers.run('readTimers', finished);
    for (const note of notes) writer.note(note);
    return tables;
  } catch (error) {
    progress.isPartial = true;
    const cause =
      scratchProblem(runner.scratch) ??
      (messageOf(error).startsWith('ENOENT')
        ? 'the compiler wrote no trace, as with -fsyntax-only'
        : messageOf(error));
    if (run === 0) writer.note({ topic: 'timers', text: `Timers are missing: ${shorten(cause, 300)}` }, file);
    return [];
  }
}

export async function saveUnit(
  { writer, progress, ledger }: StepContext,
  planned: PlannedUnit,
  started: StoredRow<'units'> & { start_us: number },
  { row, samples = [], tables = [], ...outcome }: Outcome,
): Promise<{ status: UnitStatus; timed?: TimedUnit }> {
  const { status } = row;
  const { unit, run, key, project, target, file, output } = planned;
  progress.secrets.learnCall(planned.command);
  // Counters belong to run 0, and so do the manifest's counts.
  const timed = run === 0 ? outcome.timed : undefined;
  const [command, message] = [started.command, row.message].map((text) => text && asInProject(planned, text));
  const identity = { unit, key, run, project: project.name, target, file, output };
  const batch = new RowBatch();
  batch.add('units', {
    ...identity,
    host: hostname(),
    kind: planned.kind,
    ...started,
    ...row,
    command,
    message,
  });
  const startUs = row.start_us ?? started.start_us;
  for (const [afterUs, rss_bytes] of samples)
    batch.add('memory', { unit, at_us: startUs + afterUs, rss_bytes });

  if (timed && project.kind === 'build') batch.add('commands', commandRow(timed));

  const steps = timed ? stepsOf(timed) : [];
  const waiting = ledger.enter(
    steps.map((step) => ({ unit, file, step, outcome: 'waiting', message: null })),
  );

  await writer.commit([...batch.pack(), ...tables, ...waiting], (units) => {
    if (run > 0) return;
    if (status === 'failed') units.failed++;
    if (status !== 'ok') return;
    units.ok++;
    units.wallUs += row.wall_us ?? 0;
  });
  if (status === 'failed') progress.fail({ file, message: message ?? '' });
  return { status, timed };
}
