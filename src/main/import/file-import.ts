import type { Note } from '../../shared/manifest';
import type { ImportStatus } from '../../shared/results';
import { runOnLanes } from '../record/lanes';
import type { Workspace } from '../record/recording';
import type { FileOutcome, ReadUnit } from '../toolchains/foreign/read-files';
import type { ImportedSession, NewUnit } from './imported-session';
import type { InputFile } from './inputs';
import type { Place } from './lanes';
import { type BuildStep, traceOffset } from './ninja-build';
import type { Job, Plan } from './plan';
import { cmakeSource, namesOf, type UnitName } from './unit-names';

const UNRECOGNISED = 'no known report in it';
const STALE = "left over from another compile than the Ninja log's, as after a hit in a compiler cache";
const REPEATED = 'reports on a step that the files beside its output describe already';

const BY_STATED_TIMES: Note = {
  topic: 'timers',
  text: 'Traces are placed by the times that they state. If they come from several builds or machines, the elapsed time and the lanes span them all.',
};
const WITHOUT_START_UP: Note = {
  topic: 'project',
  text: "The wall time of a trace runs from its first event to its last, and leaves out the compiler's start-up.",
};

const UNIX_CLOCK = Symbol('Unix time');

/** Reads the plan's files on worker threads, and stores their units in the plan's order. */
export class FileImport {
  private readonly waitingSteps: Set<BuildStep>;
  private readonly stepsByOutput: Map<string, BuildStep>;
  private byUnixClock = 0;

  constructor(
    private readonly plan: Plan,
    private readonly session: ImportedSession,
    private readonly project: string,
  ) {
    this.waitingSteps = new Set(plan.steps);
    this.stepsByOutput = new Map(plan.steps.map((step) => [step.output, step]));
  }

  /** A thread waits for its turn to store, so no more results are in memory than there are threads. */
  async run(threads: number, { workers, scratch, signal }: Workspace, status: ImportStatus): Promise<void> {
    status.total = this.plan.jobs.reduce((count, { files }) => count + files.length, 0);
    let turn: Promise<unknown> = Promise.resolve();
    await runOnLanes(this.plan.jobs, threads, signal, async (job) => {
      const reading = workers.run('readFiles', { files: job.files.map(({ path }) => path), scratch }, signal);
      await (turn = Promise.all([reading, turn]).then(([{ outcomes, units }]) =>
        this.store(job, outcomes, units),
      ));
      status.done += job.files.length;
    });
    for (const step of [...this.waitingSteps]) await this.storeStep(step, null, 0);
    const notes = [...this.plan.notes, ...(this.byUnixClock > 1 ? [BY_STATED_TIMES] : [])];
    if (!this.session.isEmpty) for (const note of notes) (await this.session.open()).note(note);
  }

  private async store(job: Job, outcomes: FileOutcome[], units: ReadUnit[]): Promise<void> {
    const names = namesOf(job, units, this.plan.jobs.length === 1);
    const timelines = units.flatMap(({ facts }) => facts.timeline ?? []);
    const firstUs = timelines.reduce((least, { startUs }) => Math.min(least, startUs), Infinity);
    const refusals: string[] = [];

    for (const [index, unit] of units.entries()) {
      const step = (units.length === 1 && job.step) || this.stepsByOutput.get(unit.facts.name ?? '');
      const offsetUs = step ? traceOffset(step, unit.facts) : 0;
      if (step && !this.waitingSteps.has(step)) refusals.push(REPEATED);
      else if (offsetUs === null) refusals.push(STALE);
      else if (step) await this.storeStep(step, unit, offsetUs);
      else
        await this.storeUnit(
          names[index]!,
          unit,
          this.placeOf(unit, timelines.length > 1 ? { job, firstUs } : null),
          0,
        );
    }
    job.files.forEach((file, index) => {
      const { formats, damage, skips } = outcomes[index]!;
      const refused = formats.length > 0 ? new Set(refusals) : [];
      const kept = refusals.length < units.length ? formats : [];
      this.accountFor(file, { formats: kept, damage, skips: [...skips, ...refused] });
    });
  }

  private accountFor({ name, isNamed }: InputFile, { formats, damage, skips }: FileOutcome): void {
    const { account } = this.session;
    for (const format of formats) account.read(name, format);
    account.damaged(name, damage);
    for (const reason of skips) account.skipped(name, reason, isNamed && formats.length === 0);
    if (formats.length + damage.length + skips.length === 0) account.skipped(name, UNRECOGNISED, isNamed);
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

  private storeStep(step: BuildStep, unit: ReadUnit | null, offsetUs: number): Promise<void> {
    this.waitingSteps.delete(step);
    const place =
      step.place ?? (unit?.facts.timeline ? this.session.lanes.placeAfterOthers(step.wallUs) : null);
    const known = { output: step.name, kind: unit?.facts.kind ?? step.kind, wall_us: step.wallUs };
    return this.storeUnit({ key: step.name, file: step.name }, unit, place, offsetUs, known);
  }

  private storeUnit(
    { key, file }: UnitName,
    unit: ReadUnit | null,
    place: Place | null,
    offsetUs: number,
    fromStep?: Partial<NewUnit>,
  ): Promise<void> {
    const { session } = this;
    const facts = unit?.facts;
    if (facts) session.addCompiler({ ...facts.compiler, version: '', target: '', path: '' });
    const { options } = session.manifest;
    options.granularityUs = Math.max(options.granularityUs, facts?.timeline?.granularityUs ?? 0);
    const row: NewUnit = {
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
    return session.addUnit(row, unit?.tables ?? [], (place?.startUs ?? 0) + offsetUs, notes);
  }
}
