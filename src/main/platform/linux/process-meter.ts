import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describeExit, epochUs, type Execution } from '../execution';
import { type FileWatch, watchingEnv } from './file-watch';
import { OWN_ENVIRONMENT } from './inherited';
import { assignments, encodeLists, findLaunchers, readUsage } from './launchers';
import { type ProgramOptions, runProgram, signalGroup } from '../programs';

/** Both list the starts of physical paths. What a program changes at a guarded one is discarded, unless it is in scratch. */
interface Guard {
  guarded: string[];
  scratch: string[];
}

interface MeterOptions extends ProgramOptions {
  logFile: string;
  /** Taken from Passlight's own environment. */
  unset?: string[];
  isSampled?: boolean;
  /** True to note when each line of the log came. */
  stampsLines?: boolean;
  guard?: Guard;
  watch?: FileWatch;
}

/** All that is particular to Linux in measuring a compile is behind this module. */
export interface ProcessMeter {
  /** False where only wall time can be had. */
  measuresResources: boolean;
  run(command: readonly string[], options: MeterOptions): Promise<Execution>;
  close(): void;
}

/** For each line of the log, the microseconds from the compile's start at which it came. */
export const timesFileOf = (logFile: string): string => `${logFile}.times`;

/** Node cannot ask for a child's resource usage, so a small C launcher does. */
export async function createProcessMeter(hostCompilers: readonly string[]): Promise<ProcessMeter> {
  const launchers = await findLaunchers(hostCompilers);
  if (launchers === null) return { measuresResources: false, run: runByClock, close: () => undefined };
  const idle: Launcher[] = [];
  return {
    measuresResources: true,
    async run(command, options) {
      options.signal?.throwIfAborted();
      const launcher = idle.pop() ?? new Launcher(launchers.measure);
      const { env, watch } = options;
      const watching = watch && watchingEnv(launchers, watch, { ...OWN_ENVIRONMENT, ...env });
      const execution = await launcher.run(command, { ...options, env: { ...env, ...watching } });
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

/** The CPU time of the programs that this process has started and seen to their end, in steps of 10 ms. */
export function endedChildrenCpuUs(): number {
  // The process's name may hold spaces, so the fields are counted from its end.
  const [user, system] = readFileSync('/proc/self/stat', 'utf8')
    .replace(/.*\) /s, '')
    .split(' ')
    .slice(13, 15);
  return (Number(user) + Number(system)) * 10_000;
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
    {
      cwd = process.cwd(),
      env = {},
      unset = [],
      logFile,
      isSampled = true,
      stampsLines,
      guard,
      signal,
    }: MeterOptions,
  ): Promise<Execution> {
    const settings = [cwd, logFile, isSampled ? 'sampled' : '', stampsLines ? timesFileOf(logFile) : ''];
    const lists = [
      settings,
      [...unset, ...assignments(env)],
      guard?.guarded ?? [],
      guard?.scratch ?? [],
      command,
    ];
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
