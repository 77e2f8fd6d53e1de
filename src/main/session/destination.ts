import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UserError } from '../../shared/errors';
import { type Lock, lockState } from '../platform/file-lock';
import { isSession, isVacant, LOCK_FILE, refuseSessionFile } from './own-files';
import { inUse, lockFolder } from './session-lock';

async function refuseTaken(folder: string, replace: boolean): Promise<void> {
  if (!existsSync(folder) || (await isVacant(folder))) return;
  if (!(await isSession(folder))) {
    throw new UserError(
      `${folder} already exists and is not a session, so it is left alone. Choose another name.`,
    );
  }
  if (!replace) throw new UserError(`${folder} already holds a session. Pass --force to replace it.`);
}

/** Refuses a destination that is in use or holds anything, unless that is a session and `replace` is set. */
export async function checkDestination(folder: string, replace: boolean): Promise<void> {
  await refuseSessionFile(folder);
  if (lockState(join(folder, LOCK_FILE)) === 'held') throw inUse(folder);
  await refuseTaken(folder, replace);
}

/** Makes the folder of a new session, and locks it. */
export async function claimDestination(folder: string, replace: boolean, held?: Lock): Promise<Lock> {
  // A build's cleaning may have removed the folder that was locked.
  if (held && existsSync(join(folder, LOCK_FILE))) return held;
  await checkDestination(folder, replace);
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new UserError(`Cannot create the session: ${messageOf(error)}`);
  });
  const lock = await lockFolder(folder);
  // Another may have come and gone since the first look.
  await refuseTaken(folder, replace).catch((error: unknown) => {
    lock.release();
    throw error;
  });
  return lock;
}

/** Says when new sessions may take the place of old ones: once each has a unit that succeeded. A pair goes together. */
export class Takeover {
  private readonly usable = new Set<() => void>();

  constructor(private readonly sessionCount = 1) {}

  get isDue(): boolean {
    return this.usable.size >= this.sessionCount;
  }

  /** Each session has one `onDue`, which is called if it had to wait for another. */
  offer(onDue: () => void): void {
    if (this.isDue) return;
    this.usable.add(onDue);
    if (this.isDue) for (const other of this.usable) if (other !== onDue) other();
  }
}
