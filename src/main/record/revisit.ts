import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { messageOf, UserError } from '../../shared/errors';
import type { Compiler, Manifest } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import { splitWords } from '../project/options';
import { inspectProject } from '../project/project';
import type { SessionReader } from '../session/session-reader';
import { CompileRunner } from './compile-runner';
import { hostCompilers, isNative } from './compiler-choice';
import { dependencyFlags, type Input, Inputs } from './inputs';
import { type PlannedUnit, planRecording } from './plan';
import { isPrecompiledHeader, PrecompiledHeaders, usesHeader } from './precompiled-headers';
import { withPreparedCompilers } from './prepared-compilers';
import type { Workspace } from './recording';
import { asInProject, timedJob } from './timed-compile';
import { compileAgain, type CompileContext, type RunnableUnit, type TimedUnit } from './unit-steps';

export interface StoredUnit {
  unit: number;
  project: string;
  key: string;
  file: string;
  compiler: string;
  command: string;
  wallUs: number;
  optimizerUs: number;
}

export const compiledUnits = (reader: SessionReader): Promise<StoredUnit[]> =>
  reader.all(`
    SELECT unit, project, key, file, compiler, command, wall_us AS wallUs, coalesce(dur_us, 0) AS optimizerUs
    FROM units LEFT JOIN (FROM stored.unit_phases WHERE phase = 'optimizer') USING (unit)
    WHERE status = 'ok' ORDER BY unit`);

/** A compiler may have been named relative to the folder in which the recording ran. */
const recordedSettings = ({ options, compilers }: Manifest): RecordSettings => ({
  ...options,
  compiler: options.compiler && (compilers[0]?.path ?? null),
});

/** A command without what differs from run to run: its scratch folders, and how its timers were got. */
const essenceOf = (command: string): string =>
  splitWords(command, 'the command')
    .filter((word) => !/^-ftime-|^-fplugin=.*\/passlight\.so$/.test(word))
    .map((word) => word.replace(/[^=]*\/passlight-\w{6}(\/(step-\w{6}|header-\d+))?(?=\/|$)/g, ''))
    .join('\n');

/** A session's projects, planned again so that its files can be compiled exactly as they were. */
export class Revisit implements CompileContext {
  readonly headers: PrecompiledHeaders;
  private readonly unitsByKey: Map<string, PlannedUnit>;
  private readonly plannedHeaders: PlannedUnit[];
  private readonly builtHeaders = new Map<PlannedUnit, Promise<void>>();

  private constructor(
    private readonly manifest: Manifest,
    planned: readonly PlannedUnit[],
    readonly runner: CompileRunner,
    readonly inputs: Inputs,
    private readonly scratch: string,
  ) {
    this.headers = new PrecompiledHeaders(scratch);
    this.unitsByKey = new Map(planned.map((unit) => [`${unit.project.name}/${unit.key}`, unit]));
    this.plannedHeaders = planned.filter(({ command }) => isPrecompiledHeader(command));
  }

  static async start(
    reader: SessionReader,
    installed: readonly Compiler[],
    workspace: Workspace,
  ): Promise<Revisit> {
    const { manifest } = reader;
    const { scratch, workers, signal } = workspace;
    const inputs = new Inputs(scratch, await reader.all<Input>('FROM stored.inputs'));
    const projects = await Promise.all(
      manifest.projects.map(({ root }) => inspectProject(root, installed.some(isNative))),
    );
    const { units } = await planRecording(projects, recordedSettings(manifest), installed, scratch, signal);
    const runner = new CompileRunner(
      await workspace.createMeter(hostCompilers(installed)),
      workers,
      scratch,
      signal,
    );
    return new Revisit(manifest, await withPreparedCompilers(units, installed), runner, inputs, scratch);
  }

  /** Throws, with the cause, unless the compiler, the command and every file that it reads are as recorded. */
  async unchanged(stored: StoredUnit): Promise<TimedUnit> {
    const planned = this.unitsByKey.get(`${stored.project}/${stored.key}`);
    if (!planned) throw new UserError('The project no longer compiles this file.');
    const unit = { ...runnable(planned), unit: stored.unit };
    const { label } = unit.driver.compiler;
    if (label !== stored.compiler)
      throw new UserError(`It was recorded with ${stored.compiler}, and the compiler is now ${label}.`);

    for (const header of this.plannedHeaders) {
      if (!usesHeader(unit.command, header.command)) continue;
      if (!this.builtHeaders.has(header)) this.builtHeaders.set(header, this.buildHeader(runnable(header)));
      await this.builtHeaders.get(header);
    }
    const { command } = timedJob(
      this,
      unit,
      this.manifest.options,
      this.scratch,
      join(this.scratch, 'unit.o'),
    );
    if (essenceOf(asInProject(unit, joinWords(command))) !== essenceOf(stored.command))
      throw new UserError('Its compile command has changed since the recording.');
    await this.checkInputs(unit);
    return { ...unit, wallUs: stored.wallUs, optimizerUs: stored.optimizerUs, cpuUs: null };
  }

  private async buildHeader(header: RunnableUnit): Promise<void> {
    await this.checkInputs(header);
    const output = await this.headers.reserveOutput(header.command);
    await this.runner.inFolder((folder) => compileAgain(this, header, folder, { output, flags: [] }));
  }

  private checkInputs(unit: RunnableUnit): Promise<void> {
    return this.runner.inFolder(async (folder) => {
      const listing = { output: join(folder, 'unit.i'), flags: ['-w', ...dependencyFlags('-M', folder)] };
      await compileAgain(this, unit, folder, listing).catch((error: unknown) => {
        throw new UserError(`It no longer compiles: ${messageOf(error)}`);
      });
      const changed = await this.inputs.firstChanged(unit, folder, Date.parse(this.manifest.startedAt));
      if (changed !== null) throw new UserError(`${changed} has changed since the recording.`);
    });
  }
}

function runnable(planned: PlannedUnit): RunnableUnit {
  const { driver } = planned;
  if ('problem' in driver) throw new UserError(driver.problem);
  return { ...planned, driver };
}
