import { join } from 'node:path';
import type { Note } from '../../../shared/manifest';
import { type IrFunction, readIr, type SourcePosition } from '../../formats/llvm-ir';
import { besideOutput, linesOf } from '../compiler-files';
import { Tally } from '../tally';
import type { ExtraCompile, Reader } from '../toolchain';
import { positionKey } from './devirtualisation';
import { plainSymbol } from './event-names';

export const IR_COUNTERS = ['opt.selects', 'opt.checks_removed'];

const CHECK = /^__(dynamic_cast$|ubsan_handle_(out_of_bounds|type_mismatch|dynamic_type_cache_miss))/;

const MERGED_CHECKS: Note = {
  topic: 'counters',
  text: 'The optimiser merged checks and dropped their source positions, so which ones it removed cannot be told.',
  counters: ['opt.checks_removed'],
};

const AS_TEXT = ['-w', '-S', '-emit-llvm', '-gline-tables-only'];

/** The IR that the optimiser would have been given, written beside `output`. */
export const unoptimisedIr = (output: string): ExtraCompile => ({
  output: besideOutput(output, '.before.ll'),
  flags: [...AS_TEXT, '-Xclang', '-disable-llvm-passes'],
});

export function comparisonCompiles(folder: string): ExtraCompile[] {
  const output = join(folder, 'unit.ll');
  return [unoptimisedIr(output), { output, flags: AS_TEXT }];
}

const checksOf = ({ calls }: IrFunction): IrFunction['calls'] =>
  calls.filter(({ callee }) => CHECK.test(callee ?? ''));

const keysOf = (items: readonly { position: SourcePosition | null }[]): Set<string> =>
  new Set(items.flatMap(({ position }) => (position ? positionKey(position) : [])));

/** Inlining moves and copies code, so counts before and after are compared by source position, not by function. */
export const compareIr: Reader = ({ output }, rows) => {
  const before = readIr(linesOf(unoptimisedIr(output).output)).functions;
  const after = readIr(linesOf(output)).functions.filter(({ isEmitted }) => isEmitted);
  const tally = new Tally();

  const written = keysOf(before.flatMap(({ selects }) => selects));
  for (const { symbol, selects } of after) {
    const made = selects.filter(({ position }) => !position || !written.has(positionKey(position)));
    tally.add('opt.selects', plainSymbol(symbol), made.length);
  }

  const remaining = after.flatMap(checksOf);
  const kept = keysOf(remaining);
  for (const one of before.filter(({ isEmitted }) => isEmitted)) {
    for (const { position } of checksOf(one))
      if (position && !kept.has(positionKey(position)))
        tally.add('opt.checks_removed', plainSymbol(one.symbol));
  }

  const functions = tally.subjects(IR_COUNTERS);
  const isUnsure =
    tally.subjects(['opt.checks_removed']).length > 0 && remaining.some(({ position }) => !position);
  tally.store(rows, isUnsure ? ['opt.selects'] : IR_COUNTERS, functions, 'derived');
  return isUnsure ? [MERGED_CHECKS] : [];
};
