import { lstat, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import type { Secrets } from '../../shared/redaction/secrets';
import { readStoredManifest } from './manifest-file';
import { holdsSecretsOpenly } from './migrations';
import { type Originals, readOriginals } from './originals';

/** One state of a session's folder. */
export interface StoredSession {
  folder: string;
  /** Redacted, in any format. */
  manifest: Manifest;
  /** Present where the tables are of a format that was stored unredacted. */
  openSecrets?: Secrets;
  originals: () => Promise<Originals>;
}

export const filesOf = (
  { folder, manifest }: StoredSession,
  tables: readonly string[] = Object.keys(manifest.tables),
): string[] => tables.flatMap((table) => (manifest.tables[table] ?? []).map((file) => join(folder, file)));

/** A link in a stranger's session could lead a query to any file. */
export async function readSession(path: string): Promise<StoredSession> {
  const [manifest, folder] = [await readStoredManifest(path), await realpath(path)];
  let originals: Promise<Originals> | undefined;
  const session: StoredSession = {
    folder,
    manifest,
    originals: () => (originals ??= readOriginals(folder, manifest)),
  };
  for (const file of filesOf(session)) {
    if ((await lstat(file).catch(() => null))?.isFile() === false)
      throw new UserError(
        `${file} is damaged: it is a link or a folder, and a session's tables are plain files.`,
      );
  }
  if (!holdsSecretsOpenly(manifest)) return session;
  const { secrets } = await session.originals();
  return { ...session, manifest: secrets.inManifest(manifest), openSecrets: secrets };
}
