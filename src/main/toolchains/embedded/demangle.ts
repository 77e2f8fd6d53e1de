import type { Demangler } from '../../session/unit-rows';
import { runLlvm } from './llvm-runtime';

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

/**
 * Uses the embedded LLVM's demangler, so that a name reads the same from every compiler and host.
 * binutils' is not always installed, and lags behind clang's manglings.
 */
export const demangle: Demangler = async (symbols) => {
  const mangled = symbols.filter((symbol) => MANGLED.test(symbol));
  if (mangled.length === 0) return [...symbols];
  const output: Buffer[] = [];
  await runLlvm(['c++filt', '--no-strip-underscore'], {
    input: Buffer.from(`${mangled.join('\n')}\n`),
    onOutput: (bytes) => output.push(Buffer.from(bytes)),
  });
  // Should it abort on one name, the last line is unfinished and the rest keep their symbols.
  const lines = Buffer.concat(output).toString().split('\n').slice(0, -1);
  const names = new Map(lines.map((line, index) => [mangled[index], readableRust(line)]));
  return symbols.map((symbol) => names.get(symbol) ?? symbol);
};
