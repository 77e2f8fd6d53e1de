import { existsSync, statSync } from 'node:fs';
import type { NinjaEdge } from '../../formats/ninja-manifest';
import { FILE_TIME_LAG_US } from './file-flow';
import { extentOfScope, type Part, type Scope, unitsOf } from './scopes';

interface Output {
  edge: NinjaEdge;
  path: string;
  atUs: number;
}

function writtenDuring(scope: Scope, outputs: readonly Output[]): Output[] {
  const [fromUs, toUs] = extentOfScope(scope);
  return outputs.filter(({ atUs }) => atUs >= fromUs - FILE_TIME_LAG_US && atUs <= toUs);
}

/** Which of Ninja's commands ran for which edge, and which left no output at all. `byPath` has each edge under its outputs, in their order. */
export function commandsOfEdges(
  { scopes }: Part,
  byPath: ReadonlyMap<string, NinjaEdge>,
  writtenBy: (unit: number) => string[],
): { ran: Map<NinjaEdge, Scope>; withoutOutput: Scope[] } {
  const ran = new Map<NinjaEdge, Scope>();
  const claim = (scope: Scope, edges: readonly (NinjaEdge | undefined)[]): boolean => {
    const edge = edges.find((one) => one && one.rule !== 'phony' && !ran.has(one));
    if (edge) ran.set(edge, scope);
    return edge !== undefined;
  };
  const firstOutputs = new Map([...byPath].reverse().map(([path, edge]) => [edge, path]));
  const isFirst = (path: string): boolean => firstOutputs.get(byPath.get(path)!) === path;
  // A command may write another edge's byproduct, as the step that installs an ExternalProject does.
  const seenIn = (scope: Scope): (NinjaEdge | undefined)[] =>
    unitsOf(scope)
      .flatMap(writtenBy)
      .sort((a, b) => Number(isFirst(b)) - Number(isFirst(a)))
      .map((path) => byPath.get(path));
  const rest =
    byPath.size > 0 ? scopes.filter((scope) => scope.holdsCommands || !claim(scope, seenIn(scope))) : [];

  const outputs = (rest.length > 0 ? [...byPath] : [])
    .filter(([path, edge]) => edge.rule !== 'phony' && !ran.has(edge) && existsSync(path))
    .map(([path, edge]) => ({ edge, path, atUs: statSync(path).mtimeMs * 1000 }))
    .sort((a, b) => b.atUs - a.atUs);
  const withoutOutput = rest
    .sort((a, b) => extentOfScope(a)[1] - extentOfScope(b)[1])
    .filter((scope) => {
      const during = writtenDuring(scope, outputs);
      // An inner build may write what another edge is named for. Its own stamp comes last, in too short a time to be a unit.
      const stamps = during.flatMap(({ edge, path }) => (isFirst(path) ? edge : []));
      const isClaimed = scope.holdsCommands && claim(scope, [...stamps, ...seenIn(scope)]);
      return !isClaimed && during.length === 0;
    });
  return { ran, withoutOutput };
}
