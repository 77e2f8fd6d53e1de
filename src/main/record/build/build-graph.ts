import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { epochUs, type Execution } from '../../platform/execution';
import { displayPath, pathWithin } from '../../platform/files';
import { asBytes, rawPath } from '../../platform/linux/file-watch';
import type { Call } from '../../platform/linux/interception';
import { type PackedTable, RowBatch } from '../../session/row-batch';
import { barriersIn } from './barriers';
import { jobsIn, type Placement, placeWithoutWaits } from './build-clock';
import type { BuildLanes } from './build-lanes';
import { cargoRules, isBuildScript, type ScriptRun } from './cargo-rules';
import { CmakeTargets } from './cmake-targets';
import { type Edge, FileFlow } from './file-flow';
import { type CallJob, jobFrom } from './jobs';
import { ninjaRules } from './ninja-rules';
import {
  commandsIn,
  DRIVER_VARIABLE,
  type Part,
  type Rules,
  Scope,
  SCOPE_VARIABLE,
  sequencesIn,
} from './scopes';
import type { UnitFiles } from './unit-files';

/** Where a call stands in its build. `isCommand` is true if its scope is its own, as a build tool's command has. */
export interface Position {
  scope: Scope;
  part: Part;
  isCommand: boolean;
  job: CallJob;
}

const SYSTEM_FOLDER = /^\/(usr|lib\w*|etc|proc|sys|dev|run|nix)\//;

/** A build that runs in its build folder has its sources outside it. A compiler's temporary files are gone by now. */
const isSourceElsewhere = (path: string): boolean => !SYSTEM_FOLDER.test(path) && existsSync(path);

/** Which command of a build started which, and which files passed between its units. */
export class BuildGraph {
  private readonly scopes = [new Scope(0, jobFrom(epochUs()))];
  private readonly flow: FileFlow;
  private readonly scriptRuns: ScriptRun[] = [];
  private readonly targets = new CmakeTargets();
  /** Where each build tool ran its first command. */
  private readonly toolFolders = new Map<Part, string>();
  /** What steps other than compiles and links read, which counts unless their rules say otherwise. */
  private readonly readBySteps = new Map<number, string[]>();
  private readonly batch = new RowBatch();

  constructor(
    private readonly root: string,
    private readonly lanes: BuildLanes,
    earlierOutputs: ReadonlyMap<string, number>,
  ) {
    this.flow = new FileFlow(
      epochUs(),
      new Map([...earlierOutputs].map(([path, unit]) => [asBytes(path), unit])),
    );
  }

  /** The scope of the build's own command. */
  get whole(): Scope {
    return this.scopes[0]!;
  }

  place(call: Call): Position {
    const { env, parent, startEpochUs } = call;
    const around = this.scopes[Number(env[SCOPE_VARIABLE])] ?? this.whole;
    const [part, job] = [around.partFor(parent, startEpochUs), jobFrom(startEpochUs)];
    if (parent.role !== 'tool' && parent.role !== 'root') {
      part.calls.push(job);
      part.driver = env[DRIVER_VARIABLE];
      return { scope: around, part, isCommand: false, job };
    }
    const scope = new Scope(this.scopes.length, job, Boolean(env.CARGO));
    this.scopes.push(scope);
    part.scopes.push(scope);
    this.targets.add(part, scope, call);
    if (isBuildScript(call)) this.scriptRuns.push({ scope, env });
    if (parent.role === 'tool' && part.scopes.length === 1) this.toolFolders.set(part, call.directory);
    this.lanes.release(around);
    return { scope, part, isCommand: true, job };
  }

  add(part: Part, unit: number, { startEpochUs, wallUs }: Execution, files: UnitFiles): void {
    part.units.push(unit);
    this.flow.add({ unit, startUs: startEpochUs, endUs: startEpochUs + wallUs, ...files });
    const paths = [...new Set(files.read.map(({ path }) => rawPath(path).toString()))];
    if (part.parent) for (const path of paths) this.addSource(unit, path);
    else this.readBySteps.set(unit, paths);
  }

  private addSource(unit: number, path: string): void {
    if (isAbsolute(path) && (pathWithin(this.root, path) !== null || isSourceElsewhere(path)))
      this.batch.add('sources', { unit, file: displayPath(this.root, path) });
  }

  /** Where a build tool's rules say what runs a step again, no other file does. Such a file's edge only fixes the order. */
  private edgesUnder(rules: readonly Rules[]): Edge[] {
    const inputs = rules.flatMap((own) => own.inputs);
    const closed = new Set(rules.flatMap((own) => own.closed).filter((unit) => this.readBySteps.has(unit)));
    for (const { unit, path, maker } of inputs) if (maker === undefined) this.addSource(unit, path);
    for (const [unit, paths] of this.readBySteps)
      for (const path of closed.has(unit) ? [] : paths) this.addSource(unit, path);
    const sequences = [
      ...rules.flatMap((own) => own.sequences),
      ...barriersIn(this.whole),
      ...sequencesIn(this.whole),
    ];
    const declared = new Set(inputs.map(({ unit, path, maker }) => `${unit} ${maker ?? path}`));
    const isUndeclared = ({ unit, needs, path }: Edge): boolean =>
      closed.has(unit) && !declared.has(`${unit} ${needs}`) && !declared.has(`${unit} ${path}`);
    return this.flow
      .edges(sequences, commandsIn(this.whole), inputs)
      .map((edge) => (isUndeclared(edge) ? { ...edge, path: null } : edge));
  }

  /** The rows of the whole build and the places of its units, once it has ended. */
  finish(): { rows: PackedTable[]; placements: Map<number, Placement> } {
    const writtenBy = (unit: number): string[] => this.flow.writtenBy(unit);
    const edges = this.edgesUnder([
      ...[...this.toolFolders].map(([part, folder]) => ninjaRules(part, folder, writtenBy)),
      ...this.targets.rules(writtenBy),
      cargoRules(this.scriptRuns, this.root),
    ]);
    for (const { path, afterUs, isInCommand, ...ends } of edges)
      this.batch.add('edges', {
        ...ends,
        file: path && displayPath(this.root, path),
        after_us: afterUs && Math.round(afterUs),
        in_command: isInCommand ? 1 : null,
      });
    return { rows: this.batch.pack(), placements: placeWithoutWaits(jobsIn(this.whole), edges) };
  }
}
