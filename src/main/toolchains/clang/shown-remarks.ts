import type { Remark } from '../../formats/llvm-remarks';
import type { SourceRemark } from '../source-remarks';
import { FRAME_PASSES } from './code-counters';
import { plainSymbol } from './event-names';

/** Asked for only to be shown in the source. The passes that counters need are shown too. */
export const SHOWN_PASSES = ['loop-vectorize', 'loop-unroll'];

/** A missed hoist is said of most loads in a loop, a missing definition of most calls, and copies of all code. */
function isNoise(remark: Remark): boolean {
  const { pass, kind, name } = remark;
  if (pass === 'regalloc') return !/spills|reloads/.test(remark.message);
  return (
    FRAME_PASSES.includes(pass) ||
    pass === 'asm-printer' ||
    name === 'NoDefinition' ||
    (pass === 'licm' && kind !== 'Passed')
  );
}

export function shownRemark(remark: Remark): SourceRemark | null {
  const { symbol, position, kind, pass } = remark;
  if (!position || isNoise(remark)) return null;
  return {
    symbol: plainSymbol(symbol),
    file: position.file,
    line: position.line,
    kind: kind === 'Passed' ? 'passed' : kind === 'Missed' ? 'missed' : 'analysis',
    pass,
    message: remark.message.replace(/ at callsite .*|\S+ total [a-z ]+? cost /gs, '').trim(),
  };
}
