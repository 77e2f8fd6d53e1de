// A trace's columns are dropped as soon as its rows are made. New arrays for each of thousands of traces
// cost more to allocate, fault in and collect than to fill, so they take turns in one piece of memory.

/** Only as much of it as a trace has needed takes real memory. */
const STORE_BYTES = 1 << 28;

let store: ArrayBuffer | undefined;
/** Nothing is free outside `recyclingArrays`. */
let usedBytes = Infinity;

type Column = Int32Array | Float64Array;

interface ColumnKind<T extends Column> {
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): T;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** Its cells may hold anything. */
export function unsetArray<T extends Column>(Kind: ColumnKind<T>, length: number): T {
  const bytes = 8 * Math.ceil((length * Kind.BYTES_PER_ELEMENT) / 8);
  if (usedBytes + bytes > STORE_BYTES) return new Kind(length);
  return new Kind(store!, (usedBytes += bytes) - bytes, length);
}

export function copyOfArray<T extends Column>(array: T): T {
  const copy = unsetArray(array.constructor as unknown as ColumnKind<T>, array.length);
  copy.set(array);
  return copy;
}

/** No array from the two functions above may outlive the work. A thread does one such piece of work at a time. */
export async function recyclingArrays<T>(work: () => Promise<T>): Promise<T> {
  store ??= new ArrayBuffer(STORE_BYTES);
  usedBytes = 0;
  try {
    return await work();
  } finally {
    usedBytes = Infinity;
  }
}
