import { constants, existsSync } from 'node:fs';
import { chmod, copyFile, cp, lstat, mkdir, readdir, readlink, rm, stat, symlink } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { pathWithin, readText } from '../platform/files';
import { BUILD_TREE_MARKERS } from './source-files';

const BUILD_FILES = ['**/CMakeLists.txt', '**/*.cmake', '**/meson.build'];

/** The folder of a configured project's scratch that stands for `/`. */
export const MIRROR = 'copy';

/** The user's file that a path in that scratch stands for, or null for one of the build tree. */
export const originalOf = (inScratch: string): string | null =>
  new RegExp(`^(?:/build/\\.\\.)?/${MIRROR}(/.*)`, 's').exec(inScratch)?.[1] ?? null;

/**
 * Copies the project to its own absolute path under `mirror`, and gives the copy's root. Configuring runs
 * the project's scripts, and some write to their source tree, as zlib's do. The folders around the project
 * are linked in, so that paths such as `../cmake` still resolve.
 */
export async function copySources(root: string, mirror: string, signal: AbortSignal): Promise<string> {
  await linkEntries('/', mirror);
  await copyFolder(root, mirror, signal);
  return join(mirror, root);
}

/** Where no guard tells what a script writes to, each neighbour that the project's build files name is copied. */
export async function copyNamedNeighbours(root: string, mirror: string, signal: AbortSignal): Promise<void> {
  const named = new Set<string>();
  for (const file of await glob(BUILD_FILES, { cwd: root, absolute: true })) {
    for (const [path] of (await readText(file)).matchAll(/(\.\.\/)+[\w+-][\w.+-]*/g))
      for (const from of [dirname(file), root]) named.add(resolve(from, path));
  }
  for (const path of named) {
    const facts = await lstat(path).catch(() => null);
    if (!facts || pathWithin(root, path) !== null || pathWithin(path, root) !== null) continue;
    if (facts.isDirectory()) await copyFolder(path, mirror, signal);
    else await makePrivate(mirror, path);
  }
}

async function copyFolder(root: string, mirror: string, signal: AbortSignal): Promise<void> {
  const copy = join(mirror, root);
  await makePrivate(mirror, dirname(root));
  await rm(copy, { recursive: true, force: true });
  await cp(root, copy, {
    recursive: true,
    preserveTimestamps: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
    filter: async (path) => {
      signal.throwIfAborted();
      const entry = await lstat(path);
      // Sockets and pipes, such as an editor leaves, cannot be copied.
      if (!entry.isDirectory())
        return (entry.isFile() || entry.isSymbolicLink()) && basename(path) !== '.git';
      return path === root || !isLeftOut(path);
    },
  });
  // A read-only project gives a read-only copy, which could be neither configured nor removed.
  await chmod(copy, 0o755);
  for (const entry of await readdir(copy, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isDirectory()) await chmod(path, 0o755);
    else if (entry.isSymbolicLink()) await keepInMirror(path, mirror);
  }
}

/** A link with an absolute path would lead out of the copy, even to the project itself. */
async function keepInMirror(link: string, mirror: string): Promise<void> {
  const target = await readlink(link);
  if (!isAbsolute(target)) return;
  await rm(link);
  await symlink(join(mirror, target), link);
}

async function linkEntries(folder: string, inMirror: string): Promise<void> {
  await mkdir(inMirror, { recursive: true });
  const names = (await readdir(folder).catch(() => [])).filter((name) => name !== '.git');
  await Promise.all(names.map((name) => symlink(join(folder, name), join(inMirror, name))));
}

/**
 * Gives the mirror a file or folder of its own in place of each link on the way to a physical path, so that a script
 * can write there. False if there was no such link.
 */
export async function makePrivate(mirror: string, path: string): Promise<boolean> {
  if (dirname(path) === path) return false;
  const hasChanged = await makePrivate(mirror, dirname(path));
  const own = join(mirror, path);
  const [entry, original] = await Promise.all(
    [lstat(own), stat(path)].map((facts) => facts.catch(() => null)),
  );
  if (!original || (entry ? !entry.isSymbolicLink() : !original.isDirectory())) return hasChanged;
  await rm(own, { force: true });
  await (original.isDirectory() ? linkEntries(path, own) : copyFile(path, own));
  return true;
}

/** Without .git, a script that runs git cannot refresh the real repository's index. */
const isLeftOut = (path: string): boolean =>
  ['.git', 'node_modules'].includes(basename(path)) ||
  BUILD_TREE_MARKERS.some((marker) => existsSync(join(path, marker)));
