import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { builtPath } from '../../platform/installation';
import { SerialQueue } from '../../platform/serial-queue';
import type { Demangler } from '../../session/unit-rows';

const MANGLED = /^_[ZR][\w$.]+$/;

const RUST_ESCAPES: Partial<Record<string, string>> = {
  LT: '<',
  GT: '>',
  LP: '(',
  RP: ')',
  C: ',',
  RF: '&',
  BP: '*',
  SP: '@',
};

/** Rust's older symbols demangle as C++ names, with their punctuation escaped and a hash at the end. */
function readableRust(name: string): string {
  if (!name.includes('::h')) return name;
  const [, path, rest = ''] = /^(.*)::h[0-9a-f]{16}( \(.*\))?$/.exec(name) ?? [];
  if (path === undefined) return name;
  const unescape = (whole: string, code: string): string =>
    code.startsWith('u')
      ? String.fromCodePoint(Number.parseInt(code.slice(1), 16))
      : (RUST_ESCAPES[code] ?? whole);
  return (
    path
      .replace(/(^|::)_\$/g, '$1$$')
      .replaceAll('..', '::')
      .replace(/\$([A-Z]+|u[0-9a-f]{2,5})\$/g, unescape) + rest
  );
}

const queue = new SerialQueue();
const sent = new Int32Array(new SharedArrayBuffer(4));
let thread: Worker | undefined;

/** Starting LLVM takes longer than reading most traces, so one c++filt stays running, on a thread where it can wait. */
async function filter(lines: string): Promise<string> {
  thread ??= new Worker(builtPath('main', 'demangler.js'), { workerData: sent, execArgv: ['--no-warnings'] });
  thread.ref();
  thread.postMessage(lines);
  Atomics.add(sent, 0, 1);
  Atomics.notify(sent, 0);
  try {
    const [answer] = (await once(thread, 'message')) as [string];
    thread.unref();
    return answer;
  } catch (error) {
    [thread, sent[0]] = [undefined, 0];
    throw error;
  }
}

/**
 * Uses the embedded LLVM's demangler, so that a name reads the same from every compiler and host.
 * binutils' is not always installed, and lags behind clang's manglings.
 */
export const demangle: Demangler = async (symbols) => {
  const mangled = symbols.filter((symbol) => MANGLED.test(symbol));
  if (mangled.length === 0) return [...symbols];
  // Should it abort on one name, the last line is unfinished and the rest keep their symbols.
  const lines = (await queue.run(() => filter(`${mangled.join('\n')}\n`))).split('\n').slice(0, -1);
  const names = new Map(lines.map((line, index) => [mangled[index], readableRust(line)]));
  return symbols.map((symbol) => names.get(symbol) ?? symbol);
};
