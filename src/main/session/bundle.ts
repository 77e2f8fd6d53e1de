import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, stat, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf, UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import { readChunks } from '../platform/open-file';
import { createScratch, processScratch } from '../platform/scratch';
import { dataFolder } from '../platform/user-folders';
import { libraryPathOf } from './library';
import { readManifest, readSettledManifest, writeManifest } from './manifest-file';
import { MANIFEST_FILE as MANIFEST } from './own-files';
import { readSession } from './read-session';
import { LOCAL_TABLES } from './schema';
import { copyUpgraded } from './stored-views';

const ENTRY_NAME = /^(session\.json|[a-z_]+(-\d+)?\.parquet)$/;
const MOST_BYTES = 8 * 2 ** 30;

/** A bundle is a tar of the session's files, the manifest first. Secrets and stored commands stay behind. */
export async function* packBundle(path: string): AsyncGenerator<Uint8Array> {
  const { create } = await import('tar');
  await readSettledManifest(path);
  const session = await readSession(path);
  const { folder: staging, remove } = createScratch();
  try {
    const upgraded = await copyUpgraded(session, staging, (table) => `${table}.parquet`);
    const tables = Object.fromEntries(
      Object.entries({ ...session.manifest.tables, ...upgraded }).filter(
        ([table]) => !LOCAL_TABLES.includes(table),
      ),
    );
    const files = Object.values(tables).flat();
    await writeManifest(staging, { ...session.manifest, tables });
    for (const file of files)
      if (!existsSync(join(staging, file))) await symlink(join(session.folder, file), join(staging, file));
    yield* create({ cwd: staging, follow: true, portable: true, strict: true }, [MANIFEST, ...files]);
  } finally {
    await remove();
  }
}

export async function isBundle(path: string): Promise<boolean> {
  if (!(await stat(path).catch(() => null))?.isFile()) return false;
  const [start = []] = readChunks(path);
  return Buffer.from(start).toString('latin1', 0, MANIFEST.length + 1) === `${MANIFEST}\0`;
}

/** Nothing but the session's own plain files is taken. */
export async function extractBundle(file: string, folder: string): Promise<Manifest> {
  const { extract } = await import('tar');
  let bytes = 0;
  await extract({
    file,
    cwd: folder,
    strict: true,
    preserveOwner: false,
    filter: (name, entry) =>
      'type' in entry &&
      entry.type === 'File' &&
      ENTRY_NAME.test(name) &&
      (bytes += entry.size) <= MOST_BYTES,
  }).catch((error: unknown) => {
    throw new UserError(`The bundle ${file} is damaged: ${messageOf(error)}`);
  });
  if (bytes > MOST_BYTES) throw new UserError(`The bundle ${file} is over the limit of 8 GiB.`);
  const manifest = await readManifest(folder).catch((error: unknown) => {
    throw new UserError(messageOf(error).replaceAll(folder, file));
  });
  const missing = Object.values(manifest.tables)
    .flat()
    .find((table) => !existsSync(join(folder, table)));
  if (missing) throw new UserError(`The bundle ${file} is damaged: it lacks ${missing}.`);
  return manifest;
}

async function draftIn(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  return mkdtemp(join(parent, 'bundle-'));
}

async function place(draft: string, folder: string): Promise<string> {
  await mkdir(dirname(folder), { recursive: true });
  // It may be there from an earlier opening, or from one that is under way.
  await rename(draft, folder).catch((error: unknown) => {
    if (!existsSync(folder)) throw error;
  });
  return folder;
}

/**
 * Puts a bundle's session into the library, once, and gives its folder.
 * Where the data folder cannot be written, it is in scratch until Passlight ends.
 */
export async function unpackBundle(file: string): Promise<string> {
  const draft = await draftIn(dataFolder()).catch(() => draftIn(processScratch()));
  try {
    const { name, startedAt } = await extractBundle(file, draft);
    const digest = createHash('sha256')
      .update(await readFile(join(draft, MANIFEST)))
      .digest('hex');
    const folder = libraryPathOf(name, new Date(startedAt), digest.slice(0, 12));
    if (dirname(draft) === dataFolder()) return await place(draft, folder);
    return existsSync(folder) ? folder : await place(draft, join(processScratch(), basename(folder)));
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
