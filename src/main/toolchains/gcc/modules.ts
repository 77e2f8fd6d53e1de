import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { UserError } from '../../../shared/errors';
import { besideOutput } from '../compiler-files';
import type { ScratchCompile } from '../toolchain';

const MAPPER = '-fmodule-mapper=';
const DEFAULT_FOLDER = 'gcm.cache';
/** An interface, or any partition. The module's other files provide nothing. */
const PROVIDES = /^\s*(?:export\s+module\s+([\w.:]+)|module\s+([\w.]+:[\w.]+))\s*[;[]/m;
const HEADER_UNIT = /(^| )(-fmodule-header|-x ?c\+\+-(user-|system-)?header)/;

const ONLY_IN_BUILD =
  'gcc would write this module into the build folder, so it was not compiled outside the build.';

/** gcc names a partition's file with a dash for its colon. */
const defaultMap = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.gcm'))
    .map((name) => `${basename(name, '.gcm').replace('-', ':')} ${resolve(folder, name)}`);

/**
 * gcc writes a module's compiled interface where its map says. These flags give it a map that sends this file's own to
 * scratch, and that finds the others where the build left them.
 */
export function moduleFlags({ flags, source, directory, output }: ScratchCompile): string[] {
  if (!flags.some((flag) => /^-fmodules(-ts)?$/.test(flag)) || !existsSync(source)) return [];
  if (HEADER_UNIT.test(flags.join(' '))) throw new UserError(ONLY_IN_BUILD);
  const [, whole, partition] = PROVIDES.exec(readFileSync(source, 'utf8')) ?? [];
  const name = whole ?? partition;
  if (name === undefined) return [];
  const given = flags.findLast((flag) => flag.startsWith(MAPPER))?.slice(MAPPER.length);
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
