// Runs the built command again and again in one process, so that Node loads and compiles it once.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';

const [node, , bin, endMark] = process.argv;
let runs = 0;

/** V8 keeps the machine code of the embedded LLVM for as long as any thread holds an equal module. */
function holdLlvm() {
  setFlagsFromString('--wasm-lazy-validation');
  const folder = dirname(createRequire(bin).resolve('@yowasp/clang'));
  globalThis.llvm ??= new WebAssembly.Module(readFileSync(join(folder, 'llvm.core.wasm')));
}

process.on('message', async (args) => {
  if (args[0] === 'record') holdLlvm();
  process.argv = [node, bin, ...args];
  // The query makes Node run the entry again. What that imports stays loaded.
  await import(`${pathToFileURL(bin)}?${runs++}`);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal);
  process.stdout.removeAllListeners('error');
  process.stdout.write(`${endMark}${process.exitCode ?? 0}\n`);
  process.stderr.write(`${endMark}\n`);
  process.exitCode = 0;
});
process.on('disconnect', () => process.exit());
