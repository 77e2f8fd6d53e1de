import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { groupBy } from '../../../shared/grouping';
import { isCollation, makersOf, type NinjaEdge, realInputs } from '../../formats/ninja-manifest';
import { memoise } from '../../platform/memoise';
import {
  depsLogIn,
  isAlwaysStale,
  isFileIn,
  listedReadsIn,
  type NinjaBuild,
  readNinjaBuild,
} from '../../project/ninja-folder';
import { wasWrittenSince } from './file-flow';
import { commandsOfEdges } from './ninja-commands';
import type { Rules } from './rules';
import { compilesIn, type Part, runsAsOne, runsInnerBuild, unitsOf } from './scopes';
import { readsListedIn } from './unit-files';

/** A longer log takes seconds to read, and the end of the recording would wait for that. */
const MOST_DEPS_BYTES = 32 * 2 ** 20;

type ListedReads = (edge: NinjaEdge) => string[];

/** The build's script may have removed some of Ninja's files, and then what the steps read must do. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const depsIn = (build: NinjaBuild): ListedReads | undefined =>
  (statSync(depsLogIn(build), { throwIfNoEntry: false })?.size ?? 0) > MOST_DEPS_BYTES
    ? undefined
    : ifReadable(() => listedReadsIn(build));

/** Those of the edges whose output is from before `sinceUs`, with all that would run them again. */
function upToDate(
  edges: readonly NinjaEdge[],
  inputsOf: ListedReads,
  folder: string,
  sinceUs: number,
): Rules['unbuilt'] {
  const absolute = memoise((path) => resolve(folder, path));
  return edges.flatMap((edge) => {
    const target = absolute(edge.outputs[0]!);
    const isOld = edge.rule !== 'phony' && existsSync(target) && !wasWrittenSince(target, sinceUs);
    return isOld ? { target, paths: inputsOf(edge).map(absolute), mayKeep: Boolean(edge.restat) } : [];
  });
}

/** The rules of the Ninja that ran a part's commands in `folder`. */
export function ninjaRules(
  part: Part,
  { folder, manifest }: { folder: string; manifest?: string },
  writtenBy: (unit: number) => string[],
): Rules {
  const build = ifReadable(() => readNinjaBuild(folder, manifest));
  const edges = build && existsSync(join(build.logFolder, '.ninja_log')) ? build.edges : [];
  const listedReads = edges.length > 0 ? depsIn(build!) : undefined;
  const makers = makersOf(edges);
  const byPath = new Map([...makers].map(([path, edge]) => [resolve(folder, path), edge]));
  const { ran, withoutOutput } = commandsOfEdges(part, byPath, writtenBy);

  const unitsOfEdge = (edge: NinjaEdge | undefined): number[] =>
    edge && ran.has(edge) ? unitsOf(ran.get(edge)!) : [];
  const makersUnits = (path: string): number[] => unitsOfEdge(byPath.get(resolve(folder, path)));
  const pathsOf = (edge: NinjaEdge, lists: Partial<NinjaEdge>): [string, boolean][] => [
    ...realInputs({ ...edge, ...lists }, makers, isFileIn(folder)),
  ];

  const inputsOf = (edge: NinjaEdge): string[] => [
    ...pathsOf(edge, { orderOnly: [] }).flatMap(([path, isOrderOnly]) => (isOrderOnly ? [] : path)),
    ...listedReads!(edge),
  ];

  // The objects of a target share one list, which is long.
  const alike = [...groupBy([...ran.keys()], ({ orderOnly }) => orderOnly.join('\0')).values()];
  const rules: Rules = {
    sequences: alike.map((own) => [
      pathsOf(own[0]!, { inputs: [] }).flatMap(([path]) => makersUnits(path)),
      own.flatMap(unitsOfEdge),
    ]),
    recipes: [],
    gates: [],
    unbuilt: upToDate(
      listedReads ? edges.filter((edge) => !ran.has(edge)) : [],
      inputsOf,
      folder,
      part.startUs,
    ),
    unchanged: edges
      .filter(isCollation)
      .flatMap(({ outputs }) => outputs.map((path) => resolve(folder, path))),
    // Ninja runs a command that left no output each time, as with CMake's custom targets.
    forced: withoutOutput.map((scope) => ({ scope, isConditional: false, writesAnew: false })),
  };
  for (const [edge, scope] of ran) {
    const [units, paths] = [unitsOf(scope), pathsOf(edge, { orderOnly: [] })];
    for (const [path, isOrderOnly] of paths)
      if (isOrderOnly) rules.sequences.push([makersUnits(path), units]);
    // A compile's own reads are seen, but not those of a scan or of a linker that lists its libraries.
    const isCompile = compilesIn(scope) && units.length === 1 && edge.outputs[0]!.endsWith('.o');
    const listed = isCompile
      ? []
      : [...(listedReads?.(edge) ?? []), ...units.flatMap(writtenBy).flatMap(readsListedIn)];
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
