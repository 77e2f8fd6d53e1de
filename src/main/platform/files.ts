import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { type FileHandle, link, open, readFile, rename, rm, stat } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, UserError } from '../../shared/errors';
import { fileTooLarge, MAX_FILE_BYTES } from './open-file';

export async function readText(file: string): Promise<string> {
  if ((await stat(file)).size > MAX_FILE_BYTES) throw fileTooLarge(file);
  return new TextDecoder().decode(await readFile(file));
}

export type Content = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Unlike a rename, a link fails if the name is taken. Some file systems have no links. */
const placeNew = (draft: string, file: string): Promise<void> =>
  link(draft, file).then(
    () => rm(draft, { force: true }),
    () => (existsSync(file) ? Promise.reject(new Error('EEXIST: file already exists')) : rename(draft, file)),
  );

/** Replaces `file` only once all of the new content is written. With `replace` off, a file that is there is an error. */
export async function writeWhole(file: string, content: Content, { replace = true } = {}): Promise<void> {
  const draft = `${file}.${randomUUID().slice(0, 8)}.draft`;
  let handle: FileHandle | undefined;
  try {
    handle = await open(draft, 'wx');
    await pipeline(content, handle.createWriteStream());
    await (replace ? rename : placeNew)(draft, file);
  } catch (error) {
    if (handle) await Promise.allSettled([handle.close(), rm(draft, { force: true })]);
    throw new UserError(`Cannot write ${file}: ${messageOf(error).replace(/, \w+ '.*\.draft'.*/s, '')}`);
  }
}

export const writeJson = (file: string, value: unknown, options?: { replace: boolean }): Promise<void> =>
  writeWhole(file, [JSON.stringify(value, null, 2), '\n'], options);

/** The path relative to `root`, with forward slashes, or null if it lies outside. */
export function pathWithin(root: string, path: string): string | null {
  const inner = relative(root, path);
  const outside = inner === '..' || inner.startsWith(`..${sep}`) || isAbsolute(inner);
  return outside ? null : inner.replaceAll(sep, '/');
}

export const displayPath = (root: string, path: string): string => pathWithin(root, path) ?? path;

export const asFileName = (text: string): string => text.replace(/[^\p{L}\p{N}._-]+/gu, '-');

export const digestOf = (content: string): string => createHash('sha256').update(content).digest('base64');
