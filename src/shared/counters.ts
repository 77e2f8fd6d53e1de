import type { CompilerFamily } from './vocabulary';

export type MergeRule = 'sum' | 'max';

export interface Counter {
  label: string;
  description: string;
  unit: 'count' | 'bytes';
  merge: MergeRule;
  /** How each compiler yields the counter. A compiler that is left out does not. */
  methods: Partial<Record<CompilerFamily, string>>;
}

export const CATALOGUE = {
  'code.instructions': {
    label: 'Instructions',
    description: 'Machine instructions in the generated code.',
    unit: 'count',
    merge: 'sum',
    methods: {
      clang: 'The asm-printer remark InstructionCount.',
      embedded: 'The asm-printer remark InstructionCount, for wasm32.',
    },
  },
  'code.frame_bytes': {
    label: 'Frame bytes',
    description: 'The fixed part of the stack frame, as -fstack-usage gives it.',
    unit: 'bytes',
    merge: 'sum',
    methods: {
      clang:
        'The prologepilog remark StackSize. On x86-64 it leaves out the return address and the red zone.',
      gcc: 'The stack usage in -fcallgraph-info. On x86-64 it includes the return address.',
      embedded: "The prologepilog remark StackSize: the frame in wasm32's linear memory.",
    },
  },
  'code.spills': {
    label: 'Spills',
    description: 'Stores of a register to the stack, added by the register allocator.',
    unit: 'count',
    merge: 'sum',
    methods: { clang: 'NumSpills plus NumFoldedSpills in the regalloc remark SpillReloadCopies.' },
  },
  'code.fills': {
    label: 'Fills',
    description: 'Loads of a spilled value from the stack.',
    unit: 'count',
    merge: 'sum',
    methods: { clang: 'NumReloads plus NumFoldedReloads in the regalloc remark SpillReloadCopies.' },
  },
  'memory.arena_bytes': {
    label: 'Arena bytes',
    description: "Memory from the compiler's own allocator, for one file.",
    unit: 'bytes',
    merge: 'max',
    methods: {
      gcc: 'Bytes allocated from the collected heap, as -ftime-report rounds them. It is not a peak.',
      embedded: 'The size of the WebAssembly memory at the end of the compile, which is its peak.',
    },
  },
} as const satisfies Record<string, Counter>;

export type CommonCounter = keyof typeof CATALOGUE;

/** The statistics that LLVM's source updates as a running maximum. `Max` in a name is no guide. */
const LLVM_MAXIMA = new Set([
  'cgscc.LargestCGSCC',
  'cgscc-passmgr.MaxSCCIterations',
  'count-visits.MaxVisited',
  'gvn.IsValueFullyAvailableInBlockNumSpeculationsMax',
  'instcombine.NegatorMaxDepthVisited',
  'instcombine.NegatorMaxInstructionsCreated',
  'instcombine.NegatorMaxTotalValuesVisited',
  'instcount.LargestFunctionBBCount',
  'instcount.LargestFunctionBBCountPreOptimization',
  'instcount.LargestFunctionSize',
  'instcount.LargestFunctionSizePreOptimization',
  'memprof-context-disambiguation.FoundProfiledCalleeMaxDepth',
  'memprof-context-disambiguation.MaxAllocVersionsThinBackend',
  'newgvn.NumGVNMaxIterations',
  'source-manager.MaxUsedSLocBytes',
  'sroa.MaxPartitionsPerAlloca',
  'sroa.MaxUsesPerAllocaPartition',
  'statepoint-lowering.StatepointMaxSlotsRequired',
]);

export const LLVM_PREFIX = 'llvm.';

export function describeCounter(name: string): Counter {
  if (Object.hasOwn(CATALOGUE, name)) return CATALOGUE[name as CommonCounter];
  const statistic = name.slice(LLVM_PREFIX.length);
  return {
    label: name,
    description: `LLVM's own statistic ${statistic}.`,
    unit: 'count',
    merge: LLVM_MAXIMA.has(statistic) ? 'max' : 'sum',
    methods: { embedded: 'The statistics file of the compile.' },
  };
}

export const mergeValues = (rule: MergeRule, a: number, b: number): number =>
  rule === 'max' ? Math.max(a, b) : a + b;

export const ITERATION_METRICS = {
  'RPO block visited times':
    "The most visits that gcc's value numbering paid to any one block of the function.",
  NumGVNMaxIterations:
    "The sweeps that LLVM's NewGVN needed to reach a fixed point. NewGVN stood in for GVN, in a replay.",
} as const;

export type IterationMetric = keyof typeof ITERATION_METRICS;
