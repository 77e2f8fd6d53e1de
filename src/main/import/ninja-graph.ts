import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { makersOf, type NinjaEdge, plainPath, realInputs } from '../formats/ninja-manifest';
import { displayPath, realPathOf } from '../platform/files';
import { memoise } from '../platform/memoise';
import { cmakeSource } from '../project/build-systems';
import { buildTypeOfManifest } from '../project/multi-config';
import {
  isAlwaysStale,
  isFileIn,
  listedReadsIn,
  type NinjaBuild,
  readNinjaBuild,
} from '../project/ninja-folder';
import type { BuildStep } from './ninja-build';

/** The rules by which CMake, Meson and GN link. A program's own name seldom says that it is one. */
const LINKS = /^(?!.*STATIC)\w+_LINKER|^(so)?link$/;

const manifestsIn = (folder: string): string[] =>
  readdirSync(folder).filter((name) => /.\.ninja$/.test(name));

/** Beside a build.ninja, other manifests are its parts, unless they are CMake's for each build type. */
function mainManifestsIn(folder: string): string[] {
  const all = manifestsIn(folder);
  const main = all.filter((name) => name === 'build.ninja' || buildTypeOfManifest(name));
  return main.length > 0 ? main : all;
}

/** The manifests beside a log, or else the one above it. The deps log is of no use without the rules. */
export function graphFilesIn(logFolder: string): string[] {
  const beside = mainManifestsIn(logFolder).map((name) => join(logFolder, name));
  const manifests = beside.length > 0 ? beside : [join(logFolder, '../build.ninja')].filter(existsSync);
  return manifests.length > 0 ? [...manifests, ...[join(logFolder, '.ninja_deps')].filter(existsSync)] : [];
}

/** The build that keeps its log in this folder, as far as `graphFilesIn` tell. */
export function buildOfLog(logFolder: string): NinjaBuild | undefined {
  const builds = graphFilesIn(logFolder)
    .filter((path) => path.endsWith('.ninja'))
    .map((path) => readNinjaBuild(dirname(path), basename(path)))
    .filter((build) => build.folder === logFolder || build.logFolder === logFolder);
  return builds[0] && { folder: builds[0].folder, logFolder, edges: builds.flatMap(({ edges }) => edges) };
}

/** Gives each step its needs and its sources, from the manifest and the deps log. Nothing is run. */
export function linkSteps(steps: readonly BuildStep[], build: NinjaBuild, root: string): void {
  const { folder, edges } = build;
  const listedReads = listedReadsIn(build);
  const buildTypes = manifestsIn(folder).flatMap((name) => buildTypeOfManifest(name) ?? []);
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
    if (folder !== build.logFolder) step.name = displayPath(root, resolve(folder, step.output));
    const buildType = buildTypes.find((type) => step.name.includes(`.dir/${type}/`));
    if (buildType) step.row = cmakeSource(step.name.replace(`.dir/${buildType}/`, '.dir/')) ?? undefined;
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
  if (stale.some(([, { kind }]) => kind !== 'other')) return;
  // A target that another run of Ninja was asked for, such as `clean` or `install`, is no part of every build.
  for (const [, step] of stale) step.isForced = step.place !== null;
}
