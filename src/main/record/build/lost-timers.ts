import type { Note } from '../../../shared/manifest';
import { shorten } from '../../../shared/quantities';
import { failedLogOf } from '../../platform/linux/interception';
import { type CompileJob, logFileOf } from '../../compile/compile-runner';
import { fromFirstError, scratchProblem } from '../../compile/diagnostics';
import type { Side } from '../schedule';

/** One pass would have all of the pause. */
export const SUSPENDED_TIMERS: Note = {
  topic: 'timers',
  text: 'Timers are missing: the build was suspended while these ran.',
};

/** For a call that failed with Passlight's additions, and then succeeded without. */
export async function whyNoTimers(
  { runner }: Side,
  { driver, folder }: Pick<CompileJob, 'driver' | 'folder'>,
): Promise<string> {
  const logFile = failedLogOf(logFileOf(folder));
  const printed = await runner.workers.run('readFailure', { logFile, family: driver.compiler.family });
  const cause = scratchProblem(runner.scratch) ?? (fromFirstError(printed) ?? printed).split('\n')[0];
  return `Timers are missing: the call failed with them, and ran again plainly. ${shorten(cause ?? '', 300)}`.trim();
}
