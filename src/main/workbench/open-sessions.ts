import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { readManifest } from '../session/manifest-file';
import { SessionReader } from '../session/session-reader';

const MAX_OPEN = 3;

type Paths = [session: string] | [session: string, base: string];

interface Entry {
  revision: string;
  reader: Promise<SessionReader>;
  users: number;
}

/** Keeps the last few sessions open, and reopens one whose manifest has changed, as a live one's does. */
export class OpenSessions {
  private readonly entries = new LRUCache<string, Entry>({ max: MAX_OPEN, dispose: release });

  /** With a `base`, the reader holds both. Work that has already sent part of its result somewhere is not `repeatable`. */
  async use<T>(
    session: string,
    work: (reader: SessionReader) => Promise<T>,
    { repeatable = true, base }: { repeatable?: boolean; base?: string } = {},
  ): Promise<T> {
    const paths: Paths = base === undefined ? [session] : [session, base];
    const revisionNow = async (): Promise<string> => (await Promise.all(paths.map(revisionOf))).join();
    const revision = await revisionNow();
    try {
      return await this.useRevision(paths, revision, work);
    } catch (error) {
      // A recording that ends joins its parts and removes them, perhaps under this query.
      const latest = await revisionNow();
      if (!repeatable || latest === revision) throw error;
      return this.useRevision(paths, latest, work);
    }
  }

  close(): void {
    this.entries.clear();
  }

  private async useRevision<T>(
    paths: Paths,
    revision: string,
    work: (reader: SessionReader) => Promise<T>,
  ): Promise<T> {
    const key = JSON.stringify(paths);
    let entry = this.entries.get(key);
    if (entry?.revision !== revision) {
      // The cache counts as a user, so that a reader closes when both it and the last query have let go.
      this.entries.set(key, (entry = { revision, reader: SessionReader.open(paths[0], paths[1]), users: 1 }));
    }
    entry.users++;
    try {
      return await work(await entry.reader);
    } finally {
      release(entry);
    }
  }
}

function release(entry: Entry): void {
  if (--entry.users > 0) return;
  entry.reader.then(
    (reader) => reader.close(),
    () => undefined,
  );
}

/** The state is part of it because a recorder that dies changes the state and not the file. */
async function revisionOf(session: string): Promise<string> {
  const { state } = await readManifest(session);
  const { ino, mtimeMs } = await stat(join(session, 'session.json'));
  return `${state} ${ino} ${mtimeMs}`;
}
