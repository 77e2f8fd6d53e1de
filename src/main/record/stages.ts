import { formatShare, plural } from '../../shared/quantities';
import { numbersValues } from '../replay/newgvn';
import type { SessionWriter } from '../session/session-writer';
import { optimisationFlag } from '../toolchains/flag-effects';
import { TOOLCHAINS } from '../toolchains/registry';
import { COUNTING, type FollowUp, followUp, REPLAYING } from './follow-ups';
import { runOnLanes } from './lanes';
import type { PlannedUnit } from './plan';
import { isPrecompiledHeader } from './precompiled-headers';
import { type TimedUnit, timeUnit } from './timed-compile';
import type { StepContext } from './unit-steps';

const NOTABLE_WAIT = { us: 1e6, share: 0.2 };

/** Every timed compile ends before any other work starts, so that nothing else disturbs the timers. */
export async function runStages(units: readonly PlannedUnit[], context: StepContext): Promise<void> {
  const { writer, progress } = context;
  const { level } = context.settings;
  const { signal } = context.runner;
  const headers = units.filter(({ command }) => isPrecompiledHeader(command));
  const sources = units.filter(({ command }) => !isPrecompiledHeader(command));
  progress.expect('timing', units);
  if (level === 'stats') {
    progress.expect('counting', sources);
    progress.expect('replaying', chooseReplays(sources));
  } else {
    for (const topic of ['counters', 'iterations'] as const) {
      const what = topic === 'counters' ? 'counters for each function' : 'iteration counts';
      writer.note({
        topic,
        text: `The time level collects no ${what}. Record at the stats level to get them.`,
      });
    }
  }

  const timed: TimedUnit[] = [];
  progress.stage = 'timing';
  for (const group of [headers, sources]) {
    await runOnLanes(group, progress.lanes, signal, async (unit, lane) => {
      const end = progress.begin(unit, lane);
      const result = await timeUnit(context, unit, lane);
      if (result.timed && group === sources) timed.push(result.timed);
      end(result.status);
    });
  }
  const waiting = describeWaiting(timed);
  if (waiting) writer.note({ topic: 'timers', text: waiting });
  if (level === 'time') return;

  // Longest first, so that no lane is left alone with a long file at the end.
  const toCount = timed.toSorted((a, b) => b.wallUs - a.wallUs);
  const toReplay = chooseReplays(timed.toSorted((a, b) => b.optimizerUs - a.optimizerUs));
  progress.expect('counting', toCount);
  progress.expect('replaying', toReplay);
  noteUnreplayed(timed, toReplay, writer);
  const followUpAll = (step: FollowUp, list: TimedUnit[]): Promise<void> =>
    runOnLanes(list, progress.lanes, signal, async (unit, lane) => {
      const end = progress.begin(unit, lane);
      await followUp(context, unit, step).finally(() => end(signal.aborted ? 'cancelled' : 'followUp'));
    });
  progress.stage = 'counting';
  await followUpAll(COUNTING, toCount);
  progress.stage = 'replaying';
  await followUpAll(REPLAYING, toReplay);
}

/** Pass times are wall times, so a busy machine inflates them all. */
export function describeWaiting(timed: readonly Pick<TimedUnit, 'wallUs' | 'cpuUs'>[]): string | null {
  const wallUs = timed.reduce((sum, unit) => sum + unit.wallUs, 0);
  const waitedUs = timed.reduce((sum, unit) => sum + unit.wallUs - (unit.cpuUs ?? unit.wallUs), 0);
  if (waitedUs < NOTABLE_WAIT.us || waitedUs < wallUs * NOTABLE_WAIT.share) return null;
  return `The compiles spent ${formatShare(waitedUs / wallUs)} of their wall time waiting for a processor or the disk, and pass times include that. Record with fewer jobs, or on a quieter machine.`;
}

const replayQuota = ({ driver }: PlannedUnit): number =>
  'problem' in driver ? 0 : TOOLCHAINS[driver.compiler.family].replayedFiles;

const isReplayable = (unit: PlannedUnit): boolean =>
  replayQuota(unit) > 0 && numbersValues(optimisationFlag(unit.command.options.flat()));

const chooseReplays = <T extends PlannedUnit>(ranked: readonly T[]): T[] =>
  ranked.filter(isReplayable).filter((unit, rank) => rank < replayQuota(unit));

function noteUnreplayed(
  timed: readonly TimedUnit[],
  replayed: readonly TimedUnit[],
  writer: SessionWriter,
): void {
  const topic = 'iterations';
  const candidates = timed.filter(isReplayable).length;
  if (replayed.length < candidates) {
    const text = `Only the ${plural(replayed.length, 'file')} with most optimiser time, of ${candidates}, were replayed. Record other files on their own to examine them.`;
    writer.note({ topic, text });
  }
  for (const unit of timed) {
    if (replayQuota(unit) === 0 || isReplayable(unit)) continue;
    writer.note(
      { topic, text: 'Below -O2 LLVM runs no value numbering, so there are no iteration counts.' },
      unit.file,
    );
  }
}
