import { availableParallelism } from 'node:os';
import { epochUs, type Execution } from '../../platform/execution';
import { displayPath } from '../../platform/files';
import { asBytes, rawPath } from '../../platform/linux/file-watch';
import type { Call } from '../../platform/linux/interception';
import { type PackedTable, RowBatch } from '../../session/row-batch';
import { barriersIn } from './barriers';
import { jobsIn, type Placement, placeWithoutWaits } from './build-clock';
import type { BuildLanes } from './build-lanes';
import { BuildTools } from './build-tools';
import { splitByChangedSource } from './changed-sources';
import { codegenWorkIn } from './codegen-work';
import { FileFlow } from './file-flow';
import { forcedUnits, repeatedScopes, scriptedUnits } from './forced-units';
import { type CallJob, jobFrom } from './jobs';
import { overheadsIn } from './overheads';
import { commandsIn, DRIVER_VARIABLE, isTool, type Part, Scope, SCOPE_VARIABLE, sequencesIn } from './scopes';
import type { UnitFiles } from './unit-files';
import { UnitInputs } from './unit-inputs';

/** Where a call stands in its build. The call of a build tool's command has a scope of its own, and no part. */
export interface Position {
  scope: Scope;
  part: Part | null;
  job: CallJob;
}

/** Which command of a build started which, and which files passed between its units. */
export class BuildGraph {
  private readonly scopes = [new Scope(0, jobFrom(epochUs()))];
  private readonly batch = new RowBatch();
  readonly flow: FileFlow;
  private readonly inputs: UnitInputs;
  private readonly tools: BuildTools;
  private cpuUs = 0;

  constructor(
    private readonly root: string,
    scratch: string,
    private readonly lanes: BuildLanes,
    earlierOutputs: ReadonlyMap<string, number>,
  ) {
    this.flow = new FileFlow(
      epochUs(),
      new Map([...earlierOutputs].map(([path, unit]) => [asBytes(path), unit])),
    );
    this.inputs = new UnitInputs(root, this.batch, epochUs());
    this.tools = new BuildTools(scratch);
  }

  /** The scope of the build's own command. */
  get whole(): Scope {
    return this.scopes[0]!;
  }

  place(call: Call): Position {
    const { env, parent, startEpochUs } = call;
    const around = this.scopes[Number(env[SCOPE_VARIABLE])] ?? this.whole;
    const [part, job] = [around.partFor(parent, startEpochUs), jobFrom(startEpochUs)];
    this.inputs.notice(call);
    if (!isTool(parent) && parent.role !== 'root') {
      part.calls.push(job);
      part.driver = env[DRIVER_VARIABLE];
      return { scope: around, part, job };
    }
    const scope = new Scope(this.scopes.length, job, Boolean(env.CARGO));
    this.scopes.push(scope);
    part.scopes.push(scope);
    if (parent.role === 'tool') this.tools.add(around, part, scope, call);
    this.lanes.release(around);
    return { scope, part: null, job };
  }

  /** Takes a command that has ended. */
  end(scope: Scope): void {
    this.tools.end(scope);
  }

  add(
    { scope, part }: Omit<Position, 'job'>,
    unit: number,
    run: Execution,
    { listed, ...files }: UnitFiles,
    isCompile = false,
  ): void {
    const { startEpochUs, wallUs, cpuUs } = run;
    this.cpuUs += cpuUs ?? 0;
    (part ?? scope.partFor(null, startEpochUs)).units.push(unit);
    this.flow.add({ unit, startUs: startEpochUs, endUs: startEpochUs + wallUs, ...files });
    this.inputs.add(
      unit,
      files.read.map(({ path }) => rawPath(path).toString()),
      isCompile,
      listed?.map((path) => rawPath(path).toString()),
    );
  }

  /** Only under Cargo do a crate's threads take job slots. */
  addCodegen({ scope }: Position, unit: number, readsFile: string): void {
    const work = scope.takesMoreSlots && codegenWorkIn(readsFile);
    if (work) this.batch.add('codegen', { unit, us: work.us, shortest_us: work.shortestUs, jobs: work.jobs });
  }

  /** The rows of the whole build and the places of its units, once it has ended. */
  finish(): { rows: PackedTable[]; placements: Map<number, Placement> } {
    const { whole, flow, batch } = this;
    const writtenBy = (unit: number): string[] => flow.writtenBy(unit);
    const rules = this.tools.rules(flow);
    const { sequences, forced } = rules;
    const recipes = splitByChangedSource(rules.recipes, (unit) => this.inputs.compileReads(unit));
    const edges = flow.edges(
      [...sequences, ...barriersIn(whole, rules.withRules), ...sequencesIn(whole)],
      [...commandsIn(whole), ...rules.recipes.flatMap(({ units, isOne }) => (isOne ? [units] : []))],
      recipes,
    );
    for (const { path, afterUs, inCommand, ...ends } of edges)
      batch.add('edges', {
        ...ends,
        file: path && displayPath(this.root, path),
        after_us: afterUs && Math.round(afterUs),
        in_command: inCommand ? Number(inCommand === 'together') : null,
      });

    for (const { units, pool } of recipes)
      for (const unit of pool ? units : []) batch.add('pools', { unit, ...pool });

    const followed = this.inputs.compare({ ...rules, recipes }, edges, writtenBy);
    this.inputs.addUnbuilt(rules.unbuilt);
    const repeated = repeatedScopes(whole, forced);
    for (const unit of forcedUnits(repeated, forced, followed, (one) => writtenBy(one).length > 0))
      batch.add('forced', { unit });
    for (const unit of scriptedUnits(whole)) batch.add('scripted', { unit });
    for (const [unit, { us, outsideUs, everyBuildUs, leadUs }] of overheadsIn(whole, repeated))
      batch.add('overheads', {
        unit,
        us: Math.round(us),
        outside_us: Math.round(outsideUs),
        every_build_us: Math.round(everyBuildUs),
        lead_us: Math.round(leadUs),
      });
    return {
      rows: batch.pack(),
      placements: placeWithoutWaits(jobsIn(whole), edges, this.cpuUs / availableParallelism()),
    };
  }
}
