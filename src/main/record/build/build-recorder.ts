import { copyFile, mkdtemp, rm, stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { messageOf } from '../../../shared/errors';
import type { Compiler, Note } from '../../../shared/manifest';
import { shorten } from '../../../shared/quantities';
import type { RecordSettings } from '../../../shared/settings';
import type { Execution } from '../../platform/execution';
import type { Answer, Call } from '../../platform/interception';
import { SerialQueue } from '../../platform/serial-queue';
import type { ProjectIdentity } from '../../project/project';
import { isSelected } from '../../project/source-files';
import type { PackedTable } from '../../session/row-batch';
import { sessionPath } from '../../toolchains/compiler-files';
import { usesLto } from '../../toolchains/flag-effects';
import { toolchainOf, TOOLCHAINS } from '../../toolchains/registry';
import type { WrappedTimers } from '../../toolchains/toolchain';
import { logFileOf } from '../compile-runner';
import { type ChosenDriver, type Driver, hostCompilers } from '../compiler-choice';
import { holdsFocus } from '../focus';
import { asTargeted } from '../new-manifest';
import { type PlannedUnit, unitKeys } from '../plan';
import type { Run } from '../recording';
import { finishedCompile, type StepContext, type TimedUnit } from '../unit-steps';
import { measuredRow, type Outcome, phaseUs, readTimers, saveUnit } from '../unit-store';
import type { CallSorter, UnitCall } from './call-sorter';
import { driverFinder } from './stored-commands';

/** Reading a trace takes about a fifth of the time of its compile, and takes it from the build. */
const CORES_PER_READER = 4;

/** For reading the trace of an lld that the build called itself. */
const NO_DRIVER: Driver = {
  program: '',
  compiler: { family: 'clang', label: '', version: '', target: '', path: '' },
};

const NOT_LLD = 'Only lld reports what a link spends its time on. Link with -fuse-ld=lld for a timeline.';

/** A unit that is running. */
interface Watched {
  planned: PlannedUnit;
  call: UnitCall;
  folder: string;
  /** Or the reason that there are none. */
  timers: WrappedTimers | string | null;
  lane: number;
  startUs: number;
}

/** Makes units of a build's calls while it runs. The build waits only for its own files to be put in order. */
export class BuildRecorder {
  readonly timed: TimedUnit[] = [];
  /** The size of each file that a unit wrote. */
  readonly outputs = new Map<string, number>();
  /** Why calls ran unrecorded. */
  readonly unread = new Set<string>();
  private readonly busyLanes = new Set<number>();
  private readonly keyOf = unitKeys();
  private readonly identify = driverFinder();
  private readonly prepared = new Map<string, Promise<Compiler>>();
  private readonly readers = Array.from(
    { length: Math.ceil(availableParallelism() / CORES_PER_READER) },
    () => ({
      queue: new SerialQueue(),
      waiting: 0,
    }),
  );
  private readonly errors: unknown[] = [];

  constructor(
    private readonly project: ProjectIdentity,
    private readonly settings: RecordSettings,
    private readonly sorter: CallSorter,
    private readonly run: Run,
    /** The first use makes the session. */
    private readonly context: () => Promise<StepContext>,
    /** Which run this is, the number of its next unit, and the keys that it has from before it was resumed. */
    readonly numbering: { run: number; nextUnit: number; recorded: ReadonlySet<string> },
  ) {}

  /** A call that cannot be understood runs as it is, and the build goes on. */
  async answer(call: Call): Promise<Answer> {
    try {
      const sorted = await this.sorter.sort(call);
      return 'command' in sorted ? await this.watch(sorted, call.env) : sorted;
    } catch (error) {
      this.unread.add(shorten(messageOf(error), 300));
      return {};
    }
  }

  /** Settles when every unit that has ended is stored. */
  async finish(): Promise<void> {
    await Promise.all(this.readers.map(({ queue }) => queue.run(() => Promise.resolve())));
    if (this.errors.length > 0) throw this.errors[0];
  }

  private async watch(call: UnitCall, env: Call['env']): Promise<Answer> {
    const { project, settings, run } = this;
    const { kind, command, target, answer } = call;
    const tree = { sourceRoot: project.root, buildRoot: null };
    const [file, output] = [sessionPath(tree, command.source), sessionPath(tree, command.output)];
    if (!isSelected(settings)(file)) return answer;

    const key = this.keyOf(file, output);
    if (this.numbering.recorded.has(key)) return answer;

    const driver = await this.driverOf(call);
    const identity = {
      unit: this.numbering.nextUnit++,
      run: this.numbering.run,
      key,
      project,
      kind,
      file,
      output,
      target,
    };
    const planned = { ...identity, ...tree, command, driver };
    const folder = await mkdtemp(join(run.scratch, 'step-'));
    const timers = timersOf(planned, call, {
      env,
      scratchOutput: join(folder, 'unit.o'),
      granularityUs: settings.granularityUs,
    });
    const asked = typeof timers === 'string' ? null : timers;

    let lane = 0;
    while (this.busyLanes.has(lane)) lane++;
    this.busyLanes.add(lane);
    const watched = { planned, call, folder, timers, lane, startUs: run.progress.nowUs };
    const endStep = run.progress.begin(
      { ...planned, label: file.endsWith('.rs') ? (target ?? undefined) : undefined },
      lane,
    );
    const onEnd = async (execution: Execution | null): Promise<void> => {
      this.busyLanes.delete(lane);
      endStep(
        !execution || wasInterrupted(execution) ? 'cancelled' : execution.failure === null ? 'ok' : 'failed',
      );
      const objectBytes = await this.takeFiles(watched);
      this.inTurn(() => this.store(watched, execution, objectBytes));
    };
    return {
      ...answer,
      flags: [...(answer.flags ?? []), ...(asked?.flags ?? [])],
      env: asked?.env,
      measurement: { logFile: logFileOf(folder), hidden: asked?.hidden, onEnd },
    };
  }

  private async driverOf({ command, kind }: UnitCall): Promise<ChosenDriver> {
    const driver = command.driver === null ? { problem: NOT_LLD } : await this.identify(command.driver);
    if ('problem' in driver || kind !== 'compile') return driver;
    const plain = driver.compiler;
    const ready = this.prepared.get(plain.path) ?? TOOLCHAINS[plain.family].prepare(plain, hostCompilers([]));
    this.prepared.set(plain.path, ready);
    return { ...driver, compiler: await ready };
  }

  /** Takes the trace from among the build's files, and gives the size of the output. */
  private async takeFiles({ timers, call, planned }: Watched): Promise<number | undefined> {
    const trace = typeof timers === 'string' ? undefined : timers?.trace;
    // A compile that failed leaves none.
    if (trace) await copyFile(trace.from, trace.to).catch(() => undefined);
    if (trace && !trace.isBuildsOwn) await rm(trace.from, { force: true }).catch(() => undefined);
    const isLinkedAtOnce = planned.kind === 'compile' && call.isInLink;
    const size = isLinkedAtOnce ? undefined : (await stat(planned.command.output).catch(() => null))?.size;
    if (size !== undefined) this.outputs.set(planned.command.output, size);
    return size;
  }

  private inTurn(work: () => Promise<void>): void {
    const reader = this.readers.reduce((least, other) => (other.waiting < least.waiting ? other : least));
    reader.waiting++;
    void reader.queue
      .run(work)
      .catch((error: unknown) => this.errors.push(error))
      .finally(() => reader.waiting--);
  }

  private async store(watched: Watched, execution: Execution | null, objectBytes?: number): Promise<void> {
    const { planned, call, folder, timers, lane, startUs } = watched;
    const context = await this.context();
    const driver = 'compiler' in planned.driver ? planned.driver : null;
    if (driver && planned.kind === 'compile') context.writer.addCompiler(asTargeted(driver, planned.command));
    for (const note of driver ? TOOLCHAINS[driver.compiler.family].caveats : []) context.writer.note(note);
    const notes: Note[] =
      typeof timers === 'string' ? [{ topic: 'timers', text: timers }] : (timers?.notes ?? []);
    if (planned.run === 0) for (const note of notes) context.writer.note(note, planned.file);

    const outcome = await this.outcomeOf(context, watched, execution, objectBytes);
    const started = {
      lane,
      start_us: startUs,
      compiler: driver?.compiler.label,
      command: joinWords(call.words),
    };
    if (planned.run === 0) await context.writer.commit([], (units) => units.planned++);
    const { timed } = await saveUnit(context, planned, started, outcome);
    if (timed) this.timed.push(timed);
    await rm(folder, { recursive: true, force: true });
  }

  private async outcomeOf(
    context: StepContext,
    { planned, call, folder, timers }: Watched,
    execution: Execution | null,
    object_bytes?: number,
  ): Promise<Outcome> {
    if (!execution) return { row: { status: 'cancelled' } };
    const { failure, samples, wallUs, cpuUs } = execution;
    const measured = measuredRow(execution, context.progress.epochUs);
    const driver = 'compiler' in planned.driver ? planned.driver : NO_DRIVER;
    if (wasInterrupted(execution)) return { row: { ...measured, status: 'cancelled' }, samples };
    if (failure !== null) {
      const message = await context.runner.failureMessage({ driver, folder }, failure);
      return { row: { ...measured, status: 'failed', message }, samples };
    }

    const { focus } = this.settings;
    let tables: PackedTable[] = [];
    if (timers && typeof timers !== 'string') {
      const job = {
        driver,
        folder,
        flags: call.flags,
        directory: planned.command.directory,
        output: join(folder, 'unit.o'),
      };
      const compile = finishedCompile(context, planned, job, execution);
      compile.granularityUs = timers.granularityUs ?? compile.granularityUs;
      tables = await readTimers(context, planned, { ...compile, keepsEveryEvent: false });
      if (focus && holdsFocus(tables, focus)) tables = await readTimers(context, planned, compile);
    }
    const row = { ...measured, status: 'ok' as const, object_bytes };
    if (driver === NO_DRIVER || (focus && !holdsFocus(tables, focus))) return { row, samples, tables };
    const generatesCode =
      planned.kind === 'link' && (usesLto(planned.command.options.flat()) || phaseUs(tables, 'backend') > 0);
    const timed = {
      ...planned,
      driver,
      generatesCode,
      wallUs,
      cpuUs,
      optimizerUs: phaseUs(tables, 'optimizer'),
    };
    return { row, samples, tables, timed };
  }
}

const wasInterrupted = ({ failure }: Execution): boolean => /SIG(INT|TERM|HUP|QUIT)/.test(failure ?? '');

function timersOf(
  { kind, driver, command }: PlannedUnit,
  { flags, output, isLld }: UnitCall,
  setup: { env: Call['env']; scratchOutput: string; granularityUs: number },
): Watched['timers'] {
  if (kind === 'other') return null;
  if (kind === 'link' && !isLld) return usesLto(command.options.flat()) ? NOT_LLD : null;
  if (kind === 'compile' && 'problem' in driver)
    return `Only time and memory were measured. ${driver.problem}`;
  const { compiler } = 'compiler' in driver ? driver : NO_DRIVER;
  return toolchainOf(kind, compiler).wrapTimers({
    ...setup,
    compiler,
    flags,
    output,
    directory: command.directory,
  });
}
