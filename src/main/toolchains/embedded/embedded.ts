import { C_DRIVER, clangBitcodeFlags } from '../c-driver';
import { clang } from '../clang/clang';
import type { Toolchain } from '../toolchain';

const HOST_OPTION =
  /^(-m(?!llvm$)|--?target|--sysroot|-isysroot$|-arch$|-pthread$|-stdlib=|-f(stack-clash|cf)-protection)/;

/** Without these, WASI's headers refuse ordinary programs that use signals, clocks or `setjmp`. */
const PORTABILITY_FLAGS = [
  ...['SIGNAL', 'PROCESS_CLOCKS', 'MMAN', 'GETPID'].map((feature) => `-D_WASI_EMULATED_${feature}`),
  ...['-mllvm', '-wasm-enable-sjlj'],
];

export const embedded: Toolchain = {
  ...C_DRIVER,
  oldestVersion: '22',
  reports: [
    'a timeline of every pass on every function',
    "all of LLVM's statistics, and instructions, frame bytes and optimisation counters for each function",
    'NewGVN iteration counts for every function',
  ],
  lacks: [
    'native code, system headers, registers and stack probes: it targets wasm32, so install clang for those',
  ],
  caveats: [
    {
      topic: 'project',
      text:
        'The embedded LLVM targets wasm32 and runs as WebAssembly with assertions on. Its times and code ' +
        "sizes are not those of a native build, and flags for the host's processor are left out.",
    },
    {
      topic: 'timers',
      text: "The embedded LLVM speeds up as it runs, so a recording's first files can take up to twice as long as they would later.",
    },
    {
      topic: 'memory',
      text: "The embedded LLVM's memory is the size of its WebAssembly memory, which never shrinks during a compile.",
    },
  ],
  replayedFiles: Infinity,
  can: { preprocess: true, printIr: true },
  bitcodeFlags: clangBitcodeFlags,
  adapt: (options, compiler) => [
    ...clang.adapt(
      options.filter(([flag = '']) => !HOST_OPTION.test(flag)),
      compiler,
    ),
    ...PORTABILITY_FLAGS,
  ],
  prepare: (compiler) => Promise.resolve(compiler),
  timerFlags: (...setup) => clang.timerFlags(...setup),
  wrapTimers: () => 'The embedded LLVM cannot stand in for the compiler of a build.',
  counterCompiles: (setup, folder) => clang.counterCompiles(setup, folder),
  readTimers: clang.readTimers,
  readCounters: (compile, rows) => {
    if (compile.peakBytes !== null) rows.addCounter('memory.arena_bytes', null, compile.peakBytes, 'sampled');
    return clang.readCounters(compile, rows);
  },
};
