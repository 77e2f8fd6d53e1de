import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { UserError } from '../../shared/errors';

/** Text of this size dies young in V8's heap. Larger chunks cause full collections. */
const CHUNK_BYTES = 1 << 15;
const FLEETING_BYTES = 1 << 18;
export const MAX_FILE_BYTES = 8 * 2 ** 30;

export const fileTooLarge = (name: string): UserError => new UserError(`${name} is over the limit of 8 GiB.`);

let fleeting: Buffer | undefined;

/** A file within the limit, to be read from any place. */
export class OpenFile {
  readonly size: number;
  private readonly descriptor: number;

  constructor(path: string) {
    this.descriptor = openSync(path, 'r');
    this.size = fstatSync(this.descriptor).size;
    if (this.size <= MAX_FILE_BYTES) return;
    this.close();
    throw fileTooLarge(path);
  }

  /** Fewer bytes where the file ends before. */
  part(firstByte: number, length: number): Buffer {
    return this.readInto(Buffer.allocUnsafe(length), firstByte);
  }

  chunks(): Generator<Uint8Array> {
    return this.read(0, () => Buffer.allocUnsafe(CHUNK_BYTES));
  }

  /** Faster, but each chunk is good only until the next is read, of any file. */
  fleetingChunks(firstByte = 0): Generator<Uint8Array> {
    return this.read(firstByte, () => (fleeting ??= Buffer.allocUnsafe(FLEETING_BYTES)));
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private readInto(buffer: Buffer, firstByte: number): Buffer {
    return buffer.subarray(0, readSync(this.descriptor, buffer, 0, buffer.length, firstByte));
  }

  private *read(firstByte: number, nextBuffer: () => Buffer): Generator<Uint8Array> {
    for (let at = firstByte, chunk; (chunk = this.readInto(nextBuffer(), at)).length > 0; at += chunk.length)
      yield chunk;
  }
}

export function withFile<T>(path: string, work: (file: OpenFile) => T): T {
  const file = new OpenFile(path);
  try {
    return work(file);
  } finally {
    file.close();
  }
}

function* whileOpen(path: string, read: (file: OpenFile) => Generator<Uint8Array>): Generator<Uint8Array> {
  const file = new OpenFile(path);
  try {
    yield* read(file);
  } finally {
    file.close();
  }
}

export const readChunks = (path: string): Generator<Uint8Array> => whileOpen(path, (file) => file.chunks());

export const readFleetingChunks = (path: string): Generator<Uint8Array> =>
  whileOpen(path, (file) => file.fleetingChunks());
