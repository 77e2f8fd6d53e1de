import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { groupBy } from '../../../shared/grouping';
import { makersOf, type NinjaEdge, readNinjaManifest, realInputs } from '../../formats/ninja-manifest';
import { readResponseFile } from '../../project/options';
import { type Part, type Rules, unitsOf } from './scopes';

function manifestIn(folder: string): NinjaEdge[] {
  try {
    return readNinjaManifest((file) => readResponseFile(resolve(folder, file)));
  } catch {
    // The build's script has removed some of it, and what the steps read must do.
    return [];
  }
}

/** The rules of the Ninja that ran a part's commands in `folder`. A command is known by an output that it wrote. */
export function ninjaRules(part: Part, folder: string, writtenBy: (unit: number) => string[]): Rules {
  const edges = existsSync(join(folder, '.ninja_log')) ? manifestIn(folder) : [];
  const makers = makersOf(edges);
  const byPath = new Map([...makers].map(([path, edge]) => [resolve(folder, path), edge]));
  const ran = new Map<NinjaEdge, number[]>();
  for (const units of edges.length > 0 ? part.scopes.map(unitsOf) : []) {
    // A command may also write what another is named for, as one that runs a whole inner build does.
    const edge = units
      .flatMap(writtenBy)
      .map((path) => byPath.get(path))
      .find((one) => one && one.rule !== 'phony' && !ran.has(one));
    if (edge) ran.set(edge, units);
  }

  const makersUnits = (path: string): number[] => ran.get(byPath.get(resolve(folder, path))!) ?? [];
  const pathsOf = (edge: NinjaEdge, lists: Partial<NinjaEdge>): [string, boolean][] => [
    ...realInputs({ ...edge, ...lists }, makers),
  ];

  // The objects of a target share one list, which is long.
  const alike = [...groupBy([...ran], ([{ orderOnly }]) => orderOnly.join('\0')).values()];
  const rules: Rules = {
    sequences: alike.map((own) => [
      pathsOf(own[0]![0], { inputs: [] }).flatMap(([path]) => makersUnits(path)),
      own.flatMap(([, units]) => units),
    ]),
    inputs: [],
    closed: [...ran.values()]
      .filter((units) => !units.flatMap(writtenBy).some((path) => path.endsWith('.d')))
      .flat(),
  };
  for (const [edge, units] of ran)
    for (const [path, isOrderOnly] of pathsOf(edge, { orderOnly: [] })) {
      if (isOrderOnly) rules.sequences.push([makersUnits(path), units]);
      else
        rules.inputs.push({ unit: units[0]!, path: resolve(folder, path), maker: makersUnits(path).at(-1) });
    }
  return rules;
}
