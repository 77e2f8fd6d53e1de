import type { WASI } from 'node:wasi';

export interface Streams {
  input?: Uint8Array;
  /** Takes stdout and stderr. The bytes are valid only during the call. */
  onOutput(bytes: Uint8Array, memory: WebAssembly.Memory): void;
}

type SystemCall = (...args: (number | bigint)[]) => number;

const STDERR = 2;
const ROOT_FOLDER = 3;
const SUCCESS = 0;
const BUFFER_BYTES = 1 << 16;

/** Gives a WebAssembly program the real file system through node:wasi, and standard streams in memory. */
export class WasiHost {
  memory!: WebAssembly.Memory;
  private instance!: WebAssembly.Instance;
  private readonly calls: Record<string, SystemCall>;
  private unread: Uint8Array;
  private readonly pending = new Uint8Array(BUFFER_BYTES);
  private pendingLength = 0;
  private pendingFile = -1;
  /** What the start of the program's memory held before a flush borrowed it. */
  private readonly borrowed = new Uint8Array(BUFFER_BYTES + 16);

  private constructor(
    private readonly wasi: WASI,
    private readonly streams: Streams,
  ) {
    this.calls = wasi.wasiImport as Record<string, SystemCall>;
    this.unread = streams.input ?? new Uint8Array();
  }

  static async create(
    module: WebAssembly.Module,
    args: string[],
    streams: Streams,
    onClock: () => void,
  ): Promise<WasiHost> {
    // Loaded here because importing node:wasi prints a warning, which only worker threads are spared.
    const { WASI } = await import('node:wasi');
    const host = new WasiHost(new WASI({ version: 'preview1', args, preopens: { '/': '/' }, returnOnExit: true }), streams);
    host.instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: host.imports(onClock) });
    host.memory = host.instance.exports.memory as WebAssembly.Memory;
    return host;
  }

  /** Gives the exit status, or throws if the program traps. */
  start(): number {
    try {
      return this.wasi.start(this.instance);
    } finally {
      this.calls.fd_close?.(ROOT_FOLDER);
    }
  }

  private imports(onClock: () => void): WebAssembly.ModuleImports {
    const { calls } = this;
    // Going through JavaScript also keeps V8 off its fast path into node:wasi, which crashes Node 20.
    const flushingFirst = Object.entries(calls).map(([name, call]): [string, SystemCall] => [
      name,
      (...args) => this.flush() || call(...args),
    ]);
    return {
      ...Object.fromEntries(flushingFirst),
      clock_time_get: (clock: number, precision: bigint, result: number): number => {
        onClock();
        return calls.clock_time_get!(clock, precision, result);
      },
      fd_read: (file: number, vectors: number, count: number, result: number): number =>
        file === 0 ? this.readInput(vectors, count, result) : this.flush() || calls.fd_read!(file, vectors, count, result),
      fd_write: (file: number, vectors: number, count: number, result: number): number =>
        this.write(file, vectors, count, result),
    };
  }

  /** Calls `move` on each buffer of a read or write, and tells the program how many bytes moved. */
  private transfer(vectors: number, count: number, result: number, move: (bytes: Uint8Array) => number): void {
    const { buffer } = this.memory;
    const view = new DataView(buffer);
    let moved = 0;
    for (let at = vectors >>> 0; count-- > 0; at += 8) {
      const bytes = new Uint8Array(buffer, view.getUint32(at, true), view.getUint32(at + 4, true));
      const length = move(bytes);
      moved += length;
      if (length < bytes.length) break;
    }
    view.setUint32(result >>> 0, moved, true);
  }

  private readInput(vectors: number, count: number, result: number): number {
    this.transfer(vectors, count, result, (bytes) => {
      const part = this.unread.subarray(0, bytes.length);
      bytes.set(part);
      this.unread = this.unread.subarray(part.length);
      return part.length;
    });
    return SUCCESS;
  }

  /** WASI has no block size, so LLVM writes files unbuffered: over a million writes for one trace. */
  private write(file: number, vectors: number, count: number, result: number): number {
    if (file <= STDERR) {
      this.transfer(vectors, count, result, (bytes) => {
        this.streams.onOutput(bytes, this.memory);
        return bytes.length;
      });
      return SUCCESS;
    }
    const error = file !== this.pendingFile || this.pendingLength === BUFFER_BYTES ? this.flush() : SUCCESS;
    if (error !== SUCCESS) return error;
    this.pendingFile = file;
    this.transfer(vectors, count, result, (bytes) => {
      const part = bytes.length > BUFFER_BYTES - this.pendingLength ? bytes.subarray(0, BUFFER_BYTES - this.pendingLength) : bytes;
      this.pending.set(part, this.pendingLength);
      this.pendingLength += part.length;
      return part.length;
    });
    return SUCCESS;
  }

  /** node:wasi writes only from the program's memory, so the bytes are put there for the call. */
  private flush(): number {
    if (this.pendingLength === 0) return SUCCESS;
    const [vector, result, data] = [0, 8, 16];
    const area = new Uint8Array(this.memory.buffer, 0, data + this.pendingLength);
    const view = new DataView(this.memory.buffer);
    this.borrowed.set(area);
    area.set(this.pending.subarray(0, this.pendingLength), data);
    let error = SUCCESS;
    for (let at = data; at < area.length && error === SUCCESS; at += view.getUint32(result, true)) {
      view.setUint32(vector, at, true);
      view.setUint32(vector + 4, area.length - at, true);
      error = this.calls.fd_write!(this.pendingFile, vector, 1, result);
    }
    area.set(this.borrowed.subarray(0, area.length));
    this.pendingLength = 0;
    return error;
  }
}
