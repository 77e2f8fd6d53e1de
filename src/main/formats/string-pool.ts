import { FormatError } from './limits';

const QUOTE = '"'.charCodeAt(0);

function unescaped(text: string): string {
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    throw new FormatError(`the text "${text.slice(0, 60)}" has an escape that JSON does not allow`);
  }
}

/**
 * Interns JSON strings by their bytes and decodes one only when it is asked for.
 * Most strings in a trace belong to short events, whose text is never stored.
 */
export class StringPool {
  private arena = Buffer.allocUnsafe(1 << 16);
  /** String `id` is `arena[offsets[id] .. offsets[id + 1]]`. */
  private readonly offsets = [0];
  private readonly hashes: number[] = [];
  private readonly decoded: (string | undefined)[] = [];
  /** Open addressing; a slot holds an id plus one. */
  private slots = new Int32Array(1 << 10);

  get size(): number {
    return this.hashes.length;
  }

  intern(bytes: Buffer, from: number, to: number, hash: number): number {
    const mask = this.slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const id = this.slots[slot]! - 1;
      if (id < 0) return this.add(bytes, from, to, hash);
      if (this.hashes[id] === hash && this.holds(id, bytes, from, to)) return id;
    }
  }

  /** Where the string `id` ends with its quote, if it stands in quotes at `from`. Otherwise 0. */
  endOfQuoted(id: number, bytes: Buffer, from: number): number {
    const to = from + 1 + this.offsets[id + 1]! - this.offsets[id]!;
    const isThere =
      to < bytes.length &&
      bytes[from] === QUOTE &&
      bytes[to] === QUOTE &&
      this.holds(id, bytes, from + 1, to);
    return isThere ? to + 1 : 0;
  }

  /** Adds a string that is not from the file. `intern` never gives its id. */
  addText(text: string): number {
    const id = this.add(this.arena, 0, 0, -1);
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

  private holds(id: number, bytes: Buffer, from: number, to: number): boolean {
    const { arena } = this;
    let at = this.offsets[id]!;
    if (this.offsets[id + 1]! - at !== to - from) return false;
    while (from < to) if (arena[at++] !== bytes[from++]) return false;
    return true;
  }

  private add(bytes: Buffer, from: number, to: number, hash: number): number {
    const id = this.size;
    const start = this.offsets[id]!;
    const end = start + to - from;
    if (end > this.arena.length) this.arena = Buffer.concat([this.arena], end * 2);
    // A call of `copy` costs as much as a few hundred bytes do here.
    const { arena } = this;
    for (let at = start; at < end; at++) arena[at] = bytes[from++]!;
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
