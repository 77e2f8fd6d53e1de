import type { AssemblyFunction, Instruction } from '../../formats/assembly';
import type { Architecture, ProbeCounts, SpillCounts } from './architecture';

const CALLEE_SAVED = /^(x(19|2\d|30)|d([89]|1[0-5]))$/;
const WRITES_BACK = /\]!$|\], /;

const registersOf = ({ operands }: Instruction): string[] =>
  operands.slice(0, operands.indexOf('[')).match(/\w+/g) ?? [];

function tally(accesses: readonly Instruction[]): SpillCounts {
  const counts = { spills: 0, fills: 0 };
  for (const { mnemonic } of accesses) {
    const values = /^(ld|st)n?p/.test(mnemonic) ? 2 : 1;
    if (mnemonic.startsWith('st')) counts.spills += values;
    if (mnemonic.startsWith('ld')) counts.fills += values;
  }
  return counts;
}

/** clang comments on callee saves as it does on spills. A register's first store is its save. */
function clangSpills({ instructions }: AssemblyFunction): SpillCounts {
  const saved = new Set<string>();
  const saves = new Set<string>();
  const accesses = instructions.filter((instruction) => {
    const { mnemonic, operands, comment } = instruction;
    if (!/(-byte|Unknown-size) (Folded )?(Spill|Reload)/.test(comment)) return false;
    const registers = registersOf(instruction);
    if (mnemonic.startsWith('st') && registers.some((name) => CALLEE_SAVED.test(name) && !saved.has(name))) {
      for (const name of registers) saved.add(name);
      saves.add(operands);
    }
    return !saves.has(operands) && !WRITES_BACK.test(operands);
  });
  return tally(accesses);
}

/** gcc keeps the unwinder on sp. Its own `mov x29, sp` names no operand, unlike a move into a variable. */
const hasFramePointer = ({ unwind, instructions }: AssemblyFunction): boolean =>
  unwind.some((directive) => /^def_cfa(_register)?\s+w?29\b/.test(directive)) ||
  instructions.some(
    ({ mnemonic, operands, comment }) =>
      /^(mov|add)$/.test(mnemonic) && /^x29, sp\b/.test(operands) && /^,+$/.test(comment),
  );

const movesStackPointer = ({ operands }: Instruction): boolean =>
  operands.startsWith('sp,') || (operands.includes('[sp') && WRITES_BACK.test(operands));

/**
 * LLVM counts two pseudo-instructions that are gone before any dump. What they leave follows the register
 * saves: PROBED_STACKALLOC_VAR a loop on "less or equal" (13), and PROBED_STACKALLOC a plain subtraction,
 * with neither the `and` of a realigned frame nor the `addvl` of an SVE one.
 */
function llvmProbes(code: readonly string[]): ProbeCounts {
  const prologue = code.filter((line) => line.includes('frame-setup '));
  const lastSave = prologue.findLastIndex((line) => /frame-setup ST(?!RXui \$xzr)/.test(line));
  const locals = lastSave < 0 ? '' : prologue.slice(lastSave + 1).join('\n');
  return {
    fixed: Number(
      /\$sp = frame-setup SUBXri \$sp/.test(locals) && !/ANDXri|ADD[VP]L_XXI|Bcc 13/.test(locals),
    ),
    dynamic: prologue.filter((line) => line.includes('frame-setup Bcc 13')).length,
    runtime: code.filter((line) => /^ *\$xzr = SUBSXrx64 \$sp/.test(line)).length,
  };
}

export const aarch64: Architecture = {
  name: 'AArch64',
  commentMark: '//',
  hasFramePointer,
  usesRedZone: ({ instructions }, frameBytes) => frameBytes > 0 && !instructions.some(movesStackPointer),
  clangSpills,
  // From gcc 14, two spills that become one pair lose the name of their slot.
  gccSpills: null,
  llvmProbes,
};
