import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { makersOf, type NinjaEdge, plainPath, realInputs } from '../formats/ninja-manifest';
import { displayPath, realPathOf } from '../platform/files';
import { memoise } from '../platform/memoise';
import { isAlwaysStale, isFileIn, listedReadsIn, ninjaEdgesIn } from '../project/ninja-folder';
import type { BuildStep } from './ninja-build';

/** The rules by which CMake, Meson and GN link. A program's own name seldom says that it is one. */
const LINKS = /^(?!.*STATIC)\w+_LINKER|^(so)?link$/;

/** The deps log is of no use without the rules. */
export function graphFilesIn(folder: string): string[] {
  const paths = ['build.ninja', '.ninja_deps'].map((name) => join(folder, name));
  return existsSync(paths[0]!) ? paths.filter((path) => existsSync(path)) : [];
}

/** Gives each step its needs and its sources, from the build.ninja and the deps log in its folder. Nothing is run. */
export function linkSteps(steps: readonly BuildStep[], folder: string, root: string): void {
  const edges = ninjaEdgesIn(folder);
  const listedReads = listedReadsIn(folder);
  const makers = makersOf(edges);
  // CMake names an output both by its full path and from the build folder.
  const makerOf = (path: string): NinjaEdge | undefined =>
    makers.get(path) ?? makers.get(displayPath(folder, resolve(folder, path)));
  const realRoot = realPathOf(root);
  const sourceOf = memoise((path) => displayPath(realRoot, realPathOf(resolve(folder, path))));
  const stepOf = new Map(steps.map((step) => [makers.get(plainPath(step.output)), step]));
  for (const [edge, step] of stepOf) {
    if (!edge) continue;
    step.pool = edge.pool;
    if (LINKS.test(edge.rule)) step.kind = 'link';
    const inputs = realInputs(edge, makers, isFileIn(folder));
    for (const path of listedReads(edge)) inputs.set(path, false);
    for (const [path, isOrderOnly] of inputs) {
      const maker = makerOf(path);
      const [needed, file] = [
        maker && stepOf.get(maker),
        isOrderOnly ? null : displayPath(root, resolve(folder, path)),
      ];
      if (needed && needed !== step) step.needs.set(needed, step.needs.get(needed) ?? file);
      if (file !== null && !file.startsWith('/usr/')) step.sources.push(sourceOf(path));
    }
  }
  // A folder that was cleaned, or copied without its objects, lacks outputs for another reason.
  const stale = [...stepOf].filter(([edge]) => edge && isAlwaysStale(edge, makers, folder));
  if (!stale.some(([, { kind }]) => kind !== 'other')) for (const [, step] of stale) step.isForced = true;
}
