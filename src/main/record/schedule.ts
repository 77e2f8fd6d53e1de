import type { Note } from '../../shared/manifest';
import { LEVELS } from '../../shared/settings';
import { projectFlags } from '../compile/compiler-choice';
import type { PlannedUnit } from '../compile/plan';
import { makesCode } from '../compile/products';
import type { TimedUnit, Timing } from '../compile/unit-job';
import { toolchainOf } from '../toolchains/registry';
import type { Collector, CollectorContext } from './collectors/collector';
import { COLLECTORS } from './collectors/registry';
import { timers } from './collectors/timers';
import type { Ledger } from './ledger';

/** A session that is being filled. A recording has one, or with `against` two. */
export interface Side extends CollectorContext {
  ledger: Ledger;
  /** The units to time, as run 0 has them. A build times its own. */
  planned: readonly PlannedUnit[];
}

/** What one lane does for one unit in one stage. */
export interface Turn<Unit, Needed = Unit> {
  side: Side;
  unit: Unit;
  collectors: Collector<Needed>[];
}

const FOLLOWERS = COLLECTORS.filter(({ id }) => id !== timers.id);

const isAtLevel = ({ level }: Collector, { settings }: Side, unit: PlannedUnit): boolean =>
  LEVELS.indexOf(typeof level === 'string' ? level : level(settings, unit)) <= LEVELS.indexOf(settings.level);

/** The collectors that can follow a unit's timers at any level, and the notes of those at this level that cannot. */
export function followersOf(
  unit: PlannedUnit & Partial<Timing>,
  side: Side,
): { steps: string[]; notes: Note[] } {
  const { driver, command, kind, generatesCode = false } = unit;
  if ('problem' in driver) return { steps: [], notes: [] };
  const { compiler } = driver;
  const [toolchain, flags] = [toolchainOf(kind, compiler), projectFlags(driver, command.options)];
  const isLink = kind !== 'compile';
  const hasCode = makesCode(command) && (isLink ? generatesCode : !toolchain.leavesNothingToCount?.(flags));
  const [{ costTools, settings }, { reusedCache = false }] = [side, command];
  // Before the timers this serves the estimate alone.
  const expected = toolchain.timesApart?.(compiler)
    ? null
    : toolchain.can.traceEveryEvent
      ? 0
      : settings.granularityUs;
  const { granularityUs = expected } = unit;
  const candidate = {
    compiler,
    flags,
    toolchain,
    source: command.source,
    isLink,
    hasCode,
    reusedCache,
    costTools,
    settings,
    granularityUs,
  };
  const followers = FOLLOWERS.filter(({ followsEachRun }) => followsEachRun ?? unit.run === 0);
  const steps = followers.filter(({ appliesTo }) => appliesTo(candidate)).map(({ id }) => id);
  const others = followers.filter((one) => !steps.includes(one.id) && isAtLevel(one, side, unit));
  return { steps, notes: others.flatMap(({ whyNot }) => whyNot?.(candidate) || []) };
}

/** The sides take turns to go first, so that neither always meets the caches as the other left them. */
export const inTurn = <T>(sides: readonly T[], turn: number): readonly T[] =>
  turn % 2 === 0 ? sides : sides.toReversed();

/** The timed compiles that a run still lacks. Each file's two sides are next to each other, so that a drift in speed hits both. */
export function timingTurns(sides: readonly Side[], run: number): Turn<PlannedUnit>[] {
  const most = sides.reduce((count, { planned }) => Math.max(count, planned.length), 0);
  const stride = sides
    .flatMap(({ planned }) => planned)
    .reduce((next, { unit }) => Math.max(next, unit + 1), 0);
  return Array.from({ length: most }).flatMap((_, index) =>
    inTurn(sides, index + run).flatMap((side) => {
      const first = side.planned[index];
      if (!first) return [];
      const outcomes = Array.from({ length: run + 1 }, (_, earlier) =>
        side.ledger.outcomeOf(first.unit + earlier * stride, timers.id),
      );
      if (outcomes[run] || outcomes.includes('failed')) return [];
      return { side, unit: { ...first, run, unit: first.unit + run * stride }, collectors: [timers] };
    }),
  );
}

/** So that no lane is left alone with a long file at the end. */
const longestFirst: NonNullable<Collector['choose']> = (units) =>
  units.toSorted((a, b) => (b.wallUs ?? 0) - (a.wallUs ?? 0));

/** For each stage after the timers, what the sides' units still lack at their level. */
export function laterTurns<Unit extends PlannedUnit>(
  sides: readonly Side[],
  unitsOf: (side: Side) => readonly Unit[],
): Map<Collector['stage'], Turn<Unit, TimedUnit>[]> {
  const stages = new Map(FOLLOWERS.map(({ stage }) => [stage, new Map<Unit, Turn<Unit, TimedUnit>>()]));
  for (const side of sides) {
    const steps = new Map(unitsOf(side).map((unit) => [unit, followersOf(unit, side).steps]));
    for (const collector of FOLLOWERS) {
      const { id, stage, choose = longestFirst } = collector;
      const turns = stages.get(stage)!;
      const candidates = unitsOf(side).filter(
        (unit) => steps.get(unit)!.includes(id) && isAtLevel(collector, side, unit),
      );
      for (const unit of choose(candidates, side.settings.level)) {
        if (side.ledger.outcomeOf(unit.unit, id) === 'ok') continue;
        turns.set(unit, { side, unit, collectors: [...(turns.get(unit)?.collectors ?? []), collector] });
      }
    }
  }
  return new Map([...stages].map(([stage, turns]) => [stage, [...turns.values()]]));
}
