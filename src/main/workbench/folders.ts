import { readdir, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Destination, FolderListing } from '../../shared/results';
import { resolveFolder } from '../project/project';
import { isSession } from '../session/manifest-file';

const FOLDER_MARKS = [
  'session.json',
  'compile_commands.json',
  'CMakeLists.txt',
  'meson.build',
  'Makefile',
  'Cargo.toml',
];

/** No shell has seen a path that is typed into the page. */
const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir());

/** A file stands for the session or project that it belongs to, or else is taken for a trace. */
export async function identifyPath(typed: string): Promise<Destination | { kind: 'trace'; path: string }> {
  const given = expandHome(typed);
  const isFile = (await stat(given).catch(() => null))?.isFile();
  if (isFile && !FOLDER_MARKS.includes(basename(given)))
    return { kind: 'trace', path: await realpath(given) };
  const path = await resolveFolder(isFile ? dirname(given) : given);
  return { kind: (await isSession(path)) ? 'session' : 'project', path };
}

/** For a browser, which has no dialog that gives a folder's path. */
export async function listFolders(typed: string | null): Promise<FolderListing> {
  const path = await resolveFolder(expandHome(typed ?? '~'));
  const entries = await readdir(path, { withFileTypes: true });
  const folders = entries
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
    .map(({ name }) => ({ name, path: join(path, name) }))
    .sort((a, b) => a.name.localeCompare(b.name));
  return { path, parent: dirname(path) === path ? null : dirname(path), folders };
}
