import { tmpdir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { asBytes } from '../../platform/linux/file-watch';
import type { PlannedUnit } from '../../compile/plan';
import { describeFiles, inputsOpened, type Read } from '../../compile/reads';
import type { UnitCall } from './call-sorter';

/** What gcc's and clang's drivers call the files that pass between their steps. */
const DRIVERS_OWN = /^cc[A-Za-z\d]{6}(\.|$)|-[\da-f]{6}\.[os]$/;

const CACHE = /(?:-Cincremental|-fmodules-cache-path|thinlto-cache-dir|-plugin-opt=cache-dir)=(.+)/;

/** The inputs of a build's call. Its response files, temporary files and caches are none: a later compile does without them. */
export function readsOfCall(
  planned: PlannedUnit,
  call: UnitCall,
  folder: string,
  scratch: string,
): Promise<Read[]> {
  const { directory, options, env } = planned.command;
  const placeOf = (path: string): string => resolve(asBytes(directory), path);
  const responseFiles = call.words.flatMap((word) =>
    word.startsWith('@') ? placeOf(asBytes(word.slice(1))) : [],
  );
  const caches = call.flags
    .flatMap((flag) => CACHE.exec(flag)?.[1] ?? [])
    .map((cache) => `${placeOf(asBytes(cache))}/`);
  const temporary = placeOf(asBytes(env.TMPDIR ?? tmpdir()));
  const named = new Set(options.flat().map((word) => basename(word)));
  const isInput = (path: string): boolean =>
    !responseFiles.includes(placeOf(path)) &&
    !caches.some((cache) => placeOf(path).startsWith(cache)) &&
    !(DRIVERS_OWN.test(basename(path)) && dirname(placeOf(path)) === temporary && !named.has(basename(path)));
  return describeFiles(
    planned,
    inputsOpened(planned, folder, scratch).filter(({ path }) => isInput(path)),
  );
}
