import { rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { UserError } from '../../shared/errors';
import { formatRoughDuration } from '../../shared/quantities';
import { runOnLanes } from '../jobs/lanes';
import { deadline } from '../platform/deadline';
import { describeExit, type Execution } from '../platform/execution';
import { resourcePath } from '../platform/installation';
import type { Diversion } from '../platform/linux/file-watch';
import type { ProcessMeter } from '../platform/linux/process-meter';
import type { WorkerPool } from '../platform/worker-pool';
import { UNCACHED_ENV } from '../toolchains/probe';
import { TOOLCHAINS } from '../toolchains/registry';
import type { FinishedCompile } from '../toolchains/toolchain';
import { type Driver, isNative } from './compiler-choice';
import { fromFirstError } from './diagnostics';
import { readsFileOf } from './reads';
import type { Collected, Tasks } from './tasks';

const WARM_UP_RUNS = 4;
/** Reading takes a small part of the time of a compile, and each thread that does it costs its start and its largest trace. */
const CORES_PER_READER = 3;

export interface CompileJob {
  driver: Driver;
  command: string[];
  directory: string;
  env: Record<string, string>;
  unset?: string[];
  /** The job's own scratch folder. */
  folder: string;
  /** The starts of the paths that it must leave alone. */
  guarded: string[];
  diversion?: Diversion;
  stampsLines?: boolean;
}

export const logFileOf = (folder: string): string => join(folder, 'compiler.log');

/** Runs compiles: an installed compiler as a measured process, the embedded one on a worker thread. */
export class CompileRunner {
  private readonly reading = pLimit(Math.ceil(availableParallelism() / CORES_PER_READER));

  constructor(
    readonly meter: ProcessMeter,
    readonly workers: WorkerPool<Tasks>,
    readonly scratch: string,
    readonly signal: AbortSignal,
  ) {}

  /** Traces and dumps are large, so each step's folder goes as soon as it has been read. */
  async inFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(this.scratch, 'step-'));
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  run(
    { driver, command, directory, env, unset, folder, guarded, diversion, stampsLines }: CompileJob,
    { isSampled = true, isWatched = true, signal = this.signal } = {},
  ): Promise<Execution> {
    const { scratch } = this;
    const [logFile, readsFile] = [logFileOf(folder), readsFileOf(folder)];
    rmSync(readsFile, { force: true });
    return !isNative(driver.compiler)
      ? this.workers.run('compileEmbedded', { command, directory, logFile, readsFile, scratch }, signal)
      : this.meter.run(command, {
          cwd: directory,
          // Errors are found in gcc's messages by their English words.
          env: { LANGUAGE: 'en', ...env, ...UNCACHED_ENV, TMPDIR: folder },
          unset,
          logFile,
          signal,
          isSampled,
          stampsLines,
          guard: { guarded, scratch: [`${folder}/`, `${scratch}/`] },
          watch: isWatched || diversion ? { readsFile, diversion } : undefined,
        });
  }

  /** For a compile that is expected to succeed, whose message becomes the error. */
  async runOrThrow(job: CompileJob, { isWatched = true } = {}): Promise<Execution> {
    const execution = await this.run(job, { isSampled: false, isWatched });
    const { failure } = execution;
    if (failure === null) return execution;
    throw new Error(fromFirstError(await this.failureMessage(job, failure)) ?? failure);
  }

  /** Throws, with a message for the user, if the compile has to be stopped. */
  async runWithin(job: CompileJob, limitUs?: number): Promise<Execution> {
    if (limitUs === undefined) return this.run(job);
    const limit = deadline(limitUs / 1000);
    return this.run(job, { signal: AbortSignal.any([this.signal, limit]) }).catch((error: unknown) => {
      if (!limit.aborted) throw error;
      throw new UserError(`The compiler was stopped at the limit of ${formatRoughDuration(limitUs)}.`);
    });
  }

  /** Has a collector's reader make rows of what a compile wrote. */
  read(reader: string, compile: FinishedCompile): Promise<Collected> {
    return this.reading(() => this.workers.run('read', { reader, compile }));
  }

  async failureMessage(
    { driver, folder }: Pick<CompileJob, 'driver' | 'folder'>,
    failure: string,
  ): Promise<string> {
    const printed = await this.workers.run('readFailure', {
      logFile: logFileOf(folder),
      family: driver.compiler.family,
    });
    // Status 1 is an ordinary error, which the compiler's own message explains.
    return printed !== '' && failure === describeExit(1, null) ? printed : `${printed}\n${failure}`.trim();
  }

  /**
   * V8 compiles WebAssembly as it first runs, which would be charged to whichever pass came first.
   * Every lane takes part, so that none is still loading LLVM while another is timed.
   */
  warmUp(driver: Driver, lanes: number): Promise<void> {
    const toolchain = TOOLCHAINS[driver.compiler.family];
    const flags = ['-O2', ...toolchain.timerFlags(driver.compiler, 0)];
    const runs = Array.from({ length: Math.max(WARM_UP_RUNS, lanes) });
    return runOnLanes(runs, lanes, this.signal, () =>
      this.inFolder(async (folder) => {
        const command = toolchain.commandLine(
          'clang++',
          flags,
          resourcePath('warm-up.cc'),
          join(folder, 'unit.o'),
        );
        const job = { driver, command, directory: folder, env: {}, folder, guarded: [] };
        const { failure } = await this.run(job);
        if (failure)
          throw new UserError(
            `The embedded LLVM does not work here: ${await this.failureMessage(job, failure)}`,
          );
      }),
    );
  }
}
