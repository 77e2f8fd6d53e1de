import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { UserError } from '../../../shared/errors';
import { neededModules, providedModule } from '../../formats/module-declarations';
import { besideOutput } from '../compiler-files';
import type { ScratchCompile } from '../toolchain';

const MAPPER = '-fmodule-mapper=';
const DEFAULT_FOLDER = 'gcm.cache';
const HEADER_UNIT = /(^| )(-fmodule-header|-x ?c\+\+-(user-|system-)?header)/;

const ONLY_IN_BUILD =
  'gcc would write this module into the build folder, so it was not compiled outside the build.';

/** gcc names a partition's file with a dash for its colon. */
const defaultMap = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.gcm'))
    .map((name) => `${basename(name, '.gcm').replace('-', ':')} ${resolve(folder, name)}`);

const usesModules = (flags: readonly string[]): boolean =>
  flags.some((flag) => /^-fmodules(-ts)?$/.test(flag));

const givenMap = (flags: readonly string[]): string | undefined =>
  flags.findLast((flag) => flag.startsWith(MAPPER))?.slice(MAPPER.length);

/** The compiled interface that a compile writes in its build, and those that it reads. */
export function interfacesOf({
  flags,
  source,
  directory,
}: Pick<ScratchCompile, 'flags' | 'source' | 'directory'>): {
  written?: string;
  read: string[];
} {
  const given = givenMap(flags);
  const map = given && resolve(directory, given);
  if (!usesModules(flags) || !existsSync(source) || (map && !existsSync(map))) return { read: [] };
  const entries = map ? [...readFileSync(map, 'utf8').matchAll(/^(\S+) +(.+)/gm)] : [];
  const files = new Map(entries.map(([, name = '', file = '']) => [name, file]));
  const root = files.get('$root') ?? (map ? '' : DEFAULT_FOLDER);
  files.delete('$root');
  // CMake gives every C++20 file a map, which is then mostly empty.
  if (map && files.size === 0) return { read: [] };
  const text = readFileSync(source, 'latin1');
  const fileOf = (name: string): string =>
    resolve(directory, root, files.get(name) ?? `${name.replace(':', '-')}.gcm`);
  const own = providedModule(text);
  // CMake's map lists what this file needs. Another may list every module of the project.
  const needed = map?.endsWith('.modmap') ? [...files.keys()] : neededModules(text);
  return { written: own && fileOf(own), read: needed.map(fileOf) };
}

/**
 * gcc writes a module's compiled interface where its map says. These flags give it a map that sends this file's own to
 * scratch, and that finds the others where the build left them.
 */
export function moduleFlags({ flags, source, directory, output }: ScratchCompile): string[] {
  if (!usesModules(flags) || !existsSync(source)) return [];
  if (HEADER_UNIT.test(flags.join(' '))) throw new UserError(ONLY_IN_BUILD);
  const name = providedModule(readFileSync(source, 'utf8'));
  if (name === undefined) return [];
  const given = givenMap(flags);
  // A map can also be a program or a socket.
  if (given !== undefined && !existsSync(resolve(directory, given))) throw new UserError(ONLY_IN_BUILD);
  const others =
    given === undefined
      ? defaultMap(resolve(directory, DEFAULT_FOLDER))
      : readFileSync(resolve(directory, given), 'utf8').split('\n');
  const lines = others.filter((line) => line.trim().split(/\s/)[0] !== name);
  const map = besideOutput(output, '.modmap');
  writeFileSync(map, [...lines, `${name} ${besideOutput(output, '.gcm')}`, ''].join('\n'));
  return [MAPPER + map];
}
