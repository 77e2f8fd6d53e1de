import { runOnLanes } from '../jobs/lanes';
import type { PlannedUnit } from '../compile/plan';
import { isPrecompiledHeader } from '../compile/precompiled-headers';
import { inTurn } from './session-steps';
import { timeUnit } from './collectors/timed-compile';
import type { StepContext } from './collectors/step-context';
import type { TimedUnit } from '../compile/unit-job';

export interface TimedSide {
  units: readonly PlannedUnit[];
  context: StepContext;
  /** What a resumed recording has: the numbers of the units that have run, those that failed, and those of run 0 that compiled. */
  earlier?: { ended: ReadonlySet<number>; failed: ReadonlySet<number>; timed: readonly TimedUnit[] };
}

interface Turn {
  side: TimedSide;
  /** As run 0 has it. */
  first: PlannedUnit;
  planned: PlannedUnit;
  /** What progress knows the compile by, since both sides number their units alike. */
  step: { unit: number; file: string };
}

/** One run's compiles. Each file's two sides are next to each other, so that a drift in speed hits both. */
function turnsOf(sides: readonly TimedSide[], run: number): Turn[] {
  const most = sides.reduce((count, { units }) => Math.max(count, units.length), 0);
  const stride = sides.flatMap(({ units }) => units).reduce((next, { unit }) => Math.max(next, unit + 1), 0);
  return Array.from({ length: most }).flatMap((_, index) =>
    inTurn(sides, index + run).flatMap((side) => {
      const first = side.units[index];
      if (!first) return [];
      const unit = first.unit + run * stride;
      const step = { unit: side === sides.at(-1) ? unit : -1 - unit, file: first.file };
      return { side, first, planned: { ...first, run, unit }, step };
    }),
  );
}

/** Times every run of every side, and gives each side's units that compiled in run 0. */
export async function timeRuns(sides: readonly TimedSide[]): Promise<Map<TimedSide, TimedUnit[]>> {
  const { progress, runner, settings } = sides[0]!.context;
  const runs = Array.from({ length: settings.repeat }, (_, run) => turnsOf(sides, run));
  const timed = new Map(sides.map((side) => [side, [...(side.earlier?.timed ?? [])]]));
  const failed = new Set<PlannedUnit>();
  const isHeader = ({ planned }: Turn): boolean => isPrecompiledHeader(planned.command);

  progress.stage = 'timing';
  for (const [run, turns] of runs.entries()) {
    const isWanted = ({ first, planned, side: { earlier } }: Turn): boolean =>
      !failed.has(first) && !earlier?.failed.has(first.unit) && !earlier?.ended.has(planned.unit);
    const steps = runs.slice(run).flatMap((later) => later.filter(isWanted).map(({ step }) => step));
    progress.expect('timing', steps);
    let stepsLeft = steps.length;
    for (const group of [turns.filter(isHeader), turns.filter((turn) => !isHeader(turn))]) {
      await runOnLanes(group.filter(isWanted), progress.lanes, runner.signal, async (turn, lane) => {
        const { side, first, planned, step } = turn;
        const end = progress.begin(step, lane, side.context.writer);
        const result = await timeUnit(side.context, planned, lane);
        if (result.status === 'failed') failed.add(first);
        if (result.timed) timed.get(side)!.push(result.timed);
        end(result.status);
        // This lane has nothing more to time, so its core can store the rows that would else wait for the last compile.
        if (--stepsLeft === 1 && progress.lanes > 1) await side.context.writer.write();
      });
    }
  }
  return timed;
}
