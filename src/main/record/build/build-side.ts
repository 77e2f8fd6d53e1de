import { UserError } from '../../../shared/errors';
import { hasFilter, type Note } from '../../../shared/manifest';
import type { RecordSettings } from '../../../shared/settings';
import { hostCompilers, isNative } from '../../compile/compiler-choice';
import { type Variant, variantOf } from '../../compile/variant';
import { createRunner, type Run } from '../../compile/workspace';
import { epochUs } from '../../platform/execution';
import { runBuild } from '../../platform/linux/build-process';
import { interceptCompilers } from '../../platform/linux/interception';
import { findLaunchers, type Launchers } from '../../platform/linux/launchers';
import { wasSuspended } from '../../platform/linux/suspensions';
import type { CostTools } from '../../profilers/registry';
import type { ProjectIdentity } from '../../project/project';
import { UNCACHED_ENV } from '../../toolchains/probe';
import { newManifest } from '../new-manifest';
import { runCollectors } from '../runner';
import type { Side } from '../schedule';
import { openSession, type SideRequest } from '../sides';
import { digestOfFile, findProducts } from './build-products';
import { BuildRecorder } from './build-recorder';
import { CallSorter } from './call-sorter';
import { ChangedOutputs } from './changed-outputs';
import { findGaps, type Gaps, PERHAPS_LOST, storeGaps, whyNoSession } from './gaps';

export interface Build {
  project: ProjectIdentity;
  command: string[];
  /** Otherwise the build's output goes into the recording's status. */
  hasTerminal: boolean;
}

const SUSPENDED: Note = {
  topic: 'timers',
  saysBusy: true,
  text: 'The build was suspended, so totals, shares and savings are in CPU time. Timelines and wall times include the pause.',
};

const FAILED_BUILD = 'The build ended with status';

/** What a resumed recording has from before. */
export interface EarlierPart {
  keys: ReadonlySet<string>;
  /** The unit of each absolute path. */
  outputs: ReadonlyMap<string, number>;
  startMs: number;
  nextUnit: number;
}

async function launchersFor(replacement: Variant['replacement']): Promise<Launchers & { intercept: string }> {
  const launchers = await findLaunchers(hostCompilers(replacement ? [replacement] : []));
  if (!launchers?.intercept || !launchers['watch-files'])
    throw new UserError(
      'Recording a build needs Linux, glibc and a C compiler that builds for this machine: on Debian, apt install gcc.',
    );
  return { ...launchers, intercept: launchers.intercept };
}

/** Runs a command of the user's in the project folder, and gives its exit status. */
export async function runInProject(
  { project, hasTerminal }: Build,
  command: readonly string[],
  { progress, signal }: Run,
  {
    env = {},
    replacement = null,
  }: { env?: Record<string, string>; replacement?: Variant['replacement'] } = {},
): Promise<number> {
  const onOutput = hasTerminal ? undefined : (text: string): void => progress.addOutput(text);
  const launchers = await launchersFor(replacement);
  return runBuild(command, { launchers, cwd: project.root, env, signal, onOutput });
}

/** The runs of a build with one compiler and one set of flags, which make one session. */
export class BuildSide {
  /** A build that compiles nothing leaves no session, and replaces none. */
  opening: Promise<Side> | undefined;
  private nextUnit = 0;
  private earlier: EarlierPart | undefined;
  readonly changedOutputs: ChangedOutputs;

  private constructor(
    private readonly build: Build,
    private readonly settings: RecordSettings,
    readonly variant: Variant,
    private readonly run: Run,
    private readonly open: () => Promise<Side>,
  ) {
    this.changedOutputs = new ChangedOutputs(build.project.root, build.command);
  }

  static async create(
    build: Build,
    request: SideRequest,
    costTools: CostTools,
    run: Run,
  ): Promise<BuildSide> {
    const { settings } = request;
    const variant = await variantOfBuild(build, settings);
    const runner = await createRunner(run, variant.replacement ? [variant.replacement] : []);
    const manifest = await newManifest([build.project], [], settings, run.progress.epochUs);
    return new BuildSide(build, settings, variant, run, () =>
      openSession(request, manifest, runner, costTools, run.progress),
    );
  }

  /** Goes on with a session. The units that it has run unrecorded, should the build make them again. */
  static async resume(build: Build, context: Side, earlier: EarlierPart, run: Run): Promise<BuildSide> {
    const { writer, settings } = context;
    writer.dropNotes(({ text }) => text.startsWith(FAILED_BUILD));
    const opening = Promise.resolve(context);
    const side = new BuildSide(build, settings, await variantOfBuild(build, settings), run, () => opening);
    [side.opening, side.earlier, side.nextUnit] = [opening, earlier, earlier.nextUnit];
    return side;
  }

  /** Runs the build as it is, recording each compile and link, and gives its exit status. */
  async time(runIndex: number): Promise<number> {
    const { build, variant, run } = this;
    const { replacement } = variant;
    const { progress, signal } = run;
    const context = (): Promise<Side> => (this.opening ??= this.open());
    const numbering = {
      run: runIndex,
      nextUnit: this.nextUnit,
      recorded: this.earlier?.keys ?? new Set<string>(),
      outputs: this.earlier?.outputs ?? new Map<string, number>(),
    };
    const sorter = new CallSorter(variant, this.changedOutputs);
    const recorder = new BuildRecorder(build.project, this.settings, sorter, run, context, numbering);
    const interception = await interceptCompilers(run.scratch, await launchersFor(replacement), (call) =>
      recorder.answer(call),
    );

    progress.stage = 'building';
    progress.lanes = 0;
    const startedMs = Date.now();
    try {
      const env = { ...interception.env, ...UNCACHED_ENV };
      progress.buildStatus = await runInProject(build, build.command, run, { env, replacement });
      if (!signal.aborted) recorder.addWhole(build.command, [startedMs * 1000, epochUs()]);
    } finally {
      await interception.close(signal);
      progress.stage = 'reading';
      await recorder.finish(progress.buildStatus !== 0 && !signal.aborted);
    }
    signal.throwIfAborted();

    const status = progress.buildStatus;
    if (runIndex === 0) await this.takeFirstRun(recorder, startedMs, status);
    else if (recorder.outputs.size === 0 && status === 0)
      throw new UserError(
        `Run ${runIndex + 1} compiled nothing, so the prepare command does not clean the build.`,
      );
    else if (status === 0) noteUncleaned(await context(), runIndex);
    this.nextUnit = numbering.nextUnit;
    if (wasSuspended({ startEpochUs: startedMs * 1000, wallUs: epochUs() - startedMs * 1000 }))
      (await context()).writer.note(SUSPENDED);
    const text = `${FAILED_BUILD} ${status}, so this may be only a part of it.`;
    if (status !== 0) (await context()).writer.note({ topic: 'project', text, missesUnits: true });
    return status;
  }

  /** The untimed work reads the build's files, so it must come before the other side builds over them. */
  async followUp(): Promise<void> {
    this.run.progress.lanes = this.settings.jobs;
    const side = await this.opening!;
    await side.writer.markBuildEnded();
    await runCollectors([side]);
  }

  /** Null where only some files were chosen, so that the others' products say nothing. */
  private async findGaps(recorder: BuildRecorder, startMs: number): Promise<Gaps | null> {
    const { build, settings, earlier } = this;
    if (hasFilter(settings)) return null;
    const recorded = new Map(recorder.outputs);
    for (const output of [...recorded.keys(), ...(earlier?.outputs.keys() ?? [])])
      recorded.set(output, recorded.get(output) ?? (await digestOfFile(output)));
    // A compile may have further outputs, as a crate of several types does.
    const wasSeen = recorder.graph.flow.compilesWrote();
    const [root, firstStartMs] = [build.project.root, earlier?.startMs ?? startMs];
    const products = await findProducts(root, build.command, [...recorded.keys()], firstStartMs);
    return findGaps(
      products.filter(({ path }) => !wasSeen(path)),
      recorded,
      { root, firstStartMs, startMs, rewritten: recorder.rewritten, piped: recorder.piped },
    );
  }

  private async takeFirstRun(recorder: BuildRecorder, startMs: number, status: number): Promise<void> {
    const { settings } = this;
    const gaps = await this.findGaps(recorder, startMs);
    const unread = [...recorder.unread].map(
      (cause) => `A compiler's call could not be read, and ran unrecorded: ${cause}`,
    );
    if (!this.opening) throw new UserError(unread[0] ?? whyNoSession(gaps, status));
    const { writer, ledger } = await this.opening;
    for (const text of unread) writer.note({ topic: 'project', text, missesUnits: true });
    if (gaps) await storeGaps(writer, this.build.project.root, gaps);
    else if (this.earlier) writer.note(PERHAPS_LOST);
    if (settings.focus && ledger.timed.length === 0)
      writer.note({
        topic: 'project',
        text: `No file that the build compiled holds a function ${settings.focus}.`,
      });
  }
}

const UNCLEANED: Note = {
  topic: 'project',
  text: 'The prepare command does not clean all that the first run built, so totals leave out the runs that built less.',
};

/** Of a later run, the ledger has only the units that the first has too. */
function noteUncleaned({ writer, ledger }: Side, runIndex: number): void {
  const built = new Set(ledger.timed.filter(({ run }) => run === runIndex).map(({ key }) => key));
  const left = ledger.timed.filter(({ run, key }) => run === 0 && !built.has(key));
  if (left.length > 0) writer.dropNotes(({ text }) => text === UNCLEANED.text);
  for (const { file } of left) writer.note(UNCLEANED, file);
}

async function variantOfBuild({ project }: Build, settings: RecordSettings): Promise<Variant> {
  const variant = await variantOf([project], settings);
  if (variant.replacement && !isNative(variant.replacement))
    throw new UserError(
      'The embedded LLVM cannot stand in for the compiler of a build. Choose an installed one.',
    );
  return variant;
}
