import type { Remark } from '../../formats/llvm-remarks';
import type { SourceRemark } from '../source-remarks';
import { plainSymbol } from './event-names';

/** Asked for only to be shown in the source. The passes that counters need are shown too. */
export const SHOWN_PASSES = ['loop-vectorize', 'loop-unroll'];

/** A missed hoist is said of most loads in a loop, a missing definition of most calls, and copies of all code. */
const isNoise = ({ pass, kind, name, message }: Remark): boolean =>
  pass === 'prologepilog' ||
  pass === 'asm-printer' ||
  (pass === 'licm' && kind !== 'Passed') ||
  (pass === 'regalloc' && !/spills|reloads/.test(message)) ||
  name === 'NoDefinition';

export function shownRemark(remark: Remark): SourceRemark | null {
  const { symbol, position, kind, pass, message } = remark;
  if (!position || isNoise(remark)) return null;
  return {
    symbol: plainSymbol(symbol),
    file: position.file,
    line: position.line,
    kind: kind === 'Passed' ? 'passed' : kind === 'Missed' ? 'missed' : 'analysis',
    pass,
    message: message.replace(/ at callsite .*|\S+ total [a-z ]+? cost /gs, '').trim(),
  };
}
