import { basename } from 'node:path';
import type { ExportRequest } from '../../shared/api';
import { UserError } from '../../shared/errors';
import type { Compiler, Manifest } from '../../shared/manifest';
import type { Reproducer } from '../../shared/results';
import { PLAIN_MEASURING, type RecordSettings, tracingAt } from '../../shared/settings';
import { focusedFunctions } from '../analysis/tables/focus';
import { isNative } from '../compile/compiler-choice';
import { inWorkspace, type Run } from '../compile/workspace';
import { type ReproducerRequest, writeReproducer } from '../investigate/reproducer/reproducer';
import { Job } from '../jobs/job';
import { Progress } from '../jobs/progress';
import { Recording } from '../jobs/recording';
import { keepFileThreadsAwake } from '../platform/file-threads';
import { inShell } from '../platform/programs';
import { clearAbandonedScratch } from '../platform/scratch';
import { inspectProject, placeOf, type ListedProject, type Project, resolveFolder } from '../project/project';
import { recordBuild } from '../record/build/record-build';
import { type DeepenOptions, deepenSession } from '../record/deepen';
import { recordProjects } from '../record/record-projects';
import { refocus } from '../record/refocus';
import { resumeRecording, type ResumeRequest } from '../record/resume';
import type { SideRequests } from '../record/sides';
import type { ComparisonOptions } from '../report/comparison-tables';
import { readSettledManifest } from '../session/manifest-file';
import { learnOriginals, realOptions } from '../session/originals';
import { isSession } from '../session/own-files';
import { lockFolder, lockSessions } from '../session/session-lock';
import type { SessionReader } from '../session/session-reader';
import { discoverCompilers, identifyCompiler } from '../toolchains/discovery';
import { type Deliver, writeExport } from './exports';
import { Imports } from './imports';
import { Investigations } from './investigations';
import { OpenSessions } from './open-sessions';
import { defaultSettings, PreferenceStore } from './preferences';
import { destinationFor, type RecordExtras, refuseRedacted, sidesOf } from './sides';
import { SqlConsole } from './sql-console';

/** The engine behind the window, the browser page and the command line. */
export class Workbench {
  /** Every job runs inside this one. */
  private readonly jobs = new Job();
  readonly sessions = new OpenSessions();
  readonly sql = new SqlConsole(this.sessions);
  readonly imports = new Imports(this.jobs);
  readonly investigations: Investigations = new Investigations(this.jobs, this);
  readonly preferences = new PreferenceStore();
  /** The latest recording, which stays here after it ends so that its outcome can be asked for. */
  recording: Recording | null = null;
  private readonly cleared = clearAbandonedScratch();
  private readonly stopWaking = keepFileThreadsAwake();
  private discovered: Promise<Compiler[]> | null = null;

  compilers(lookAgain = false): Promise<Compiler[]> {
    if (lookAgain || !this.discovered) this.discovered = discoverCompilers();
    return this.discovered;
  }

  async inspect(folder: string): Promise<Project> {
    return inspectProject(folder, (await this.compilers()).some(isNative));
  }

  /** Asking every installed compiler what it is takes most of a second, which a named one makes needless. */
  private async compilersFor({ compiler }: RecordSettings, projects: Project[]): Promise<Compiler[]> {
    const [own = null] = projects.every((project): project is ListedProject => project.kind === 'database')
      ? projects.map(({ commands }) => commands[0]?.driver)
      : [];
    const named = await (compiler === null
      ? own && identifyCompiler(own).catch(() => null)
      : identifyCompiler(compiler));
    return named && isNative(named) ? [named] : this.compilers();
  }

  /** Without a destination, the session goes into the library. */
  async record(
    [firstFolder, ...otherFolders]: [string, ...string[]],
    settings: RecordSettings,
    extras: RecordExtras = {},
  ): Promise<Recording> {
    const sides = await sidesOf(basename(await resolveFolder(firstFolder)), settings, extras);
    const inspect = (hasNative: boolean): Promise<Project[]> =>
      Promise.all([firstFolder, ...otherFolders].map((folder) => inspectProject(folder, hasNative)));
    const withNative = await inspect(true);
    const installed = await this.compilersFor(settings, withNative);
    const projects = installed.some(isNative) ? withNative : await inspect(false);
    const names = projects.map(({ name }) => name);
    const repeated = names.find((name, index) => names.indexOf(name) < index);
    if (repeated)
      throw new UserError(
        `Two folders are named ${repeated}, so a session could not tell their files apart.`,
      );

    return this.startNew(sides, projects[0]!.root, (run) => recordProjects(sides, projects, installed, run));
  }

  /** Without `words`, the settings' command runs in a shell and its output is kept for the window. */
  async recordBuild(
    folder: string,
    settings: RecordSettings,
    extras: RecordExtras = {},
    words?: string[],
  ): Promise<Recording> {
    const root = await resolveFolder(folder);
    const project = { ...placeOf(root), kind: 'build' as const };
    const sides = await sidesOf(project.name, settings, extras);
    const command = words ?? inShell(settings.buildCommand);
    return this.startNew(sides, root, (run) =>
      recordBuild(sides, { project, command, hasTerminal: words !== undefined }, run),
    );
  }

  /** Records again those files of a session that hold the function, into a new session. */
  async focus(
    session: string,
    { trust, ...changes }: Pick<RecordSettings, 'focus' | 'level'> & { jobs?: number; trust?: boolean },
    extras: RecordExtras = {},
  ): Promise<Recording> {
    const { projects } = await readSettledManifest(session);
    const options = realOptions(await this.sessions.use(session, (reader) => reader.originals()));
    const functions = await this.sessions.use(session, (reader) => focusedFunctions(reader, changes.focus));
    if (functions.length === 0)
      throw new UserError(
        `The session has no timeline of a function ${changes.focus}. Give its name, such as ns::f, or its symbol.`,
      );
    const { name = '', root = '' } = projects[0] ?? {};
    const jobs = changes.jobs ?? options.jobs;
    const settings = { ...options, ...PLAIN_MEASURING, ...changes, jobs, ...tracingAt(0) };
    const holders = functions.map(({ unit }) => unit);
    const request = { ...(await destinationFor(name, extras)), settings, holders, trust };
    return this.startNew([request], root, (run) =>
      this.sessions.use(session, (reader) => refocus(reader, request, run), { repeatable: false }),
    );
  }

  /** Takes one session, or the base and the new side of an A/B recording. */
  async resume(
    sessions: readonly string[],
    { jobs, ...request }: ResumeRequest & { jobs?: number },
  ): Promise<Recording> {
    refuseRedacted(request.words?.join(' ') ?? '');
    return this.startChange(
      sessions,
      ({ projects, options }) => new Progress('recording', projects[0]?.root ?? '', jobs ?? options.jobs),
      (readers, run) => {
        run.progress.secrets.learn(request.words ?? []);
        return resumeRecording(readers, request, run);
      },
    );
  }

  deepen(session: string, options: DeepenOptions, jobs = defaultSettings().jobs): Promise<Recording> {
    return this.startChange(
      [session],
      ({ projects }) => Object.assign(new Progress('deepening', projects[0]?.root ?? '', jobs), { session }),
      ([reader], run) => deepenSession(reader!, options, run),
    );
  }

  async exportReproducer(session: string, request: ReproducerRequest): Promise<Reproducer> {
    this.refuseWhileMeasuring();
    const write = (reader: SessionReader): Promise<Reproducer> =>
      new Job(this.jobs).run(({ signal }) =>
        inWorkspace(signal, (workspace) => writeReproducer(reader, request, workspace)),
      );
    return this.sessions.use(session, write, { repeatable: false });
  }

  exportReport<T>(
    request: ExportRequest & ComparisonOptions,
    deliver: Deliver<T>,
    abandoned?: AbortSignal,
  ): Promise<T> {
    const signal = AbortSignal.any([this.jobs.signal, ...(abandoned ? [abandoned] : [])]);
    return this.sessions.use(request.session, (reader) => writeExport(reader, request, deliver, signal), {
      repeatable: false,
      base: request.base,
    });
  }

  /** Stops the jobs that are under way, keeping what they have finished. */
  async close(): Promise<void> {
    await Promise.all([this.sql.close(), this.jobs.cancel()]);
    await this.preferences.flush();
    this.sessions.close();
    await this.cleared;
    this.stopWaking();
  }

  /** Starts a recording into new sessions. Those that it is to replace are locked at once, and it says so if one stays. */
  private async startNew(
    sides: SideRequests,
    root: string,
    work: (run: Run) => Promise<void>,
  ): Promise<Recording> {
    const progress = new Progress('recording', root, sides[0].settings.jobs);
    const release = (): void => sides.forEach(({ held }) => held?.release());
    const end = (): void => {
      release();
      for (const { session, held } of sides)
        if (held && session !== progress.session && session !== progress.base)
          progress.warnings.push(`${session} still holds the session that it had.`);
    };
    try {
      for (const side of sides) {
        progress.secrets.learnSettings(side.settings);
        if (side.replace && (await isSession(side.session))) side.held = await lockFolder(side.session);
      }
      const recording = this.start(progress, (run) => work(run).finally(end));
      // Work that gets no scratch never starts.
      void recording.ended.then(release);
      return recording;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Starts work that adds to sessions. They are locked before they are read, and until the work has ended. */
  private async startChange(
    sessions: readonly string[],
    progressOf: (first: Manifest) => Progress,
    work: (readers: SessionReader[], run: Run) => Promise<void>,
  ): Promise<Recording> {
    const withAll = async (readers: SessionReader[], run: Run): Promise<void> => {
      const next = sessions[readers.length];
      if (next)
        return this.sessions.use(next, (one) => withAll([...readers, one], run), { repeatable: false });
      for (const reader of readers) learnOriginals(run.progress.secrets, await reader.originals());
      return work(readers, run);
    };
    const lock = await lockSessions(sessions);
    try {
      const progress = progressOf(await readSettledManifest(sessions[0]!));
      const recording = this.start(progress, (run) => withAll([], run));
      void recording.ended.then(() => lock.release());
      return recording;
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  private start(progress: Progress, work: (run: Run) => Promise<void>): Recording {
    this.refuseWhileMeasuring();
    return (this.recording = new Recording(this.jobs, progress, ({ signal }) =>
      inWorkspace(signal, (workspace) => work({ ...workspace, progress })),
    ));
  }

  refuseWhileMeasuring(): void {
    if ([this.recording, this.investigations.latest].some((job) => job?.status().outcome === null))
      throw new UserError("A recording is already running, and two would disturb each other's times.");
  }
}
