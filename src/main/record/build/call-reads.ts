import { tmpdir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import type { Note } from '../../../shared/manifest';
import { asBytes, factsOf, openedFiles, writtenInodes } from '../../platform/linux/file-watch';
import type { PlannedUnit } from '../../compile/plan';
import { describeFiles, inputsOpened, type Read, readsFileOf } from '../../compile/reads';
import type { UnitCall } from './call-sorter';

/** What gcc's and clang's drivers call the files that pass between their steps. */
const DRIVERS_OWN = /^cc[A-Za-z\d]{6}(\.|$)|-[\da-f]{6}\.[os]$/;

/** rustc links the codegen units and the metadata that it takes from its cache to such names. */
const FROM_RUSTCS_CACHE = /\.rcgu\.\w+$|\/rmeta\w{6}\/\w+\.rmeta$/;

const RESULT_CACHE = /(?:-Cincremental|thinlto-cache-dir|-plugin-opt=cache-dir|-flto-incremental)=(.+)/;
const MODULE_CACHE = /-fmodules-cache-path=(.+)/;

export const REUSED_CACHE: Note = {
  topic: 'timers',
  text:
    "These units took results from rustc's incremental cache or from an LTO cache, and did less than in a clean build. A second run would do all their work, " +
    'so they have no full trace and no measure of the compiler itself. Clear that cache first, or set CARGO_INCREMENTAL=0.',
};

const placeOf = ({ command }: PlannedUnit, path: string): string => resolve(asBytes(command.directory), path);

/** gcc does not hand its own options to the linker. */
const flagsOf = ({ flags, words }: UnitCall): string[] => [...flags, ...words];

/** Tells the files in the folders that the call's flags name so. */
function isInCache(planned: PlannedUnit, call: UnitCall, option: RegExp): (path: string) => boolean {
  const caches = flagsOf(call)
    .flatMap((flag) => option.exec(flag)?.[1] ?? [])
    .map((cache) => `${placeOf(planned, asBytes(cache))}/`);
  return (path) => caches.some((cache) => placeOf(planned, path).startsWith(cache));
}

export function hasReusedCache(planned: PlannedUnit, call: UnitCall, folder: string): boolean {
  if (!flagsOf(call).some((flag) => RESULT_CACHE.test(flag))) return false;
  const isCached = isInCache(planned, call, RESULT_CACHE);
  const written = new Set(writtenInodes(readsFileOf(folder)));
  const isResult = (path: string): boolean =>
    !call.words.some((flag) => flag.startsWith('-flto-incremental=')) ||
    // gcc reads its cache's index each time, and the partitions that it has just put there.
    (path.endsWith('.ltrans.o') && !written.has(String(factsOf(placeOf(planned, path))?.ino)));
  return openedFiles(readsFileOf(folder)).some(({ path }) => isCached(path) && isResult(path));
}

/** The inputs of a build's call. Its response files, temporary files and caches are none: a later compile does without them. */
export function readsOfCall(
  planned: PlannedUnit,
  call: UnitCall,
  folder: string,
  scratch: string,
): Promise<Read[]> {
  const { options, env } = planned.command;
  const responseFiles = call.words.flatMap((word) =>
    word.startsWith('@') ? placeOf(planned, asBytes(word.slice(1))) : [],
  );
  const caches = [RESULT_CACHE, MODULE_CACHE].map((option) => isInCache(planned, call, option));
  const temporary = placeOf(planned, asBytes(env.TMPDIR ?? tmpdir()));
  const output = asBytes(call.output);
  const named = new Set(options.flat().map((word) => basename(word)));
  // lld and mold open the output that they are about to replace. A crate may have several, and rustc links unchanged metadata from its cache.
  const written = new Set(writtenInodes(readsFileOf(folder)));
  const isOutput = (path: string): boolean =>
    path === output ||
    path === output.replace(/\.rlib$/, '.rmeta') ||
    (dirname(path) === dirname(output) && written.has(String(factsOf(path)?.ino)));
  const isInput = (path: string): boolean =>
    !isOutput(placeOf(planned, path)) &&
    !responseFiles.includes(placeOf(planned, path)) &&
    !caches.some((isCached) => isCached(path)) &&
    !FROM_RUSTCS_CACHE.test(path) &&
    !(
      DRIVERS_OWN.test(basename(path)) &&
      dirname(placeOf(planned, path)) === temporary &&
      !named.has(basename(path))
    );
  return describeFiles(
    planned,
    inputsOpened(planned, folder, scratch).filter(({ path }) => isInput(path)),
  );
}
