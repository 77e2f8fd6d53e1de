import { Block, heap, kernels } from './module';

/** All of a pool, in a form that crosses threads by a plain copy: each string after its length in four bytes. */
export interface StringList {
  bytes: Uint8Array;
  count: number;
}

const [input, output] = [new Block(), new Block()];
const encoder = new TextEncoder();
const unreachable = new FinalizationRegistry((address: number) => kernels.freePool(address));

/**
 * Gives each distinct string a number, and keeps it as UTF-8 where the kernels can reach it.
 * Most names go from a trace to the session that way, and are never decoded.
 */
export class StringPool {
  private ownAddress: number | null = kernels.newPool();
  private readonly idsOfTexts = new Map<string, number>();
  private readonly textsOfIds = new Map<number, string>();

  constructor() {
    unreachable.register(this, this.address, this);
  }

  get address(): number {
    if (this.ownAddress === null) throw new Error('the pool of strings was released');
    return this.ownAddress;
  }

  /** For bytes that are valid UTF-8. */
  idOfBytes(bytes: Uint8Array, from: number, to: number): number {
    const address = input.reserve(to - from);
    const memory = heap();
    for (let at = from; at < to; at++) memory[address + at - from] = bytes[at]!;
    return kernels.intern(this.address, address, to - from);
  }

  /** Like `text`, it remembers its answer. For a long name that is seldom asked for again, `encode` is faster. */
  idOf(text: string): number {
    let id = this.idsOfTexts.get(text);
    if (id === undefined) this.idsOfTexts.set(text, (id = this.encode(text)));
    return id;
  }

  text(id: number): string {
    let text = this.textsOfIds.get(id);
    if (text === undefined) this.textsOfIds.set(id, (text = this.decode(id)));
    return text;
  }

  encode(text: string): number {
    const address = input.reserve(3 * text.length);
    const { written } = encoder.encodeInto(text, new Uint8Array(heap().buffer, address, 3 * text.length));
    return kernels.intern(this.address, address, written);
  }

  decode(id: number): string {
    return this.bytesOf(id, id + 1).toString('utf8', 4);
  }

  idsContaining(text: string): number[] {
    const count = kernels.poolSize(this.address);
    const [list, wanted] = [this.bytesOf(0, count), Buffer.from(text)];
    const ids: number[] = [];
    for (let id = 0, from = 4, found = -1; id < count; id++) {
      const to = from + list.readUInt32LE(from - 4);
      if (found < from) found = list.indexOf(wanted, from);
      if (found < 0) break;
      if (found + wanted.length <= to) ids.push(id);
      from = to + 4;
    }
    return ids;
  }

  list(): StringList {
    const count = kernels.poolSize(this.address);
    return { bytes: new Uint8Array(this.bytesOf(0, count)), count };
  }

  /** Gives the id that each string of the list has here. */
  internList({ bytes, count }: StringList): Int32Array {
    const ids = output.reserve(4 * count);
    kernels.internList(this.address, input.put(bytes), count, ids);
    return new Int32Array(heap().buffer, ids, count).slice();
  }

  /** The collector does not see how large a pool is, and would free it late. */
  release(): void {
    unreachable.unregister(this);
    kernels.freePool(this.address);
    this.ownAddress = null;
  }

  private bytesOf(firstId: number, endId: number): Buffer {
    const from = kernels.addressOf(this.address, firstId) >>> 0;
    return Buffer.from(heap().buffer, from, (kernels.addressOf(this.address, endId) >>> 0) - from);
  }
}

/** Reads strings of a list by their ids. */
export function textsIn({ bytes, count }: StringList): (id: number) => string {
  const list = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const offsets = new Uint32Array(count + 1);
  for (let id = 0; id < count; id++) offsets[id + 1] = offsets[id]! + 4 + list.readUInt32LE(offsets[id]);
  return (id) => list.toString('utf8', offsets[id]! + 4, offsets[id + 1]);
}

/** Works out an id from each string of a pool once, however many traces share the pool. */
export function oncePerString(
  answer: (text: string, strings: StringPool, id: number) => number,
): (strings: StringPool) => (id: number) => number {
  /** By id, the answer plus one. */
  const answersOf = new WeakMap<StringPool, { known: Int32Array }>();
  return (strings) => {
    const answers = answersOf.get(strings) ?? { known: new Int32Array(0) };
    answersOf.set(strings, answers);
    return (id) => {
      if (id >= answers.known.length) {
        const larger = new Int32Array(2 * id + 1);
        larger.set(answers.known);
        answers.known = larger;
      }
      return (answers.known[id] ||= answer(strings.decode(id), strings, id) + 1) - 1;
    };
  };
}
