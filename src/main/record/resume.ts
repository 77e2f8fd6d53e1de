import { mkdtemp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { UserError } from '../../shared/errors';
import { type Compiler, isWrappedBuild } from '../../shared/manifest';
import type { UnitStatus } from '../../shared/vocabulary';
import type { CostTools } from '../profilers/registry';
import { realOptions } from '../session/originals';
import type { SessionReader } from '../session/session-reader';
import { SessionWriter } from '../session/session-writer';
import { BuildSide } from './build/build-side';
import { chooseCostTools } from './collectors/compiler-cost';
import { isPrecompiledHeader } from '../compile/precompiled-headers';
import type { Run } from '../compile/workspace';
import { compiledUnits, keepUnchanged, Revisit } from './revisit';
import { closeSessions, type Destination } from './session-steps';
import { runStages } from './stages';
import { StepLedger, storedSteps } from './collectors/ledger';
import type { TimedSide } from './timed-runs';
import type { StepContext } from './collectors/step-context';
import type { TimedUnit } from '../compile/unit-job';

export interface ResumeRequest extends Pick<Destination, 'replayLimitUs' | 'compileLimitUs'> {
  installed: readonly Compiler[];
  /** The build command, for a session of a build. */
  words?: string[];
}

interface EndedUnit {
  unit: number;
  run: number;
  project: string;
  key: string;
  output: string;
  status: UnitStatus;
}

/** A session's earlier part, checked against the project as it is now. */
interface Earlier {
  reader: SessionReader;
  revisit: Revisit;
  ended: EndedUnit[];
  timed: TimedUnit[];
}

const RESUMED =
  'The recording was stopped and resumed. The pause is left out of the timeline and of the elapsed time.';

function refuseUnresumable({ folder, manifest }: SessionReader, { words }: ResumeRequest): void {
  const { imported, options, side } = manifest;
  const isBuild = isWrappedBuild(manifest);
  const refusals: [unknown, string][] = [
    [imported, 'it is an import. Import its files again'],
    [options.focus, 'it is a focus. Record it again'],
    [isBuild && (options.repeat > 1 || side), 'its build was to run several times. Record it again'],
    [
      isBuild && !words,
      `it is of a build. Give the command again, as in: --resume -- ${options.buildCommand}`,
    ],
    [!isBuild && words, 'it is not of a build command'],
  ];
  const [, why] = refusals.find(([applies]) => applies) ?? [];
  if (why) throw new UserError(`${folder} cannot be resumed: ${why}.`);
}

/** Two halves of different sources or compilers would make one wrong total. */
async function checkEarlier(reader: SessionReader, { installed }: ResumeRequest, run: Run): Promise<Earlier> {
  const scratch = await mkdtemp(join(run.scratch, 'passlight-'));
  const revisit = await Revisit.start(reader, installed, { ...run, scratch });
  const ended = await reader.all<EndedUnit>(
    `SELECT unit, run, project, key, output, status FROM ${reader.runs}.units WHERE status <> 'cancelled'`,
  );
  const planned = new Map(revisit.planned.map((unit) => [unit.unit, unit]));
  const isSamePlan =
    planned.size === reader.manifest.units.planned &&
    ended.every(({ unit, run: index, key }) => index > 0 || planned.get(unit)?.key === key);
  if (!isWrappedBuild(reader.manifest) && !isSamePlan)
    throw new UserError('The project has other files than it had. Record it again, with --force.');

  const compiled = (await compiledUnits(reader)).filter(({ unit }) => planned.has(unit));
  const timed = await keepUnchanged(compiled, revisit, run);
  if (timed.length < compiled.length)
    throw new UserError(
      'Files that were already recorded have changed. Record the project again, with --force.',
    );
  if (!isWrappedBuild(reader.manifest))
    await revisit.buildHeaders(
      timed.filter(({ command }) => isPrecompiledHeader(command)).map(({ unit }) => planned.get(unit)!),
    );
  return { reader, revisit, ended, timed };
}

async function reopen(
  { reader, revisit }: Earlier,
  request: ResumeRequest,
  costTools: CostTools,
  { progress }: Run,
): Promise<StepContext> {
  const { folder, manifest } = reader;
  const unitsIn = async (table: string): Promise<Set<number>> =>
    new Set(
      (await reader.all<{ unit: number }>(`SELECT DISTINCT unit FROM stored.${table}`)).map(
        ({ unit }) => unit,
      ),
    );
  const measured = {
    counter: await unitsIn('instruction_counts'),
    profiler: await unitsIn('compiler_functions'),
  };
  const ledger = new StepLedger();
  ledger.enter(await storedSteps(reader));

  const writer = await SessionWriter.reopen(reader, progress.secrets);
  progress.savesTo(folder, manifest.side);
  progress.isPartial ||= manifest.units.failed > 0;
  await writer.dropCancelledUnits();
  writer.note({ topic: 'project', text: RESUMED });
  const { runner, headers, inputs } = revisit;
  const { replayLimitUs, compileLimitUs } = request;
  const settings = { ...realOptions(await reader.originals()), jobs: progress.lanes };
  return {
    settings,
    runner,
    headers,
    inputs,
    writer,
    progress,
    ledger,
    replayLimitUs,
    compileLimitUs,
    costTools,
    measured,
  };
}

async function resumeBuild(
  { reader, ended, timed }: Earlier,
  context: StepContext,
  command: string[],
  run: Run,
): Promise<void> {
  const build = { project: reader.manifest.projects[0]!, command, hasTerminal: true };
  const nextUnit = ended.reduce((next, { unit }) => Math.max(next, unit + 1), 0);
  const outputs = ended.map(({ output }) => resolve(build.project.root, output));
  const startMs = Date.parse(reader.manifest.startedAt);
  const earlier = { keys: new Set(ended.map(({ key }) => key)), outputs, startMs, nextUnit, timed };
  await context.writer.commit([], (units) => (units.planned = ended.length));
  const side = await BuildSide.resume(build, context, earlier, run);
  try {
    await side.time(0);
    await side.followUp();
  } finally {
    await side.changedOutputs.markOutOfDate();
  }
}

function timedSide({ revisit, ended, timed }: Earlier, context: StepContext): TimedSide {
  const numbers = (units: readonly EndedUnit[]): Set<number> => new Set(units.map(({ unit }) => unit));
  const failed = numbers(ended.filter(({ status }) => status === 'failed'));
  return { units: revisit.planned, context, earlier: { ended: numbers(ended), failed, timed } };
}

/** Records what a session, or the two sides of an A/B recording, still lack. */
export async function resumeRecording(
  readers: readonly SessionReader[],
  request: ResumeRequest,
  run: Run,
): Promise<void> {
  const { progress, signal } = run;
  for (const reader of readers) refuseUnresumable(reader, request);
  // A kill can come between the replacements of a pair's two sides.
  if (new Set(readers.map(({ manifest }) => manifest.startedAt)).size > 1)
    throw new UserError('The two sides are of different recordings. Record them again, with --force.');
  if (readers.every(({ manifest }) => manifest.state === 'complete')) {
    for (const { folder, manifest } of readers) progress.savesTo(folder, manifest.side);
    progress.warnings.push('The recording is complete already, so nothing was run.');
    progress.buildStatus = 0;
    return;
  }
  const { options, instructionSource, profiler } = readers[0]!.manifest;
  const costTools = await chooseCostTools(options, run);
  if (costTools.counter?.source !== instructionSource || costTools.profiler?.profiler !== profiler)
    throw new UserError(
      'This machine now measures the compiler with another tool than the session did. Record it again.',
    );

  const sides: Earlier[] = [];
  let endUs = 0;
  for (const reader of readers) {
    sides.push(await checkEarlier(reader, request, run));
    const [last] = await reader.all<{ us: number | null }>(
      `SELECT max(start_us + wall_us) AS us FROM ${reader.runs}.units`,
    );
    endUs = Math.max(endUs, last?.us ?? 0);
  }
  signal.throwIfAborted();
  progress.continueFrom(endUs);

  const contexts: StepContext[] = [];
  let isComplete = false;
  try {
    for (const side of sides) contexts.push(await reopen(side, request, costTools, run));
    if (request.words) await resumeBuild(sides[0]!, contexts[0]!, request.words, run);
    else await runStages(sides.map((side, at) => timedSide(side, contexts[at]!)));
    isComplete = true;
  } finally {
    await closeSessions(contexts, isComplete);
  }
}
