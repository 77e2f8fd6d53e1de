import type { Note } from '../../shared/manifest';
import { formatShare } from '../../shared/quantities';
import type { Step } from '../../shared/vocabulary';
import { toolchainOf } from '../toolchains/registry';
import { measureCompilers } from './collectors/compiler-cost';
import { followUp } from './collectors/follow-ups';
import { runOnLanes } from '../jobs/lanes';
import type { PlannedUnit } from '../compile/plan';
import { isPrecompiledHeader } from '../compile/precompiled-headers';
import { stepsOf } from './collectors/step-ledger';
import { type TimedSide, timeRuns } from './timed-runs';
import type { StepContext } from './collectors/unit-steps';
import type { TimedUnit } from '../compile/unit-job';

const NOTABLE_WAIT = { us: 1e6, share: 0.2 };

const NO_VALUE_NUMBERING: Note = {
  topic: 'iterations',
  text: 'Below -O2 LLVM runs no value numbering, so NewGVN has no iteration counts.',
};

const STAGE_STEPS = {
  stats: { counting: ['counters'], replaying: ['iterations'] },
  deep: { counting: ['counters', 'ir', 'memory'], replaying: ['iterations', 'statistics'] },
} satisfies Record<string, Record<string, Step[]>>;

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
    await runFollowUps(timed, level, context);
  }
  await measureCompilers(timed, context);
}

/** Does the untimed work of a level that the files still lack. */
export async function runFollowUps(
  units: readonly TimedUnit[],
  level: keyof typeof STAGE_STEPS,
  context: StepContext,
): Promise<void> {
  const { progress, ledger, runner } = context;
  // Longest first, so that no lane is left alone with a long file at the end.
  const candidates = {
    counting: units.toSorted((a, b) => b.wallUs - a.wallUs),
    replaying: chooseReplays(
      units.toSorted((a, b) => b.optimizerUs - a.optimizerUs),
      level,
    ),
  };
  const stages = (['counting', 'replaying'] as const).map((stage) => {
    const steps: Step[] = STAGE_STEPS[level][stage];
    const chosen = candidates[stage].filter(({ unit }) => steps.some((step) => ledger.lacks(unit, step)));
    progress.expect(stage, chosen);
    return { stage, steps, chosen };
  });
  for (const { stage, steps, chosen } of stages) {
    if (chosen.length > 0) progress.stage = stage;
    await runOnLanes(chosen, progress.lanes, runner.signal, async (unit, lane) => {
      const end = progress.begin(unit, lane, context.writer);
      await followUp(context, unit, steps).finally(() =>
        end(runner.signal.aborted ? 'cancelled' : 'followUp'),
      );
    });
  }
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

const replayQuota = ({ driver, kind }: PlannedUnit): number =>
  'problem' in driver ? 0 : toolchainOf(kind, driver.compiler).replayedFiles;

function chooseReplays<T extends PlannedUnit>(ranked: readonly T[], level: keyof typeof STAGE_STEPS): T[] {
  const steps: Step[] = STAGE_STEPS[level].replaying;
  return ranked
    .filter((unit) => stepsOf(unit).some((step) => steps.includes(step)))
    .filter((unit, rank) => level === 'deep' || rank < replayQuota(unit));
}
