import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { UserError } from '../../shared/errors';
import { REDACTED } from '../../shared/redaction/arguments';
import { holdsRedacted } from '../../shared/redaction/secrets';
import type { RecordSettings } from '../../shared/settings';
import { SIDES } from '../../shared/vocabulary';
import type { Destination, SideRequest, SideRequests } from '../record/sides';
import { checkDestination, Takeover } from '../session/destination';
import { newLibraryPath } from '../session/library';
import { isPair } from '../session/pairs';

export interface RecordExtras extends Pick<Destination, 'mergeRules' | 'replayLimitUs' | 'compileLimitUs'> {
  destination?: { session: string; replace: boolean };
}

export async function destinationFor(
  name: string,
  { destination, ...extras }: RecordExtras,
): Promise<Destination> {
  if (!destination) return { ...extras, session: newLibraryPath(name), replace: false };
  await checkDestination(destination.session, destination.replace);
  return { ...extras, session: resolve(destination.session), replace: destination.replace };
}

/** For what was copied from a report, or edited in the window. */
export function refuseRedacted(given: string | RecordSettings): void {
  if (holdsRedacted(given))
    throw new UserError(
      `${REDACTED} stands for a secret, and would be compiled in as it is. Type the value in its place.`,
    );
}

function checkRuns({ buildCommand, prepare, repeat, against }: RecordSettings): void {
  const [isBuild, prepares] = [buildCommand.trim() !== '', prepare.trim() !== ''];
  if (isBuild && !prepares && (repeat > 1 || against))
    throw new UserError(
      'A build that runs more than once needs a command that cleans before each run, as in: --prepare "make clean"',
    );
}

async function checkPairFolder(folder: string): Promise<void> {
  const entries = await readdir(folder).catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' ? [] : null,
  );
  const holdsOnlySides = entries?.every((entry) => SIDES.some((side) => side === entry));
  if (!holdsOnlySides && !(await isPair(folder)))
    throw new UserError(
      `${folder} already exists and is not an A/B recording, so it is left alone. Choose another name.`,
    );
}

/** The sessions that a recording makes, each with its own compiler and flags. Without a destination they go into the library. */
export async function sidesOf(
  name: string,
  settings: RecordSettings,
  extras: RecordExtras,
): Promise<SideRequests> {
  checkRuns(settings);
  refuseRedacted(settings);
  const { against, compiler, flags } = settings;
  if (!against) return [{ ...(await destinationFor(name, extras)), settings }];

  const { destination } = extras;
  if (destination) await checkPairFolder(destination.session);
  const changes = {
    base: {},
    new: { compiler: against.compiler ?? compiler, flags: against.flags ?? flags },
  };
  const takeover = new Takeover(SIDES.length);
  const requests: SideRequest[] = [];
  for (const side of SIDES) {
    const own = destination && { ...destination, session: join(destination.session, side) };
    const place = await destinationFor(`${name}-${side}`, { ...extras, destination: own });
    requests.push({ ...place, side, takeover, settings: { ...settings, ...changes[side], against: null } });
  }
  return requests as [SideRequest, SideRequest];
}
