import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describeExit, epochUs, type Execution } from './execution';
import { assignments, buildLaunchers, encodeLists, expectSuccess, readUsage } from './launchers';
import { type ProgramOptions, runProgram, signalGroup } from './programs';

type MeterOptions = ProgramOptions & { logFile: string; isSampled?: boolean };

/** All that is particular to Linux in measuring a compile is behind this module. */
export interface ProcessMeter {
  /** False where only wall time can be had. */
  measuresResources: boolean;
  run(command: readonly string[], options: MeterOptions): Promise<Execution>;
  close(): void;
}

/** Node cannot ask for a child's resource usage, so a small C launcher does. */
export async function createProcessMeter(hostCompilers: readonly string[]): Promise<ProcessMeter> {
  // A cross compiler builds it too, but it does not run here.
  const folder = await buildLaunchers('measure', hostCompilers, async (compile) =>
    expectSuccess([await compile('measure.c', 'measure')]),
  );
  if (folder === null) return { measuresResources: false, run: runByClock, close: () => undefined };
  const idle: Launcher[] = [];
  return {
    measuresResources: true,
    async run(command, options) {
      options.signal?.throwIfAborted();
      const launcher = idle.pop() ?? new Launcher(join(folder, 'measure'));
      const execution = await launcher.run(command, options);
      idle.push(launcher);
      return execution;
    },
    close: () => idle.splice(0).forEach((launcher) => launcher.kill()),
  };
}

/** The CPU time of the calling thread, or null where the kernel does not tell. */
export function threadCpuUs(): number | null {
  const file = '/proc/thread-self/schedstat';
  return existsSync(file) ? Math.round(Number.parseInt(readFileSync(file, 'utf8')) / 1000) : null;
}

async function runByClock(command: readonly string[], options: MeterOptions): Promise<Execution> {
  const startEpochUs = epochUs();
  const started = performance.now();
  const { exitCode, signal } = await runProgram(command, options);
  const wallUs = Math.round((performance.now() - started) * 1000);
  const failure = describeExit(exitCode, signal);
  return { failure, startEpochUs, wallUs, cpuUs: null, peakBytes: null, samples: [] };
}

class Launcher {
  private readonly child;
  private readonly reports: AsyncIterator<string, undefined>;
  private readonly ended: Promise<unknown>;

  constructor(program: string) {
    this.child = spawn(program, { stdio: ['pipe', 'pipe', 'ignore'], detached: true });
    this.reports = createInterface(this.child.stdout)[Symbol.asyncIterator]();
    // A launcher that has gone shows as the end of its reports.
    this.ended = once(this.child, 'close').catch(() => undefined);
    this.child.stdin.on('error', () => undefined);
  }

  async run(
    command: readonly string[],
    { cwd = process.cwd(), env = {}, logFile, isSampled = true, signal }: MeterOptions,
  ): Promise<Execution> {
    const lists = [[cwd, logFile, isSampled ? 'sampled' : ''], assignments(env), command];
    if (lists.flat().some((word) => word.includes('\0'))) throw new Error('The command has a zero byte.');
    const stop = (): void => this.kill();
    signal?.addEventListener('abort', stop);
    this.child.stdin.write(encodeLists(...lists));
    const { value: report } = await this.reports.next();
    signal?.removeEventListener('abort', stop);
    if (report?.endsWith('}') && !signal?.aborted) return readUsage(report);
    this.kill();
    await this.ended;
    signal?.throwIfAborted();
    throw new Error('The program that measures the compiler was stopped.');
  }

  kill(): void {
    signalGroup(this.child, 'SIGKILL');
  }
}
