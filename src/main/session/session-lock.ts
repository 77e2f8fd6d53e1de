import { join } from 'node:path';
import { messageOf, UserError } from '../../shared/errors';
import { type Lock, takeLock } from '../platform/file-lock';
import { markInterrupted, readManifest } from './manifest-file';
import { LOCK_FILE } from './own-files';

export const inUse = (folder: string): UserError =>
  new UserError(`${folder} is already being recorded or changed. Try again once that has ended.`);

/** Whoever changes a session holds this from before reading it. The folder need not hold a session yet. */
export async function lockFolder(folder: string): Promise<Lock> {
  const lock = await takeLock(join(folder, LOCK_FILE)).catch((error: unknown) => {
    throw new UserError(`The session ${folder} cannot be changed: ${messageOf(error)}`);
  });
  if (!lock) throw inUse(folder);
  try {
    // Under the new lock, a recording that was killed would look alive again.
    await markInterrupted(folder);
    return lock;
  } catch (error) {
    lock.release();
    throw error;
  }
}

/** Takes all of the sessions' locks or none. */
export async function lockSessions(sessions: readonly string[]): Promise<Lock> {
  const locks: Lock[] = [];
  const release = (): void => locks.forEach((lock) => lock.release());
  try {
    for (const session of sessions) {
      // Nothing is written into a folder that is no session.
      await readManifest(session);
      locks.push(await lockFolder(session));
    }
    return { release };
  } catch (error) {
    release();
    throw error;
  }
}
