import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type NinjaEdge, readNinjaManifest } from '../formats/ninja-manifest';
import { readResponseFile } from './options';

export const ninjaEdgesIn = (folder: string): NinjaEdge[] =>
  readNinjaManifest((file) => readResponseFile(resolve(folder, file)));

/** Ninja runs an edge in every build if it leaves an output missing, or needs an empty phony target such as Meson's `PHONY`. */
export function isAlwaysStale(
  edge: NinjaEdge,
  makers: ReadonlyMap<string, NinjaEdge>,
  folder: string,
): boolean {
  const isMissing = (path: string): boolean => !existsSync(resolve(folder, path));
  const isForce = (path: string): boolean => {
    const { rule, inputs = [], orderOnly = [] } = makers.get(path) ?? {};
    return rule === 'phony' && inputs.length + orderOnly.length === 0 && isMissing(path);
  };
  return edge.inputs.some(isForce) || edge.outputs.some(isMissing);
}
