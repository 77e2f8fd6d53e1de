import { open } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { LRUCache } from 'lru-cache';
import { cachedFolder } from '../../platform/user-folders';
import { EMBEDDED_LLVM } from './version';

const packageFile = (name: string): string =>
  join(dirname(createRequire(import.meta.url).resolve('@yowasp/clang')), name);

/** It takes over 100 MiB, which a window that has stopped recording gives back. */
const loaded = new LRUCache<'llvm', Promise<WebAssembly.Module>>({
  max: 1,
  ttl: 60_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  memoMethod: loadLlvm,
});

/** V8 shares the machine code of equal modules among threads, so one thread's warm-up serves all. */
export const llvmModule = (): Promise<WebAssembly.Module> => loaded.memo('llvm');

/** Takes the module of another thread, since loading it holds two copies of its file. */
export const adoptLlvm = (module: WebAssembly.Module): void =>
  void loaded.set('llvm', Promise.resolve(module));

async function loadLlvm(): Promise<WebAssembly.Module> {
  // A run calls few of its 130,000 functions, and checking them all takes longer than a small replay.
  setFlagsFromString('--wasm-lazy-validation');
  // By default V8 optimises thousands of functions that are never run long enough to repay it.
  setFlagsFromString('--wasm-tiering-budget=300000000');
  const file = await open(packageFile('llvm.core.wasm'));
  try {
    const { size } = await file.stat();
    const bytes = new ArrayBuffer(size, { maxByteLength: size });
    await file.read(new Uint8Array(bytes));
    const module = WebAssembly.compile(bytes);
    // V8 has made its copy, and only a full collection would free these 70 MiB.
    bytes.resize(0);
    return await module;
  } finally {
    await file.close();
  }
}

/** The C and C++ headers for wasm32, unpacked on first use. */
export const sysrootFolder = (): Promise<string> =>
  cachedFolder(`wasm32-sysroot-${EMBEDDED_LLVM.version}`, async (cwd) => {
    // Loaded here, since it is needed once and would slow every start.
    const { extract } = await import('tar');
    await extract({ file: packageFile('llvm-resources.tar'), cwd, preserveOwner: false }, ['include']);
  });
