import type { Demangler } from '../../session/unit-rows';
import { runLlvm } from './llvm-runtime';

const MANGLED = /^_[ZR][\w$.]+$/;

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
  const names = new Map(lines.map((line, index) => [mangled[index], line]));
  return symbols.map((symbol) => names.get(symbol) ?? symbol);
};
