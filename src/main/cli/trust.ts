import { Option } from 'commander';
import { UserError } from '../../shared/errors';
import { isImported } from '../../shared/manifest';
import { readManifest } from '../session/manifest-file';
import { isOwnSession } from '../session/seal';

export const trustOption = (): Option =>
  new Option('--trust', 'run the compilers and options that a session from elsewhere names');

/** For a command that runs what a session names. The window shows what that is, and asks. */
export async function refuseUntrusted(session: string, { trust }: { trust?: boolean }): Promise<void> {
  const manifest = await readManifest(session);
  // An import has nothing to run, and is refused for that.
  if (trust || isImported(manifest) || (await isOwnSession({ folder: session, manifest }))) return;
  throw new UserError(
    `${session} was not recorded with this data folder, or has been edited since. It names the programs and options to run, so pass --trust if you trust its author.`,
  );
}
