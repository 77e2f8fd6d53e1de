import type { CommonCounter } from '../../../shared/counter-catalogue';
import { SPILL_COUNTERS } from '../../../shared/counters';
import type { Note } from '../../../shared/manifest';
import { type AssemblyFunction, readAssembly } from '../../formats/assembly';
import type { UnitRows } from '../../session/unit-rows';
import { linesOf } from '../compiler-files';
import { isSwitchedOn } from '../flag-effects';
import { Tally } from '../tally';
import type { FinishedCompile } from '../toolchain';
import type { Architecture, SpillCounts } from './architecture';

export const PROBE_COUNTERS: CommonCounter[] = [
  'frame.probed_fixed',
  'frame.probed_dynamic',
  'frame.probed_runtime',
];
const UNWIND_COUNTERS: CommonCounter[] = ['code.regs_saved', 'frame.pointer', 'frame.red_zone'];
export const FRAME_COUNTERS = [...UNWIND_COUNTERS, ...PROBE_COUNTERS];
export const CODE_COUNTERS: CommonCounter[] = [
  'code.instructions',
  'code.frame_bytes',
  ...SPILL_COUNTERS,
  ...FRAME_COUNTERS,
];

const NO_UNWIND_TABLES: Note = {
  topic: 'counters',
  text: 'Code without unwind directives does not say what it saves or where its frame is. Add -g or -fasynchronous-unwind-tables.',
  counters: UNWIND_COUNTERS,
};

const OPAQUE_CODE: Note = {
  topic: 'counters',
  text: 'A function whose inline assembly uses .byte, .rept or a macro has no instruction count, and totals leave it out.',
  counters: ['code.instructions'],
};

export const unreadTarget = (target: string, counters: string[]): Note => ({
  topic: 'counters',
  text: `Passlight reads the 64-bit ELF code of x86-64 and AArch64 only, so some counters are missing for ${target}.`,
  counters,
});

/** A save is an `offset`, or a DW_CFA_expression (0x10) in a realigned or SVE frame. VG is no register of the code's. */
function savedRegisters({ unwind }: AssemblyFunction): number {
  const saves = unwind.flatMap(
    (directive) => /^(?:offset\s|escape 0x10,)\s*([^,]+)/.exec(directive)?.[1] ?? [],
  );
  return new Set(saves.filter((register) => !/^(vg|46|0x2e)$/.test(register))).size;
}

/** clang adds an initialiser to each module, and gives it no unwind directives. */
const isWritten = (symbol: string): boolean => !symbol.startsWith('_ZGI');

interface AssemblyReading {
  architecture: Architecture;
  frameBytes: ReadonlyMap<string, number>;
  /** Null where a remark or a dump gives the spills. */
  spills: ((code: AssemblyFunction) => SpillCounts) | null;
}

/** Stores what the assembly output shows of each function, and gives the functions that it holds. */
export function readAssemblyCounters(
  { output, flags }: FinishedCompile,
  rows: UnitRows,
  { architecture, frameBytes, spills }: AssemblyReading,
): { symbols: string[]; notes: Note[] } {
  const tally = new Tally();
  const all: string[] = [];
  const countable: string[] = [];
  const described: string[] = [];
  const hasRedZone = isSwitchedOn(flags, '-m', 'red-zone') ?? true;
  for (const code of readAssembly(linesOf(output), architecture.commentMark)) {
    const { symbol } = code;
    all.push(symbol);
    if (!code.hasOpaqueCode) countable.push(symbol);
    if (code.unwind.length > 0) described.push(symbol);
    const spilled = spills?.(code);
    tally.add('code.instructions', symbol, code.instructions.length);
    tally.add('code.regs_saved', symbol, savedRegisters(code));
    tally.add('frame.pointer', symbol, Number(architecture.hasFramePointer(code)));
    const usesRedZone = hasRedZone && architecture.usesRedZone(code, frameBytes.get(symbol) ?? 0);
    tally.add('frame.red_zone', symbol, Number(usesRedZone));
    tally.add('code.spills', symbol, spilled?.spills ?? 0);
    tally.add('code.fills', symbol, spilled?.fills ?? 0);
  }

  const notes: Note[] = [];
  const store = (names: CommonCounter[], symbols: string[], reasonForRest: Note): void => {
    if (symbols.filter(isWritten).length < all.filter(isWritten).length) notes.push(reasonForRest);
    if (symbols.length > 0 || all.length === 0) tally.store(rows, names, symbols, 'derived');
  };
  store(['code.instructions'], countable, OPAQUE_CODE);
  store(UNWIND_COUNTERS, described, NO_UNWIND_TABLES);
  if (spills) tally.store(rows, SPILL_COUNTERS, all, 'derived');
  return { symbols: all, notes };
}
