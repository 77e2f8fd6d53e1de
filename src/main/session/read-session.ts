import { lstat, realpath } from 'node:fs/promises';
import { UserError } from '../../shared/errors';
import { readStoredManifest } from './manifest-file';
import { type Originals, readOriginals } from './originals';
import { filesOf, type StoredSession } from './stored-session';
import { upgradeSession } from './upgraders/chain';

/** Gives a session of any format as one of the present format. */
export async function readSession(path: string): Promise<StoredSession> {
  const [manifest, folder] = [await readStoredManifest(path), await realpath(path)];
  let originals: Promise<Originals> | undefined;
  const session: StoredSession = {
    folder,
    manifest,
    originals: () => (originals ??= readOriginals(folder, manifest)),
  };
  // A link in a stranger's session could lead a query to any file.
  for (const file of filesOf(session)) {
    if ((await lstat(file).catch(() => null))?.isFile() === false)
      throw new UserError(
        `${file} is damaged: it is a link or a folder, and a session's tables are plain files.`,
      );
  }
  return upgradeSession(session);
}
