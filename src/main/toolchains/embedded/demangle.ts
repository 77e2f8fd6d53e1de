import { demangleWithLibrary } from '../../kernels/libcxxabi';
import { kernels, NONE } from '../../kernels/module';
import { oncePerString } from '../../kernels/string-pool';
import { memoise } from '../../platform/memoise';
import type { Demangler } from '../../session/unit-rows';
import { runLlvm } from './llvm-runtime';

const ITANIUM = /^_Z[\p{L}\w$.]+$/u;
const RUST_V0 = /^_R[\w$.]+$/;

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

const itaniumName = memoise((symbol) => readableRust(demangleWithLibrary(symbol) ?? symbol));

/** `NONE` for a symbol that c++filt has to read. */
const uncommonNamesIn = oncePerString((symbol, strings, id) => {
  if (RUST_V0.test(symbol)) return NONE;
  return ITANIUM.test(symbol) ? strings.encode(itaniumName(symbol)) : id;
});

/** Should c++filt abort on one name, its last line is unfinished and the rest keep their symbols. */
async function filtered(symbols: string[]): Promise<string[]> {
  const output: Buffer[] = [];
  await runLlvm(['c++filt', '--no-strip-underscore'], {
    input: Buffer.from(`${symbols.join('\n')}\n`),
    onOutput: (bytes, _memory, stream) => stream === 'stdout' && output.push(Buffer.from(bytes)),
  });
  return Buffer.concat(output).toString().split('\n').slice(0, -1);
}

/**
 * Gives the names that the embedded LLVM gives, so that a name reads the same from every compiler and host.
 * binutils' demangler is not always installed, and lags behind clang's manglings.
 */
export const demangle: Demangler = async (symbols, strings) => {
  const uncommonName = uncommonNamesIn(strings);
  const names = symbols.map((symbol) => {
    const name = kernels.demangle(strings.address, symbol);
    return name === NONE ? uncommonName(symbol) : name;
  });
  const ofRust = [...new Set(symbols.filter((_, index) => names[index] === NONE))];
  if (ofRust.length === 0) return names;
  const lines = await filtered(ofRust.map((symbol) => strings.decode(symbol)));
  const known = new Map(lines.map((line, index) => [ofRust[index], strings.encode(line)]));
  return symbols.map((symbol, index) =>
    names[index] === NONE ? (known.get(symbol) ?? symbol) : names[index]!,
  );
};
