import { randomBytes } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { changeRules, type RuleChanges } from '../../shared/counters';
import { messageOf, UserError } from '../../shared/errors';
import type { LibraryEntry } from '../../shared/results';
import { asFileName } from '../platform/files';
import { dataFolder } from '../platform/user-folders';
import { readManifest, readSettledManifest, writeManifest } from './manifest-file';

const libraryFolder = (): string => join(dataFolder(), 'sessions');

const isInLibrary = (session: string): boolean => dirname(resolve(session)) === libraryFolder();

/** Names start with the time, so that they sort by age. */
export function libraryPathOf(projectName: string, time: Date, suffix: string): string {
  const stamp = time
    .toISOString()
    .replace(/[-:]|Z$/g, '')
    .replace(/[T.]/g, '-');
  return join(libraryFolder(), `${stamp}-${asFileName(projectName).slice(0, 40)}-${suffix}`);
}

export const newLibraryPath = (projectName: string): string =>
  libraryPathOf(projectName, new Date(), randomBytes(2).toString('hex'));

/** Newest first. A damaged session is listed with its problem, so that it can be deleted. */
export async function listLibrary(): Promise<LibraryEntry[]> {
  const entries = await readdir(libraryFolder(), { withFileTypes: true }).catch(() => []);
  const paths = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(libraryFolder(), name));
  return Promise.all(
    paths
      .sort()
      .reverse()
      .map((path) =>
        readManifest(path).then(
          (manifest) => ({ path, manifest }),
          (error: unknown) => ({ path, problem: messageOf(error) }),
        ),
      ),
  );
}

export async function editSession(
  session: string,
  edits: { name: string; userNotes: string },
): Promise<void> {
  await writeManifest(session, { ...(await readSettledManifest(session)), ...edits });
}

export async function setMergeRules(session: string, changes: RuleChanges): Promise<void> {
  const manifest = await readSettledManifest(session);
  await writeManifest(session, { ...manifest, mergeRules: changeRules(manifest.mergeRules, changes) });
}

export async function deleteSession(session: string): Promise<void> {
  if (!isInLibrary(session)) throw new UserError('Only a session in the library can be deleted from here.');
  const manifest = await readManifest(session).catch(() => null);
  if (manifest?.state === 'recording')
    throw new UserError('Cancel the recording before deleting its session.');
  await rm(session, { recursive: true, force: true });
}
