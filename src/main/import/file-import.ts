import type { Note } from '../../shared/manifest';
import { runOnLanes } from '../record/lanes';
import type { Workspace } from '../record/recording';
import type { FileOutcome, ReadUnit } from '../toolchains/foreign/read-files';
import type { ImportedSession, NewUnit } from './imported-session';
import { type InputFile, LINK_TRACE_ENDING, stemOf } from './inputs';
import type { Place } from './lanes';
import { type BuildStep, cmakeSource, traceOffset } from './ninja-build';
import type { Job, Plan } from './plan';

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
  async run(threads: number, { workers, scratch, signal }: Workspace): Promise<void> {
    let turn: Promise<unknown> = Promise.resolve();
    await runOnLanes(this.plan.jobs, threads, signal, async (job) => {
      const reading = workers.run('readFiles', { files: job.files.map(({ path }) => path), scratch }, signal);
      await (turn = Promise.all([reading, turn]).then(([{ outcomes, units }]) =>
        this.store(job, outcomes, units),
      ));
    });
    for (const step of [...this.waitingSteps]) await this.storeStep(step, null, 0);
    const notes = [...this.plan.notes, ...(this.byUnixClock > 1 ? [BY_STATED_TIMES] : [])];
    if (!this.session.isEmpty) for (const note of notes) (await this.session.open()).note(note);
  }

  private async store(job: Job, outcomes: FileOutcome[], units: ReadUnit[]): Promise<void> {
    const { account } = this.session;
    const refusals = new Set<string>();
    let stored = 0;
    const numbers = job.files.map(() => 0);
    const isOnly = units.length === 1;
    const timelines = units.flatMap(({ facts }) => facts.timeline ?? []);
    const firstUs = timelines.reduce((least, { startUs }) => Math.min(least, startUs), Infinity);

    for (const unit of units) {
      const { name, timeline, wallUs } = unit.facts;
      const step = (isOnly && job.step) || this.stepsByOutput.get(name ?? '');
      const offsetUs =
        step && timeline
          ? traceOffset(step, wallUs!, timeline.epochUs && timeline.epochUs + timeline.startUs)
          : 0;
      if (step && !this.waitingSteps.has(step)) refusals.add(REPEATED);
      else if (offsetUs === null) refusals.add(STALE);
      else {
        stored++;
        const file = job.files[unit.file]!.name;
        const hasOthers = units[stored]?.file === unit.file || numbers[unit.file]! > 0;
        const fileName = isOnly ? stemOf(file).replace(LINK_TRACE_ENDING, '') : file;
        const own = name ?? (hasOthers ? `${fileName} #${++numbers[unit.file]!}` : fileName);
        const place = step ? null : this.placeOf(unit, timelines.length > 1 ? { job, firstUs } : null);
        await (step ? this.storeStep(step, unit, offsetUs) : this.storeUnit(own, unit, place, 0));
      }
    }
    job.files.forEach((file, index) => this.accountFor(file, outcomes[index]!, stored > 0));
    for (const { name } of job.files.filter((_, index) => outcomes[index]!.formats.length > 0))
      for (const reason of refusals) account.skipped(name, reason);
  }

  private accountFor(
    { name, isNamed }: InputFile,
    { formats, damage, skips }: FileOutcome,
    isStored: boolean,
  ): void {
    const { account } = this.session;
    for (const format of isStored ? formats : []) account.read(name, format);
    account.damaged(name, damage);
    for (const reason of formats.length + damage.length + skips.length > 0 ? skips : [UNRECOGNISED])
      account.skipped(name, reason, isNamed && reason === UNRECOGNISED);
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
    return this.storeUnit(step.name, unit, place, offsetUs, known);
  }

  private storeUnit(
    name: string,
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
      key: name,
      project: this.project,
      file: name,
      ...cmakeSource(name),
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
