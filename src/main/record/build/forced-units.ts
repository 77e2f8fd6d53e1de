import { groupBy } from '../../../shared/grouping';
import type { Edge } from './file-flow';
import type { Forced } from './rules';
import { isTool, runsAsOne, runsInnerBuild, type Scope } from './scopes';

/** The commands that run in every build: the build's own, those of its script, and those that a tool among these forces. */
export function repeatedScopes(whole: Scope, forced: readonly Forced[]): Set<Scope> {
  const [repeated, isForced] = [new Set([whole]), new Set(forced.map(({ scope }) => scope))];
  for (const { parts } of repeated)
    for (const { parent, scopes } of parts)
      for (const scope of scopes) if (parent?.role === 'root' || isForced.has(scope)) repeated.add(scope);
  return repeated;
}

/**
 * The units that run even where nothing has changed. `edges` are those along which a change runs a unit again. Most steps
 * that always run write only what would differ, and so start no others.
 */
export function forcedUnits(
  repeated: ReadonlySet<Scope>,
  forced: readonly Forced[],
  edges: readonly Edge[],
  writes: (unit: number) => boolean,
): Set<number> {
  const rules = new Map(forced.map((rule) => [rule.scope, rule]));
  const [units, anew] = [new Set<number>(), new Set<number>()];
  for (const scope of repeated) {
    const [rule, own] = [rules.get(scope), scope.parts.flatMap((part) => part.units)];
    const isCertain = rule && !rule.isConditional && runsAsOne(scope);
    // Of a script's commands, such as configure, only the build tool is run again.
    if (isCertain || ((rule ?? (runsInnerBuild(scope) && !scope.isProgram)) && !own.some(writes)))
      for (const unit of own) (isCertain && rule.writesAnew ? anew : units).add(unit);
  }
  const pairs = edges.flatMap(({ unit, needs, inCommand }) => [
    { from: needs, to: unit },
    ...(inCommand === 'together' ? [{ from: unit, to: needs }] : []),
  ]);
  const readers = groupBy(pairs, ({ from }) => from);
  for (const unit of anew) for (const { to } of readers.get(unit) ?? []) anew.add(to);
  return new Set([...units, ...anew]);
}

/** The compiles and links that are in no command of a known build tool. */
export const scriptedUnits = ({ command, parts }: Scope): number[] => [
  ...[command, ...parts.flatMap(({ calls }) => calls)].flatMap(({ compiles, units }) =>
    compiles ? units.map(({ unit }) => unit) : [],
  ),
  ...parts.flatMap(({ parent, scopes }) =>
    isTool(parent) && !parent?.isScript ? [] : scopes.flatMap(scriptedUnits),
  ),
];
