import webAssembly from './libcxxabi/module.c';

interface Library {
  memory: WebAssembly.Memory;
  _initialize(): void;
  reserve(length: number): number;
  demangle(): number;
}

let module: WebAssembly.Module | undefined;
let library: Library | undefined;

function start(): Library {
  // It calls the system only to say why it aborts.
  const abort = (): never => {
    throw new Error('the demangler aborted');
  };
  const wasi_snapshot_preview1 = { fd_write: abort, fd_seek: abort, fd_close: abort };
  module ??= new WebAssembly.Module(webAssembly);
  const started = new WebAssembly.Instance(module, { wasi_snapshot_preview1 }).exports as unknown as Library;
  started._initialize();
  return started;
}

/** The name of a symbol in the Itanium mangling. Null if it is none, or too long or deep for the library. */
export function demangleWithLibrary(symbol: string): string | null {
  library ??= start();
  try {
    const input = library.reserve(Buffer.byteLength(symbol)) >>> 0;
    Buffer.from(library.memory.buffer).write(symbol, input);
    const name = library.demangle() >>> 0;
    const memory = Buffer.from(library.memory.buffer);
    return name === 0 ? null : memory.toString('utf8', name, memory.indexOf(0, name));
  } catch {
    library = undefined;
    return null;
  }
}
