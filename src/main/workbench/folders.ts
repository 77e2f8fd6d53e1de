import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Destination, FolderListing } from '../../shared/results';
import { resolveFolder } from '../project/project';
import { isSession } from '../session/manifest-file';

/** No shell has seen a path that is typed into the page. */
const resolveTyped = (path: string): Promise<string> =>
  resolveFolder(path.replace(/^~(?=\/|$)/, () => homedir()));

export async function identifyFolder(typed: string): Promise<Destination> {
  const path = await resolveTyped(typed);
  return { kind: (await isSession(path)) ? 'session' : 'project', path };
}

/** For a browser, which has no dialog that gives a folder's path. */
export async function listFolders(typed: string | null): Promise<FolderListing> {
  const path = await resolveTyped(typed ?? homedir());
  const entries = await readdir(path, { withFileTypes: true });
  const folders = entries
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
    .map(({ name }) => ({ name, path: join(path, name) }))
    .sort((a, b) => a.name.localeCompare(b.name));
  return { path, parent: dirname(path) === path ? null : dirname(path), folders };
}
