import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { groupBy } from '../../../shared/grouping';
import { readPrerequisites } from '../../formats/make-rule';
import { isCollation, makersOf, type NinjaEdge, realInputs } from '../../formats/ninja-manifest';
import { memoise } from '../../platform/memoise';
import { depsLogIn, isAlwaysStale, listedReadsIn, ninjaEdgesIn } from '../../project/ninja-folder';
import { FILE_TIME_LAG_US } from './file-flow';
import type { Rules } from './rules';
import {
  compilesIn,
  extentOfScope,
  type Part,
  runsAsOne,
  runsInnerBuild,
  type Scope,
  unitsOf,
} from './scopes';

/** A longer log takes seconds to read, and the end of the recording would wait for that. */
const MOST_DEPS_BYTES = 32 * 2 ** 20;

function manifestIn(folder: string): { edges: NinjaEdge[]; listedReads?: (edge: NinjaEdge) => string[] } {
  if (!existsSync(join(folder, '.ninja_log'))) return { edges: [] };
  try {
    const bytes = statSync(depsLogIn(folder), { throwIfNoEntry: false })?.size ?? 0;
    return {
      edges: ninjaEdgesIn(folder),
      listedReads: bytes > MOST_DEPS_BYTES ? undefined : listedReadsIn(folder),
    };
  } catch {
    // The build's script has removed some of it, and what the steps read must do.
    return { edges: [] };
  }
}

/** Ninja leaves a step's dependency file in place unless it has taken that into its log. */
const readsListedIn = (path: string): string[] =>
  path.endsWith('.d') && existsSync(path) ? readPrerequisites(readFileSync(path, 'utf8')) : [];

/** The rules of the Ninja that ran a part's commands in `folder`. A command is known by an output that it wrote. */
export function ninjaRules(part: Part, folder: string, writtenBy: (unit: number) => string[]): Rules {
  const { edges, listedReads = () => [] } = manifestIn(folder);
  const absolute = memoise((path) => resolve(folder, path));
  const makers = makersOf(edges);
  const byPath = new Map([...makers].map(([path, edge]) => [resolve(folder, path), edge]));
  const [ran, unknown] = [new Map<NinjaEdge, Scope>(), new Array<Scope>()];
  for (const scope of edges.length > 0 ? part.scopes : []) {
    // A command may also write what another is named for, as one that runs a whole inner build does.
    const edge = unitsOf(scope)
      .flatMap(writtenBy)
      .map((path) => byPath.get(path))
      .find((one) => one && one.rule !== 'phony' && !ran.has(one));
    if (edge) ran.set(edge, scope);
    else unknown.push(scope);
  }

  const unitsOfEdge = (edge: NinjaEdge | undefined): number[] =>
    edge && ran.has(edge) ? unitsOf(ran.get(edge)!) : [];
  const makersUnits = (path: string): number[] => unitsOfEdge(byPath.get(resolve(folder, path)));
  const pathsOf = (edge: NinjaEdge, lists: Partial<NinjaEdge>): [string, boolean][] => [
    ...realInputs({ ...edge, ...lists }, makers),
  ];

  const startUs = part.startUs - FILE_TIME_LAG_US;
  const wasUpToDate = ({ outputs }: NinjaEdge): boolean =>
    (statSync(absolute(outputs[0]!), { throwIfNoEntry: false })?.mtimeMs ?? Infinity) * 1000 < startUs;

  // The objects of a target share one list, which is long.
  const alike = [...groupBy([...ran.keys()], ({ orderOnly }) => orderOnly.join('\0')).values()];
  const rules: Rules = {
    sequences: alike.map((own) => [
      pathsOf(own[0]!, { inputs: [] }).flatMap(([path]) => makersUnits(path)),
      own.flatMap(unitsOfEdge),
    ]),
    recipes: [],
    gates: [],
    unbuilt: edges
      .filter((edge) => edge.rule !== 'phony' && !ran.has(edge) && wasUpToDate(edge))
      .map((edge) => ({
        target: absolute(edge.outputs[0]!),
        paths: [
          ...pathsOf(edge, { orderOnly: [] }).flatMap(([path, isOrderOnly]) => (isOrderOnly ? [] : path)),
          ...listedReads(edge),
        ].map(absolute),
      })),
    unchanged: edges.filter(isCollation).flatMap(({ outputs }) => outputs.map(absolute)),

    forced: withoutOutput(
      unknown,
      [...byPath].flatMap(([path, edge]) => (ran.has(edge) ? [] : path)),
    ).map((scope) => ({ scope, isConditional: false, writesAnew: false })),
  };
  for (const [edge, scope] of ran) {
    const [units, paths] = [unitsOf(scope), pathsOf(edge, { orderOnly: [] })];
    for (const [path, isOrderOnly] of paths)
      if (isOrderOnly) rules.sequences.push([makersUnits(path), units]);
    // A compile's own reads are seen, but not those of a scan or of a linker that lists its libraries.
    const isCompile = compilesIn(scope) && units.length === 1 && edge.outputs[0]!.endsWith('.o');
    const listed = isCompile
      ? []
      : [...listedReads(edge), ...units.flatMap(writtenBy).flatMap(readsListedIn)];
    for (const path of listed) paths.push([path, false]);
    const inputs = paths.flatMap(([path, isOrderOnly]) =>
      isOrderOnly ? [] : { path: resolve(folder, path), maker: makersUnits(path).at(-1) },
    );
    const isOne = runsAsOne(scope);
    // The pool counts a command as one, whatever runs side by side in it.
    rules.recipes.push({ units, inputs, isOne, isClosed: isOne, pool: isOne ? edge.pool : undefined });
    if (runsInnerBuild(scope)) rules.gates.push({ scope, paths: inputs.map(({ path }) => path) });
    if (isAlwaysStale(edge, makers, folder))
      rules.forced.push({ scope, isConditional: false, writesAnew: compilesIn(scope) });
  }
  return rules;
}

/** The commands that left none of the outputs, not even unseen. Ninja runs those each time, as with CMake's custom targets. */
function withoutOutput(scopes: readonly Scope[], outputs: readonly string[]): Scope[] {
  const timesUs = (scopes.length > 0 ? outputs.filter(existsSync) : []).map(
    (path) => statSync(path).mtimeMs * 1000,
  );
  return scopes.filter((scope) => {
    const [fromUs, toUs] = extentOfScope(scope);
    return !timesUs.some((atUs) => atUs >= fromUs - FILE_TIME_LAG_US && atUs <= toUs);
  });
}
