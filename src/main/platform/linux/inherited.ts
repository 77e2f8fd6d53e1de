import { statSync } from 'node:fs';
import { constants } from 'node:os';

/** What Passlight was started with, and Node has since changed. A build is started with the same. */
interface Inherited {
  ignoredSignals: NodeJS.Signals[];
  /** Those that were open, such as the pipe of an outer make's jobserver. */
  descriptors: number[];
  openFileLimit: number | null;
}

const numbersIn = (text: string): number[] => (text.match(/\d+/g) ?? []).map(Number);

/** scripts/executable-bin.js has bash write this. */
function asTold(told: string): Inherited {
  const [limit = '', descriptors = '', traps = ''] = told.split('|');
  const names = [...traps.matchAll(/'' (SIG\w+)/g)].map(([, name = '']) => name);
  return {
    ignoredSignals: names.filter((name): name is NodeJS.Signals => name in constants.signals),
    descriptors: numbersIn(descriptors),
    openFileLimit: numbersIn(limit)[0] ?? null,
  };
}

/** For `node passlight.js`. A shell names the program that it ran in `_`, and make its jobserver in MAKEFLAGS. */
function asFarAsKnown({ _: started = '', MAKEFLAGS = '' }: NodeJS.ProcessEnv): Inherited {
  const inodeIn = (pid: number, descriptor: number): number | undefined => {
    try {
      return statSync(`/proc/${pid}/fd/${descriptor}`).ino;
    } catch {
      return undefined;
    }
  };
  // make closes the pipe for a command that it does not take for a make, and its numbers are then Node's own.
  const isShared = (descriptor: number): boolean =>
    (inodeIn(process.pid, descriptor) ?? NaN) === inodeIn(process.ppid, descriptor);
  const jobserver = numbersIn(/--jobserver-(?:auth|fds)=(\d+,\d+)/.exec(MAKEFLAGS)?.[1] ?? '');
  return {
    ignoredSignals: started.endsWith('/nohup') ? ['SIGHUP'] : [],
    descriptors: jobserver.every(isShared) ? jobserver : [],
    openFileLimit: null,
  };
}

const told = process.env.PASSLIGHT_INHERITED;
delete process.env.PASSLIGHT_INHERITED;

export const INHERITED = told === undefined ? asFarAsKnown(process.env) : asTold(told);

/** A copy, since each read of the real one is a call into the C library. */
export const OWN_ENVIRONMENT = { ...process.env };
