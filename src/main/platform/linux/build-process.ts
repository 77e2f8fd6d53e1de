import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { isatty } from 'node:tty';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../../shared/errors';
import { INHERITED } from './inherited';
import type { Launchers } from './launchers';
import { findProgram, signalGroup } from '../programs';
import { noteContinued } from './suspensions';
import { watched } from './watchdog';

const TERMINAL_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const PASSED_SIGNALS: NodeJS.Signals[] = [...TERMINAL_SIGNALS, 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];

/** A terminal sends Ctrl+C to the build itself, and a second one could cut its clean-up short. */
const TERMINAL_GRACE_MS = 2000;
const CLEAN_UP_MS = 5000;

export interface BuildOptions {
  launchers: Launchers;
  cwd: string;
  /** Added to Passlight's own environment. */
  env: Record<string, string>;
  signal: AbortSignal;
  /** Takes the build's output. Without it, the build has Passlight's own terminal, signals and descriptors. */
  onOutput?: (text: string) => void;
}

/** Runs the user's build to its end, and gives its exit status as a shell would. */
export async function runBuild(
  command: readonly string[],
  { launchers, cwd, env, signal, onOutput }: BuildOptions,
): Promise<number> {
  const [program = ''] = command;
  if ((await findProgram(program.includes('/') ? resolve(cwd, program) : program)) === null)
    throw new UserError(`The build command ${program} was not found, or cannot be run.`);
  signal.throwIfAborted();
  const { ignoredSignals, openFileLimit, descriptors } = INHERITED;
  const settings = [
    ignoredSignals.map((name) => constants.signals[name]).join(' '),
    String(openFileLimit ?? 0),
    String(Number(isDeepStrictEqual(process.argv.slice(-command.length), command))),
  ];
  const own = Array.from({ length: Math.max(2, ...descriptors) + 1 }, (_, number) =>
    number <= 2 || descriptors.includes(number) ? number : 'ignore',
  );
  const child = watched(() =>
    spawn(launchers.start, [...settings, ...command], {
      cwd,
      env: { ...process.env, PWD: cwd, ...env },
      stdio: onOutput ? ['ignore', 'pipe', 'pipe'] : own,
      detached: onOutput !== undefined,
    }),
  );
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', onOutput!);
  const release = onOutput ? stopOnAbort(child, signal) : passSignals(child);
  try {
    // A daemon that the build leaves behind holds its pipes open, so `close` might never come.
    const [status, endedBy] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return status ?? 128 + constants.signals[endedBy];
  } finally {
    release();
  }
}

function passSignals(child: ChildProcess): () => void {
  // Touching process.stdin would make the build's stdin non-blocking.
  const hasTerminal = isatty(0) || isatty(2);
  const pass = (signal: NodeJS.Signals): void => {
    const delayMs = hasTerminal && TERMINAL_SIGNALS.includes(signal) ? TERMINAL_GRACE_MS : 0;
    setTimeout(() => child.kill(signal), delayMs).unref();
  };
  for (const signal of PASSED_SIGNALS) process.on(signal, pass);
  process.on('SIGCONT', noteContinued);
  return () => {
    for (const signal of PASSED_SIGNALS) process.off(signal, pass);
    process.off('SIGCONT', noteContinued);
  };
}

/** The build is first interrupted, so that it can remove its half-written files. */
function stopOnAbort(child: ChildProcess, signal: AbortSignal): () => void {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup(child, 'SIGINT');
    timer = setTimeout(() => signalGroup(child, 'SIGKILL'), CLEAN_UP_MS);
  };
  signal.addEventListener('abort', stop);
  return () => {
    signal.removeEventListener('abort', stop);
    clearTimeout(timer);
    if (signal.aborted) signalGroup(child, 'SIGTERM');
  };
}
