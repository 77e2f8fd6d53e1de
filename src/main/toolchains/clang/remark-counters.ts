import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Note } from '../../../shared/manifest';
import { readRemarks } from '../../formats/llvm-remarks';
import type { UnitRows } from '../../session/unit-rows';
import { linesOf } from '../compiler-files';
import { SPILL_COUNTERS } from '../machine/assembly-counters';
import { Tally } from '../tally';
import { tallyCodeRemark } from './code-counters';

export const CODE_REMARK_PASSES = ['regalloc', 'prologepilog', 'asm-printer'];

const NO_SPILL_REMARKS: Note = {
  topic: 'counters',
  text: "Without optimisation LLVM's register allocator reports no spills or fills.",
  counters: SPILL_COUNTERS,
};

/** Counts code from the back end's remarks alone, which lie in a file for each module. */
export function storeRemarkCounters(rows: UnitRows, folder: string, isOptimised: boolean): Note[] {
  const tally = new Tally();
  for (const file of readdirSync(folder))
    for (const remark of readRemarks(linesOf(join(folder, file)))) tallyCodeRemark(remark, tally);
  const symbols = tally.subjects(['code.instructions']);
  const counters = ['code.instructions', 'code.frame_bytes', ...(isOptimised ? SPILL_COUNTERS : [])];
  tally.store(rows, counters, symbols, 'reported');
  return isOptimised ? [] : [NO_SPILL_REMARKS];
}
