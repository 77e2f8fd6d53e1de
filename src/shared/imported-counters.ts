import type { CommonCounter, Counter } from './counter-catalogue';
import type { ImportFormat } from './import-formats';

/** `parts` are the compiler's own counters that add up to a common one. */
export interface ImportedMethod {
  parts?: string[];
  remark?: string;
}

const sumOf = (parts: string, remark?: string): ImportedMethod => ({ parts: parts.split(' + '), remark });

/** How each imported format yields the common counters. All are reported by the compiler. */
export const IMPORTED_METHODS: Partial<Record<ImportFormat, Partial<Record<CommonCounter, ImportedMethod>>>> =
  {
    art: {
      'opt.inlined': sumOf('InlinedInvoke'),
      'opt.devirtualized': sumOf(
        'InlinedInvokeVirtualOrInterface',
        'Calls inlined behind a guard, or by class hierarchy analysis, are left out.',
      ),
      'opt.checks_removed': sumOf('RemovedCheckedCast + RemovedInstanceOf', 'Null checks are left out.'),
      'opt.simplified': sumOf('InstructionSimplifications + InstructionSimplificationsArch'),
      'opt.intrinsics': sumOf('IntrinsicRecognized'),
      'opt.invariants_moved': sumOf('LoopInvariantMoved'),
      'opt.selects': sumOf('SelectGenerated'),
      'memory.arena_bytes': {
        remark: "The arena of dex2oat's closing line or, without that line, of the largest method.",
      },
    },
    subzero: {
      'code.instructions': sumOf('Inst Count'),
      'code.regs_saved': sumOf('Regs Saved'),
      'code.frame_bytes': sumOf('Frame Bytes'),
      'code.spills': sumOf('Spills'),
      'code.fills': sumOf('Fills'),
      'memory.arena_bytes': { remark: 'The largest Cfg Memory of a function, in whole MiB.' },
    },
    'llvm-stats': {
      'code.instructions': sumOf('asm-printer.EmittedInsts'),
      'code.frame_bytes': sumOf('prologepilog.NumBytesStackSpace'),
      'code.spills': sumOf(
        'regalloc.NumSpills + regalloc.NumStores',
        'A spill that is folded into an instruction is left out.',
      ),
      'code.fills': sumOf(
        'regalloc.NumReloads + regalloc.NumLoads',
        'A reload that is folded into an instruction is left out.',
      ),
      'frame.probed_fixed': sumOf('frame-info.NumProbedStacksFixed'),
      'frame.probed_dynamic': sumOf('frame-info.NumProbedStacksDynamic'),
      'frame.red_zone': sumOf('frame-info.NumRedZoneFunctions', 'Only AArch64 counts it.'),
      'opt.inlined': sumOf('inline.NumInlined', 'Calls of always_inline functions are left out.'),
      'opt.simplified': sumOf('instcombine.NumCombined + instcombine.NumConstProp + instcombine.NumDeadInst'),
      'opt.intrinsics': sumOf('loop-idiom.NumMemSet + loop-idiom.NumMemCpy + loop-idiom.NumMemMove'),
      'opt.invariants_moved': sumOf('licm.NumHoisted + licm.NumSunk'),
    },
    'llvm-remarks': {
      'code.instructions': { remark: 'The remark InstructionCount, which counts a pseudo-instruction once.' },
      'code.frame_bytes': { remark: 'The remark StackSize.' },
      'code.spills': { remark: 'NumSpills plus NumFoldedSpills in the regalloc remark.' },
      'code.fills': { remark: 'NumReloads plus NumFoldedReloads in the regalloc remark.' },
      'opt.inlined': { remark: 'The remarks Inlined and AlwaysInline.' },
      'opt.intrinsics': { remark: 'Passed loop-idiom remarks.' },
      'opt.invariants_moved': { remark: 'The licm remarks Hoisted and InstSunk.' },
    },
    'gcc-timers': {
      'memory.arena_bytes': { remark: 'Bytes allocated from the collected heap, rounded. It is not a peak.' },
    },
    'gcc-stats': {
      'opt.simplified': {
        remark: "Statements folded of every pass, Eliminated of FRE, and combine's combinations.",
      },
      'opt.intrinsics': {
        remark: 'Fused multiply-adds, divmod, sincos and byte swaps. Loops made library calls are left out.',
      },
    },
    'stack-usage': {
      'code.frame_bytes': { remark: "The figure in the file. gcc's includes the return address on x86-64." },
    },
  };

export const methodText = ({ parts, remark }: ImportedMethod): string =>
  [parts && `${parts.join(' plus ')}.`, remark].filter(Boolean).join(' ');

export const SUBZERO_PREFIX = 'subzero.';
export const DEX2OAT_PREFIX = 'dex2oat.';
export const TIMER_INSTRUCTIONS_PREFIX = 'llvm-timer.instructions.';

type Facts = Pick<Counter, 'description' | 'unit' | 'merge'>;

const counted = (description: string): Facts => ({ description, unit: 'count', merge: 'sum' });
const largest = (unit: Counter['unit'], description: string): Facts => ({ description, unit, merge: 'max' });

const SLOW = "Only methods above dex2oat's threshold are logged, so these are outliers and never a total.";

/**
 * The counters that only an import has, by name or by a prefix that ends in a dot. The first that fits holds.
 * Unlike in an open set, one that has no row is unknown.
 */
export const IMPORTED_COUNTERS: Record<string, Facts> = {
  'dex2oat.methods_attempted': counted('Methods that dex2oat tried to compile.'),
  'dex2oat.methods_compiled': counted('Methods that dex2oat compiled.'),
  'dex2oat.threads': largest('count', 'The threads that dex2oat ran on.'),
  'dex2oat.slow_compilation_us': largest('us', `The time to compile a slow method. ${SLOW}`),
  'dex2oat.slow_verification_us': largest('us', `The time to verify a slow method. ${SLOW}`),
  'dex2oat.bytes.': largest('bytes', 'A size in the closing line: java alloc, native alloc, free or swap.'),
  'dex2oat.method_arena_bytes': largest(
    'bytes',
    'Arena memory used for one method, with the peak of its stack.',
  ),
  'dex2oat.arena.': largest(
    'bytes',
    "A method's ArenaAllocator: used, allocated, lost, or one kind of allocation.",
  ),
  'dex2oat.arena_stack.': largest('bytes', "The same for the peak of a method's ArenaStack."),
  'subzero.Frame Bytes': { ...counted("The size of a function's frame."), unit: 'bytes' },
  'subzero.Memory Usage': largest(
    'bytes',
    'The most that the whole process had allocated, with -track-memory.',
  ),
  'subzero.Cfg Memory': largest('bytes', "A function's arena, in whole MiB."),
  'subzero.Liveness Memory': largest('bytes', "The arena of a function's liveness analysis, in whole MiB."),
  'subzero.CPool Sizes.': counted('The constants of one type in the pool at the end of the run.'),
  [SUBZERO_PREFIX]: counted("One of Subzero's own counters, or the size of a function's IR."),
  [TIMER_INSTRUCTIONS_PREFIX]: counted(
    "Instructions that a pass executed, from a time report's Instr column.",
  ),
};

const ENTRIES = Object.entries(IMPORTED_COUNTERS);

export const importedCounterFacts = (name: string): Facts | undefined =>
  ENTRIES.find(([key]) => (key.endsWith('.') ? name.startsWith(key) : name === key))?.[1];
