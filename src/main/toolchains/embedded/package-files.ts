import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { cachedFolder } from '../../platform/user-folders';
import { EMBEDDED_LLVM } from './embedded';

const packageFile = (name: string): string =>
  join(dirname(createRequire(import.meta.url).resolve('@yowasp/clang')), name);

let compiled: Promise<WebAssembly.Module> | undefined;

/** V8 shares the machine code of equal modules among threads, so one thread's warm-up serves all. */
export function llvmModule(): Promise<WebAssembly.Module> {
  // A run calls few of its 130,000 functions, and checking them all takes longer than a small replay.
  setFlagsFromString('--wasm-lazy-validation');
  // By default V8 optimises thousands of functions that are never run long enough to repay it.
  setFlagsFromString('--wasm-tiering-budget=300000000');
  return (compiled ??= readFile(packageFile('llvm.core.wasm')).then((bytes) => WebAssembly.compile(bytes)));
}

/** The C and C++ headers for wasm32, unpacked on first use. */
export const sysrootFolder = (): Promise<string> =>
  cachedFolder(`wasm32-sysroot-${EMBEDDED_LLVM.version}`, async (cwd) => {
    // Loaded here, since it is needed once and would slow every start.
    const { extract } = await import('tar');
    await extract({ file: packageFile('llvm-resources.tar'), cwd, preserveOwner: false }, ['include']);
  });
