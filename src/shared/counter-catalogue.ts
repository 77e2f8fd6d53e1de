import type { CompilerFamily, Origin } from './vocabulary';

export const MERGE_RULES = ['sum', 'max', 'none'] as const;
export type MergeRule = (typeof MERGE_RULES)[number];

/** What one compiler counts, or why it cannot. */
export type Method = { origin: Origin; counts: string } | { lacks: string };

export interface Counter {
  label: string;
  description: string;
  unit: 'count' | 'bytes' | 'us';
  merge: MergeRule;
  methods: Partial<Record<CompilerFamily, Method>>;
}

const reported = (counts: string): Method => ({ origin: 'reported', counts });
const derived = (counts: string): Method => ({ origin: 'derived', counts });

const NOT_NATIVE: Method = {
  lacks:
    'wasm32 has no registers and no native stack. Record with an installed clang or gcc for this counter.',
};

const NOT_FROM_RUSTC: Method = {
  lacks:
    "rustc's remarks do not give this, and asking it for assembly would change the code that it generates.",
};

type Methods = Record<Exclude<CompilerFamily, 'rustc'>, Method> & { rustc?: Method };

function counter(label: string, description: string, methods: Methods): Counter {
  return { label, description, unit: 'count', merge: 'sum', methods: { rustc: NOT_FROM_RUSTC, ...methods } };
}

/** The embedded LLVM is a clang, and counts as one does. */
const withLlvm = (llvm: Method, gcc: Method): Methods => ({ clang: llvm, gcc, embedded: llvm });

/** For what rustc's LLVM gives just as clang's does. */
const withRustc = (methods: Methods): Methods => ({ ...methods, rustc: methods.clang });

const native = (clang: Method, gcc = clang, rustc: Method = NOT_FROM_RUSTC): Methods => ({
  clang,
  gcc,
  rustc,
  embedded: NOT_NATIVE,
});

const spillRemark = (keys: string): Method =>
  reported(`${keys} in the regalloc remark. There is none at opt-level 0.`);

const IN_ASSEMBLY = 'Instructions in the assembly output, without alignment padding.';

export const CATALOGUE = {
  'code.instructions': counter('Instructions', 'Machine instructions in the generated code.', {
    clang: derived(
      `${IN_ASSEMBLY} On targets other than x86-64 and AArch64, and in an LTO link, the remark InstructionCount.`,
    ),
    rustc: reported(
      'The asm-printer remark InstructionCount, which counts a pseudo-instruction once. Copies of a function in several codegen units are added up.',
    ),
    gcc: derived(`${IN_ASSEMBLY} A .cold part counts toward its parent.`),
    embedded: reported('The asm-printer remark InstructionCount, for wasm32.'),
  }),
  'code.regs_saved': counter(
    'Registers saved',
    "Registers that the function saves for its caller, with the frame pointer and AArch64's link register.",
    native(derived('Distinct registers whose save the unwind directives describe.')),
  ),
  'code.frame_bytes': {
    ...counter('Frame bytes', 'The fixed part of the stack frame, as -fstack-usage gives it.', {
      clang: reported(
        "LLVM's remark StackSize. It leaves out SVE objects and, on x86-64, the return address and the red zone.",
      ),
      gcc: reported(
        'The figure of -fstack-usage. On x86-64 it includes the return address and leaves out the red zone.',
      ),
      rustc: reported(
        "LLVM's remark StackSize, as for clang. Of the copies of a function in several codegen units, the largest counts.",
      ),
      embedded: reported("LLVM's remark StackSize: the frame in wasm32's linear memory."),
    }),
    unit: 'bytes',
  },
  'code.spills': counter(
    'Spills',
    "Registers stored to the register allocator's stack slots. A pair counts twice, and callee saves do not count.",
    native(
      reported(
        'NumSpills plus NumFoldedSpills in the regalloc remark. At -O0, which has no remark, derived from the Spill comments in the assembly.',
      ),
      derived(
        'Writes to a slot that gcc names %sfp: in the assembly on x86-64, and in the reload dump on AArch64. At -O0 variables live in the frame from the start, and those are not spills.',
      ),
      spillRemark('NumSpills plus NumFoldedSpills'),
    ),
  ),
  'code.fills': counter(
    'Fills',
    "Values read from the register allocator's stack slots. A pair counts twice.",
    native(
      reported(
        'NumReloads plus NumFoldedReloads in the regalloc remark. At -O0, derived from the Reload comments in the assembly.',
      ),
      derived(
        'Reads of a slot that gcc names %sfp, in the same places as spills. The dump comes before passes that remove some. An update in place is a fill and a spill.',
      ),
      spillRemark('NumReloads plus NumFoldedReloads'),
    ),
  ),
  'frame.probed_fixed': counter(
    'Fixed probed',
    'Probed stack allocations of a fixed size in the prologue, under -fstack-clash-protection.',
    native(
      derived(
        "On AArch64, LLVM's NumProbedStacksFixed, read from the machine code: locals allocated apart from the register saves, even if too small to need a probe. On x86-64, 1 if the prologue probes.",
      ),
      reported('Prologues that the pro_and_epilogue dump says have inline probes or a probe loop.'),
    ),
  ),
  'frame.probed_dynamic': counter(
    'Dynamic probed',
    'Probed allocations in the prologue whose size is known only at run time. A variable-length array is not one.',
    native(
      derived(
        "On AArch64, LLVM's NumProbedStacksDynamic, read from the machine code: a realigned or SVE frame that may pass the probe size. x86-64 has no such allocation: a realigned frame counts as fixed.",
      ),
      reported('SVE prologues that the pro_and_epilogue dump says need dynamic probing.'),
    ),
  ),
  'frame.probed_runtime': counter(
    'Run-time probes',
    'Probe loops for alloca and variable-length arrays.',
    native(
      derived('Probe loops outside the prologue in the machine code.'),
      reported('Allocations that the expand dump says are probed in a loop.'),
    ),
  ),
  'frame.red_zone': counter(
    'Red zone',
    '1 if the function keeps data below the stack pointer.',
    native(
      derived(
        'On x86-64, a function with no call that addresses memory below %rsp. On AArch64, one that has a frame and never moves sp, which needs -mllvm -aarch64-redzone.',
      ),
      derived(
        'On x86-64, a function with no call that addresses memory below %rsp. gcc has none on AArch64.',
      ),
    ),
  ),
  'frame.pointer': counter(
    'Frame pointer',
    '1 if the function sets up a frame pointer, whatever its policy.',
    native(
      derived('The unwind directives make %rbp or x29 the base of the frame.'),
      derived('The unwind directives make %rbp the base of the frame, or the prologue points x29 at it.'),
    ),
  ),
  'opt.inlined': counter(
    'Inlined',
    'Calls inlined into the function, which may itself be inlined and deleted later.',
    withLlvm(
      reported('The inline remarks Inlined and AlwaysInline.'),
      reported(
        'Inlinings in -fdump-ipa-clones: those that -fopt-info lists, and those of functions called once, which it leaves out.',
      ),
    ),
  ),
  'opt.devirtualized': counter(
    'Devirtualised',
    'Virtual or indirect calls made direct.',
    withLlvm(
      derived(
        "Calls that are indirect in the unoptimised IR and that the inliner's remarks show as direct, matched by source position. A position and callee count once in a function. The front end's own devirtualisation is not seen.",
      ),
      reported(
        'The -fopt-info messages on folding, devirtualizing or converting a call, without speculative ones. A pointer that constant propagation resolves has no message.',
      ),
    ),
  ),
  'opt.checks_removed': counter(
    'Checks removed',
    'Type, cast and bounds checks removed.',
    withLlvm(
      derived(
        "At the deep level: calls of __dynamic_cast, and of UBSan's bounds, type and vptr handlers, in the function's unoptimised IR that are nowhere in the optimised file, matched by source position.",
      ),
      { lacks: 'No gcc remark or statistic records a removed check. Record with clang at the deep level.' },
    ),
  ),
  'opt.simplified': counter('Simplified', 'Instructions simplified.', {
    clang: {
      origin: 'replayed',
      counts:
        "At the deep level: InstCombine's NumCombined, NumConstProp and NumDeadInst. An LLVM with statistics reports its own, for the whole file.",
    },
    gcc: reported(
      "The statistics Statements folded of every pass, Eliminated of FRE, and combine's two-, three- and four-insn combine.",
    ),
    rustc: {
      origin: 'replayed',
      counts: "At the deep level: InstCombine's NumCombined, NumConstProp and NumDeadInst.",
    },
    embedded: reported("InstCombine's NumCombined, NumConstProp and NumDeadInst, for the whole file."),
  }),
  'opt.intrinsics': counter(
    'Intrinsics',
    'Idioms recognised and replaced by an intrinsic or a library call.',
    withLlvm(
      reported(
        'Passed loop-idiom remarks: loops made a memset, memcpy or memmove. A population count has no remark, so it is left out.',
      ),
      reported(
        'Library calls made by loop distribution, and the statistics for fused multiply-adds, divmod, sincos and byte swaps.',
      ),
    ),
  ),
  'opt.invariants_moved': counter(
    'Invariants moved',
    'Loop invariants moved out of their loop.',
    withLlvm(
      reported('The licm remarks Hoisted and InstSunk.'),
      reported('Moving statement in the dumps of the lim passes.'),
    ),
  ),
  'opt.selects': counter(
    'Selects',
    'Branches replaced by selects.',
    withLlvm(
      derived(
        "At the deep level: select instructions in the function's optimised IR, at source positions where the unoptimised IR had none. One that became a min, max or abs is left out.",
      ),
      reported('IF-THEN and IF-THEN-ELSE blocks that the ce1 and ce2 dumps say were converted.'),
    ),
  ),
  'memory.arena_bytes': {
    ...counter('Arena bytes', "Memory from the compiler's own allocator, for one file.", {
      clang: reported(
        "The largest of the front end's allocators in -print-stats, as a rule the syntax tree's. It frees nothing, so this is its peak.",
      ),
      rustc: { lacks: 'rustc reports no arena. The Memory view has its resident memory for each phase.' },
      gcc: reported(
        'Bytes allocated from the collected heap, rounded where -ftime-report gives them. It is not a peak.',
      ),
      embedded: {
        origin: 'sampled',
        counts: 'The size of the WebAssembly memory at the end of the compile, which is its peak.',
      },
    }),
    unit: 'bytes',
    merge: 'max',
  },
} satisfies Record<string, Counter>;

export type CommonCounter = keyof typeof CATALOGUE;

export const LLVM_PREFIX = 'llvm.';
export const GCC_PREFIX = 'gcc.';
export const ART_PREFIX = 'art.';
export const POINTER_KIND_PREFIX = 'frame.pointer_kind.';

const POINTER_ATTRIBUTE = 'The frame-pointer attribute in the IR.';

/**
 * Sets of counters under one prefix, of which only those above zero are stored.
 * In a file that has any of a set, the others are 0, not unknown.
 */
export const OPEN_SETS: Record<string, Counter & { pattern: string }> = {
  [POINTER_KIND_PREFIX]: {
    pattern: 'KIND',
    ...counter(
      'Policy',
      "1 for the function's frame-pointer policy: all, non-leaf, non-leaf-no-reserve, reserved or none.",
      withLlvm(
        reported(POINTER_ATTRIBUTE),
        derived("The file's options and the target's default. A function's own attributes are not seen."),
      ),
    ),
  },
  [LLVM_PREFIX]: {
    pattern: 'GROUP.NAME',
    ...counter('LLVM', "One of LLVM's own statistics, for the whole file.", {
      clang: {
        origin: 'replayed',
        counts:
          'At the deep level: the middle end of the embedded LLVM, with NewGVN in place of GVN. An LLVM with statistics reports its own instead.',
      },
      gcc: { lacks: "gcc has none of LLVM's statistics." },
      rustc: {
        origin: 'replayed',
        counts: 'At the deep level: the middle end of the embedded LLVM, on the crate as one codegen unit.',
      },
      embedded: reported("The statistics file of the compile. NewGVN's come from a replay."),
    }),
  },
  [GCC_PREFIX]: {
    pattern: 'PASS.NAME',
    ...counter(
      'gcc',
      "One of gcc's own statistics, for each function.",
      withRustc(
        withLlvm(
          { lacks: "LLVM has none of gcc's statistics." },
          reported('-fdump-statistics, summed over the runs of the pass. Its histograms are left out.'),
        ),
      ),
    ),
  },
  [ART_PREFIX]: {
    pattern: 'NAME',
    label: 'ART',
    description: "One of ART's own statistics, for a whole run of dex2oat. Only an import has them.",
    unit: 'count',
    merge: 'sum',
    methods: {},
  },
};
