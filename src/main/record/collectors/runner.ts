import { messageOf, UserError } from '../../../shared/errors';
import { shorten } from '../../../shared/quantities';
import { scratchProblem } from '../../compile/diagnostics';
import type { PlannedUnit } from '../../compile/plan';
import type { TimedUnit } from '../../compile/unit-job';
import { runOnLanes } from '../../jobs/lanes';
import type { PackedTable } from '../../session/row-batch';
import { toolchainOf } from '../../toolchains/registry';
import type { Collector } from './collector';
import { COLLECTORS, stepsOf } from './registry';
import type { StepContext } from './step-context';

type Level = Collector['level'];

const collectorsOf = (stage: Collector['stage'], level: Level): Collector[] =>
  COLLECTORS.filter((one) => one.stage === stage && (level === 'deep' || one.level === level));

/** Runs those collectors of a level that the units still lack. Recording, resuming and deepening differ only in that. */
export async function runCollectors(
  units: readonly TimedUnit[],
  level: Level,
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
    const lackedBy = ({ unit }: TimedUnit): Collector[] =>
      collectorsOf(stage, level).filter(({ id }) => ledger.lacks(unit, id));
    const chosen = candidates[stage].filter((unit) => lackedBy(unit).length > 0);
    progress.expect(stage, chosen);
    return { stage, lackedBy, chosen };
  });
  for (const { stage, lackedBy, chosen } of stages) {
    if (chosen.length > 0) progress.stage = stage;
    await runOnLanes(chosen, progress.lanes, runner.signal, async (unit, lane) => {
      const end = progress.begin(unit, lane, context.writer);
      const lacked = lackedBy(unit);
      try {
        for (const run of new Set(lacked.map(({ run }) => run)))
          await attempt(
            context,
            unit,
            lacked.filter((one) => one.run === run),
          );
      } finally {
        end(runner.signal.aborted ? 'cancelled' : 'followUp');
      }
    });
  }
}

/** What cannot be collected for one file is stored with its cause, and the other files go on. */
async function attempt(
  context: StepContext,
  timed: TimedUnit,
  collectors: readonly Collector[],
): Promise<void> {
  const { runner, writer, progress, ledger } = context;
  const { unit, file } = timed;
  const steps = collectors.map(({ id }) => id);
  let tables: PackedTable[] = [];
  let message: string | null = null;
  try {
    const collected = await runner.inFolder((folder) => collectors[0]!.run(context, timed, folder, steps));
    tables = collected.tables;
    for (const note of collected.notes) writer.note(note, file);
  } catch (error) {
    runner.signal.throwIfAborted();
    message = shorten(
      (error instanceof UserError ? null : scratchProblem(runner.scratch)) ?? messageOf(error),
      300,
    );
    if (collectors.some(({ isEssential }) => isEssential)) progress.isPartial = true;
  }
  const outcome = message === null ? 'ok' : 'failed';
  await writer.commit([
    ...tables,
    ...ledger.enter(steps.map((step) => ({ unit, file, step, outcome, message }))),
  ]);
}

export const replayQuota = ({ driver, kind }: PlannedUnit): number =>
  'problem' in driver ? 0 : toolchainOf(kind, driver.compiler).replayedFiles;

export function chooseReplays<T extends PlannedUnit>(ranked: readonly T[], level: Level): T[] {
  const replays = collectorsOf('replaying', level).map(({ id }) => id);
  return ranked
    .filter((unit) => stepsOf(unit).some((step) => replays.includes(step)))
    .filter((unit, rank) => level === 'deep' || rank < replayQuota(unit));
}
