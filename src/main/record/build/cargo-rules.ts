import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { pathWithin } from '../../platform/files';
import { asBytes, factsOf } from '../../platform/linux/file-watch';
import type { Call } from '../../platform/linux/interception';
import { isFetched } from '../../project/cargo-package';
import type { Rules } from './rules';
import { type Scope, unitsOf } from './scopes';

export const isBuildScript = ({ env, realPath }: Call): boolean =>
  Boolean(env.CARGO_MANIFEST_DIR && env.NUM_JOBS) && /^build.script/.test(basename(realPath));

/** One run of a build script, with the variables that Cargo gave it. */
export interface ScriptRun {
  scope: Scope;
  env: Call['env'];
  /** The script's program, which Cargo has linked beside what rustc wrote. */
  program: string;
}

/** Without Cargo's own folder, and the packages inside. */
function filesIn(folder: string, outDir: string): string[] {
  const ignore = ['target', pathWithin(folder, outDir)?.split('/')[0] ?? 'target'];
  const files = globSync('**', { cwd: folder, ignore, absolute: true, followSymbolicLinks: false });
  const inner = files.filter((file) => basename(file) === 'Cargo.toml' && dirname(file) !== folder);
  return files.filter((file) => !inner.some((manifest) => pathWithin(dirname(manifest), file) !== null));
}

/** Cargo runs a script again for the paths that it printed, or for all of its package if it named nothing to watch. Null if what it printed is gone. */
function watchedBy({ CARGO_MANIFEST_DIR: folder = '', OUT_DIR: outDir = '' }: Call['env']): string[] | null {
  // The second is its place in Cargo's new layout of the build folder.
  const printed = ['output', 'run/stdout'].map((name) => join(dirname(outDir), name)).find(existsSync);
  if (!printed) return null;
  const lines = [...readFileSync(printed, 'utf8').matchAll(/^cargo::?rerun-if-(env-)?changed=(.*)/gm)];
  const paths =
    lines.length === 0
      ? [folder]
      : lines.flatMap(([, ofVariable, path]) => (ofVariable ? [] : resolve(folder, path!.trim())));
  return paths.flatMap((path) => (factsOf(asBytes(path))?.isDirectory() ? filesIn(path, outDir) : path));
}

/** What runs the project's build scripts again. A script also needs those whose `links` variables it is given. */
export function cargoRules(runs: readonly ScriptRun[], makers: ReadonlyMap<string, number>): Rules {
  const byFolder = new Map(runs.length > 0 ? [...makers].map(([path, unit]) => [dirname(path), unit]) : []);
  const linking = runs.flatMap(({ scope, env: { CARGO_MANIFEST_LINKS: links, OUT_DIR: path = '' } }) =>
    links
      ? { prefix: `DEP_${links.toUpperCase().replaceAll('-', '_')}_`, path, maker: unitsOf(scope).at(-1) }
      : [],
  );
  const rules: Rules = { recipes: [], gates: [], sequences: [], forced: [], unbuilt: [] };
  for (const { scope, env, program } of runs) {
    const [units, isOwn] = [unitsOf(scope), !isFetched(env.CARGO_MANIFEST_DIR!)];
    const needed = linking.filter(({ prefix }) => Object.keys(env).some((name) => name.startsWith(prefix)));
    const paths = isOwn ? watchedBy(env) : null;
    const inputs = [...needed, ...(paths ?? []).map((path) => ({ path }))];
    if (units.length > 0) rules.recipes.push({ units, inputs, isOne: !scope.holdsCommands, isClosed: false });
    // Its compiles come before the unit of its own work, which is the one that reads these.
    rules.sequences.push([
      [byFolder.get(dirname(program)), ...needed.map(({ maker }) => maker)].flatMap((unit) => unit ?? []),
      units,
    ]);
    if (paths) rules.gates.push({ scope, paths });
  }
  return rules;
}
