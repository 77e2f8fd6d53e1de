import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf, UserError } from '../../shared/errors';
import {
  type Manifest,
  manifestSchema,
  OLDEST_SESSION_FORMAT,
  SESSION_FORMAT_VERSION,
} from '../../shared/manifest';
import { lockState } from '../platform/file-lock';
import { readText, writeJson } from '../platform/files';
import { LOCK_FILE, MANIFEST_FILE } from './own-files';
import { upgradeManifest } from './upgraders/chain';

const manifestPath = (folder: string): string => join(folder, MANIFEST_FILE);

const versionSchema = z.object({ formatVersion: z.number(), passlightVersion: z.string() });

async function readJson(folder: string): Promise<unknown> {
  const file = manifestPath(folder);
  if (!existsSync(folder))
    throw new UserError(`There is no session at ${folder}: the folder does not exist.`);
  if (!existsSync(file)) throw new UserError(`${folder} is not a session: it has no session.json.`);
  try {
    return JSON.parse(await readText(file));
  } catch (error) {
    // The parser quotes the text around the fault, which may be a secret.
    throw new UserError(`${file} is damaged: ${messageOf(error).replace(/, (\.\.\.)?".*/s, '')}`);
  }
}

async function parseManifest(folder: string): Promise<Manifest> {
  const json = await readJson(folder);
  const version = versionSchema.safeParse(json).data;
  if (version && version.formatVersion > SESSION_FORMAT_VERSION) {
    throw new UserError(
      `${folder} was saved by a newer Passlight (${version.passlightVersion}, format ${version.formatVersion}). ` +
        'Upgrade to open it.',
    );
  }
  if (version && version.formatVersion < OLDEST_SESSION_FORMAT)
    throw new UserError(
      `${folder} has format ${version.formatVersion}, which no release wrote. Record it again.`,
    );
  const { data: manifest, error } = manifestSchema.safeParse(json);
  if (!manifest) throw new UserError(`${manifestPath(folder)} is damaged:\n${z.prettifyError(error)}`);
  return manifest;
}

/** The manifest as it is stored, which in an older format is not redacted. */
export async function readStoredManifest(folder: string): Promise<Manifest> {
  const isLocked = (): boolean => lockState(join(folder, LOCK_FILE)) === 'held';
  const first = await parseManifest(folder);
  if (first.state !== 'recording' || isLocked()) return first;
  // The recorder may have ended well since the file was read.
  const manifest = await parseManifest(folder);
  return manifest.state !== 'recording' || isLocked() ? manifest : { ...manifest, state: 'interrupted' };
}

/** Fit to show in a list. Only a reader is sure to have the notes. */
export const readManifest = async (folder: string): Promise<Manifest> =>
  upgradeManifest(await readStoredManifest(folder));

/** For work that needs a session to stay as it is, but does not change it. */
export async function readSettledManifest(folder: string): Promise<Manifest> {
  const manifest = await readManifest(folder);
  if (manifest.state === 'recording') throw new UserError(`${folder} is still being recorded.`);
  return manifest;
}

export const writeManifest = (folder: string, manifest: Manifest): Promise<void> =>
  writeJson(manifestPath(folder), manifest);

/** Leaves all else as it is, in the format that it has. The caller holds the lock. */
export async function changeManifest(folder: string, changes: Partial<Manifest>): Promise<void> {
  await writeJson(manifestPath(folder), { ...((await readJson(folder)) as object), ...changes });
}

/** For one who has just taken the lock, and so knows that nobody is recording. */
export async function markInterrupted(folder: string): Promise<void> {
  const manifest = await parseManifest(folder).catch(() => null);
  if (manifest?.state === 'recording') await changeManifest(folder, { state: 'interrupted' });
}
