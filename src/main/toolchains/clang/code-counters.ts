import { POINTER_KIND_PREFIX } from '../../../shared/counter-catalogue';
import { SPILL_COUNTERS } from '../../../shared/counters';
import { takesClOptions } from '../../../shared/driver-mode';
import type { Note } from '../../../shared/manifest';
import type { IrFunction } from '../../formats/llvm-ir';
import { readMachineCode } from '../../formats/llvm-machine-code';
import type { Remark } from '../../formats/llvm-remarks';
import type { UnitRows } from '../../session/unit-rows';
import { linesOf } from '../compiler-files';
import { isSwitchedOn, optimisationFlag } from '../flag-effects';
import type { Architecture } from '../machine/architecture';
import {
  FRAME_COUNTERS,
  PROBE_COUNTERS,
  readAssemblyCounters,
  unreadTarget,
} from '../machine/assembly-counters';
import { architectureOf, type CompileSetup, targetOf } from '../machine/target';
import { Tally } from '../tally';
import type { FinishedCompile } from '../toolchain';
import { plainSymbol } from './event-names';

const REMARK_KEYS = new Map<string, Record<string, string[]>>([
  ['InstructionCount', { 'code.instructions': ['NumInstructions'] }],
  ['StackSize', { 'code.frame_bytes': ['NumStackBytes'] }],
  [
    'SpillReloadCopies',
    { 'code.spills': ['NumSpills', 'NumFoldedSpills'], 'code.fills': ['NumReloads', 'NumFoldedReloads'] },
  ],
]);

/** The pass that lays out frames, which LLVM 23 renamed. */
export const FRAME_PASSES = ['prologepilog', 'prolog-epilog'];

/** Every function has these, so silence does not mean zero. */
export const unreported = (counters: string[]): Note => ({
  topic: 'counters',
  text: `This LLVM did not report ${counters.join(', ')} for its target, or does so under a name that Passlight does not know.`,
  counters,
});

const HIDDEN_PROBES: Note = {
  topic: 'counters',
  text: 'Stack probing is on without -fstack-clash-protection in the command. Add that flag to have the probes counted.',
  counters: PROBE_COUNTERS,
};

const asksForProbes = ({ flags }: CompileSetup): boolean =>
  isSwitchedOn(flags, '-f', 'stack-clash-protection') ?? false;

/** The flags that make the code readable, and the passes whose remarks tell the rest. */
export function codeRequest(setup: CompileSetup): { flags: string[]; remarkPasses: string[] } {
  const remarkPasses = ['regalloc', ...FRAME_PASSES];
  // The remark counts a pseudo-instruction once, whatever it expands to, so the assembly comes first.
  if (!architectureOf(setup)) return { flags: [], remarkPasses: [...remarkPasses, 'asm-printer'] };
  // Comments are read only for the spills that no remark gives.
  const flags = ['-S', usesGreedyAllocator(setup) ? '-fno-verbose-asm' : '-fverbose-asm'];
  if (takesClOptions(setup.compiler.path, setup.flags)) flags.push('-mllvm', '-x86-asm-syntax=att');
  if (setup.flags.includes('-masm=intel')) flags.push('-masm=att', '-Xclang', '-inline-asm=intel');
  // Machine code goes to stderr a word at a time, which costs half a compile.
  if (asksForProbes(setup)) flags.push('-mllvm', `-print-after=${FRAME_PASSES.join()}`);
  return { flags, remarkPasses };
}

export function tallyCodeRemark(remark: Remark, tally: Tally): void {
  for (const [counter, keys] of Object.entries(REMARK_KEYS.get(remark.name) ?? {})) {
    const value = keys.reduce((sum, key) => sum + remark.number(key), 0);
    tally[counter === 'code.frame_bytes' ? 'raise' : 'add'](counter, plainSymbol(remark.symbol), value);
  }
}

/** Stores the counters of the generated code, and gives its functions. */
export function storeCodeCounters(
  compile: FinishedCompile,
  rows: UnitRows,
  remarks: Tally,
  functions: ReadonlyMap<string, IrFunction>,
): { symbols: string[]; notes: Note[] } {
  const framed = remarks.subjects(['code.frame_bytes']) as string[];
  const architecture = architectureOf(compile);
  const hasSpillRemarks = usesGreedyAllocator(compile);
  // A function that LLVM makes, such as `f.specialized.1`, has the attributes of its origin.
  const attributesOf = (symbol: string): Map<string, string> | undefined =>
    (functions.get(symbol) ?? functions.get(symbol.replace(/\..*/, '')))?.attributes;

  let symbols: string[];
  const notes: Note[] = [];
  if (architecture) {
    const frameBytes = new Map(framed.map((symbol) => [symbol, remarks.valueOf('code.frame_bytes', symbol)]));
    const code = readAssemblyCounters(compile, rows, {
      architecture,
      frameBytes,
      spills: hasSpillRemarks ? null : (one) => architecture.clangSpills(one),
    });
    symbols = code.symbols;
    const probing = new Set(symbols.filter((symbol) => attributesOf(symbol)?.has('probe-stack')));
    const probes = tallyProbes(compile, architecture, probing);
    if (probes) probes.store(rows, PROBE_COUNTERS, symbols, 'derived');
    else notes.push(asksForProbes(compile) ? unreported(PROBE_COUNTERS) : HIDDEN_PROBES);
    notes.push(...code.notes);
  } else {
    symbols = remarks.subjects(['code.instructions']) as string[];
    remarks.store(rows, ['code.instructions'], symbols, 'reported');
    const missing = [...FRAME_COUNTERS, ...(hasSpillRemarks ? [] : SPILL_COUNTERS)];
    if (compile.compiler.family !== 'embedded') notes.push(unreadTarget(targetOf(compile), missing));
  }
  // A function in top-level assembly has no remark.
  if (framed.length === 0 && symbols.some(attributesOf)) notes.push(unreported(['code.frame_bytes']));
  else remarks.store(rows, ['code.frame_bytes'], framed, 'reported');
  // The allocator says nothing of a function that does not spill.
  if (hasSpillRemarks) remarks.store(rows, SPILL_COUNTERS, symbols, 'reported');

  if (symbols.length === 0) rows.addCounter(`${POINTER_KIND_PREFIX}none`, null, 0, 'reported');
  for (const symbol of symbols) {
    const attributes = attributesOf(symbol);
    const policy = attributes?.get('frame-pointer') ?? 'none';
    if (attributes) rows.addCounter(POINTER_KIND_PREFIX + policy, symbol, 1, 'reported');
  }
  return { symbols, notes };
}

/** Null if functions may probe, and the log has none of their machine code. */
function tallyProbes(
  { logFile }: FinishedCompile,
  architecture: Architecture,
  probing: Set<string>,
): Tally | null {
  const tally = new Tally();
  let isKnown = probing.size === 0;
  for (const { symbol, code } of readMachineCode(linesOf(logFile))) {
    if (!probing.has(plainSymbol(symbol))) continue;
    isKnown = true;
    for (const [kind, count] of Object.entries(architecture.llvmProbes(code)))
      tally.add(`frame.probed_${kind}`, plainSymbol(symbol), count as number);
  }
  return isKnown ? tally : null;
}

/** Only the greedy allocator reports spills. Its silence means zero; another's means unknown. */
export const usesGreedyAllocator = (setup: CompileSetup): boolean =>
  !/^(wasm|nvptx|spirv)/.test(targetOf(setup)) &&
  optimisationFlag(setup.flags) !== '-O0' &&
  !setup.flags.some((flag) => /^--?(regalloc=(?!greedy|default)|optimize-regalloc=(0|false))/.test(flag));
