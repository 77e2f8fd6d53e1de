import { writeFile } from 'node:fs/promises';
import type { Execution } from '../../platform/execution';
import { runLlvm } from './llvm-runtime';
import { sysrootFolder } from './package-files';

const MAX_LOG_BYTES = 1 << 20;

export interface EmbeddedCompile {
  /** Starts with `clang` or `clang++`. */
  command: string[];
  directory: string;
  logFile: string;
}

export async function compileEmbedded({ command, directory, logFile }: EmbeddedCompile): Promise<Execution> {
  const sysroot = await sysrootFolder();
  const setting = [`--sysroot=${sysroot}`, `-resource-dir=${sysroot}`, `-working-directory=${directory}`];
  const log: Buffer[] = [];
  let logBytes = 0;
  const execution = await runLlvm([...command, ...setting], {
    onOutput(bytes) {
      if (logBytes < MAX_LOG_BYTES) log.push(Buffer.from(bytes));
      logBytes += bytes.length;
    },
  });
  await writeFile(logFile, Buffer.concat(log));
  return execution;
}
