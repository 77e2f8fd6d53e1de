import { UserError } from '../../../shared/errors';
import type { RecordSettings } from '../../../shared/settings';
import { runBuild } from '../../platform/build-process';
import { interceptCompilers } from '../../platform/interception';
import type { CostTools } from '../../profilers/registry';
import { displayPath } from '../../platform/files';
import type { ProjectIdentity } from '../../project/project';
import { identifyCompiler } from '../../toolchains/discovery';
import { UNCACHED_ENV } from '../../toolchains/probe';
import { hostCompilers, isNative } from '../compiler-choice';
import { newManifest } from '../new-manifest';
import { userOptions } from '../plan';
import type { Run } from '../recording';
import { openSession, type SideRequest } from '../session-steps';
import { afterTiming } from '../stages';
import type { StepContext, TimedUnit } from '../unit-steps';
import { BuildRecorder } from './build-recorder';
import { CallSorter, type Changes } from './call-sorter';
import { findUnseenObjects } from './unseen';

export interface Build {
  project: ProjectIdentity;
  command: string[];
  /** Otherwise the build's output goes into the recording's status. */
  hasTerminal: boolean;
}

const UNSEEN =
  'A compiler runs unseen if it is linked statically, if its environment is cleared, or if it runs in a container, a build server or on another machine. ' +
  'Let the build pass on LD_AUDIT and the PASSLIGHT_ variables, or have it write a compile_commands.json and record its folder.';

const UP_TO_DATE =
  'No compiler was seen to run, so there is no session. If the build was up to date, clean it first: make clean, ninja -t clean, cargo clean.';

/** Runs a command of the user's in the project folder, and gives its exit status. */
export function runInProject(
  { project, hasTerminal }: Build,
  command: readonly string[],
  { progress, signal }: Run,
  env: Record<string, string> = {},
): Promise<number> {
  const onOutput = hasTerminal ? undefined : (text: string): void => progress.addOutput(text);
  return runBuild(command, { cwd: project.root, env, signal, onOutput });
}

/** The runs of a build with one compiler and one set of flags, which make one session. */
export class BuildSide {
  /** A build that compiles nothing leaves no session, and replaces none. */
  opening: Promise<StepContext> | undefined;
  private timed: TimedUnit[] = [];
  private nextUnit = 0;
  private recorded: ReadonlySet<string> = new Set();

  private constructor(
    private readonly build: Build,
    private readonly settings: RecordSettings,
    private readonly changes: Changes,
    private readonly run: Run,
    private readonly open: () => Promise<StepContext>,
  ) {}

  static async create(
    build: Build,
    request: SideRequest,
    costTools: CostTools,
    run: Run,
  ): Promise<BuildSide> {
    const { settings } = request;
    const changes = await changesOf(settings);
    const meter = await run.createMeter(buildersOf(changes));
    const manifest = await newManifest([build.project], [], settings, run.progress.epochUs);
    return new BuildSide(build, settings, changes, run, () =>
      openSession(request, manifest, meter, costTools, run),
    );
  }

  /** Goes on with a session. The units that it has run unrecorded, should the build make them again. */
  static async resume(
    build: Build,
    context: StepContext,
    earlier: { keys: ReadonlySet<string>; nextUnit: number; timed: TimedUnit[] },
    run: Run,
  ): Promise<BuildSide> {
    const opening = Promise.resolve(context);
    const side = new BuildSide(
      build,
      context.settings,
      await changesOf(context.settings),
      run,
      () => opening,
    );
    [side.opening, side.recorded, side.nextUnit, side.timed] = [
      opening,
      earlier.keys,
      earlier.nextUnit,
      earlier.timed,
    ];
    return side;
  }

  /** Runs the build as it is, recording each compile and link, and gives its exit status. */
  async time(runIndex: number): Promise<number> {
    const { build, changes, run } = this;
    const { progress, signal } = run;
    const context = (): Promise<StepContext> => (this.opening ??= this.open());
    const numbering = { run: runIndex, nextUnit: this.nextUnit, recorded: this.recorded };
    const sorter = new CallSorter(changes);
    const recorder = new BuildRecorder(build.project, this.settings, sorter, run, context, numbering);
    const interception = await interceptCompilers(run.scratch, buildersOf(changes), (call) =>
      recorder.answer(call),
    );

    progress.stage = 'building';
    progress.lanes = 0;
    const startedMs = Date.now();
    try {
      progress.buildStatus = await runInProject(build, build.command, run, {
        ...interception.env,
        ...UNCACHED_ENV,
      });
    } finally {
      await interception.close(signal);
      progress.stage = 'reading';
      await recorder.finish();
    }
    signal.throwIfAborted();

    const status = progress.buildStatus;
    if (runIndex === 0) await this.takeFirstRun(recorder, startedMs, status);
    else if (numbering.nextUnit === this.nextUnit && status === 0)
      throw new UserError(
        `Run ${runIndex + 1} compiled nothing, so the prepare command does not clean the build.`,
      );
    this.nextUnit = numbering.nextUnit;
    const text = `The build ended with status ${status}, so this may be only a part of it.`;
    if (status !== 0) (await context()).writer.note({ topic: 'project', text });
    return status;
  }

  /** The untimed work reads the build's files, so it must come before the other side builds over them. */
  async followUp(): Promise<void> {
    this.run.progress.lanes = this.settings.jobs;
    await afterTiming(this.timed, await this.opening!);
  }

  private async takeFirstRun(recorder: BuildRecorder, startedMs: number, status: number): Promise<void> {
    const { project, command } = this.build;
    const { settings } = this;
    const isWhole = settings.only.length + settings.excluded.length === 0;
    const unseen =
      isWhole && this.recorded.size === 0
        ? await findUnseenObjects(project.root, command, startedMs, recorder.outputs)
        : [];
    const unread = [...recorder.unread].map(
      (cause) => `A compiler's call could not be read, and ran unrecorded: ${cause}`,
    );
    if (!this.opening) throw new UserError(unread[0] ?? whyNothing(unseen.length, isWhole, status));
    const { writer } = await this.opening;
    for (const text of unread) writer.note({ topic: 'project', text });
    const text = `Some objects were written by programs that were not recorded. ${UNSEEN}`;
    for (const file of unseen) writer.note({ topic: 'project', text }, displayPath(project.root, file));
    if (settings.focus && recorder.timed.length === 0)
      writer.note({
        topic: 'project',
        text: `No file that the build compiled holds a function ${settings.focus}.`,
      });
    this.timed = [...this.timed, ...recorder.timed];
  }
}

async function changesOf(settings: RecordSettings): Promise<Changes> {
  const replacement = settings.compiler === null ? null : await identifyCompiler(settings.compiler);
  if (replacement && !isNative(replacement))
    throw new UserError(
      'The embedded LLVM cannot stand in for the compiler of a build. Choose an installed one.',
    );
  return { replacement, options: userOptions(settings) };
}

const buildersOf = ({ replacement }: Changes): string[] => hostCompilers(replacement ? [replacement] : []);

function whyNothing(unseenCount: number, isWhole: boolean, status: number): string {
  if (!isWhole) return 'The build compiled none of the chosen files, so there is no session.';
  if (unseenCount > 0)
    return `The build wrote objects, but no compiler was seen, so there is no session. ${UNSEEN}`;
  return status === 0
    ? `${UP_TO_DATE} ${UNSEEN}`
    : `The build ended with status ${status} before any compiler was seen, so there is no session.`;
}
