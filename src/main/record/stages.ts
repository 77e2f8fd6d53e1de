import type { Note } from '../../shared/manifest';
import { formatShare } from '../../shared/quantities';
import { isPrecompiledHeader } from '../compile/precompiled-headers';
import type { TimedUnit } from '../compile/unit-job';
import { measureCompilers } from './collectors/compiler-cost';
import { stepsOf } from './collectors/registry';
import { chooseReplays, replayQuota, runCollectors } from './collectors/runner';
import type { StepContext } from './collectors/step-context';
import { type TimedSide, timeRuns } from './timed-runs';

const NOTABLE_WAIT = { us: 1e6, share: 0.2 };

const NO_VALUE_NUMBERING: Note = {
  topic: 'iterations',
  text: 'Below -O2 LLVM runs no value numbering, so NewGVN has no iteration counts.',
};

/** Every timed compile ends before any other work starts, so that nothing else disturbs the timers. */
export async function runStages(sides: readonly TimedSide[]): Promise<void> {
  const { units, context } = sides.at(-1)!;
  const { progress, settings } = context;
  const sources = units.filter(({ command }) => !isPrecompiledHeader(command));
  if (settings.level !== 'time') {
    progress.expect('counting', sources);
    progress.expect('replaying', chooseReplays(sources, settings.level));
  }
  for (const [side, timed] of await timeRuns(sides)) await afterTiming(timed, side.context);
}

/** Does the level's untimed work on the units that compiled. */
export async function afterTiming(timed: readonly TimedUnit[], context: StepContext): Promise<void> {
  const {
    writer,
    settings: { level },
  } = context;
  const waiting = describeWaiting(timed.filter(({ kind }) => kind === 'compile'));
  if (waiting) writer.note({ topic: 'timers', text: waiting });
  if (level !== 'time') {
    // A resumed recording may have come this far before.
    writer.dropNotes(({ text }) => text === NO_VALUE_NUMBERING.text);
    for (const unit of timed)
      if (replayQuota(unit) > 0 && stepsOf(unit).length > 0 && !stepsOf(unit).includes('iterations'))
        writer.note(NO_VALUE_NUMBERING, unit.file);
    await runCollectors(timed, level, context);
  }
  await measureCompilers(timed, context);
}

/** Pass times are wall times, so a busy machine inflates them all. */
export function describeWaiting(timed: readonly Pick<TimedUnit, 'wallUs' | 'cpuUs'>[]): string | null {
  const wallUs = timed.reduce((sum, unit) => sum + unit.wallUs, 0);
  const waitedUs = timed.reduce(
    (sum, unit) => sum + Math.max(0, unit.wallUs - (unit.cpuUs ?? unit.wallUs)),
    0,
  );
  if (waitedUs < NOTABLE_WAIT.us || waitedUs < wallUs * NOTABLE_WAIT.share) return null;
  return `The compiles spent ${formatShare(waitedUs / wallUs)} of their wall time waiting for a processor or the disk, and pass times include that. Record with fewer jobs, or on a quieter machine.`;
}
