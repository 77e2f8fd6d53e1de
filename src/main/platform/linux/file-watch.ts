import { type BigIntStats, existsSync, readFileSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { normalised, realPathOf } from '../files';
import { memoise } from '../memoise';
import type { Launchers } from './launchers';

/** A file that is written and matches the shell pattern goes to `stem`, with its own last extension. */
export interface Diversion {
  pattern: string;
  stem: string;
}

/** What resources/launcher/watch-files.c is to do in one compile. */
export interface FileWatch {
  readsFile: string;
  diversion?: Diversion;
}

/** A file as it was when a compile opened it. The path is as the compiler named it, with a character for each byte. */
export interface OpenedFile {
  path: string;
  stamp: string;
}

export const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
export const rawPath = (bytes: string): Buffer => Buffer.from(bytes, 'latin1');

const realFolderOf = memoise((bytes) => asBytes(realPathOf(rawPath(bytes).toString())));

/** A path that a program opened, without dots. `..` after a link needs the file system. */
export const withoutDots = (bytes: string): string =>
  bytes.includes('/../') ? join(realFolderOf(dirname(bytes)), basename(bytes)) : normalised(bytes);

export const literalPattern = (text: string): string => text.replace(/[\\*?[]/g, '\\$&');

/** Differs for every version of a file, since no program can set the time of a change. */
const stampOf = ({ ino, size, ctimeNs }: BigIntStats): string => `${ino}:${size}:${ctimeNs}`;

export function factsOf(path: string, read: typeof statSync = statSync): BigIntStats | undefined {
  try {
    return read(rawPath(path), { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The file as it is now, or nothing if there is none. */
export function asOpenedNow(path: string): OpenedFile | undefined {
  const facts = factsOf(path);
  return facts?.isFile() ? { path, stamp: stampOf(facts) } : undefined;
}

export function watchingEnv(
  { 'watch-files': library }: Launchers,
  { readsFile, diversion }: FileWatch,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  if (!library) return {};
  return {
    LD_PRELOAD: [library, env.LD_PRELOAD].filter(Boolean).join(':'),
    // A compiler that was built with AddressSanitizer otherwise refuses a library that comes before its runtime.
    ASAN_OPTIONS: ['verify_asan_link_order=0', env.ASAN_OPTIONS].filter(Boolean).join(':'),
    PASSLIGHT_READS: readsFile,
    ...(diversion && { PASSLIGHT_DIVERT: diversion.pattern, PASSLIGHT_DIVERT_TO: diversion.stem }),
  };
}

/** For a compiler that runs inside Passlight. */
export const writeOpenedFiles = (readsFile: string, files: readonly OpenedFile[]): Promise<void> =>
  writeFile(readsFile, files.map(({ path, stamp }) => `${stamp} ${path}\0`).join(''), 'latin1');

/** The files that a compile read and had not written itself. There are none if it could not be watched. */
export function openedFiles(readsFile: string): OpenedFile[] {
  let log: string;
  try {
    log = readFileSync(readsFile, 'latin1');
  } catch {
    return [];
  }
  const written = new Set<string>();
  const read = new Map<string, string>();
  for (const entry of log.split('\0').slice(0, -1)) {
    const space = entry.indexOf(' ');
    const [stamp, path] = [entry.slice(0, space), entry.slice(space + 1)];
    const [inode = '', size] = stamp.split(':', 2);
    if (size === undefined) written.add(inode);
    else if (!written.has(inode) && !read.has(path) && !/^\/(proc|sys)\//.test(path)) read.set(path, stamp);
  }
  return [...read].map(([path, stamp]) => ({ path, stamp }));
}

/** Of the files that a compile wrote, which it may since have renamed. */
export const writtenInodes = (readsFile: string): string[] =>
  existsSync(readsFile) ? (readFileSync(readsFile, 'latin1').match(/(?<=^|\0)\d+(?= )/g) ?? []) : [];

/** Null if the compile ran no assembler, or that could not be watched. */
export function assemblerRun(readsFile: string): { startEpochUs: number; endEpochUs: number } | null {
  const file = `${readsFile}.as`;
  const times = existsSync(file) ? /^(\d+) (\d+)\n/.exec(readFileSync(file, 'latin1')) : null;
  return times && { startEpochUs: Number(times[1]), endEpochUs: Number(times[2]) };
}

/** A thread on which rustc ran LLVM. Those of one wave may run side by side. */
export interface CodegenWorker {
  wave: string;
  span: [fromUs: number, toUs: number];
  cpuUs: number;
}

export function codegenWorkers(readsFile: string): CodegenWorker[] {
  const file = `${readsFile}.workers`;
  const lines = existsSync(file) ? readFileSync(file, 'latin1').matchAll(/^(\w+) (\d+) (\d+) (\d+)\n/gm) : [];
  return [...lines].map(([, wave = '', fromUs, toUs, cpuUs]) => ({
    wave,
    span: [Number(fromUs), Number(toUs)],
    cpuUs: Number(cpuUs),
  }));
}
