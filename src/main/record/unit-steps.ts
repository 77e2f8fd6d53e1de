import { messageOf } from '../../shared/errors';
import type { Note } from '../../shared/manifest';
import { shorten } from '../../shared/quantities';
import type { RecordSettings } from '../../shared/settings';
import type { Execution } from '../platform/execution';
import type { PackedTable } from '../session/row-batch';
import type { SessionWriter } from '../session/session-writer';
import type { FinishedCompile } from '../toolchains/toolchain';
import { commandLine, projectFlags } from './command-line';
import { type CompileJob, type CompileRunner, logFileOf } from './compile-runner';
import type { Driver } from './compiler-choice';
import type { PlannedUnit } from './plan';
import type { PrecompiledHeaders } from './precompiled-headers';
import type { Progress } from './progress';
import type { Collected } from './tasks';

/** What every step on a file works with. A step commits what it found before it returns. */
export interface StepContext {
  settings: RecordSettings;
  runner: CompileRunner;
  headers: PrecompiledHeaders;
  writer: SessionWriter;
  progress: Progress;
}

export type RunnableUnit = PlannedUnit & { driver: Driver };

export type UnitJob = CompileJob & { flags: string[]; output: string };

export function jobFor(
  { headers }: StepContext,
  { command, driver }: RunnableUnit,
  folder: string,
  output: string,
  ownFlags: readonly string[],
): UnitJob {
  const flags = projectFlags(driver, headers.redirect(command));
  const words = commandLine(driver.program, [...flags, ...ownFlags], command.source, output);
  return { driver, command: words, directory: command.directory, env: command.env, folder, flags, output };
}

export const finishedCompile = (
  { settings, progress }: StepContext,
  { unit, sourceRoot }: PlannedUnit,
  job: UnitJob,
  execution: Execution,
): FinishedCompile => ({
  unit,
  compiler: job.driver.compiler,
  flags: job.flags,
  directory: job.directory,
  sourceRoot,
  output: job.output,
  logFile: logFileOf(job.folder),
  recordingEpochUs: progress.epochUs,
  startUs: execution.startEpochUs - progress.epochUs,
  wallUs: execution.wallUs,
  peakBytes: execution.peakBytes,
  granularityUs: settings.granularityUs,
});

const COLLECTED = {
  timers: 'Timers',
  counters: 'Counters',
  iterations: 'Iteration counts',
} satisfies Partial<Record<Note['topic'], string>>;

/** What cannot be collected for one file becomes a note, and the recording goes on. */
export async function collectOrNote(
  { runner, writer, progress }: StepContext,
  { file }: PlannedUnit,
  topic: keyof typeof COLLECTED,
  work: () => Promise<Collected>,
): Promise<PackedTable[]> {
  try {
    const { tables, notes } = await work();
    for (const note of notes) writer.note(note);
    return tables;
  } catch (error) {
    if (topic !== 'timers') runner.signal.throwIfAborted();
    // A replay can abort on valid IR, which is no fault of the project or its compiler.
    if (topic !== 'iterations') progress.isPartial = true;
    writer.note({ topic, text: `${COLLECTED[topic]} are missing: ${shorten(messageOf(error), 300)}` }, file);
    return [];
  }
}
