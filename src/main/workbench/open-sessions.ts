import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { readManifest } from '../session/manifest-file';
import { SessionReader } from '../session/session-reader';

const MAX_OPEN = 3;

interface Entry {
  revision: string;
  reader: Promise<SessionReader>;
  users: number;
}

/** Keeps the last few sessions open, and reopens one whose manifest has changed, as a live one's does. */
export class OpenSessions {
  private readonly entries = new Map<string, Entry>();

  /** Work that has already sent part of its result somewhere is not `repeatable`. */
  async use<T>(
    session: string,
    work: (reader: SessionReader) => Promise<T>,
    { repeatable = true } = {},
  ): Promise<T> {
    const revision = await revisionOf(session);
    try {
      return await this.useRevision(session, revision, work);
    } catch (error) {
      // A recording that ends joins its parts and removes them, perhaps under this query.
      const latest = await revisionOf(session);
      if (!repeatable || latest === revision) throw error;
      return this.useRevision(session, latest, work);
    }
  }

  close(): void {
    for (const session of this.entries.keys()) this.drop(session);
  }

  private async useRevision<T>(
    session: string,
    revision: string,
    work: (reader: SessionReader) => Promise<T>,
  ): Promise<T> {
    let entry = this.entries.get(session);
    if (entry?.revision !== revision) {
      this.drop(session);
      // The cache counts as a user, so that a reader closes when both it and the last query have let go.
      this.entries.set(session, (entry = { revision, reader: SessionReader.open(session), users: 1 }));
      if (this.entries.size > MAX_OPEN) this.drop([...this.entries.keys()][0] ?? '');
    }
    entry.users++;
    try {
      return await work(await entry.reader);
    } finally {
      release(entry);
    }
  }

  private drop(session: string): void {
    const entry = this.entries.get(session);
    this.entries.delete(session);
    if (entry) release(entry);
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
