import type { Note } from '../../shared/manifest';
import { cmakeSource } from '../project/build-systems';
import { type PackedTable, RowBatch } from '../session/row-batch';
import type { ImportedSession, NewUnit, PlacedUnit } from './imported-session';
import type { Place } from './lanes';
import { type BuildStep, traceOffset } from './ninja-build';
import type { Job, Plan } from './plan';
import type { ReadUnit } from './readers/read-files';
import { namesOf, type UnitName } from './unit-names';

const STALE =
  'left over from another compile than the one that the build tool lists, as after a hit in a compiler cache';
const REPEATED = 'reports on a step that the files beside its output describe already';

const BY_STATED_TIMES: Note = {
  topic: 'timers',
  text: 'Traces are placed by the times that they state. If they come from several builds or machines, the elapsed time and the job slots span them all.',
};
const WITHOUT_START_UP: Note = {
  topic: 'project',
  text: "The wall time of a trace runs from its first event to its last, and leaves out the compiler's start-up.",
};

const UNIX_CLOCK = Symbol('Unix time');

/** Gives the units that were read their numbers, names, lanes and times. They must come in the plan's order. */
export class Placing {
  private readonly waitingSteps: Set<BuildStep>;
  private readonly stepsByOutput: Map<string, BuildStep>;
  private readonly numbers = new Map<BuildStep, number>();
  private byUnixClock = 0;

  constructor(
    private readonly plan: Plan,
    private readonly session: ImportedSession,
    private readonly project: string,
  ) {
    this.waitingSteps = new Set(plan.steps);
    this.stepsByOutput = new Map(plan.steps.map((step) => [step.output, step]));
  }

  get notes(): Note[] {
    return [...this.plan.notes, ...(this.byUnixClock > 1 ? [BY_STATED_TIMES] : [])];
  }

  /** For each unit its place, or why it gets none. */
  place(job: Job, units: readonly ReadUnit[]): (PlacedUnit | string)[] {
    const names = namesOf(job, units, this.plan.jobs.length === 1);
    const timelines = units.flatMap(({ facts }) => facts.timeline ?? []);
    const firstUs = timelines.reduce((least, { startUs }) => Math.min(least, startUs), Infinity);
    const shared = timelines.length > 1 ? { job, firstUs } : null;
    return units.map((unit, index) => {
      const step = (units.length === 1 && job.step) || this.stepsByOutput.get(unit.facts.name ?? '');
      if (!step) return this.placeUnit(names[index]!, unit, this.placeOf(unit, shared), 0);
      if (!this.waitingSteps.has(step)) return REPEATED;
      const offsetUs = traceOffset(step, unit.facts);
      return offsetUs === null ? STALE : this.placeStep(step, unit, offsetUs);
    });
  }

  /** The steps of a build on which no file reported. */
  placeOtherSteps(): PlacedUnit[] {
    return [...this.waitingSteps].map((step) => this.placeStep(step, null, 0));
  }

  /** Once every step has its number. */
  graphRows(): PackedTable[] {
    const batch = new RowBatch();
    for (const [{ needs, sources, isForced, pool }, unit] of this.numbers) {
      if (pool) batch.add('pools', { unit, ...pool });
      if (isForced) batch.add('forced', { unit });
      for (const [step, file] of needs) batch.add('edges', { unit, needs: this.numbers.get(step), file });
      for (const file of new Set(sources)) batch.add('sources', { unit, file });
    }
    return batch.pack();
  }

  /** `shared` is given where one file has several timelines, which are then on the clock of that file. */
  private placeOf({ facts }: ReadUnit, shared: { job: Job; firstUs: number } | null): Place | null {
    const { lanes } = this.session;
    const { zeroEpochUs } = this.plan;
    const { timeline, wallUs, formats } = facts;
    if (wallUs === null) return null;
    if (!timeline) return (lanes.leaveOut(), null);
    const { startUs, epochUs } = timeline;
    if (epochUs !== null && zeroEpochUs !== null && epochUs + startUs >= zeroEpochUs) {
      this.byUnixClock++;
      return lanes.place(UNIX_CLOCK, epochUs - zeroEpochUs + startUs, wallUs);
    }
    return shared && formats.includes('chrome-trace')
      ? lanes.place(shared.job, startUs - shared.firstUs, wallUs)
      : lanes.placeAfterOthers(wallUs);
  }

  private placeStep(step: BuildStep, unit: ReadUnit | null, offsetUs: number): PlacedUnit {
    this.waitingSteps.delete(step);
    const place =
      step.place ?? (unit?.facts.timeline ? this.session.lanes.placeAfterOthers(step.wallUs) : null);
    const known = {
      output: step.name,
      kind: unit?.facts.kind ?? step.kind,
      wall_us: step.wallUs,
      ...step.row,
    };
    const placed = this.placeUnit({ key: step.name, file: step.name }, unit, place, offsetUs, known);
    this.numbers.set(step, placed.row.unit);
    return placed;
  }

  private placeUnit(
    { key, file }: UnitName,
    unit: ReadUnit | null,
    place: Place | null,
    offsetUs: number,
    fromStep?: Partial<NewUnit>,
  ): PlacedUnit {
    const facts = unit?.facts;
    const row: NewUnit = {
      unit: this.session.reserveUnits(1),
      key,
      project: this.project,
      file,
      ...cmakeSource(file),
      kind: facts?.kind,
      compiler: facts?.compiler.label,
      status: 'ok',
      lane: place?.lane,
      start_us: place?.startUs,
      wall_us: facts?.wallUs,
      cpu_us: facts?.cpuUs,
      peak_rss_bytes: facts?.peakBytes,
      ...fromStep,
    };
    const notes = [...(facts?.notes ?? []), ...(facts?.timeline && !fromStep ? [WITHOUT_START_UP] : [])];
    return { row, zeroUs: (place?.startUs ?? 0) + offsetUs, facts, notes };
  }
}
