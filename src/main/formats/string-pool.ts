import { FormatError } from './limits';

const QUOTE = '"'.charCodeAt(0);

function unescaped(text: string): string {
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    throw new FormatError(`the text "${text.slice(0, 60)}" has an escape that JSON does not allow`);
  }
}

/** Bytes are compared, copied and hashed four at a time through this, which is about three times as fast. */
export const wordsOf = ({ buffer, byteOffset, length }: Uint8Array): DataView =>
  new DataView(buffer, byteOffset, length);

export function areEqual(a: DataView, aFrom: number, b: DataView, bFrom: number, length: number): boolean {
  let at = 0;
  for (; at + 4 <= length; at += 4)
    if (a.getInt32(aFrom + at, true) !== b.getInt32(bFrom + at, true)) return false;
  for (; at < length; at++) if (a.getUint8(aFrom + at) !== b.getUint8(bFrom + at)) return false;
  return true;
}

/**
 * Interns JSON strings by their bytes and decodes one only when it is asked for.
 * Most strings in a trace belong to short events, whose text is never stored.
 */
export class StringPool {
  private arena = Buffer.allocUnsafe(1 << 16);
  private words = wordsOf(this.arena);
  /** String `id` is `arena[offsets[id] .. offsets[id + 1]]`. */
  private readonly offsets = [0];
  private readonly hashes: number[] = [];
  private readonly decoded: (string | undefined)[] = [];
  /** Open addressing; a slot holds an id plus one. */
  private slots = new Int32Array(1 << 10);

  get size(): number {
    return this.hashes.length;
  }

  intern(bytes: DataView, from: number, to: number, hash: number): number {
    const mask = this.slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const id = this.slots[slot]! - 1;
      if (id < 0) return this.add(bytes, from, to, hash);
      if (this.hashes[id] === hash && this.holds(id, bytes, from, to)) return id;
    }
  }

  /** Where the string `id` ends with its quote, if it stands in quotes at `from`. Otherwise 0. */
  endOfQuoted(id: number, bytes: DataView, from: number): number {
    const to = from + 1 + this.offsets[id + 1]! - this.offsets[id]!;
    const isThere =
      to < bytes.byteLength &&
      bytes.getUint8(from) === QUOTE &&
      bytes.getUint8(to) === QUOTE &&
      this.holds(id, bytes, from + 1, to);
    return isThere ? to + 1 : 0;
  }

  /** Adds a string that is not from the file. `intern` never gives its id. */
  addText(text: string): number {
    const id = this.add(this.words, 0, 0, -1);
    this.decoded[id] = text;
    return id;
  }

  text(id: number): string {
    let text = this.decoded[id];
    if (text === undefined) {
      text = this.arena.toString('utf8', this.offsets[id], this.offsets[id + 1]);
      if (text.includes('\\')) text = unescaped(text);
      this.decoded[id] = text;
    }
    return text;
  }

  private holds(id: number, bytes: DataView, from: number, to: number): boolean {
    const at = this.offsets[id]!;
    return this.offsets[id + 1]! - at === to - from && areEqual(this.words, at, bytes, from, to - from);
  }

  private add(bytes: DataView, from: number, to: number, hash: number): number {
    const id = this.size;
    let at = this.offsets[id]!;
    const end = at + to - from;
    if (end > this.arena.length) this.words = wordsOf((this.arena = Buffer.concat([this.arena], end * 2)));
    // A call of `copy` costs as much as a few hundred bytes do here.
    const { words } = this;
    for (; at + 4 <= end; at += 4, from += 4) words.setInt32(at, bytes.getInt32(from, true), true);
    while (at < end) words.setUint8(at++, bytes.getUint8(from++));
    this.offsets.push(end);
    this.hashes.push(hash);
    this.decoded.push(undefined);
    if (this.size * 2 > this.slots.length) {
      this.slots = new Int32Array(this.slots.length * 4);
      for (let earlier = 0; earlier < id; earlier++) this.place(earlier);
    }
    this.place(id);
    return id;
  }

  private place(id: number): void {
    const mask = this.slots.length - 1;
    let slot = this.hashes[id]! & mask;
    while (this.slots[slot] !== 0) slot = (slot + 1) & mask;
    this.slots[slot] = id + 1;
  }
}
