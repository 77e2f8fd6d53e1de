import { byStart, extentOf, type Interval, lengthOf, uncovered } from './jobs';
import { callsIn, extentOfScope, type Scope, unitsOf } from './scopes';

/** The time for which a job slot was held for a unit's sake, outside any unit. */
export interface Overhead {
  /** Spent whenever the unit runs: on its shell, a compiler's driver, or the build tool's pause before it. */
  us: number;
  /** The part of that before the build's first unit or after its last. */
  outsideUs: number;
  /** Spent in every build: on an inner build tool's start and end. */
  everyBuildUs: number;
  /** The same, before the build's first unit or after its last, when nothing else could run. */
  leadUs: number;
}

/** Something that ran in a scope, by its first unit. It `opens` a tool's or a script's commands if it is their first. */
interface Item {
  span: Interval;
  unit: number;
  opens: boolean;
}

function itemsOf({ command, parts }: Scope): Item[] {
  const own = [command, ...parts.flatMap(({ calls }) => calls)].flatMap(({ units }) => units);
  const inner = parts.flatMap(({ scopes }) =>
    scopes
      .flatMap((scope) => {
        const [unit] = unitsOf(scope);
        return unit === undefined ? [] : { span: extentOfScope(scope), unit };
      })
      // Commands that start together may report in either order.
      .sort(byStart)
      .map((item, at) => ({ ...item, opens: at === 0 })),
  );
  return [...own.map((item) => ({ ...item, opens: false })), ...inner].sort(byStart);
}

/** From the first unit's start to the last one's end. Null if a compile is left out, which would pass for the build tool's work. */
function extentOfUnits(whole: Scope): Interval | null {
  const calls = whole.parts.flatMap(callsIn);
  if (calls.some(({ compiles, units }) => compiles && units.length === 0)) return null;
  const spans = [whole.command, ...calls].flatMap(({ units }) => units.map(({ span }) => span));
  return spans.length > 0 ? extentOf(spans) : null;
}

/** Passlight takes about 10 ms to start a build and to see its end. */
const LEAST_MARGINS_US = 50_000;

/** The build's own time before its first unit and after its last. */
export function marginsOf(whole: Scope): number {
  const [extent, waits] = [extentOfUnits(whole), whole.parts.flatMap(callsIn).flatMap((one) => one.waits)];
  const us = extent ? lengthOf(uncovered(whole.command.span, [extent, ...waits])) : 0;
  return us < LEAST_MARGINS_US ? 0 : Math.round(us);
}

/** Gives each stretch between a command's units to the unit that follows it. `repeated` has the commands of every build. */
export function overheadsIn(whole: Scope, repeated: ReadonlySet<Scope>): Map<number, Overhead> {
  const overheads = new Map<number, Overhead>();
  const extent = extentOfUnits(whole);
  if (!extent) return overheads;
  const [firstUs, lastUs] = extent;
  const knowsRebuilds = ![...repeated].some(({ isProgram }) => isProgram);

  const visit = (scope: Scope): void => {
    const items = itemsOf(scope);
    const waits = [scope.command, ...scope.parts.flatMap(callsIn)].flatMap((one) => one.waits);
    const gaps = uncovered(extentOfScope(scope), [...items.map(({ span }) => span), ...waits]);
    let next = 0;
    for (const [fromUs, toUs] of items.length > 0 ? gaps : []) {
      while (next < items.length && items[next]!.span[0] < toUs) next++;
      const { unit, opens } = items[next] ?? { ...items.at(-1)!, opens: true };
      const own = overheads.get(unit) ?? { us: 0, outsideUs: 0, everyBuildUs: 0, leadUs: 0 };
      const isRepeated = knowsRebuilds && opens && scope.holdsCommands && repeated.has(scope);
      const isOutside = toUs <= firstUs || fromUs >= lastUs;
      if (isOutside && !isRepeated && (scope === whole || scope.holdsCommands)) continue;
      own[!isRepeated ? 'us' : isOutside ? 'leadUs' : 'everyBuildUs'] += toUs - fromUs;
      if (!isRepeated) own.outsideUs += lengthOf(uncovered([fromUs, toUs], [extent]));
      overheads.set(unit, own);
    }
    for (const inner of scope.parts.flatMap(({ scopes }) => scopes)) visit(inner);
  };
  visit(whole);
  return overheads;
}
