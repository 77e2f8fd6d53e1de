import { createHash, randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { type FileHandle, open, readFile, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf, UserError } from '../../shared/errors';
import { memoise } from './memoise';
import { fileTooLarge, MAX_FILE_BYTES } from './open-file';

/** UTF-8, or the UTF-16 that a byte-order mark announces. */
export const textOf = (bytes: Uint8Array<ArrayBuffer>): string => legacyHookDecode(bytes);

export async function readText(file: string): Promise<string> {
  if ((await stat(file)).size > MAX_FILE_BYTES) throw fileTooLarge(file);
  return textOf(await readFile(file));
}

export type Content = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

export const OWNER_ONLY = 0o600;

/** Replaces `file` only once all of the new content is written. */
export async function writeWhole(file: string, content: Content, mode?: number): Promise<void> {
  const draft = `${file}.${randomUUID().slice(0, 8)}.draft`;
  let handle: FileHandle | undefined;
  try {
    handle = await open(draft, 'wx', mode);
    await pipeline(content, handle.createWriteStream());
    await rename(draft, file);
  } catch (error) {
    if (handle) await Promise.allSettled([handle.close(), rm(draft, { force: true })]);
    throw new UserError(`Cannot write ${file}: ${messageOf(error).replace(/, \w+ '.*\.draft'.*/s, '')}`);
  }
}

export const writeJson = (file: string, value: unknown, mode?: number): Promise<void> =>
  writeWhole(file, [JSON.stringify(value, null, 2), '\n'], mode);

/** Each header of each compile comes through here, and nearly all are absolute and normal already. */
export const normalised = (path: string): string =>
  /^[^/]|^$|\/\.{0,2}(\/|$)/.test(path) ? resolve(path) : path;

/** The path relative to `root`, or null if it lies outside. */
export function pathWithin(root: string, path: string): string | null {
  const [folder, whole] = [normalised(root), normalised(path)];
  if (whole === folder) return '';
  const prefix = folder === '/' ? folder : `${folder}/`;
  return whole.startsWith(prefix) ? whole.slice(prefix.length) : null;
}

/** With every link followed, or as it is where there is no such file. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

const realFolderOf = memoise(realPathOf);

/** Relative to `root` if it lies there, also through a link: CMake keeps the spelling of the folder that it was run in. */
export const displayPath = (root: string, path: string): string =>
  pathWithin(root, path) ?? pathWithin(root, join(realFolderOf(dirname(path)), basename(path))) ?? path;

export const asFileName = (text: string): string => text.replace(/[^\p{L}\p{N}._-]+/gu, '-');

export const digestOf = (content: string): string => createHash('sha256').update(content).digest('base64');

/** The folder and each one above it, nearest first. */
export const foldersUpFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];

/** Follows the links among a path's folders. The file itself may be a link that the build relies on. */
export function physical(path: string): string {
  try {
    return join(realpathSync.native(dirname(path)), basename(path));
  } catch {
    return dirname(path) === path ? path : join(physical(dirname(path)), basename(path));
  }
}
