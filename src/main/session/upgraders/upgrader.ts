import type { Manifest } from '../../../shared/manifest';
import type { StoredSession } from '../stored-session';

/**
 * Shows a session of one format as the next format would hold it, and writes nothing.
 * `formatVersion` stays that of the files, until a writer reopens them.
 */
export interface Upgrader {
  /** For lists of sessions, which read no table. */
  manifest(stored: Manifest): Manifest;
  session(stored: StoredSession): Promise<StoredSession>;
}
