import { constants, existsSync } from 'node:fs';
import { chmod, cp, lstat, mkdir, readdir, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { BUILD_TREE_MARKERS } from './source-files';

/**
 * Copies the project to its own absolute path under `mirror`, and gives the copy's root. Configuring runs
 * the project's scripts, and some write to their source tree, as zlib's do. The folders around the project
 * are linked in, so that paths such as `../cmake` still resolve.
 */
export async function copySources(root: string, mirror: string, signal: AbortSignal): Promise<string> {
  const copy = join(mirror, root);
  await mkdir(dirname(copy), { recursive: true });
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
    if (entry.isDirectory()) await chmod(join(entry.parentPath, entry.name), 0o755);
  }

  for (let inner = root; dirname(inner) !== inner; inner = dirname(inner)) {
    const outer = dirname(inner);
    const neighbours = (await readdir(outer).catch(() => [])).filter(
      (name) => ![basename(inner), '.git'].includes(name),
    );
    await Promise.all(neighbours.map((name) => symlink(join(outer, name), join(mirror, outer, name))));
  }
  return copy;
}

/** Without .git, a script that runs git cannot refresh the real repository's index. */
const isLeftOut = (path: string): boolean =>
  ['.git', 'node_modules'].includes(basename(path)) ||
  BUILD_TREE_MARKERS.some((marker) => existsSync(join(path, marker)));
