import type { AssemblyFunction, Instruction } from '../../formats/assembly';
import type { Architecture, SpillCounts } from './architecture';

/** gcc numbers %rbp 6. Where it realigns the stack through another register, it says "%rbp is saved at %rbp". */
const FRAME_BASE = /^(def_cfa(_register)?\s+(6|%rbp)\b|escape 0x10,0x6,0x2,0x76,0$)/;

/** These only read their last operand. */
const READS_LAST =
  /^(cmp(?!xchg)|test|bt[wlq]?$|v?u?comis|push|call|jmp|i?div|i?mul|v?ldmxcsr|f(?!i?st|nst))/;
/** These write their last operand without reading it. */
const WRITES_LAST = /^([vk]?mov|set|pop|fi?st|fnst|v?p?extr|vcvt|vpmov|v?stmxcsr)/;

function gccSpills({ instructions }: AssemblyFunction): SpillCounts {
  const counts = { spills: 0, fills: 0 };
  for (const { mnemonic, operands, comment } of instructions) {
    if (!comment.includes('%sfp') || mnemonic.startsWith('lea')) continue;
    const writes = /\)(\{.*\})?$/.test(operands) && !READS_LAST.test(mnemonic);
    if (writes) counts.spills++;
    if (!writes || !WRITES_LAST.test(mnemonic)) counts.fills++;
  }
  return counts;
}

const hasFramePointer = ({ unwind }: AssemblyFunction): boolean =>
  unwind.some((directive) => FRAME_BASE.test(directive));

const deepestBelow = (instructions: readonly Instruction[], pattern: RegExp): number =>
  instructions.reduce(
    (deepest, { operands }) => Math.max(deepest, Number(pattern.exec(operands)?.[1] ?? 0)),
    0,
  );

function usesRedZone(code: AssemblyFunction): boolean {
  const { instructions } = code;
  // A call would overwrite the red zone, and neither compiler uses it under a frame that grows.
  const rulesItOut = ({ mnemonic, operands }: Instruction): boolean =>
    mnemonic.startsWith('call') || (/^(sub|mov)/.test(mnemonic) && /^%r(?!bp)\w+, %rsp$/.test(operands));
  if (instructions.some(rulesItOut)) return false;
  // A fence is an `or` of 0 into the red zone, which keeps nothing there.
  const accesses = instructions.filter(
    ({ mnemonic, operands }) => !(mnemonic.startsWith('or') && operands.startsWith('$0,')),
  );
  if (deepestBelow(accesses, /-(\d+)\(%rsp\b/) > 0) return true;

  // With a frame pointer the offsets are from %rbp, and what lies past the pushes and the allocation is red.
  if (!hasFramePointer(code)) return false;
  let allocated = -8;
  for (const { mnemonic, operands } of instructions) {
    const [, bytes] = /^\$(-?\d+), %rsp$/.exec(operands) ?? [];
    if (mnemonic.startsWith('push')) allocated += 8;
    else if (bytes !== undefined && /^sub/.test(mnemonic)) allocated += Math.max(0, Number(bytes));
    else if (bytes !== undefined && /^add/.test(mnemonic)) allocated += Math.max(0, -Number(bytes));
  }
  return deepestBelow(accesses, /-(\d+)\(%rbp\b/) > allocated;
}

const countMatches = (lines: readonly string[], pattern: RegExp): number =>
  lines.filter((line) => pattern.test(line)).length;

export const x86_64: Architecture = {
  name: 'x86-64',
  commentMark: '#',
  hasFramePointer,
  usesRedZone,
  gccSpills,
  clangSpills({ instructions }) {
    const comments = instructions.map(({ comment }) => comment);
    return {
      spills: countMatches(comments, /-byte (Folded )?Spill/),
      fills: countMatches(comments, /-byte (Folded )?Reload/),
    };
  },
  llvmProbes: (code) => ({
    fixed: Math.min(1, countMatches(code, /^ *frame-setup MOV64mi32 \$rsp, 1, \$noreg, 0, \$noreg, 0\b/)),
    dynamic: 0,
    runtime: countMatches(code, /^ *XOR64mi(8|32) \$rsp, 1, \$noreg, 0, \$noreg, 0\b/),
  }),
};
