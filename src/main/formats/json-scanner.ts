import { StringPool } from '../kernels/string-pool';
import { type OnRun, scanUsualEvents } from '../kernels/usual-events';
import { FormatError, MAX_NAME_BYTES, MAX_NESTING, nameTooLong, nestedTooDeep } from './limits';

const code = (character: string): number => character.charCodeAt(0);
export const QUOTE = code('"');
export const OPEN_OBJECT = code('{');
export const CLOSE_OBJECT = code('}');
export const OPEN_ARRAY = code('[');
export const CLOSE_ARRAY = code(']');
const COMMA = code(',');
const COLON = code(':');
const BACKSLASH = code('\\');
const SPACE = code(' ');
const MINUS = code('-');
const ZERO = code('0');
const NINE = code('9');
const LAST_ASCII = 0x7f;

/** A Unix time in microseconds has this many. Longer numbers take the slow way, which refuses an infinite one. */
const MOST_DIGITS = 16;

/** With fewer bytes left, the kernel has most likely stopped because the chunk ends inside an event. */
const LONG_EVENT_BYTES = 1 << 13;

/** Fresh memory for each of many small files costs more than scanning them. */
const spareStores: Buffer<ArrayBuffer>[] = [];

const endsLiteral = (byte: number): boolean =>
  byte <= SPACE || byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;

function unescaped(text: string): string {
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    throw new FormatError(`the text "${text.slice(0, 60)}" has an escape that JSON does not allow`);
  }
}

/**
 * Pulls JSON tokens from chunks of bytes. Unlike `JSON.parse`, it reads files past the longest string,
 * builds no objects, and sees keys that repeat. It is done with a chunk before it asks for the next.
 */
export class JsonScanner {
  private readonly chunks: Iterator<Uint8Array>;
  private store = spareStores.pop() ?? Buffer.alloc(0);
  /** The part of `store` that is filled. */
  private bytes = this.store.subarray(0, 0);
  private at = 0;
  private bytesDropped: number;

  /** `firstByte` is the place in its file at which the JSON starts. */
  constructor(
    chunks: Iterable<Uint8Array>,
    readonly strings = new StringPool(),
    firstByte = 0,
  ) {
    this.bytesDropped = firstByte;
    this.chunks = chunks[Symbol.iterator]();
  }

  /** The place in the file of the next byte. */
  get offset(): number {
    return this.bytesDropped + this.at;
  }

  /** True if only white space is left. */
  isAtEnd(): boolean {
    try {
      this.peek();
      return false;
    } catch (error) {
      if (error instanceof FormatError) return true;
      throw error;
    }
  }

  /** The first byte of the next token. */
  peek(): number {
    for (;;) {
      while (this.at < this.bytes.length) {
        const byte = this.bytes[this.at]!;
        if (byte > SPACE) return byte;
        this.at++;
      }
      this.refill();
    }
  }

  /** Enters an object or array, and tells whether it has a first member. */
  enter(open: number, close: number): boolean {
    this.expect(open);
    if (this.peek() !== close) return true;
    this.at++;
    return false;
  }

  /** Steps to the next member of an object or array, or out of it. */
  more(close: number): boolean {
    if (this.peek() === COMMA) {
      this.at++;
      return true;
    }
    this.expect(close);
    return false;
  }

  /** Steps over the events that come next in LLVM's usual spelling, each with its comma. */
  usualEvents(onRun: OnRun): void {
    do this.at = scanUsualEvents(this.bytes, this.at, this.strings, onRun);
    while (this.bytes.length - this.at < LONG_EVENT_BYTES && this.readMore());
  }

  key(): number {
    const id = this.string();
    this.expect(COLON);
    return id;
  }

  /** Reads a string into `strings`, and gives its id. */
  string(): number {
    const from = this.skipString();
    const to = this.at - 1;
    const { bytes, strings } = this;
    let at = from;
    while (at < to && bytes[at] !== BACKSLASH && bytes[at]! <= LAST_ASCII) at++;
    if (at === to) return strings.idOfBytes(bytes, from, to);
    const text = bytes.toString('utf8', from, to);
    return strings.encode(text.includes('\\') ? unescaped(text) : text);
  }

  /** Null, with the value skipped, if it is not a number. */
  numberIfAny(): number | null {
    const byte = this.peek();
    if (byte === MINUS || (byte >= ZERO && byte <= NINE)) return this.number();
    this.skipValue();
    return null;
  }

  number(): number {
    this.peek();
    const { bytes } = this;
    let { at } = this;
    let value = 0;
    for (; at < bytes.length && bytes[at]! >= ZERO && bytes[at]! <= NINE; at++) {
      value = value * 10 + (bytes[at]! - ZERO);
    }
    if (at > this.at && at - this.at <= MOST_DIGITS && at < bytes.length && endsLiteral(bytes[at]!)) {
      this.at = at;
      return value;
    }
    value = Number(this.literal());
    if (!Number.isFinite(value)) throw this.error('expected a number');
    return value;
  }

  skipValue(): void {
    let depth = 0;
    do {
      const byte = this.peek();
      if (byte === QUOTE) this.skipString();
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (++depth > MAX_NESTING) throw nestedTooDeep('JSON is');
        this.at++;
      } else if (depth > 0 && (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY)) {
        depth--;
        this.at++;
      } else if (depth > 0 && (byte === COMMA || byte === COLON)) this.at++;
      else this.literal();
    } while (depth > 0);
  }

  /** Releases the source of the chunks. Nothing can be read after this. */
  close(): void {
    this.chunks.return?.();
    if (spareStores.length === 0) spareStores.push(this.store);
  }

  /** Gives the place in `bytes` at which its text begins. */
  private skipString(): number {
    this.expect(QUOTE);
    for (;;) {
      const { bytes, at: from } = this;
      for (let at = from; at < bytes.length; at += bytes[at] === BACKSLASH ? 2 : 1) {
        if (bytes[at] !== QUOTE) continue;
        if (at - from > MAX_NAME_BYTES) throw nameTooLong();
        this.at = at + 1;
        return from;
      }
      this.refill();
    }
  }

  private literal(): string {
    for (;;) {
      const { bytes, at: from } = this;
      let at = from;
      while (at < bytes.length && !endsLiteral(bytes[at]!)) at++;
      if (at === from) throw this.error('expected a value');
      if (at < bytes.length) {
        this.at = at;
        return bytes.toString('latin1', from, at);
      }
      this.refill();
    }
  }

  private expect(byte: number): void {
    if (this.peek() !== byte) throw this.error(`expected ${String.fromCharCode(byte)}`);
    this.at++;
  }

  private refill(): void {
    if (!this.readMore())
      throw new FormatError(`the JSON is cut off at byte ${this.bytesDropped + this.bytes.length}`);
  }

  /** Keeps the token under way and at least doubles it, so that rescanning a long one stays linear. */
  private readMore(): boolean {
    const kept = this.bytes.length - this.at;
    if (kept > MAX_NAME_BYTES) throw nameTooLong();
    this.store.copyWithin(0, this.at, this.bytes.length);
    this.bytesDropped += this.at;
    this.at = 0;
    let length = kept;
    while (length <= 2 * kept) {
      const next = this.chunks.next();
      if (next.done) break;
      const needed = length + next.value.length;
      if (needed > this.store.length) {
        const larger = Buffer.allocUnsafe(2 * needed);
        this.store.copy(larger, 0, 0, length);
        this.store = larger;
      }
      this.store.set(next.value, length);
      length = needed;
    }
    this.bytes = this.store.subarray(0, length);
    return length > kept;
  }

  error(problem: string): FormatError {
    return new FormatError(`${problem} at byte ${this.offset}`);
  }
}
