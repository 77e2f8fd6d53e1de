import webAssembly from './c/module.c';
import { copyOfArray } from './recycled-arrays';

/** An offset in the kernels' memory. WebAssembly gives it with a sign, which `>>> 0` takes off. */
type Address = number;

/** The C functions. */
interface Kernels {
  memory: WebAssembly.Memory;
  _initialize(): void;
  resize(block: Address, bytes: number): Address;
  scratch(bytes: number): Address;
  freeScratch(kept: Address): void;
  newPool(): Address;
  freePool(pool: Address): void;
  poolSize(pool: Address): number;
  addressOf(pool: Address, id: number): Address;
  intern(pool: Address, bytes: Address, length: number): number;
  internList(pool: Address, list: Address, count: number, ids: Address): void;
  scanEvents(pool: Address, from: Address, to: Address): Address;
  scannedProcess(): number;
  scannedIncludePairs(): number;
  threadRuns(threadId: Address, events: number): void;
  splitThreads(threadId: Address, name: Address, startUs: Address, events: number, apart: number): void;
  extent(startUs: Address, durUs: Address, events: number, found: Address): void;
  shift(us: Address, count: number, byUs: number): void;
  replaceIds(ids: Address, count: number, from: Address, to: Address, pairs: number): void;
  isInOrderOfEnding(startUs: Address, durUs: Address, track: Address, length: number): number;
  nest(
    name: Address,
    startUs: Address,
    durUs: Address,
    event: Address,
    trackEnds: Address,
    tracks: number,
    mostDepth: number,
  ): number;
  label(
    pool: Address,
    name: Address,
    detail: Address,
    event: Address,
    parent: Address,
    nodes: number,
    passEvents: Address,
  ): void;
  sumByName(name: Address, durUs: Address, event: Address, parent: Address, nodes: number): void;
  timelineRows(pool: Address, timeline: Address, shortestSpanUs: number): void;
  demangle(pool: Address, symbol: number): number;
  encodeColumn(pool: Address, cells: Address, rows: number, type: number): Address;
}

/** What a kernel gives in place of an id or an index. */
export const NONE = -1;

/** Its columns lie in the kernels' memory, so they must be copied before any kernel is called. */
export type Table = Partial<Record<string, Int32Array | Float64Array>>;

/** What a kernel may call while it runs. */
export interface Host {
  receive(name: string, table: Table, rows: number): void;
  roleOf?(outerRole: number, name: number, pass: number): number;
}

let host: Host;

const names = new Map<Address, string>();

function nameAt(address: Address): string {
  let name = names.get(address);
  if (name === undefined)
    names.set(address, (name = heap().toString('latin1', address, heap().indexOf(0, address))));
  return name;
}

const COLUMN_FIELDS = 3;

function receive(name: Address, rows: number, columns: Address, count: number): void {
  const { buffer } = heap();
  const fields = new Uint32Array(buffer, columns, count * COLUMN_FIELDS);
  const table: Table = {};
  for (let at = 0; at < fields.length; at += COLUMN_FIELDS) {
    const cells = fields[at + 1]!;
    table[nameAt(fields[at]!)] =
      fields[at + 2] === 4 ? new Int32Array(buffer, cells, rows) : new Float64Array(buffer, cells, rows);
  }
  host.receive(nameAt(name), table, rows);
}

function outOfMemory(): never {
  throw new RangeError('it has more events and names than fit in 4 GiB');
}

const roleOf: Host['roleOf'] = (outerRole, name, pass) => host.roleOf!(outerRole, name, pass);

export const kernels = new WebAssembly.Instance(new WebAssembly.Module(webAssembly), {
  host: { receive, roleOf, outOfMemory },
}).exports as unknown as Kernels;
kernels._initialize();

let bytes = Buffer.from(kernels.memory.buffer);

/** Any call of a kernel may grow the memory, which empties every view of it. */
export const heap = (): Buffer<ArrayBuffer> =>
  bytes.length > 0 ? bytes : (bytes = Buffer.from(kernels.memory.buffer));

/** Calls a kernel, and then frees all scratch memory. */
export function withScratch<T>(call: () => T): T {
  try {
    return call();
  } finally {
    kernels.freeScratch(0);
  }
}

/** For a kernel that sends tables. */
export function withHost<T>(caller: Host, call: () => T): T {
  host = caller;
  return withScratch(call);
}

/** Calls a kernel, and gives copies of the tables that it sends. */
export function tablesFrom(call: () => void, roleOf?: Host['roleOf']): Partial<Record<string, Table>> {
  const tables: Record<string, Table> = {};
  const keep: Host['receive'] = (name, table) => {
    for (const column in table) table[column] = copyOfArray(table[column]!);
    tables[name] = table;
  };
  withHost({ receive: keep, roleOf }, call);
  return tables;
}

function copyTo(address: Address, { buffer, byteOffset, byteLength }: ArrayBufferView): Address {
  heap().set(new Uint8Array(buffer, byteOffset, byteLength), address);
  return address;
}

/** Copies an array to scratch memory. */
export const upload = (array: ArrayBufferView | null): Address =>
  array ? copyTo(kernels.scratch(array.byteLength) >>> 0, array) : 0;

/** Has a kernel change a copy of the array, and writes that back. */
export const changeInPlace = <T extends Int32Array | Float64Array>(
  array: T,
  call: (copy: Address) => void,
): T =>
  withScratch(() => {
    const copy = upload(array);
    call(copy);
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(
      new Uint8Array(heap().buffer, copy, array.byteLength),
    );
    return array;
  });

/** Memory that is kept from call to call. */
export class Block {
  private address = 0;
  private capacity = -1;

  reserve(length: number): Address {
    if (length > this.capacity) {
      this.address = kernels.resize(this.address, length) >>> 0;
      this.capacity = length;
    }
    return this.address;
  }

  put(array: ArrayBufferView): Address {
    return copyTo(this.reserve(array.byteLength), array);
  }
}
