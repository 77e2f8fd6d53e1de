import { FormatError, MAX_NAME_BYTES, MAX_NESTING, nameTooLong, nestedTooDeep } from './limits';
import { areEqual, StringPool, wordsOf } from './string-pool';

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

const NO_KEY = -1;
/** A Unix time in microseconds has this many. Longer numbers take the slow way, which refuses an infinite one. */
const MOST_DIGITS = 16;

const MIXER = 0x2c1b3c6d;

/** The exclusive or turns such a byte into 0, which is the only one that a subtraction of 1 gives a top bit. */
function hasQuoteOrBackslash(word: number): boolean {
  const quotes = word ^ 0x22222222;
  const backslashes = word ^ 0x5c5c5c5c;
  return (
    ((((quotes - 0x01010101) & ~quotes) | ((backslashes - 0x01010101) & ~backslashes)) & 0x80808080) !== 0
  );
}

/** Text that `skips` looks for. */
export const phrase = (text: string): DataView => wordsOf(Buffer.from(text));

const endsLiteral = (byte: number): boolean =>
  byte <= SPACE || byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;

/**
 * Pulls JSON tokens from chunks of bytes. Unlike `JSON.parse`, it reads files past the longest string,
 * builds no objects, and sees keys that repeat.
 */
export class JsonScanner {
  readonly strings = new StringPool();
  private readonly chunks: Iterator<Uint8Array>;
  private bytes = Buffer.alloc(0);
  private words = wordsOf(this.bytes);
  private at = 0;
  private bytesDropped: number;
  private lastKey = 0;
  /** Only for the first strings of a file, among which its common keys are. */
  private readonly keyAfter = new Int32Array(256).fill(NO_KEY);

  /** `firstByte` is the place in its file at which the JSON starts. */
  constructor(chunks: Iterable<Uint8Array>, firstByte = 0) {
    this.bytesDropped = firstByte;
    this.chunks = chunks[Symbol.iterator]();
  }

  /** The id that `string` and `key` give for this text. */
  idOf(text: string): number {
    const { bytes, at } = this;
    this.load(Buffer.from(JSON.stringify(text)), 0);
    const id = this.string();
    this.load(bytes, at);
    return id;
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

  /** Steps over these very bytes, if they come next. Where the end of a chunk divides them, the answer is no. */
  skips(expected: DataView): boolean {
    const { at } = this;
    const length = expected.byteLength;
    if (at + length > this.bytes.length || !areEqual(this.words, at, expected, 0, length)) return false;
    this.at = at + length;
    return true;
  }

  /** Keys come in the same order again and again, so the one that followed last time is tried before any lookup. */
  key(): number {
    const expected = this.keyAfter[this.lastKey] ?? NO_KEY;
    const end = expected === NO_KEY ? 0 : this.strings.endOfQuoted(expected, this.words, this.at);
    if (end > 0 && this.bytes[end] === COLON) {
      this.at = end + 1;
      return (this.lastKey = expected);
    }
    const id = this.string();
    this.expect(COLON);
    if (this.lastKey < this.keyAfter.length) this.keyAfter[this.lastKey] = id;
    return (this.lastKey = id);
  }

  /** Reads a string into `strings`, and gives its id. */
  string(): number {
    this.expect(QUOTE);
    for (;;) {
      const { bytes, words, at: from } = this;
      const { length } = bytes;
      let hash = 0;
      for (let at = from; at < length; at++) {
        for (; at + 4 < length; at += 4) {
          const word = words.getInt32(at, true);
          if (hasQuoteOrBackslash(word)) break;
          hash = Math.imul(hash ^ word, MIXER);
          hash ^= hash >>> 15;
        }
        const byte = bytes[at]!;
        if (byte === QUOTE) {
          if (at - from > MAX_NAME_BYTES) throw nameTooLong();
          this.at = at + 1;
          return this.strings.intern(words, from, at, (hash ^ (hash >>> 15)) & 0x3fffffff);
        }
        if (byte === BACKSLASH) at++;
        hash = Math.imul(hash ^ byte, MIXER);
      }
      this.refill();
    }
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
      if (byte === QUOTE) this.string();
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

  /** Releases the source of the chunks. */
  close(): void {
    this.chunks.return?.();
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

  /** Keeps the token under way and at least doubles it, so that rescanning a long one stays linear. */
  private refill(): void {
    const kept = this.bytes.subarray(this.at);
    if (kept.length > MAX_NAME_BYTES) throw nameTooLong();
    const parts: Uint8Array[] = [kept];
    let added = 0;
    while (added <= kept.length) {
      const next = this.chunks.next();
      if (next.done) break;
      parts.push(next.value);
      added += next.value.length;
    }
    if (added === 0) {
      throw new FormatError(`the JSON is cut off at byte ${this.bytesDropped + this.bytes.length}`);
    }
    this.bytesDropped += this.at;
    this.load(Buffer.concat(parts), 0);
  }

  private load(bytes: Buffer<ArrayBuffer>, at: number): void {
    this.bytes = bytes;
    this.words = wordsOf(bytes);
    this.at = at;
  }

  error(problem: string): FormatError {
    return new FormatError(`${problem} at byte ${this.offset}`);
  }
}
