import { cpSync } from 'node:fs';
import { readSession } from '../../src/main/session/read-session';
import { SessionWriter } from '../../src/main/session/session-writer';
import { Secrets } from '../../src/shared/redaction/secrets';

/** Stores a copy in the present format, as a deepening that adds nothing would. */
export async function upgradedCopy(session, copy) {
  cpSync(session, copy, { recursive: true });
  const stored = await readSession(copy);
  await (await SessionWriter.reopen(stored, new Secrets())).finish(stored.manifest.state);
  return copy;
}
