import type { CallGraphNode } from '../../formats/gcc-callgraph';
import { stackUsageIn } from '../../formats/stack-usage';
import type { UnitRows } from '../../session/unit-rows';
import { besideOutput, linesOf, sessionPath } from '../compiler-files';
import type { FinishedCompile } from '../toolchain';
import { symbolsAllocated } from './pass-dumps';

/**
 * `-fstack-usage` has no symbols, but lists the functions in the order in which they get their registers.
 * `-fcallgraph-info` has them, but crashes gcc on a function from a precompiled header.
 */
export function framesOfCompile(output: string): CallGraphNode[] {
  const symbols = symbolsAllocated(output);
  const usages = [...linesOf(besideOutput(output, '.su'))].flatMap((line) => stackUsageIn(line) ?? []);
  if (usages.length !== symbols.length)
    throw new Error(`gcc reported ${usages.length} stack frames for ${symbols.length} functions.`);
  return usages.map(({ file, line, hasColumn, frameBytes }, at) => ({
    symbol: symbols[at]!,
    frameBytes,
    definedAt: hasColumn && line ? { file, line } : null,
  }));
}

/** Stores where each function is defined and, if gcc reported it, the size of its frame. */
export function storeFrames(
  compile: FinishedCompile,
  rows: UnitRows,
  frames: readonly CallGraphNode[] | null,
  definitions = new Map<string, { file: string; line: number }>(),
): Map<string, number> {
  for (const { symbol, definedAt } of frames ?? []) if (definedAt) definitions.set(symbol, definedAt);
  for (const [symbol, { file, line }] of definitions)
    rows.add('definitions', { symbol, file: sessionPath(compile, compile.directory, file), line });
  const frameBytes = new Map(frames?.map((frame) => [frame.symbol, frame.frameBytes]));
  if (frames) rows.addFunctionCounters('code.frame_bytes', frameBytes, 'reported');
  return frameBytes;
}
