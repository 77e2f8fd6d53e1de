import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import which from 'which';
import { watched } from './linux/watchdog';

export interface ProgramOptions {
  cwd?: string;
  /** Added to Passlight's own environment. */
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** Takes stdout and stderr, for programs that may print more than memory should hold. */
  logFile?: string;
}

export interface ProgramResult {
  /** Null if a signal ended the program. */
  exitCode: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
}

export const findProgram = (name: string): Promise<string | null> => which(name, { nothrow: true });

/** Runs a program in a process group of its own, so that an abort stops all that it has started. */
export function runProgram(
  [program = '', ...args]: readonly string[],
  { cwd, env, signal, logFile }: ProgramOptions = {},
): Promise<ProgramResult> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const output = logFile === undefined ? 'pipe' : openSync(logFile, 'w');
    const child = watched(() =>
      spawn(program, args, {
        cwd,
        env: { ...process.env, ...env },
        stdio: ['ignore', output, output],
        detached: true,
      }),
    );
    if (output !== 'pipe') closeSync(output);

    const printed = { stdout: '', stderr: '' };
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (printed.stdout += text));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => (printed.stderr += text));

    const stop = (): void => signalGroup(child, 'SIGKILL');
    signal?.addEventListener('abort', stop);
    child.on('error', reject).on('close', (exitCode, endedBy) => {
      signal?.removeEventListener('abort', stop);
      if (signal?.aborted) reject(signal.reason as Error);
      else resolve({ exitCode, signal: endedBy, ...printed });
    });
  });
}

/** For a child that was started as the leader of a process group. */
export function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // The group has ended by itself.
  }
}

export const inShell = (command: string): string[] => ['/bin/sh', '-c', command];
