import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { messageOf, UserError } from '../../shared/errors';
import { type Compiler, isImported, isWrappedBuild, type Manifest } from '../../shared/manifest';
import { holdsRedacted } from '../../shared/redaction/secrets';
import type { RecordSettings } from '../../shared/settings';
import { splitWords } from '../project/options';
import { inspectProject } from '../project/project';
import { LEFT_OUT, realOptions } from '../session/originals';
import type { SessionReader } from '../session/session-reader';
import { planFromSession } from '../compile/stored-commands';
import { checkInputs, compileAgain } from '../compile/compile-again';
import { CompileRunner } from '../compile/compile-runner';
import { hostCompilers, isNative } from '../compile/compiler-choice';
import { type Input, Inputs } from '../compile/inputs';
import { runOnLanes } from '../jobs/lanes';
import { type PlannedUnit, planRecording } from '../compile/plan';
import { isPrecompiledHeader, PrecompiledHeaders, usesHeader } from '../compile/precompiled-headers';
import { withPreparedCompilers } from '../compile/prepared-compilers';
import { describeChange, type Read, type TimedReads } from '../compile/reads';
import type { Run, Workspace } from '../compile/workspace';
import { timedJob } from './collectors/timed-compile';
import type { CompileContext, RunnableUnit, TimedUnit } from '../compile/unit-job';
import { asInProject } from './collectors/unit-store';

export interface StoredUnit {
  unit: number;
  project: string;
  key: string;
  file: string;
  compiler: string;
  command: string;
  startUs: number;
  wallUs: number;
  optimizerUs: number;
}

/** Their commands are the real ones, with their secrets. */
export async function compiledUnits(reader: SessionReader): Promise<StoredUnit[]> {
  const { commands } = await reader.originals();
  const units = await reader.all<StoredUnit>(`
    SELECT unit, project, key, file, compiler, command, start_us AS startUs, wall_us AS wallUs, coalesce(dur_us, 0) AS optimizerUs
    FROM units LEFT JOIN (FROM stored.unit_phases WHERE phase = 'optimizer') USING (unit)
    WHERE status = 'ok' ORDER BY unit`);
  return units.map((stored) => ({ ...stored, command: commands.get(stored.unit) ?? stored.command }));
}

/** A compiler may have been named relative to the folder in which the recording ran. */
const recordedSettings = ({ compilers }: Manifest, options: RecordSettings): RecordSettings => ({
  ...options,
  compiler: options.compiler && (compilers[0]?.path ?? null),
});

/** A command without what differs from run to run: its scratch folders, its source's spelling, and how its timers were got. */
const essenceOf = (command: string): string =>
  splitWords(command, 'the command')
    .filter((_, at, words) => words[at + 1] !== '-o')
    .filter((word) => !/^-ftime-|^-fplugin=.*\/passlight\.so$|^-fmacro-prefix-map=.*\/copy\/=\/$/.test(word))
    .map((word) => word.replace(/[^=]*\/passlight-\w{6}(\/(step-\w{6}|header-\d+))?(?=\/|$)/g, ''))
    .join('\n');

/** The units that a session's projects have now or, for a wrapped build, those that it had. */
export async function planAgain(
  reader: SessionReader,
  installed: readonly Compiler[],
  { scratch, signal }: Workspace,
): Promise<PlannedUnit[]> {
  const { manifest } = reader;
  if (isImported(manifest))
    throw new UserError('An imported session has no command to run again. Record its project.');
  if (isWrappedBuild(manifest)) return planFromSession(reader);
  const settings = recordedSettings(manifest, realOptions(await reader.originals()));
  const projects = await Promise.all(
    manifest.projects.map(({ root }) => inspectProject(root, installed.some(isNative))),
  );
  return (await planRecording(projects, settings, installed, scratch, signal)).units;
}

/** A session's projects, planned again so that its files can be compiled exactly as they were. */
export class Revisit implements CompileContext {
  readonly headers: PrecompiledHeaders;
  private readonly unitsByKey: Map<string, PlannedUnit>;
  private readonly plannedHeaders: PlannedUnit[];
  private readonly builtHeaders = new Map<PlannedUnit, Promise<void>>();

  private constructor(
    private readonly reader: SessionReader,
    readonly planned: readonly PlannedUnit[],
    readonly runner: CompileRunner,
    readonly inputs: Inputs,
    private readonly scratch: string,
  ) {
    this.headers = new PrecompiledHeaders(scratch);
    this.unitsByKey = new Map(planned.map((unit) => [`${unit.project.name}/${unit.key}`, unit]));
    // A build's precompiled headers are where it left them.
    this.plannedHeaders = isWrappedBuild(reader.manifest)
      ? []
      : planned.filter(({ command }) => isPrecompiledHeader(command));
  }

  static async start(
    reader: SessionReader,
    installed: readonly Compiler[],
    workspace: Workspace,
  ): Promise<Revisit> {
    const { scratch, workers, signal } = workspace;
    const inputs = new Inputs(scratch, await reader.all<Input>('FROM stored.inputs'));
    const units = await planAgain(reader, installed, workspace);
    const runner = new CompileRunner(
      await workspace.createMeter(hostCompilers(installed)),
      workers,
      scratch,
      signal,
    );
    return new Revisit(reader, await withPreparedCompilers(units, installed), runner, inputs, scratch);
  }

  /** Throws, with the cause, unless the compiler, the command and every file that it reads are as recorded. */
  async unchanged(stored: StoredUnit): Promise<TimedUnit> {
    const planned = this.unitsByKey.get(`${stored.project}/${stored.key}`);
    if (!planned) throw new UserError('The project no longer compiles this file.');
    const unit = { ...runnable(planned), unit: stored.unit };
    const { label } = unit.driver.compiler;
    if (label !== stored.compiler)
      throw new UserError(`It was recorded with ${stored.compiler}, and the compiler is now ${label}.`);

    await this.buildHeaders(this.plannedHeaders.filter((header) => usesHeader(unit.command, header.command)));
    const { command } = timedJob(
      this,
      unit,
      this.reader.manifest.options,
      this.scratch,
      join(this.scratch, 'unit.o'),
    );
    if (
      !isWrappedBuild(this.reader.manifest) &&
      essenceOf(asInProject(unit, joinWords(command))) !== essenceOf(stored.command)
    )
      throw new UserError(
        holdsRedacted(stored.command)
          ? `Its compile command ${LEFT_OUT}`
          : 'Its compile command has changed since the recording.',
      );
    const timedReads = await this.checkInputs(unit, stored);
    return { ...unit, timedReads, wallUs: stored.wallUs, optimizerUs: stored.optimizerUs, cpuUs: null };
  }

  async buildHeaders(headers: readonly PlannedUnit[]): Promise<void> {
    for (const header of headers) {
      if (!this.builtHeaders.has(header)) this.builtHeaders.set(header, this.buildHeader(runnable(header)));
      await this.builtHeaders.get(header);
    }
  }

  private async buildHeader(header: RunnableUnit): Promise<void> {
    const unit = { ...header, timedReads: await this.checkInputs(header) };
    const output = await this.headers.reserveOutput(header.command);
    await this.runner.inFolder((folder) => compileAgain(this, unit, folder, { output, flags: [] }));
  }

  /** Throws unless the unit's inputs are as they were timed, and gives them for later compiles to be held to. */
  private async checkInputs(unit: RunnableUnit, stored?: StoredUnit): Promise<TimedReads> {
    const { reader } = this;
    const isBuild = isWrappedBuild(reader.manifest);
    // A build writes some of its own inputs, so there a unit's own start is what counts.
    const startMs = Date.parse(reader.manifest.startedAt) + (isBuild ? (stored?.startUs ?? 0) / 1000 : 0);
    const rowsIn = <T>(table: string): Promise<T[]> =>
      reader.all(
        `SELECT * EXCLUDE (unit) FROM ${table} WHERE unit IN (SELECT unit FROM units WHERE project = $project AND key = $key)`,
        { project: unit.project.name, key: unit.key },
      );
    const timedReads = { reads: await rowsIn<Read>('stored.reads'), startMs };
    const change = await describeChange(unit, timedReads);
    if (change) throw new UserError(change);
    if (unit.kind === 'link') return timedReads;

    return this.runner.inFolder(async (folder) => {
      const wasWatched = timedReads.reads.length > 0;
      const reads = await checkInputs(this, wasWatched ? { ...unit, timedReads } : unit, folder).catch(
        (error: unknown) => {
          throw error instanceof UserError
            ? error
            : new UserError(`It no longer compiles: ${messageOf(error)}`);
        },
      );
      if (wasWatched) return timedReads;
      // In a build, another unit's digest may be of a later version of the file.
      const trustsDigests = !isBuild || (await rowsIn('dependencies')).length > 0;
      const changed = await this.inputs.firstChanged(unit, folder, startMs, trustsDigests);
      if (changed !== null) throw new UserError(`${changed} has changed since the recording.`);
      return { reads, startMs };
    });
  }
}

function runnable(planned: PlannedUnit): RunnableUnit {
  const { driver } = planned;
  if ('problem' in driver) throw new UserError(driver.problem);
  return { ...planned, driver };
}

/** Each unit that has changed is a failure of the run, with its cause. */
export async function keepUnchanged(
  stored: readonly StoredUnit[],
  revisit: Revisit,
  { progress, signal }: Run,
): Promise<TimedUnit[]> {
  const units: TimedUnit[] = [];
  progress.stage = 'checking';
  for (const { command } of revisit.planned) progress.secrets.learnCall(command);
  progress.knowTimes(stored);
  progress.expect('checking', stored);
  await runOnLanes(stored, progress.lanes, signal, async (unit, lane) => {
    const end = progress.begin(unit, lane);
    try {
      units.push(await revisit.unchanged(unit));
      end('followUp');
    } catch (error) {
      signal.throwIfAborted();
      progress.fail({ file: unit.file, message: messageOf(error) });
      end('failed');
    }
  });
  return units;
}
