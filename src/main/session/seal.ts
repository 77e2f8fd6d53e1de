import { createHmac, randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import { OWNER_ONLY } from '../platform/files';
import { cachedIn, dataFolder } from '../platform/user-folders';
import { readStoredManifest } from './manifest-file';
import { PRIVATE_TABLES } from './schema';

/** A secret of this user's, made on first use. */
const readKey = (): Promise<Buffer> =>
  cachedIn(dataFolder(), 'seal', (draft) =>
    writeFile(join(draft, 'key'), randomBytes(32), { mode: OWNER_ONLY }),
  ).then((folder) => readFile(join(folder, 'key')));

/** Signs all in a session that decides which programs deepening would run, and which files the source pane would read. */
export async function sealOf(folder: string, manifest: Manifest): Promise<string | undefined> {
  const key = await readKey().catch(() => null);
  if (!key) return undefined;
  const { projects, compilers, options, tables } = manifest;
  const signature = createHmac('sha256', key).update(
    JSON.stringify([
      projects.map(({ root, kind, sourceFolder }) => [root, kind, sourceFolder ?? []].flat()),
      compilers.map(({ path }) => path),
      [options.compiler, options.flags, options.configureArgs, options.buildCommand, options.prepare],
    ]),
  );
  for (const file of PRIVATE_TABLES.flatMap((table) => tables[table] ?? []))
    signature.update(await readFile(join(folder, file)));
  return signature.digest('base64');
}

/** Null if this user's Passlight made the session, and nothing that the seal covers has changed since. */
export async function whyNotOwn(folder: string): Promise<string | null> {
  const manifest = await readStoredManifest(folder);
  if (manifest.seal !== undefined && manifest.seal === (await sealOf(folder, manifest).catch(() => null)))
    return null;
  const keyProblem = await readKey().then(() => null, messageOf);
  if (keyProblem !== null)
    return `cannot be told from a stranger's, since the key that marks your own cannot be kept in the data folder ${dataFolder()} (${keyProblem})`;
  return manifest.seal === undefined
    ? 'is not marked as yours: it came from elsewhere, or the data folder could not be written when it was saved'
    : 'was not recorded with this data folder, or has been edited since';
}

export const isOwnSession = async ({ folder }: { folder: string }): Promise<boolean> =>
  (await whyNotOwn(folder)) === null;
