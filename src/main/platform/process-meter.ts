import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { describeExit, epochUs, type Execution, SAMPLE_INTERVAL_US } from './execution';
import { readText } from './files';
import { resourcePath } from './installation';
import { type ProgramOptions, runProgram } from './programs';
import { cachedFolder } from './user-folders';

type MeterOptions = ProgramOptions & { logFile: string; isSampled?: boolean };

/** The longest that the launcher takes. Untimed compiles use it too, so that none outlives Passlight. */
const RARELY_US = 999_999;

/** All that is particular to Linux in measuring a compile is behind this module. */
export interface ProcessMeter {
  /** False where only wall time can be had. */
  measuresResources: boolean;
  run(command: readonly string[], options: MeterOptions): Promise<Execution>;
}

/** Node cannot ask for a child's resource usage, so a small C launcher, built on first use, does. */
export async function createProcessMeter(hostCompilers: readonly string[]): Promise<ProcessMeter> {
  const launcher = process.platform === 'linux' ? await buildLauncher(hostCompilers) : null;
  return launcher === null
    ? { measuresResources: false, run: runByClock }
    : { measuresResources: true, run: (command, options) => runByLauncher(launcher, command, options) };
}

/** The CPU time of the calling thread, or null where the kernel does not tell. */
export function threadCpuUs(): number | null {
  const file = '/proc/thread-self/schedstat';
  return existsSync(file) ? Math.round(Number.parseInt(readFileSync(file, 'utf8')) / 1000) : null;
}

async function buildLauncher(hostCompilers: readonly string[]): Promise<string | null> {
  const source = resourcePath('measure.c');
  const revision = createHash('sha256').update(readFileSync(source)).digest('hex').slice(0, 12);
  for (const compiler of hostCompilers) {
    const folder = await cachedFolder(`measure-${process.arch}-${revision}`, async (draft) => {
      const program = join(draft, 'measure');
      await runProgram([compiler, '-O2', '-x', 'c', source, '-o', program]);
      // A cross compiler builds it too, but it does not run here.
      if ((await runProgram([program, '--check'])).exitCode !== 0) throw new Error('not runnable');
    }).catch(() => null);
    if (folder !== null) return join(folder, 'measure');
  }
  return null;
}

async function runByClock(command: readonly string[], options: MeterOptions): Promise<Execution> {
  const startEpochUs = epochUs();
  const started = performance.now();
  const { exitCode, signal } = await runProgram(command, options);
  const wallUs = Math.round((performance.now() - started) * 1000);
  const failure = describeExit(exitCode, signal);
  return { failure, startEpochUs, wallUs, cpuUs: null, peakBytes: null, samples: [] };
}

interface LauncherReport extends Omit<Execution, 'failure'> {
  exitCode: number | null;
  signal: number | null;
}

async function runByLauncher(
  launcher: string,
  command: readonly string[],
  options: MeterOptions,
): Promise<Execution> {
  const reportFile = `${options.logFile}.usage`;
  const run = await runByClock(
    [launcher, reportFile, String(options.isSampled === false ? RARELY_US : SAMPLE_INTERVAL_US), ...command],
    options,
  );
  if (run.failure !== null) return run;
  const { exitCode, signal, ...measured } = JSON.parse(await readText(reportFile)) as LauncherReport;
  const signalName = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  return { ...measured, failure: describeExit(exitCode, signalName ?? null) };
}
