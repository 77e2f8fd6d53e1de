import { type Manifest, OLDEST_SESSION_FORMAT } from '../../../shared/manifest';
import type { StoredSession } from '../stored-session';
import { fromFormat3 } from './from-format-3';
import type { Upgrader } from './upgrader';

/** One for each released format, oldest first. */
const UPGRADERS: readonly Upgrader[] = [fromFormat3];

const upgradersOf = ({ formatVersion }: Manifest): Upgrader[] =>
  UPGRADERS.slice(formatVersion - OLDEST_SESSION_FORMAT);

export const upgradeManifest = (stored: Manifest): Manifest =>
  upgradersOf(stored).reduce((manifest, upgrader) => upgrader.manifest(manifest), stored);

export async function upgradeSession(stored: StoredSession): Promise<StoredSession> {
  let session = stored;
  for (const upgrader of upgradersOf(stored.manifest)) session = await upgrader.session(session);
  return session;
}
