import { hostname } from 'node:os';
import { messageOf } from '../../../shared/errors';
import { shorten } from '../../../shared/quantities';
import { scratchProblem } from '../../compile/diagnostics';
import type { PlannedUnit } from '../../compile/plan';
import { storedCall, type TimedUnit, type Timing } from '../../compile/unit-job';
import type { Execution } from '../../platform/execution';
import { type PackedTable, RowBatch, unpack } from '../../session/row-batch';
import type { StoredRow } from '../../session/schema';
import { toolchainOf } from '../../toolchains/registry';
import type { FinishedCompile } from '../../toolchains/toolchain';
import type { CollectorContext, Ending, Result } from './collector';
import { peakWindow } from './finished-compile';

/** How a timed compile or link ended. */
export interface Outcome {
  row: StoredRow<'units'> & { status: Ending };
  samples?: Execution['samples'];
  tables?: PackedTable[];
  /** Present if untimed work can follow. */
  timed?: TimedUnit;
}

export const measuredRow = (
  { wallUs, cpuUs, peakBytes, mappedBytes }: Execution,
  startUs: number,
): StoredRow<'units'> => ({
  start_us: startUs,
  wall_us: wallUs,
  cpu_us: cpuUs,
  peak_rss_bytes: peakBytes,
  mapped_bytes: mappedBytes,
});

/** What later compiles need to know of a timed run. `tables` are its timers, as read from `compile`. */
export function timingOf(
  { wallUs, cpuUs, samples }: Execution,
  startUs: number,
  tables: readonly PackedTable[],
  compile?: FinishedCompile,
): Timing {
  const phases = Object.fromEntries(
    unpack(tables, 'unit_phases').map(({ phase, dur_us }) => [phase!, dur_us!]),
  );
  const [window, [place]] = [peakWindow(samples, startUs), unpack(tables, 'peak_places')];
  const { phase_label: phase = null, pass = null, function_id: id = null } = place ?? {};
  const symbol =
    (id !== null && unpack(tables, 'functions').find((one) => one.function_id === id)?.symbol) || null;
  const peak = window && { atUs: window.toUs, phase, pass, symbol };
  if (!compile || tables.length === 0) return { startUs, wallUs, cpuUs, phases, peak, granularityUs: null };
  const granularityUs = toolchainOf(compile.kind, compile.compiler).can.traceEveryEvent
    ? 0
    : compile.granularityUs;
  return { startUs, wallUs, cpuUs, phases, peak, granularityUs };
}

/** A configured project is compiled from a copy, which is gone by the time anyone reads the text. */
export const asInProject = ({ sourceRoot, project }: PlannedUnit, text: string): string =>
  text.replaceAll(sourceRoot, () => project.root);

/** A compile that has finished is kept even if the recording is cancelled now, so this takes no signal. */
export async function readTimers(
  { runner, writer, progress }: CollectorContext,
  { file, run }: PlannedUnit,
  compile: FinishedCompile,
): Promise<PackedTable[]> {
  try {
    const { tables, notes } = await runner.read('timers', compile);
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

/** The rows of a unit whose timed run has ended. */
export function unitResult(
  planned: PlannedUnit,
  started: StoredRow<'units'> & { start_us: number },
  { row, samples = [], tables = [], timed }: Outcome,
): Result {
  const { unit, run, key, kind, project, target, file, output, driver } = planned;
  const [command, message] = [started.command, row.message].map((text) => text && asInProject(planned, text));
  const identity = { key, run, kind, project: project.name, target, file, output, host: hostname() };
  const { label: compiler, family } = 'compiler' in driver ? driver.compiler : {};
  const batch = new RowBatch(unit);
  batch.add('units', {
    ...identity,
    ...planned.naming,
    compiler,
    family,
    ...started,
    ...row,
    command,
    message,
  });
  const startUs = row.start_us ?? started.start_us;
  for (const [afterUs, rss_bytes] of samples) batch.add('memory', { at_us: startUs + afterUs, rss_bytes });
  if (timed && run === 0) batch.add('commands', { command: storedCall(timed) });
  const ending = { status: row.status, wallUs: row.wall_us ?? 0, message: message ?? '', timed };
  return { tables: [...batch.pack(), ...tables], notes: [], ending };
}
