import { writeFile } from 'node:fs/promises';
import { normalize } from 'node:path';
import type { Execution } from '../../platform/execution';
import { asBytes, asOpenedNow, type OpenedFile, writeOpenedFiles } from '../../platform/linux/file-watch';
import { runLlvm } from './llvm-runtime';
import { sysrootFolder } from './package-files';

const MAX_LOG_BYTES = 1 << 20;

export interface EmbeddedCompile {
  /** Starts with `clang` or `clang++`. */
  command: string[];
  directory: string;
  logFile: string;
  readsFile: string;
  /** It can write nowhere else. */
  scratch: string;
}

/** What the embedded clang cannot find out for itself. */
export async function settingFor(directory: string): Promise<string[]> {
  const sysroot = await sysrootFolder();
  return [`--sysroot=${sysroot}`, `-resource-dir=${sysroot}`, `-working-directory=${directory}`];
}

/** Runs the embedded clang as a user would run a program, with nothing on its stdin. */
export async function runEmbeddedClang(
  args: string[],
): Promise<{ failure: string | null; stdout: Uint8Array; stderr: Uint8Array }> {
  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const { failure } = await runLlvm(['clang', ...args], {
    onOutput: (bytes, _memory, stream) => printed[stream].push(Buffer.from(bytes)),
  });
  return { failure, stdout: Buffer.concat(printed.stdout), stderr: Buffer.concat(printed.stderr) };
}

export async function compileEmbedded(compile: EmbeddedCompile): Promise<Execution> {
  const { command, directory, logFile, readsFile, scratch } = compile;
  const opened: OpenedFile[] = [];
  const log: Buffer[] = [];
  let logBytes = 0;
  const execution = await runLlvm([...command, ...(await settingFor(directory))], {
    onOutput(bytes) {
      if (logBytes < MAX_LOG_BYTES) log.push(Buffer.from(bytes));
      logBytes += bytes.length;
    },
    mayOpen(path, isWritten) {
      if (isWritten) return normalize(path).startsWith(asBytes(`${scratch}/`));
      const file = asOpenedNow(path);
      if (file) opened.push(file);
      return true;
    },
  });
  await writeFile(logFile, Buffer.concat(log));
  await writeOpenedFiles(readsFile, opened);
  return execution;
}
