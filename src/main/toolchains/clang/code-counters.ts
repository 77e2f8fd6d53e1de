import { splitLines } from '../../formats/lines';
import { readRemarks } from '../../formats/llvm-remarks';
import { readChunks } from '../../platform/files';
import { besideOutput, chosenTarget, optimisationFlag, whyNoMachineCode } from '../flag-effects';
import type { FinishedCompile, Reader } from '../toolchain';
import { plainSymbol } from './event-names';

const SPILL_COUNTERS = ['code.spills', 'code.fills'];

/** The driver's `-fsave-optimization-record` would add debug sections to the object; this spelling does not. */
export const remarkFlags = (output: string): string[] =>
  [
    '-opt-record-file',
    besideOutput(output, '.yaml'),
    '-opt-record-passes',
    '^(regalloc|prologepilog|asm-printer)$',
  ].flatMap((flag) => ['-Xclang', flag]);

export const readCodeCounters: Reader = (compile, rows) => {
  const noCode = whyNoMachineCode(compile.flags);
  if (noCode) {
    return [
      {
        topic: 'counters',
        text: noCode,
        counters: ['code.instructions', 'code.frame_bytes', ...SPILL_COUNTERS],
      },
    ];
  }

  const instructions = new Map<string, number>();
  const frameBytes = new Map<string, number>();
  const spills = new Map<string, number>();
  const fills = new Map<string, number>();
  for (const remark of readRemarks(splitLines(readChunks(besideOutput(compile.output, '.yaml'))))) {
    const symbol = plainSymbol(remark.symbol);
    // A remark leaves out the keys that are zero.
    const add = (counter: Map<string, number>, ...keys: string[]): void => {
      const value = keys.reduce((sum, key) => sum + (remark.numbers.get(key) ?? 0), 0);
      counter.set(symbol, (counter.get(symbol) ?? 0) + value);
    };
    if (remark.name === 'InstructionCount') add(instructions, 'NumInstructions');
    else if (remark.name === 'StackSize') add(frameBytes, 'NumStackBytes');
    else if (remark.name === 'SpillReloadCopies') {
      add(spills, 'NumSpills', 'NumFoldedSpills');
      add(fills, 'NumReloads', 'NumFoldedReloads');
    }
  }
  rows.addFunctionCounters('code.instructions', instructions, 'reported');
  rows.addFunctionCounters('code.frame_bytes', frameBytes, 'reported');

  const noSpills = whyNoSpillRemarks(compile);
  if (noSpills) return [{ topic: 'counters', text: noSpills, counters: SPILL_COUNTERS }];
  // The allocator says nothing of a function that does not spill.
  const forEveryFunction = (counter: Map<string, number>): Map<string, number> =>
    new Map([...instructions.keys()].map((symbol) => [symbol, counter.get(symbol) ?? 0]));
  rows.addFunctionCounters('code.spills', forEveryFunction(spills), 'reported');
  rows.addFunctionCounters('code.fills', forEveryFunction(fills), 'reported');
  return [];
};

/** Only the greedy allocator reports spills. Its silence means zero; another's means unknown. */
function whyNoSpillRemarks({ flags, compiler }: FinishedCompile): string | null {
  const target = chosenTarget(flags) ?? compiler.target;
  if (/^(wasm|nvptx|spirv)/.test(target)) {
    return `${target.split('-')[0]} has no register allocator, so no spills or fills. Record with a native clang for those.`;
  }
  if (optimisationFlag(flags) === '-O0') {
    return 'At -O0 clang spills but does not report it. Record at -O1 or above for spills and fills.';
  }
  return flags.some((flag) => /^--?(regalloc=(?!greedy|default)|optimize-regalloc=(0|false))/.test(flag))
    ? 'Only the greedy register allocator reports spills and fills. Remove the -mllvm flag that replaces it.'
    : null;
}
