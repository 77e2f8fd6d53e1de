import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf, UserError } from '../../shared/errors';
import { type Manifest, manifestSchema, SESSION_FORMAT_VERSION } from '../../shared/manifest';
import { readText, writeJson } from '../platform/files';
import { isRunning } from '../platform/programs';

const manifestPath = (folder: string): string => join(folder, 'session.json');

const versionSchema = z.object({ formatVersion: z.number(), passlightVersion: z.string() });

/** Other programs write a session.json too, so the name alone proves nothing. */
export async function isSession(folder: string): Promise<boolean> {
  const text = await readText(manifestPath(folder)).catch(() => '');
  return text.includes('"passlightVersion"');
}

export async function readManifest(folder: string): Promise<Manifest> {
  const file = manifestPath(folder);
  if (!existsSync(folder))
    throw new UserError(`There is no session at ${folder}: the folder does not exist.`);
  if (!existsSync(file)) throw new UserError(`${folder} is not a session: it has no session.json.`);
  let json: unknown;
  try {
    json = JSON.parse(await readText(file));
  } catch (error) {
    throw new UserError(`${file} is damaged: ${messageOf(error)}`);
  }

  const version = versionSchema.safeParse(json).data;
  if (version && version.formatVersion > SESSION_FORMAT_VERSION) {
    throw new UserError(
      `${folder} was saved by a newer Passlight (${version.passlightVersion}, format ${version.formatVersion}). ` +
        'Upgrade to open it.',
    );
  }
  const { data: manifest, error } = manifestSchema.safeParse(json);
  if (!manifest) throw new UserError(`${file} is damaged:\n${z.prettifyError(error)}`);
  return manifest.state === 'recording' && !isRecorderAlive(manifest)
    ? { ...manifest, state: 'interrupted', recorderPid: null }
    : manifest;
}

/** Reads the manifest of a session that is about to be changed, which a recorder would undo. */
export async function readSettledManifest(folder: string): Promise<Manifest> {
  const manifest = await readManifest(folder);
  if (manifest.state === 'recording') throw new UserError(`${folder} is still being recorded.`);
  return manifest;
}

export const writeManifest = (
  folder: string,
  manifest: Manifest,
  options?: { replace: boolean },
): Promise<void> => writeJson(manifestPath(folder), manifest, options);

const isRecorderAlive = ({ recorderPid, host }: Manifest): boolean =>
  recorderPid !== null && (host?.name ?? hostname()) === hostname() && isRunning(recorderPid);
