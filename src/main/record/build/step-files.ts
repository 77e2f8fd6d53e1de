import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { commandOf } from '../../../shared/step-names';
import { readPrerequisites } from '../../formats/make-rule';
import { pathWithin } from '../../platform/files';
import { asBytes, factsOf, rawPath } from '../../platform/linux/file-watch';
import { type Call, readFileList } from '../../platform/linux/interception';
import { type FileFlow, usedFiles } from './file-flow';
import type { UnitFiles } from './unit-files';

/** CMake counts its messages in these. */
const PROGRESS = /\/CMakeFiles\/Progress\//;
/** The first Python to import a module leaves this, and the others read it in place of the source. */
const BYTECODE = /\/__pycache__\/([^/.]+)\.[^/]+$/;

const COMPILED = /\.(o|obj|a|rlib|s|bc|ll)$/;

/**
 * Tells the caches and locks that tools keep in the user's cache and hidden folders. A step runs as well without them, so
 * it needs no step that wrote them. A folder that the build works in or that the command names is no such place.
 */
export function toolStateOf({ words, env, directory }: Call, root: string): (path: string) => boolean {
  const { HOME = homedir(), XDG_CACHE_HOME, OUT_DIR } = env;
  const named = [root, directory, OUT_DIR, ...words].join('\0');
  return (bytes) => {
    const path = rawPath(bytes).toString();
    if ([root, directory].some((own) => pathWithin(own, path) !== null)) return false;
    if (XDG_CACHE_HOME && pathWithin(XDG_CACHE_HOME, path)) return !named.includes(XDG_CACHE_HOME);
    const [folder = ''] = pathWithin(HOME, path)?.split('/') ?? [];
    return folder.startsWith('.') && !named.includes(`/${folder}`);
  };
}

/** What a step was seen to read and write. */
export function watchedFiles(fileList: string, flow: FileFlow): UnitFiles {
  const listed = readFileList(fileList);
  const read = listed.read.flatMap((path) => (PROGRESS.test(path) ? [] : path.replace(BYTECODE, '/$1.py')));
  const opened = usedFiles(
    listed.written.filter((path) => !PROGRESS.test(path) && !BYTECODE.test(path)),
    'written',
  );
  // A lock or a database is opened for writing also by those who change nothing.
  const untouched = opened.filter((file) => flow.isAsWritten(file));
  return {
    read: [...usedFiles(read, 'read'), ...untouched.filter(({ isEmpty }) => !isEmpty)],
    written: opened.filter((file) => !flow.isAsWritten(file)),
  };
}

/** Those of a step's reads that its dependency files have. The folder from which these name them is unknown, so the last name decides. */
export function readsInOwnLists({ read, written }: UnitFiles): string[] | undefined {
  const lists = written.filter(({ path }) => path.endsWith('.d') && factsOf(path)?.isFile());
  if (lists.length === 0) return undefined;
  const rules = lists.map(({ path }) => readFileSync(rawPath(path), 'latin1').replace(/\\?\r?\n/g, ' '));
  const names = new Set(rules.flatMap(readPrerequisites).map((path) => basename(path)));
  return read.flatMap(({ path }) => (names.has(basename(path)) ? path : []));
}

/** What an assembler, objcopy or `ar x` makes of a compiler's output bears that compiler's name, and is no compile of its own. */
export function rewrittenIn(fileList: string): string[] {
  const { read, written } = readFileList(fileList);
  // A rename reads and writes its new name.
  const others = new Set(read.filter((path) => COMPILED.test(path)));
  return written.flatMap((path) => (others.size > Number(others.has(path)) ? rawPath(path).toString() : []));
}

/** The calls of a program without a PLT, as Rust's and conda's are, cannot be watched. Its command mostly names its files. */
export function withNamedFiles(seen: UnitFiles, call: Call, startEpochUs: number, flow: FileFlow): UnitFiles {
  const command = commandOf(call.words);
  const folder = resolve(call.directory, /^cd (\S+) && /.exec(command)?.[1] ?? '');
  const paths = [...new Set(command.match(/[^\s='";&|<>]+/g))].map((word) => asBytes(resolve(folder, word)));
  const written = usedFiles(paths, 'written').filter(
    (file) => flow.isNewSince(file, startEpochUs) && !file.path.startsWith('/dev/'),
  );
  return written.length > 0 ? { read: [...seen.read, ...usedFiles(paths, 'read')], written } : seen;
}
