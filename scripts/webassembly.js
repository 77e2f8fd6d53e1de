// Lets TypeScript import a folder's module.c as the bytes of a WebAssembly module, which the embedded clang compiles.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';

const CACHE = fileURLToPath(new URL('../node_modules/.cache/passlight/', import.meta.url));

const COMMAND = [
  ...['clang', '-std=c23', '-O2', '-Wall', '-Wextra', '-Werror', '-msimd128', '-mexec-model=reactor'],
  // A module that overruns its stack then traps, and harms nothing.
  `-Wl,--strip-debug,--stack-first,-z,stack-size=${2 ** 20},--max-memory=${2 ** 32 - 2 ** 16}`,
  ...['module.c', '-lc++abi', '-o', 'module.wasm'],
];

async function compile(sources) {
  const cached =
    CACHE +
    createHash('sha256')
      .update(JSON.stringify([COMMAND, sources]))
      .digest('hex');
  if (existsSync(cached)) return readFileSync(cached);
  // V8 would spend a third of the time on checking and optimising code that hardly runs.
  setFlagsFromString('--wasm-lazy-validation --wasm-tiering-budget=2000000000');
  const { runClang, runLLVM } = await import('@yowasp/clang');
  // Left to `runClang`, loading the compiler would print its progress.
  await runLLVM(null, {}, { fetchProgress() {} });
  const built = await runClang(COMMAND, sources);
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(cached, built['module.wasm']);
  return Buffer.from(built['module.wasm']);
}

/** @returns {import('vite').Plugin} */
export const webAssemblyFromC = () => ({
  name: 'webassembly-from-c',
  async load(file) {
    if (!file.endsWith('/module.c')) return null;
    const sources = {};
    for (const name of readdirSync(dirname(file))) {
      this.addWatchFile(join(dirname(file), name));
      sources[name] = readFileSync(join(dirname(file), name), 'utf8');
    }
    const bytes = await compile(sources);
    return { code: `export default Buffer.from('${bytes.toString('base64')}', 'base64');`, moduleType: 'js' };
  },
});
