import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SPILL_COUNTERS } from '../../../shared/counters';
import type { Note } from '../../../shared/manifest';
import type { SourcePosition } from '../../formats/llvm-ir';
import { readRemarks } from '../../formats/llvm-remarks';
import { readChunks } from '../../platform/open-file';
import type { UnitRows } from '../../session/unit-rows';
import { sessionPath } from '../compiler-files';
import { Tally } from '../tally';
import type { FinishedCompile } from '../toolchain';
import { FRAME_PASSES, tallyCodeRemark, unreported } from './code-counters';
import { plainSymbol } from './event-names';

export const CODE_REMARK_PASSES = ['regalloc', ...FRAME_PASSES, 'asm-printer'];

const NO_SPILL_REMARKS: Note = {
  topic: 'counters',
  text: "Without optimisation LLVM's register allocator reports no spills or fills.",
  counters: SPILL_COUNTERS,
};

/** Counts code from the back end's remarks alone, which lie in a file for each module. */
export function storeRemarkCounters(
  compile: FinishedCompile,
  rows: UnitRows,
  folder: string,
  isOptimised: boolean,
): Note[] {
  const tally = new Tally();
  const definitions = new Map<string, SourcePosition>();
  for (const file of readdirSync(folder)) {
    for (const remark of readRemarks(readChunks(join(folder, file)))) {
      tallyCodeRemark(remark, tally);
      // This remark lies at its function, if the build has debug information.
      if (remark.name === 'StackSize' && remark.position?.line)
        definitions.set(plainSymbol(remark.symbol), remark.position);
    }
  }
  // A link's positions are relative to the folders of its compiles, which have definitions of their own.
  if (compile.kind === 'compile') {
    for (const [symbol, { file, line }] of definitions)
      rows.add('definitions', { symbol, file: sessionPath(compile, compile.directory, file), line });
  }
  const symbols = tally.subjects(['code.instructions']);
  const lacksFrames = symbols.length > 0 && tally.subjects(['code.frame_bytes']).length === 0;
  tally.store(rows, ['code.instructions', ...(isOptimised ? SPILL_COUNTERS : [])], symbols, 'reported');
  if (!lacksFrames) tally.store(rows, ['code.frame_bytes'], symbols, 'reported');
  return [
    ...(isOptimised ? [] : [NO_SPILL_REMARKS]),
    ...(lacksFrames ? [unreported(['code.frame_bytes'])] : []),
  ];
}
