import { basename } from 'node:path';
import { messageOf, UserError } from '../../shared/errors';
import { isImported } from '../../shared/manifest';
import { memoise } from '../platform/memoise';
import { type Originals, realOptions } from '../session/originals';
import { whyNotOwn } from '../session/seal';
import type { StoredSession } from '../session/stored-session';
import { identifyCompiler, identifyRustc } from '../toolchains/discovery';
import type { ChosenDriver } from './compiler-choice';

export function refuseImported({ manifest }: StoredSession): void {
  if (isImported(manifest))
    throw new UserError('An imported session has no command to run again. Record its project.');
}

/**
 * The one way to a session's programs, options and commands for running them.
 * `isTrusted` is true if the user has vouched for a session that may not be their own.
 */
export async function commandsToRun(session: StoredSession, isTrusted: boolean): Promise<Originals> {
  refuseImported(session);
  const originals = await session.originals();
  // Trust would not help a session that lacks its secrets.
  realOptions(originals);
  const doubt = isTrusted ? null : await whyNotOwn(session.folder);
  if (doubt === null) return originals;
  throw new UserError(
    `${session.folder} ${doubt}. It names the programs and options to run, so pass --trust if you trust its author.`,
  );
}

/** Asks each program once what it is. */
export const driverFinder = (): ((program: string) => Promise<ChosenDriver>) =>
  memoise((program) =>
    (/^rustc\b/.test(basename(program)) ? identifyRustc : identifyCompiler)(program).then(
      (compiler) => ({ compiler, program }),
      (error: unknown) => ({ problem: messageOf(error) }),
    ),
  );
