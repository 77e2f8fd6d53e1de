import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join, resolve } from 'node:path';
import { UserError } from '../../../shared/errors';
import type { Execution } from '../execution';
import { type FileWatch, watchingEnv } from './file-watch';
import { assignments, encodeLists, type Launchers, readUsage } from './launchers';

const LONGEST_SOCKET_PATH = 107;
const LISTS_IN_CALL = 3;
const MOST_RULE_BYTES = 256 * 2 ** 20;

/** A compiler, a linker or a build tool's command that has been started, and that waits to be told how to run. */
export interface Call {
  directory: string;
  /** The file that runs, whatever name it was called by. */
  realPath: string;
  path: string;
  words: string[];
  env: Record<string, string>;
  parent: {
    pid: number;
    /** A build tool, a program that may be one, the shell that is the build's own command, another shell, or none of those. */
    role: 'tool' | 'program' | 'root' | 'shell' | '';
    /** True for a program that is not known to run jobs side by side. */
    isScript?: boolean;
  };
  startEpochUs: number;
}

/** What Passlight adds to a call for its own sake. A call that fails with them runs again without. */
export interface Additions {
  flags?: string[];
  /** Output is held back until the call has succeeded, or until a line with this text, which the build waits for. */
  awaited?: string;
  watch?: FileWatch;
}

interface Measurement {
  logFile: string;
  additions: Additions;
  /** True for a command whose output is left alone, and which may outlive the build, as a daemon does. */
  isStep?: boolean;
  /** The build waits for this. Null means that the wrapper was killed. */
  onEnd(execution: Execution | null): Promise<void> | void;
}

export interface Answer {
  /** Runs the call's arguments as the command, leaving out the launcher. */
  skipsLauncher?: boolean;
  /** The user's choice of compiler and flags. */
  program?: string;
  flags?: string[];
  env?: Record<string, string>;
  /** Without this, what the call starts runs unseen. */
  interceptsChildren?: boolean;
  measurement?: Measurement;
  /** Told when the wrapper let the build go on: after the measured run, or else as the call began to run. */
  onGoingOn?(epochUs: number): void;
}

export interface Interception {
  /** What the build's environment needs. */
  env: Record<string, string>;
  /** Takes no more calls, and settles when those under way have ended or `signal` gives them up. */
  close(signal: AbortSignal): Promise<void>;
}

/** Has the programs below a call list the files that they use. */
export const listingFilesIn = (logFile: string): Record<string, string> => ({ PASSLIGHT_FILES: logFile });

/** Paths have a character for each byte. */
export function readFileList(logFile: string): { read: string[]; written: string[] } {
  const entries = new Set(existsSync(logFile) ? readFileSync(logFile, 'latin1').split('\0') : []);
  const paths = (use: string): string[] =>
    [...entries].flatMap((entry) => (entry[0] === use ? resolve(entry.slice(1)) : []));
  return { read: paths('r'), written: paths('w') };
}

/** What GNU make has told one of its commands, as resources/launcher/make-rules.h asks of it. */
export function ruleOf({ env, parent }: Call): { target: string; restarts?: number } {
  const [, pid, restarts, target = ''] = /^(\d+),(\d*),(.*)/s.exec(env.PASSLIGHT_RULE ?? '') ?? [];
  return Number(pid) === parent.pid ? { target, restarts: Number(restarts) } : { target: '' };
}

/** The rules that a make printed at its end, if it printed them all, and when it did. */
export function takeMakeRules(
  scratch: string,
  step: number,
  pid: number,
): { text: string; span: [fromUs: number, toUs: number] } | null {
  const file = join(scratch, `rules-${step}-${pid}`);
  if (!existsSync(file)) return null;
  const text = statSync(file).size <= MOST_RULE_BYTES ? readFileSync(file, 'utf8') : '';
  rmSync(file);
  const toUs = /\n(\d{16})$/.exec(text.slice(-17))?.[1];
  return toUs ? { text, span: [Number.parseInt(text), Number(toUs)] } : null;
}

/** What a call printed when it failed with Passlight's additions. */
export const failedLogOf = (logFile: string): string => `${logFile}.failed`;

/** Has every compiler of a build ask `answer` how to run. All that is particular to Linux in that is here. */
export async function interceptCompilers(
  scratch: string,
  launchers: Launchers & { intercept: string },
  answer: (call: Call) => Promise<Answer>,
): Promise<Interception> {
  const address = join(scratch, 'calls');
  if (Buffer.byteLength(address) > LONGEST_SOCKET_PATH)
    throw new UserError(
      'The temporary folder has too long a path for a socket. Set TMPDIR to a shorter one.',
    );

  const links = new Map<Socket, Promise<void>>();
  const steps = new WeakSet<Socket>();
  const server = createServer((link) => {
    const noteSteps = async (call: Call): Promise<Answer> => {
      const reply = await answer(call);
      if (reply.measurement?.isStep) steps.add(link);
      return reply;
    };
    const served = serve(link, noteSteps, launchers).finally(() => links.delete(link.destroy()));
    links.set(link, served);
  });
  await once(server.listen(address), 'listening');
  return {
    env: {
      LD_AUDIT: [launchers.intercept, process.env.LD_AUDIT].filter(Boolean).join(':'),
      PASSLIGHT_WRAPPER: launchers.wrap,
      PASSLIGHT_SOCKET: address,
      // A cross build may run its programs under QEMU, whose loader would print an error for the library.
      QEMU_UNSET_ENV: [process.env.QEMU_UNSET_ENV, 'LD_AUDIT'].filter(Boolean).join(),
    },
    async close(signal) {
      server.close();
      const giveUp = (): void => links.forEach((_, link) => link.destroy());
      for (const link of links.keys()) if (steps.has(link)) link.destroy();
      if (signal.aborted) giveUp();
      signal.addEventListener('abort', giveUp);
      await Promise.all(links.values());
    },
  };
}

/** Whatever goes wrong here, the link closes and the wrapper runs its call as it was. */
async function serve(
  link: Socket,
  answer: (call: Call) => Promise<Answer>,
  launchers: Launchers,
): Promise<void> {
  const chunks = link.setEncoding('utf8')[Symbol.asyncIterator]() as AsyncIterator<string, undefined>;
  link.on('error', () => undefined);
  const receive = async <T>(parse: (text: string) => T | null): Promise<T | null> => {
    for (let text = ''; ;) {
      const { value } = await chunks.next().catch(() => ({ value: undefined }));
      const whole = value === undefined ? null : parse((text += value));
      if (value === undefined || whole !== null) return whole;
    }
  };

  const call = await receive(decodeCall);
  if (!call) return;
  const reply = await answer(call);
  const { measurement } = reply;
  link.write(encodeAnswer(call, reply, launchers));
  const receiveLine = (): Promise<string | null> => receive((text) => (text.endsWith('\n') ? text : null));
  if (measurement) {
    const usage = await receiveLine();
    await measurement.onEnd(usage === null ? null : readUsage(usage));
    link.write('\n');
  }
  const epochUs = await receiveLine();
  if (epochUs !== null) reply.onGoingOn?.(Number(epochUs));
}

function decodeCall(text: string): Call | null {
  const fields = text.split('\0').slice(0, -1);
  const lists: string[][] = [];
  for (let at = 0; lists.length < LISTS_IN_CALL;) {
    const end = at + 1 + Number(fields[at]);
    if (!(end <= fields.length)) return null;
    lists.push(fields.slice(at + 1, (at = end)));
  }
  const [[directory = '', realPath = '', path = '', pid, role, start] = [], words = [], settings = []] =
    lists;
  const env = settings.map((setting) => /^([^=]*)=?(.*)$/s.exec(setting)!.slice(1) as [string, string]);
  const isScript = role === 'script';
  const parent = {
    pid: Number(pid),
    role: isScript ? 'program' : (role as Call['parent']['role']),
    isScript,
  };
  return {
    directory,
    realPath,
    path,
    words,
    env: Object.fromEntries(env),
    parent,
    startEpochUs: Number(start),
  };
}

function encodeAnswer(call: Call, answer: Answer, launchers: Launchers): string {
  const { skipsLauncher, program = '', flags = [], env, interceptsChildren, measurement } = answer;
  const { logFile = '', additions = {} } = measurement ?? {};
  // All that follows `--` is taken for a file.
  const insertAt = call.words.includes('--') ? call.words.indexOf('--') : call.words.length;
  const mode = skipsLauncher ? 'skip' : !measurement ? 'run' : measurement.isStep ? 'step' : 'measure';
  const otherAuditors = call.env.LD_AUDIT?.split(':').filter((library) => library !== launchers.intercept);
  const watching = additions.watch && watchingEnv(launchers, additions.watch, call.env);
  return encodeLists(
    [mode, program, String(insertAt), logFile, failedLogOf(logFile), additions.awaited ?? ''],
    assignments({ ...env, ...(!interceptsChildren && { LD_AUDIT: otherAuditors?.join(':') ?? '' }) }),
    flags,
    assignments(watching ?? {}),
    additions.flags ?? [],
  );
}
