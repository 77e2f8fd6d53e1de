import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { mkdtemp, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '../../shared/errors';
import { isRunning } from './programs';

const NAMESPACE = '/proc/self/ns/pid';

/** A process's number means nothing on another machine or in another container that shares the folder. */
const WORLD = createHash('sha256')
  .update(hostname() + (existsSync(NAMESPACE) ? readlinkSync(NAMESPACE) : ''))
  .digest('hex')
  .slice(0, 8);

const OWNER = `owner-${WORLD}-${process.pid}`;
const OWNER_PATTERN = new RegExp(`owner-${WORLD}-(\\d+)`);

const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });

/** A new folder, which a file in it marks as this process's. */
export async function createScratch(): Promise<{ folder: string; remove: () => Promise<void> }> {
  try {
    const folder = await realpath(await mkdtemp(join(tmpdir(), 'passlight-')));
    await writeFile(join(folder, OWNER), '');
    return { folder, remove: () => remove(folder) };
  } catch (error) {
    throw new UserError(
      `Cannot make a scratch folder in ${tmpdir()}. Set TMPDIR to another. ${messageOf(error)}`,
    );
  }
}

export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const scratch = await createScratch();
  return work(scratch.folder).finally(scratch.remove);
}

/** For a folder that another library makes when it needs one, and that therefore has its mark in its name. */
export const spillPath = (): string => join(tmpdir(), `passlight-${OWNER}-${randomUUID()}`);

/** Removes what a Passlight that was killed has left. */
export async function clearAbandonedScratch(): Promise<void> {
  const names = await readdir(tmpdir()).catch(() => []);
  for (const name of names.filter((one) => /^passlight-(\w{6}$|owner-)/.test(one))) {
    const folder = join(tmpdir(), name);
    const marks = [name, ...(await readdir(folder).catch(() => []))];
    const pid = OWNER_PATTERN.exec(marks.join(' '))?.[1];
    if (pid && !isRunning(Number(pid))) await remove(folder).catch(() => undefined);
  }
}
