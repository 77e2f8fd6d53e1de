import { createHmac, randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Manifest } from '../../shared/manifest';
import { cachedIn, dataFolder } from '../platform/user-folders';

/** A secret of this user's, made on first use. Null if the data folder cannot be written. */
const secret = (): Promise<Buffer | null> =>
  cachedIn(dataFolder(), 'seal', (draft) => writeFile(join(draft, 'key'), randomBytes(32), { mode: 0o600 }))
    .then((folder) => readFile(join(folder, 'key')))
    .catch(() => null);

/** Signs all in a session that decides which programs deepening would run, and which files the source pane would read. */
export async function sealOf(folder: string, manifest: Manifest): Promise<string | undefined> {
  const key = await secret();
  if (!key) return undefined;
  const { projects, compilers, options, tables } = manifest;
  const signature = createHmac('sha256', key).update(
    JSON.stringify([
      projects.map(({ root, kind }) => [root, kind]),
      compilers.map(({ path }) => path),
      [options.compiler, options.flags, options.configureArgs, options.buildCommand, options.prepare],
    ]),
  );
  for (const file of tables.commands ?? []) signature.update(await readFile(join(folder, file)));
  return signature.digest('base64');
}

/** True if this user's Passlight made the session, and nothing that the seal covers has changed since. */
export const isOwnSession = async ({
  folder,
  manifest,
}: {
  folder: string;
  manifest: Manifest;
}): Promise<boolean> => manifest.seal !== undefined && manifest.seal === (await sealOf(folder, manifest));
