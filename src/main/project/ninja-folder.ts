import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { readPrerequisites } from '../formats/make-rule';
import {
  isEmptyPhony,
  makersOf,
  type NinjaEdge,
  plainPath,
  readNinjaDeps,
  readNinjaManifest,
} from '../formats/ninja-manifest';
import { readResponseFile } from './options';

export interface NinjaBuild {
  /** Where Ninja runs, and its paths start. */
  folder: string;
  logFolder: string;
  /** With what the dyndep files of earlier builds add to them. */
  edges: NinjaEdge[];
}

/** These options take a value. make's usual ones are among them. */
const OPTIONS = Object.fromEntries(
  [...'Cdfjkltw'].map((short) => [short, { type: 'string', short } as const]),
);

export const ninjaArguments = (args: readonly string[]): ReturnType<typeof parseArgs> =>
  parseArgs({ args: [...args], options: OPTIONS, strict: false });

/** The manifest that a command line of Ninja names with `-f`. */
export function manifestIn([program = '', ...args]: readonly string[]): string | undefined {
  const { f } = ninjaArguments(args).values;
  return /ninja|samu/.test(basename(program)) && typeof f === 'string' ? f : undefined;
}

export function readNinjaBuild(folder: string, manifest?: string): NinjaBuild {
  const read = (file: string): string => readResponseFile(resolve(folder, file));
  const { edges, buildDir } = readNinjaManifest(read, manifest);
  const files = [...new Set(edges.flatMap(({ dyndep }) => dyndep ?? []))];
  const added = makersOf(
    files.flatMap((file) => (existsSync(resolve(folder, file)) ? readNinjaManifest(read, file).edges : [])),
  );
  for (const edge of added.size > 0 ? edges : []) {
    const more = added.get(edge.outputs[0]!);
    edge.inputs.push(...(more?.inputs ?? []));
    edge.outputs.push(...(more?.outputs.slice(1) ?? []));
  }
  return { folder, logFolder: resolve(folder, buildDir), edges };
}

export const isFileIn =
  (folder: string) =>
  (path: string): boolean =>
    statSync(resolve(folder, path), { throwIfNoEntry: false })?.isFile() ?? false;

export const depsLogIn = ({ logFolder }: NinjaBuild): string => join(logFolder, '.ninja_deps');

/** Gives the files that an edge said it had read when it last ran. */
export function listedReadsIn(build: NinjaBuild): (edge: NinjaEdge) => string[] {
  const [{ folder }, log] = [build, depsLogIn(build)];
  const deps = existsSync(log) ? readNinjaDeps(readFileSync(log)) : new Map<string, string[]>();
  const isFile = isFileIn(folder);
  return ({ outputs, depfile }) => {
    const logged = outputs.flatMap((output) => deps.get(output) ?? []);
    // Without `deps` in its rule, Ninja leaves the list in its file.
    if (logged.length > 0 || !depfile || !isFile(depfile)) return logged;
    return readPrerequisites(readResponseFile(resolve(folder, depfile))).map(plainPath);
  };
}

/** Ninja runs an edge in every build if it leaves an output missing, or needs an empty phony target such as Meson's `PHONY`. */
export function isAlwaysStale(
  edge: NinjaEdge,
  makers: ReadonlyMap<string, NinjaEdge>,
  folder: string,
): boolean {
  const isMissing = (path: string): boolean => !existsSync(resolve(folder, path));
  const isForce = (path: string): boolean => isEmptyPhony(makers.get(path)) && isMissing(path);
  return edge.inputs.some(isForce) || edge.outputs.some(isMissing);
}
