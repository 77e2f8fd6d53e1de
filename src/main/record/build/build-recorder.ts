import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { shorten } from '../../../shared/quantities';
import type { RecordSettings } from '../../../shared/settings';
import { logFileOf } from '../../compile/compile-runner';
import type { ChosenDriver } from '../../compile/compiler-choice';
import { unitKeys } from '../../compile/plan';
import { driverPreparer } from '../../compile/prepared-compilers';
import { readsFileOf } from '../../compile/reads';
import { driverFinder } from '../../compile/stored-commands';
import type { Run } from '../../compile/workspace';
import type { Execution } from '../../platform/execution';
import { displayPath } from '../../platform/files';
import { rawPath } from '../../platform/linux/file-watch';
import { type Answer, type Call, listingFilesIn } from '../../platform/linux/interception';
import { endedChildrenCpuUs } from '../../platform/linux/process-meter';
import type { ProjectIdentity } from '../../project/project';
import { isSelected } from '../../project/source-files';
import { RowBatch } from '../../session/row-batch';
import { sessionPath } from '../../toolchains/compiler-files';
import { usesLto } from '../../toolchains/flag-effects';
import { TOOLCHAINS } from '../../toolchains/registry';
import type { Side } from '../schedule';
import { BuildGraph, type Position } from './build-graph';
import { BuildLanes } from './build-lanes';
import { keepVariablesRead } from './call-environment';
import type { CallSorter, UnitCall } from './call-sorter';
import { endWaiting, type Interval, noteRun, spanOf } from './jobs';
import { MinorSteps } from './minor-steps';
import { describeStep, describeWhole, type OtherStep, type StepRow, storeStep } from './other-steps';
import { marginsOf } from './overheads';
import { Probes } from './probes';
import { ProgramCommands } from './program-commands';
import { type Scope, variablesOf } from './scopes';
import { rewrittenIn } from './step-files';
import { filesOfCall } from './unit-files';
import {
  additionsOf,
  NOT_LLD,
  probeRow,
  storeWatched,
  takeAftermath,
  timersOf,
  wasInterrupted,
} from './watched-unit';

/** Without a folder, as on a full disk, a call is still timed. */
function newFolderIn(scratch: string): string {
  try {
    return mkdtempSync(join(scratch, 'step-'));
  } catch {
    return join(scratch, 'no-folder');
  }
}

/** Makes units of a build's calls while it runs. What the build waits for here is taken off its clock at the end. */
export class BuildRecorder {
  /** Each unit's output, with its digest if it was there when the call ended. */
  readonly outputs = new Map<string, string | null>();
  /** Why calls ran unrecorded. */
  readonly unread = new Set<string>();
  /** The files that steps made from compilers' outputs. */
  readonly rewritten = new Set<string>();
  private readonly lanes = new BuildLanes();
  readonly graph: BuildGraph;
  /** Other steps alone make no session, and a build may ignore that one failed, so they wait for its end. */
  private readonly others: { row: StepRow; execution: Execution }[] = [];
  private readonly probes = new Probes();
  private readonly minorSteps = new MinorSteps();
  private readonly programCommands = new ProgramCommands();
  /** These store the units that may turn out to be probes. */
  private readonly undecided: (() => Promise<void>)[] = [];
  private hasUnits = false;
  /** Passlight's own programs end while a call waits, so all that is added to this later is the build's. */
  private helpersCpuUs = endedChildrenCpuUs();
  private readonly keyOf = unitKeys();
  /** The objects of compilers on stdin or stdout, whose time is in their command's step. */
  readonly piped = new Set<string>();
  private readonly withPipes = new Set<Scope>();
  private readonly isSelected: (file: string) => boolean;
  private readonly identify = driverFinder();
  private readonly prepare = driverPreparer([]);
  private readonly errors: unknown[] = [];

  constructor(
    private readonly project: ProjectIdentity,
    private readonly settings: RecordSettings,
    private readonly sorter: CallSorter,
    private readonly run: Run,
    /** The first use makes the session. */
    private readonly context: () => Promise<Side>,
    /** Which run this is, the number of its next unit, and the keys and outputs that it has from before it was resumed. */
    readonly numbering: {
      run: number;
      nextUnit: number;
      recorded: ReadonlySet<string>;
      outputs: ReadonlyMap<string, number>;
    },
  ) {
    this.isSelected = isSelected(settings, project);
    this.graph = new BuildGraph(project.root, run.scratch, this.lanes, numbering.outputs);
    this.hasUnits = numbering.recorded.size > 0;
  }

  async answer(call: Call): Promise<Answer> {
    const position = this.graph.place(call);
    const onGoingOn = (atUs: number): void => endWaiting(position.job, atUs);
    const answer = await this.decide(call, position);
    this.helpersCpuUs = endedChildrenCpuUs();
    return { ...answer, onGoingOn };
  }

  /** Takes the build's own command, once it has run to its end. */
  addWhole(words: string[], span: Interval): void {
    const { whole } = this.graph;
    whole.command.span = span;
    whole.command.cpuUs = endedChildrenCpuUs() - this.helpersCpuUs;
    this.graph.end(whole);
    this.programCommands.settle(whole);
    this.minorSteps.settle(whole.command.cpuUs);
    this.addStep(whole, describeWhole(words, whole, this.project.root));
  }

  /** Settles when every unit that has ended is stored, at its place in the build. */
  async finish(hasBuildFailed: boolean): Promise<void> {
    if (this.errors.length > 0) throw this.errors[0];
    if (!this.hasUnits) return;
    const side = await this.context();
    this.programCommands.settle(this.graph.whole);
    for (const decide of this.undecided) await decide();
    const { rows, placements } = this.graph.finish();
    for (const { row, execution } of this.others) {
      await storeStep(side, row, execution, placements.get(row.unit)!, hasBuildFailed);
      placements.delete(row.unit);
    }
    if (this.numbering.run === 0) await side.writer.commit(rows);
    const [margins, us] = [new RowBatch(), marginsOf(this.graph.whole)];
    if (us > 0) margins.add('margins', { run: this.numbering.run, us });
    await side.writer.commit(margins.pack());
    await side.writer.moveUnits(placements);
    side.ledger.moveUnits(placements);
  }

  /** A call that cannot be understood runs as it is, and the build goes on. */
  private async decide(call: Call, position: Position): Promise<Answer> {
    const isCommand = position.part === null;
    try {
      const sorted = await this.sorter.sort(call);
      position.job.compiles = 'command' in sorted;
      if (!('command' in sorted) && sorted.compilesInPipe) this.withPipes.add(position.scope);
      let answer: Answer;
      if ('command' in sorted) answer = await this.watch(sorted, call.env, position);
      else if (isCommand && !sorted.isCompilers) answer = this.watchStep(call, sorted, position);
      else answer = sorted;
      return isCommand ? { ...answer, env: { ...answer.env, ...variablesOf(position.scope, call) } } : answer;
    } catch (error) {
      this.unread.add(shorten(messageOf(error), 300));
      return {};
    }
  }

  private watchStep(call: Call, answer: Answer, { scope, job }: Position): Answer {
    scope.lane = this.lanes.take();
    const fileList = join(this.run.scratch, `files-${this.numbering.run}-${randomUUID()}`);
    const onEnd = (execution: Execution | null): void => {
      this.lanes.release(scope);
      if (execution) noteRun(job, execution);
      this.graph.end(scope);
      for (const path of rewrittenIn(fileList)) this.rewritten.add(path);
      this.programCommands.settle(scope, fileList);
      const facts = { scope, fileList, root: this.project.root, flow: this.graph.flow };
      const step = execution && !wasInterrupted(execution) ? describeStep(call, execution, facts) : null;
      if (this.withPipes.has(scope))
        for (const { path } of step?.written ?? []) this.piped.add(rawPath(path).toString());
      const add = step && ((): void => this.minorSteps.take(step, () => this.addStep(scope, step)));
      if (call.parent.role === 'program') return this.programCommands.hold(scope, { fileList, add });
      rmSync(fileList, { force: true });
      add?.();
    };
    const env = { ...answer.env, ...listingFilesIn(fileList) };
    return { ...answer, env, measurement: { logFile: '', additions: {}, isStep: true, onEnd } };
  }

  private addStep(scope: Scope, step: OtherStep): void {
    const { project, numbering } = this;
    const [file = '', output = ''] = [step.name, step.output ?? ''].map((path) =>
      isAbsolute(path) ? displayPath(project.root, path) : path,
    );
    const named = {
      run: numbering.run,
      project: project.name,
      file,
      output,
      command: step.command,
      ...step.naming,
    };
    for (const execution of this.isSelected(file) ? step.stretches : []) {
      const key = this.keyOf(file, output);
      if (numbering.recorded.has(key)) continue;
      const unit = numbering.nextUnit++;
      const { read, listed } = step;
      const files = { read, listed, written: execution === step.stretches.at(-1) ? step.written : [] };
      this.graph.add({ scope, part: null }, unit, execution, files);
      scope.command.units.push({ unit, span: spanOf(execution) });
      this.others.push({ row: { ...named, unit, key }, execution });
    }
  }

  private async watch(call: UnitCall, env: Call['env'], position: Position): Promise<Answer> {
    const { project, settings, run } = this;
    const { kind, command, target, naming, answer } = call;
    const tree = { sourceRoot: project.root, buildRoot: null };
    const [file, output] = [sessionPath(tree, command.source), sessionPath(tree, command.output)];
    if (!this.isSelected(file)) return answer;

    const key = this.keyOf(file, output);
    if (this.numbering.recorded.has(key)) return answer;

    const driver = await this.driverOf(call);
    if ('compiler' in driver)
      command.options.push(
        ...(TOOLCHAINS[driver.compiler.family].keepSymbols?.(driver.compiler, call.flags, env) ?? []),
      );
    const numbers = { unit: this.numbering.nextUnit++, run: this.numbering.run };
    const planned = {
      ...numbers,
      key,
      project,
      kind,
      file,
      output,
      target,
      naming,
      ...tree,
      command,
      driver,
    };
    const folder = newFolderIn(run.scratch);
    const timers = timersOf(planned, call, env, folder, settings);

    const [lane, giveBack] = this.lanes.borrow(position.scope);
    this.hasUnits = true;
    const watched = { planned, call, folder, timers, lane, startUs: run.progress.nowUs };
    const endStep = run.progress.begin({ ...planned, label: naming?.label ?? undefined }, lane);
    const onEnd = async (execution: Execution | null): Promise<void> => {
      giveBack();
      if (execution) noteRun(position.job, execution);
      endStep(
        !execution || wasInterrupted(execution) ? 'cancelled' : execution.failure === null ? 'ok' : 'failed',
      );
      if (call.dependencyFile) await keepVariablesRead(command, call.dependencyFile, env);
      const aftermath = await takeAftermath(watched, execution, run.scratch);
      const isProbe = execution && this.probes.suspect(call, position.job.span[0], execution);
      if (execution && (execution.failure === null || isProbe))
        this.graph.add(
          position,
          planned.unit,
          execution,
          filesOfCall(call, readsFileOf(folder)),
          kind !== 'link',
        );
      if (naming) this.graph.addCodegen(position, planned.unit, readsFileOf(folder));
      if (execution) position.job.units.push({ unit: planned.unit, span: spanOf(execution) });
      this.outputs.set(command.output, aftermath.output?.digest ?? null);
      const store = async (): Promise<void> =>
        storeWatched(await this.context(), watched, execution, aftermath);
      if (isProbe)
        this.undecided.push(async () =>
          isProbe() ? void this.others.push({ row: probeRow(watched), execution }) : store(),
        );
      // Read in the call's own job slot, its timers take no core from a compile that is being timed.
      else await store().catch((error: unknown) => this.errors.push(error));
    };
    return { ...answer, measurement: { logFile: logFileOf(folder), additions: additionsOf(watched), onEnd } };
  }

  private async driverOf({ command, kind }: UnitCall): Promise<ChosenDriver> {
    const driver = command.driver === null ? { problem: NOT_LLD } : await this.identify(command.driver);
    return kind === 'compile' || (kind === 'link' && usesLto(command.options.flat()))
      ? this.prepare(driver)
      : driver;
  }
}
