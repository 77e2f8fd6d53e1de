import { NUM, type RowOf, STR, STR_NULL } from '../../../shared/columns';
import { NO_SYMBOL } from '../../../shared/compiler-cost';
import { shorten } from '../../../shared/quantities';
import type { SessionReader } from '../../session/session-reader';
import { type Label, pathOf, type Stack } from '../flames/call-path';
import { LONGEST_NAME } from '../flames/viewport';
import { seededRandom } from '../../../shared/random';
import { amongUnits } from '../tables/sql';

const WALKS = 10_000;
const LONGEST_WALK = 2000;

/** A call, or without a callee the caller's own cost. */
const CALL = { caller: STR, callee: STR_NULL, cost: NUM };
type Call = RowOf<typeof CALL>;

/**
 * callgrind knows each call's cost but no stacks. These are drawn: the self costs are cut into equal shares, and each
 * share walks up to a root, taking every caller in proportion to that call's cost.
 */
export function apportion(calls: readonly Call[], walks = WALKS): { names: string[]; cost: number }[] {
  const callers = new Map<string, { names: string[]; upTo: number[] }>();
  for (const { caller, callee, cost } of calls) {
    if (callee === null) continue;
    if (!callers.has(callee)) callers.set(callee, { names: [], upTo: [] });
    const { names, upTo } = callers.get(callee)!;
    names.push(caller);
    upTo.push((upTo.at(-1) ?? 0) + cost);
  }
  const random = seededRandom();

  function walkUp(leaf: string): string[] {
    const path = [leaf];
    for (let step = 0, choice; step < LONGEST_WALK && (choice = callers.get(path.at(-1)!)); step++) {
      const point = random() * choice.upTo.at(-1)!;
      const caller = choice.names[choice.upTo.findIndex((upTo) => upTo > point)]!;
      // The depth of a recursion is not known, so its loop is left out.
      const earlier = path.indexOf(caller);
      if (earlier < 0) path.push(caller);
      else path.length = earlier + 1;
    }
    return path.reverse();
  }

  const own = calls.filter(({ callee }) => callee === null);
  const cost = own.reduce((sum, call) => sum + call.cost, 0) / walks;
  let owed = cost / 2;
  return own.flatMap((call) => {
    const shares = Math.floor((owed += call.cost) / cost);
    owed -= shares * cost;
    return Array.from({ length: shares }, () => ({ names: walkUp(call.caller), cost }));
  });
}

export async function compilerStacks(reader: SessionReader, units: readonly number[]): Promise<Stack[]> {
  const calls = `
    SELECT caller, callee, sum(cost) AS cost FROM stored.compiler_calls WHERE ${amongUnits(units)}
    GROUP BY ALL ORDER BY cost DESC, caller, callee`;
  const stacks = `
    SELECT string_split(stack, chr(10)) AS names, sum(cost) AS cost FROM stored.compiler_stacks WHERE ${amongUnits(units)} GROUP BY stack`;
  const rows =
    reader.manifest.profiler === 'callgrind'
      ? apportion(await reader.select(CALL, calls))
      : await reader.select({ names: STR.array(), cost: NUM }, stacks);
  const labels = new Map<string, Label>();
  const labelOf = (marked: string): Label => {
    if (!labels.has(marked)) {
      const name = marked.replace(/'\d+$/, '');
      const category = name.startsWith(NO_SYMBOL) ? 'other' : 'function';
      labels.set(marked, { key: `compiler ${name}`, name: shorten(name, LONGEST_NAME), category });
    }
    return labels.get(marked)!;
  };
  return rows.map(({ names, cost }) => ({ path: pathOf(names.map(labelOf)), self: cost, count: null }));
}
