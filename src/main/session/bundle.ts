import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, stat, symlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { messageOf, UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import { readChunks } from '../platform/open-file';
import { createScratch } from '../platform/scratch';
import { dataFolder } from '../platform/user-folders';
import { libraryPathOf } from './library';
import { readManifest, readSettledManifest, writeManifest } from './manifest-file';

const MANIFEST = 'session.json';
const ENTRY_NAME = /^(session\.json|[a-z_]+(-\d+)?\.parquet)$/;
const MOST_BYTES = 8 * 2 ** 30;

/** A bundle is a tar of the session's files, the manifest first. A build's commands stay behind, with their environment. */
export async function* packBundle(session: string): AsyncGenerator<Uint8Array> {
  const { create } = await import('tar');
  const manifest = await readSettledManifest(session);
  const tables = Object.fromEntries(
    Object.entries(manifest.tables).filter(([table]) => table !== 'commands'),
  );
  const files = Object.values(tables).flat();
  const { folder: staging, remove } = await createScratch();
  try {
    await writeManifest(staging, { ...manifest, tables });
    for (const file of files) await symlink(resolve(session, file), join(staging, file));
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

/** Puts a bundle's session into the library, once, and gives its folder. */
export async function unpackBundle(file: string): Promise<string> {
  await mkdir(dataFolder(), { recursive: true });
  const draft = await mkdtemp(join(dataFolder(), 'bundle-'));
  try {
    const { name, startedAt } = await extractBundle(file, draft);
    const digest = createHash('sha256')
      .update(await readFile(join(draft, MANIFEST)))
      .digest('hex');
    const folder = libraryPathOf(name, new Date(startedAt), digest.slice(0, 12));
    await mkdir(dirname(folder), { recursive: true });
    if (!existsSync(folder)) await rename(draft, folder);
    return folder;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
