import { createHash, randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { type FileHandle, open, readFile, rename, rm } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, UserError } from '../../shared/errors';

/** Text of this size dies young in V8's heap. Larger chunks cause full collections. */
const CHUNK_BYTES = 1 << 15;
const FLEETING_BYTES = 1 << 17;
export const MAX_FILE_BYTES = 8 * 2 ** 30;

/** Refuses a file that is over the limit. */
export function readableSize(file: string): number {
  const { size } = statSync(file);
  if (size > MAX_FILE_BYTES) throw new UserError(`${file} is over the limit of 8 GiB.`);
  return size;
}

export async function readText(file: string): Promise<string> {
  readableSize(file);
  return new TextDecoder().decode(await readFile(file));
}

function* readInto(file: string, firstByte: number, nextBuffer: () => Buffer): Generator<Uint8Array> {
  readableSize(file);
  const descriptor = openSync(file, 'r');
  try {
    for (let at = firstByte; ;) {
      const chunk = nextBuffer();
      const length = readSync(descriptor, chunk, 0, chunk.length, firstByte > 0 ? at : null);
      if (length === 0) return;
      at += length;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

export const readChunks = (file: string, firstByte = 0): Generator<Uint8Array> =>
  readInto(file, firstByte, () => Buffer.allocUnsafe(CHUNK_BYTES));

/** Fewer bytes where the file ends before. */
export function readPart(file: string, firstByte: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const descriptor = openSync(file, 'r');
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, firstByte));
  } finally {
    closeSync(descriptor);
  }
}

let fleeting: Buffer | undefined;

/** Faster, but each chunk is good only until the next is read, of any file. */
export const readFleetingChunks = (file: string, firstByte = 0): Generator<Uint8Array> =>
  readInto(file, firstByte, () => (fleeting ??= Buffer.allocUnsafe(FLEETING_BYTES)));

export type Content = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Replaces `file` only once all of the new content is written. With `replace` off, a file that is there is an error. */
export async function writeWhole(file: string, content: Content, { replace = true } = {}): Promise<void> {
  // First writers share one draft's name, so only one of them at a time can find that the file is not there.
  const draft = `${file}.${replace ? randomUUID().slice(0, 8) : 'first'}.draft`;
  let handle: FileHandle | undefined;
  try {
    handle = await open(draft, 'wx');
    if (!replace && existsSync(file)) throw new Error('EEXIST: file already exists');
    await pipeline(content, handle.createWriteStream());
    await rename(draft, file);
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

export const asFileName = (text: string): string => text.replace(/[^\p{L}\p{N}._-]+/gu, '-');

export const digestOf = (content: string): string => createHash('sha256').update(content).digest('base64');
