import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { join as joinWords } from 'shlex';
import { NUM, type RowOf, STR, STR_NULL } from '../../shared/columns';
import { messageOf, UserError } from '../../shared/errors';
import { isWrappedBuild } from '../../shared/manifest';
import { holdsRedacted } from '../../shared/redaction/secrets';
import { checkInputs, compileAgain } from '../compile/compile-again';
import type { CompileRunner } from '../compile/compile-runner';
import { INPUT, Inputs } from '../compile/inputs';
import { compilersIn, type PlannedUnit } from '../compile/plan';
import { planAgain } from '../compile/plan-again';
import { preparedUnits } from '../compile/prepared-compilers';
import { CompileGraph, makesCode, Products } from '../compile/products';
import { describeChange, type TimedReads } from '../compile/reads';
import { refuseImported } from '../compile/stored-commands';
import { type CompileContext, type RunnableUnit, storedCall } from '../compile/unit-job';
import { createRunner, type Run, type Workspace } from '../compile/workspace';
import { runOnLanes } from '../jobs/lanes';
import { splitWords } from '../project/words';
import { callSchema, LEFT_OUT } from '../session/originals';
import type { SessionReader } from '../session/session-reader';
import { timedJob } from './collectors/timers';
import { asInProject } from './collectors/unit-store';

const NAMES = { project: STR, key: STR, file: STR, compiler: STR_NULL, command: STR };
const STORED_UNIT = { unit: NUM, ...NAMES, lastStartUs: NUM, wallUs: NUM };
type StoredUnit = RowOf<typeof STORED_UNIT>;

/** As a multiple of a compile. */
const CHECK_COST = 0.05;

/** Their commands are the real ones, with their secrets. */
export async function compiledUnits(reader: SessionReader): Promise<StoredUnit[]> {
  refuseImported(reader);
  const { commands } = await reader.originals();
  const sql = `
    SELECT unit, project, key, file, compiler, command, wall_us AS wallUs,
      max(start_us + coalesce(delay_us, 0)) OVER (PARTITION BY project, key) AS lastStartUs
    FROM ${reader.runs}.units LEFT JOIN ${reader.runs}.delays USING (unit) WHERE status = 'ok' QUALIFY run = 0 ORDER BY unit`;
  const units = await reader.select(STORED_UNIT, sql);
  return units.map((stored) => ({ ...stored, command: commands.get(stored.unit) ?? stored.command }));
}

/** A command's words before its source, without those that Passlight adds. */
const optionsIn = (command: string): string[] =>
  splitWords(command, 'the command')
    .slice(0, -3)
    .filter((word) => !/^-ftime-|^-fplugin=.*\/passlight\.so$|^-fmacro-prefix-map=.*\/copy\/=\/$/.test(word));

/** A session's projects, planned again so that its files can be compiled exactly as they were. */
export class Revisit implements CompileContext {
  readonly products: Products;
  private readonly unitsByKey: Map<string, PlannedUnit>;
  private readonly graph: CompileGraph<PlannedUnit>;
  private readonly made = new Map<PlannedUnit, Promise<void>>();

  private constructor(
    private readonly reader: SessionReader,
    readonly planned: readonly PlannedUnit[],
    readonly runner: CompileRunner,
    readonly inputs: Inputs,
  ) {
    this.products = new Products(runner.scratch);
    this.unitsByKey = new Map(planned.map((unit) => [`${unit.project.name}/${unit.key}`, unit]));
    // What a build's compiles made for each other is where it left it.
    this.graph = new CompileGraph(isWrappedBuild(reader.manifest) ? [] : planned);
  }

  static async start(reader: SessionReader, isTrusted: boolean, workspace: Workspace): Promise<Revisit> {
    const plan = await planAgain(reader, isTrusted, workspace);
    const inputs = new Inputs(workspace.scratch, await reader.select(INPUT, 'FROM stored.inputs'));
    const runner = await createRunner(workspace, [...plan.installed, ...compilersIn(plan.units)]);
    return new Revisit(reader, await preparedUnits(plan), runner, inputs);
  }

  /** Throws, with the cause, unless the compiler, the command and every file that it reads are as recorded. */
  async unchanged(stored: StoredUnit): Promise<RunnableUnit> {
    const planned = this.unitsByKey.get(`${stored.project}/${stored.key}`);
    if (!planned) throw new UserError('The project no longer compiles this file.');
    const unit = { ...runnable(planned), unit: stored.unit };
    const { label } = unit.driver.compiler;
    if (label !== stored.compiler)
      throw new UserError(`It was recorded with ${stored.compiler}, and the compiler is now ${label}.`);

    await this.makeProducts(this.graph.needsOf(planned).map(({ maker }) => maker));
    if (!(await this.hasSameCommand(unit, stored)))
      throw new UserError(
        holdsRedacted(stored.command)
          ? `Its compile command ${LEFT_OUT}`
          : 'Its compile command has changed since the recording.',
      );
    const timedReads = await this.checkInputs(unit, stored);
    return { ...unit, timedReads };
  }

  private async hasSameCommand(unit: RunnableUnit, stored: StoredUnit): Promise<boolean> {
    const [{ reader }, { scratch }] = [this, this.runner];
    if (isWrappedBuild(reader.manifest)) return true;
    const call = (await reader.originals()).calls.get(stored.unit);
    if (call) return isDeepStrictEqual(call, callSchema.parse(JSON.parse(storedCall(unit))));
    // All that is known is the command as it is shown, in which a path in scratch had another start.
    const { command } = timedJob(this, unit, reader.manifest.options, scratch, {
      output: join(scratch, 'unit.o'),
      flags: [],
    });
    const [now, then] = [optionsIn(asInProject(unit, joinWords(command))), optionsIn(stored.command)];
    const isSame = (word: string, at: number): boolean =>
      word.includes(scratch) ? basename(word) === basename(then[at]!) : word === then[at];
    return now.length === then.length && now.every(isSame);
  }

  /** Compiles again those of the units that make something for others, each once. */
  async makeProducts(units: readonly PlannedUnit[]): Promise<void> {
    for (const maker of this.graph
      .withNeeds(units)
      .filter(({ command }) => !makesCode(command) || command.moduleOutput)) {
      if (!this.made.has(maker)) this.made.set(maker, this.makeProduct(runnable(maker)));
      await this.made.get(maker);
    }
  }

  private async makeProduct(maker: RunnableUnit): Promise<void> {
    const unit = { ...maker, timedReads: await this.checkInputs(maker) };
    await this.runner.inFolder(async (folder) =>
      compileAgain(this, unit, folder, await this.products.placeOutputs(maker.command, folder)),
    );
  }

  /** Throws unless the unit's inputs are as they were timed, and gives them for later compiles to be held to. */
  private async checkInputs(unit: RunnableUnit, stored?: StoredUnit): Promise<TimedReads> {
    const { reader } = this;
    const isBuild = isWrappedBuild(reader.manifest);
    // A build writes some of its own inputs, so there a unit's own start is what counts.
    const startMs = Date.parse(reader.manifest.startedAt) + (isBuild ? (stored?.lastStartUs ?? 0) / 1000 : 0);
    const own = { project: unit.project.name, key: unit.key };
    const rowsOf = (table: string): string =>
      `${reader.runs}.${table} WHERE unit IN (SELECT unit FROM ${reader.runs}.units WHERE project = $project AND key = $key)`;
    const sql = `SELECT path, arg_max(fingerprint, unit) AS fingerprint FROM ${rowsOf('reads')} GROUP BY path ORDER BY path`;
    const timedReads = { reads: await reader.select({ path: STR, fingerprint: STR }, sql, own), startMs };
    const change = await describeChange(unit, timedReads);
    if (change) throw new UserError(change);
    if (unit.kind === 'link') return timedReads;

    return this.runner.inFolder(async (folder) => {
      const wasWatched = timedReads.reads.length > 0;
      const held = wasWatched ? { ...unit, timedReads } : unit;
      const reads = await checkInputs(this, held, folder).catch((error: unknown) => {
        throw error instanceof UserError
          ? error
          : new UserError(`It no longer compiles: ${messageOf(error)}`);
      });
      if (wasWatched) return timedReads;
      // In a build, another unit's digest may be of a later version of the file.
      const trustsDigests =
        !isBuild || (await reader.select({}, `FROM ${rowsOf('dependencies')}`, own)).length > 0;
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
): Promise<RunnableUnit[]> {
  const units: RunnableUnit[] = [];
  progress.stage = 'checking';
  for (const { command } of revisit.planned) progress.secrets.learnCall(command);
  progress.knowTimes(stored);
  progress.expect('checking', stored, CHECK_COST);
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
