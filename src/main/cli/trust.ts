import { Option } from 'commander';
import { UserError } from '../../shared/errors';
import { isImported } from '../../shared/manifest';
import { realOptions } from '../session/originals';
import { whyNotOwn } from '../session/seal';
import { readSession } from '../session/read-session';

export const trustOption = (): Option =>
  new Option('--trust', 'run the compilers and options that a session from elsewhere names');

/** For a command that runs what a session names. The window shows what that is, and asks. */
export async function refuseUntrusted(session: string, { trust }: { trust?: boolean }): Promise<void> {
  const { manifest, originals } = await readSession(session);
  // An import has nothing to run, and is refused for that.
  const doubt = trust || isImported(manifest) ? null : await whyNotOwn(session);
  if (doubt === null) return;
  // Trust would not help a session that lacks its secrets.
  realOptions(await originals());
  throw new UserError(
    `${session} ${doubt}. It names the programs and options to run, so pass --trust if you trust its author.`,
  );
}
