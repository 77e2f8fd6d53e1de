import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { messageOf } from '../../shared/errors';
import type { Note } from '../../shared/manifest';
import { formatRoughDuration, shorten } from '../../shared/quantities';
import type { RecordSettings } from '../../shared/settings';
import type { UnitStatus } from '../../shared/vocabulary';
import type { Execution } from '../platform/execution';
import { runProgram } from '../platform/programs';
import { UNOPTIMISED_IR_FLAGS } from '../replay/newgvn';
import { type PackedTable, RowBatch, unpack } from '../session/row-batch';
import type { StoredRow } from '../session/schema';
import type { SessionWriter } from '../session/session-writer';
import { optimisationFlag } from '../toolchains/flag-effects';
import { TOOLCHAINS } from '../toolchains/registry';
import type { FinishedCompile } from '../toolchains/toolchain';
import { commandLine, projectFlags } from './command-line';
import { type CompileJob, type CompileRunner, logFileOf } from './compile-runner';
import { type Driver, isNative } from './compiler-choice';
import { isMissingFile } from './diagnostics';
import type { PlannedUnit } from './plan';
import { isPrecompiledHeader, type PrecompiledHeaders } from './precompiled-headers';
import type { Progress } from './progress';
import type { Collected } from './tasks';

const REPLAY_LIMIT = { atLeastUs: 120e6, timesTheCompile: 20 };

const BUILD_FIRST =
  'If the build generates this file, build the project once with a compile_commands.json, then record again.';
const GCC_MODULES =
  "gcc's C++ modules write into the build folder and need the build's own order, so this file was not compiled.";

/** A unit whose timed compile succeeded. */
export interface TimedUnit extends PlannedUnit {
  driver: Driver;
  wallUs: number;
  cpuUs: number | null;
  optimizerUs: number;
}

type Job = CompileJob & { flags: string[]; output: string };

/** The steps that a recording takes on one file. Each commits what it found before it returns. */
export class UnitRecorder {
  constructor(
    private readonly settings: RecordSettings,
    private readonly runner: CompileRunner,
    private readonly headers: PrecompiledHeaders,
    private readonly writer: SessionWriter,
    private readonly progress: Progress,
  ) {}

  /** The timed compile, with no flags of Passlight's but the timers'. */
  time(planned: PlannedUnit, lane: number): Promise<{ status: UnitStatus; timed?: TimedUnit }> {
    return this.runner.inFolder(async (folder) => {
      const { driver, command } = planned;
      const start_us = this.progress.nowUs;
      if ('problem' in driver)
        return this.saveUnit(planned, { lane, start_us, status: 'failed', message: driver.problem });

      const output = isPrecompiledHeader(command)
        ? await this.headers.reserveOutput(command)
        : join(folder, 'unit.o');
      const timerFlags = TOOLCHAINS[driver.compiler.family].timerFlags(this.settings.granularityUs);
      const job = this.job(planned, driver, folder, output, timerFlags);
      const row = { lane, start_us, compiler: driver.compiler.label, command: joinWords(job.command) };
      const refusal = whyNotCompiled(job);
      if (refusal) return this.saveUnit(planned, { ...row, status: 'failed', message: refusal });

      let execution: Execution;
      try {
        execution = await this.runner.run(job);
      } catch (error) {
        const status = this.runner.signal.aborted ? 'cancelled' : 'failed';
        return this.saveUnit(planned, {
          ...row,
          status,
          message: status === 'failed' ? messageOf(error) : null,
        });
      }
      const compile = this.finished(planned, job, execution);
      const { wallUs, cpuUs, peakBytes, failure, samples } = execution;
      const measured = {
        ...row,
        start_us: compile.startUs,
        wall_us: wallUs,
        cpu_us: cpuUs,
        peak_rss_bytes: peakBytes,
      };
      if (failure !== null) {
        const printed = await this.runner.failureMessage(job, failure);
        const hint = planned.project.kind !== 'loose' && isMissingFile(printed) ? `\n\n${BUILD_FIRST}` : '';
        return this.saveUnit(planned, { ...measured, status: 'failed', message: printed + hint }, samples);
      }

      // A compile that has finished is kept even if the recording is cancelled now, so this takes no signal.
      const tables = await this.collect(planned, 'timers', 'Timers', () =>
        this.runner.workers.run('readTimers', compile),
      );
      const object_bytes = (await stat(output).catch(() => null))?.size;
      await this.saveUnit(planned, { ...measured, status: 'ok', object_bytes }, samples, tables);
      return {
        status: 'ok',
        timed: { ...planned, driver, wallUs, cpuUs, optimizerUs: optimizerTime(tables) },
      };
    });
  }

  async count(unit: TimedUnit): Promise<void> {
    const tables = await this.collect(unit, 'counters', 'Counters', () =>
      this.recompile(
        unit,
        'unit.o',
        (output) => TOOLCHAINS[unit.driver.compiler.family].counterFlags(output),
        (job, execution) => this.runner.workers.run('readCounters', this.finished(unit, job, execution)),
      ),
    );
    await this.writer.commit(tables);
  }

  async replay(unit: TimedUnit): Promise<void> {
    const { compiler } = unit.driver;
    const limitUs = Math.max(REPLAY_LIMIT.atLeastUs, unit.wallUs * REPLAY_LIMIT.timesTheCompile);
    const tables = await this.collect(unit, 'iterations', 'Iteration counts', () =>
      this.recompile(
        unit,
        'unit.bc',
        () => UNOPTIMISED_IR_FLAGS,
        async (job) => {
          const replay = {
            unit: unit.unit,
            bitcode: job.output,
            target: isNative(compiler) ? await effectiveTarget(job) : compiler.target,
            optimisationFlag: optimisationFlag(job.flags),
            keepStatistics: !isNative(compiler),
          };
          const timeout = AbortSignal.timeout(Math.round(limitUs / 1000));
          return this.runner.workers
            .run('replay', replay, AbortSignal.any([this.runner.signal, timeout]))
            .catch((error: unknown) => {
              throw timeout.aborted
                ? new Error(`the replay passed its limit of ${formatRoughDuration(limitUs)}`)
                : error;
            });
        },
      ),
    );
    await this.writer.commit(tables);
  }

  private job(
    { command }: PlannedUnit,
    driver: Driver,
    folder: string,
    output: string,
    ownFlags: string[],
  ): Job {
    const flags = projectFlags(driver, this.headers.redirect(command));
    const words = commandLine(driver.program, [...flags, ...ownFlags], command.source, output);
    return { driver, command: words, directory: command.directory, env: command.env, folder, flags, output };
  }

  private recompile(
    unit: TimedUnit,
    outputName: string,
    ownFlags: (output: string) => string[],
    read: (job: Job, execution: Execution) => Promise<Collected>,
  ): Promise<Collected> {
    return this.runner.inFolder(async (folder) => {
      const output = join(folder, outputName);
      const job = this.job(unit, unit.driver, folder, output, ownFlags(output));
      const execution = await this.runner.run(job);
      if (execution.failure === null) return read(job, execution);
      throw new Error(await this.runner.failureMessage(job, execution.failure));
    });
  }

  private finished({ unit, sourceRoot }: PlannedUnit, job: Job, execution: Execution): FinishedCompile {
    return {
      unit,
      compiler: job.driver.compiler,
      flags: job.flags,
      directory: job.directory,
      sourceRoot,
      output: job.output,
      logFile: logFileOf(job.folder),
      recordingEpochUs: this.progress.epochUs,
      startUs: execution.startEpochUs - this.progress.epochUs,
      wallUs: execution.wallUs,
      peakBytes: execution.peakBytes,
      granularityUs: this.settings.granularityUs,
    };
  }

  /** What cannot be collected for one file becomes a note, and the recording goes on. */
  private async collect(
    { file }: PlannedUnit,
    topic: Note['topic'],
    what: string,
    work: () => Promise<Collected>,
  ): Promise<PackedTable[]> {
    try {
      const { tables, notes } = await work();
      for (const note of notes) this.writer.note(note);
      return tables;
    } catch (error) {
      if (topic !== 'timers') this.runner.signal.throwIfAborted();
      this.writer.note({ topic, text: `${what} are missing: ${shorten(messageOf(error), 300)}` }, file);
      return [];
    }
  }

  private async saveUnit(
    { unit, key, project, target, file, output, sourceRoot }: PlannedUnit,
    row: StoredRow<'units'> & { status: UnitStatus; start_us: number },
    samples: Execution['samples'] = [],
    tables: PackedTable[] = [],
  ): Promise<{ status: UnitStatus }> {
    const { status } = row;
    // A configured project is compiled from a copy, which is gone by the time anyone reads this.
    const [command, message] = [row.command, row.message].map((text) =>
      text?.replaceAll(sourceRoot, project.root),
    );
    const batch = new RowBatch();
    const identity = {
      unit,
      key,
      run: 0,
      project: project.name,
      target,
      file,
      output,
      host: hostname(),
      kind: 'compile',
    };
    batch.add('units', { ...identity, ...row, command, message });
    for (const [afterUs, rss_bytes] of samples)
      batch.add('memory', { unit, at_us: row.start_us + afterUs, rss_bytes });
    await this.writer.commit([...batch.pack(), ...tables], (units) => {
      if (status === 'failed') units.failed++;
      if (status !== 'ok') return;
      units.ok++;
      units.wallUs += row.wall_us ?? 0;
    });
    if (status === 'failed') this.progress.fail({ file, message: message ?? '' });
    return { status };
  }
}

function whyNotCompiled({ driver, flags, directory }: Job): string | null {
  if (!existsSync(directory))
    return `The command's folder ${directory} does not exist. Configure the build again.`;
  return driver.compiler.family === 'gcc' && flags.some((flag) => /^-fmodules(-ts)?$/.test(flag))
    ? GCC_MODULES
    : null;
}

async function effectiveTarget({ driver, flags, directory }: Job): Promise<string> {
  const { stdout } = await runProgram([driver.program, ...flags, '-print-effective-triple'], {
    cwd: directory,
  });
  return stdout.trim() || driver.compiler.target;
}

const optimizerTime = (tables: readonly PackedTable[]): number =>
  unpack(tables, 'unit_phases').find(({ phase }) => phase === 'optimizer')?.dur_us ?? 0;
