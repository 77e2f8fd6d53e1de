import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { messageOf, UserError } from '../../shared/errors';
import { type Lock, lockState, tryLock } from './file-lock';

const OWNER = 'owner.lock';
const PROCESS_SCRATCH = 'passlight-scratch';
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

/** The mark gets its name once it is locked, or it would look abandoned. Without locks, nobody else clears the folder. */
function markAsOwn(folder: string): Lock | null {
  try {
    const lock = tryLock(join(folder, 'owner'));
    if (typeof lock === 'string') return null;
    renameSync(join(folder, 'owner'), join(folder, OWNER));
    return lock;
  } catch {
    return null;
  }
}

function newFolder(): { folder: string; lock: Lock | null } {
  try {
    // This loads the locks' library, since a kill while that loads would leave a folder with no mark.
    lockState(tmpdir());
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'passlight-')));
    return { folder, lock: markAsOwn(folder) };
  } catch (error) {
    const advice = `Cannot make a scratch folder in ${tmpdir()}. Set TMPDIR to another.`;
    throw new UserError(`${advice} ${messageOf(error)}`);
  }
}

/** A folder that lasts until the process ends. Worker threads that start later share it. */
export function processScratch(): string {
  const known = getEnvironmentData(PROCESS_SCRATCH);
  if (typeof known === 'string' && existsSync(known)) return known;
  const { folder } = newFolder();
  setEnvironmentData(PROCESS_SCRATCH, folder);
  process.once('exit', () => rmSync(folder, REMOVAL));
  return folder;
}

/** A new folder, which a lock in it marks as in use. */
export function createScratch(): { folder: string; remove: () => Promise<void> } {
  // A worker thread is stopped without notice, so it could not remove a folder that it had made.
  processScratch();
  const { folder, lock } = newFolder();
  return { folder, remove: () => rm(folder, REMOVAL).finally(() => lock?.release()) };
}

export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const scratch = createScratch();
  return work(scratch.folder).finally(scratch.remove);
}

/** For a folder that another library makes when it needs one. Null where there is no scratch. */
export function spillPath(): string | null {
  try {
    return join(processScratch(), `spill-${randomUUID()}`);
  } catch {
    return null;
  }
}

/** Removes what a Passlight that was killed has left. */
export async function clearAbandonedScratch(): Promise<void> {
  const names = await readdir(tmpdir()).catch(() => []);
  for (const name of names.filter((one) => /^passlight-\w{6}$/.test(one))) {
    const folder = join(tmpdir(), name);
    if (lockState(join(folder, OWNER)) === 'free') await rm(folder, REMOVAL).catch(() => undefined);
  }
}
