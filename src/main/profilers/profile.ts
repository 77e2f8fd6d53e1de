import { basename } from 'node:path';
import { NO_SYMBOL, type Profiler } from '../../shared/compiler-cost';
import { type CallgrindFunction, readCallgrind } from '../formats/callgrind';
import { splitLines } from '../formats/lines';
import { readPerfStacks } from '../formats/perf-output';
import { readChunks } from '../platform/open-file';
import { type PackedTable, RowBatch } from '../session/row-batch';

export interface ProfileFiles {
  unit: number;
  profiler: Profiler;
  files: string[];
}

/** Sums rows by key, over the processes of one compile. */
class Sums<Row extends object> extends Map<string, Row> {
  of(key: string, empty: Row): Row {
    if (!this.has(key)) this.set(key, empty);
    return this.get(key)!;
  }
}

type FunctionRow = { name: string; library: string; self_cost: number; total_cost: number; calls?: number };
type CallRow = { caller: string; callee?: string; cost: number; calls?: number };

const NESTED = /'\d+$/;

function callgrindName({ name, library }: CallgrindFunction): string {
  return /^0x[\da-f]+('\d+)?$/.test(name)
    ? `${NO_SYMBOL} ${basename(library)} ${name.replace(/^0x0+(?=[\da-f])/, '0x')}`
    : name;
}

function addCallgrind(file: string, functions: Sums<FunctionRow>, calls: Sums<CallRow>): void {
  const profile = readCallgrind(splitLines(readChunks(file)));
  const rowOf = (known: CallgrindFunction): FunctionRow => {
    const name = callgrindName(known).replace(NESTED, '');
    return functions.of(name, { name, library: basename(known.library), self_cost: 0, total_cost: 0 });
  };
  let sum = 0;
  for (const known of profile.functions.values()) {
    const [row, caller] = [rowOf(known), callgrindName(known)];
    // A nested run is already in the total of the outermost one.
    const isOutermost = !NESTED.test(caller);
    sum += known.self;
    row.self_cost += known.self;
    if (isOutermost) row.total_cost += known.self;
    calls.of(caller, { caller, cost: 0 }).cost += known.self;
    for (const [target, call] of known.callees) {
      const callee = callgrindName(target);
      const edge = calls.of(`${caller}\n${callee}`, { caller, callee, cost: 0 });
      edge.cost += call.cost;
      edge.calls = (edge.calls ?? 0) + call.calls;
      const called = rowOf(target);
      called.calls = (called.calls ?? 0) + call.calls;
      if (isOutermost) row.total_cost += call.cost;
    }
  }
  if (sum !== (profile.total ?? 0))
    throw new Error(`callgrind's functions add up to ${sum}, and its total is ${profile.total}`);
}

function addPerf(file: string, functions: Sums<FunctionRow>, calls: Sums<CallRow>, batch: RowBatch): void {
  const stacks = new Sums<{ stack: string; cost: number }>();
  for (const sample of readPerfStacks(splitLines(readChunks(file)))) {
    const frames = (sample.length > 0 ? sample : [{ symbol: null, library: '' }])
      .map(({ symbol, library }) => ({
        name: symbol ?? `${NO_SYMBOL} ${basename(library)}`.trim(),
        library: basename(library),
      }))
      // Nothing tells one nameless frame from the next.
      .filter(({ name }, at, all) => !name.startsWith(NO_SYMBOL) || name !== all[at - 1]?.name);
    const stack = frames.map(({ name }) => name).join('\n');
    stacks.of(stack, { stack, cost: 0 }).cost++;
    const seen = new Set<object>();
    frames.forEach(({ name, library }, at) => {
      const row = functions.of(name, { name, library, self_cost: 0, total_cost: 0 });
      const callee = frames[at + 1]?.name;
      const edge = calls.of(`${name}\n${callee ?? ''}`, { caller: name, callee, cost: 0 });
      if (callee === undefined) row.self_cost++;
      if (!seen.has(row)) row.total_cost++;
      if (!seen.has(edge)) edge.cost++;
      seen.add(row).add(edge);
    });
  }
  for (const row of stacks.values()) batch.add('compiler_stacks', row);
}

/** The rows of one compile's profile, with its child processes added in. */
export function readProfile({ unit, profiler, files }: ProfileFiles): PackedTable[] {
  const batch = new RowBatch(unit);
  const [functions, calls] = [new Sums<FunctionRow>(), new Sums<CallRow>()];
  for (const file of files) {
    if (profiler === 'callgrind') addCallgrind(file, functions, calls);
    else addPerf(file, functions, calls, batch);
  }
  for (const row of functions.values()) batch.add('compiler_functions', row);
  for (const row of calls.values()) if (row.cost > 0) batch.add('compiler_calls', row);
  return batch.pack();
}
