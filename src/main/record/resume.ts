import { mkdtemp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { NUM, type RowOf, STR } from '../../shared/columns';
import { UserError } from '../../shared/errors';
import { isWrappedBuild, mustBuildAgain, needsItsBuild } from '../../shared/manifest';
import type { RunnableUnit } from '../compile/unit-job';
import type { Run } from '../compile/workspace';
import { type CostTools, findCostTools } from '../profilers/registry';
import { realOptions } from '../session/originals';
import type { SessionReader } from '../session/session-reader';
import { BuildSide } from './build/build-side';
import type { Limits } from './collectors/collector';
import { compiledUnits, keepUnchanged, Revisit } from './revisit';
import { runCollectors } from './runner';
import type { Side } from './schedule';
import { fillSessions, reopenSession } from './sides';

export interface ResumeRequest extends Limits {
  /** The build command, for a session of a build. */
  words?: string[];
  trust?: boolean;
  /** False where the build's output is for the window. */
  hasTerminal?: boolean;
}

const ENDED = { unit: NUM, run: NUM, key: STR, output: STR };

/** A session's earlier part, checked against the project as it is now. */
interface Earlier {
  reader: SessionReader;
  revisit: Revisit;
  ended: RowOf<typeof ENDED>[];
  timed: RunnableUnit[];
}

const RESUMED =
  'The recording was stopped and resumed. The pause is left out of the timeline and of the elapsed time.';

function refuseUnresumable({ folder, manifest }: SessionReader, { words }: ResumeRequest): void {
  const { imported, options } = manifest;
  const isBuild = isWrappedBuild(manifest);
  const refusals: [unknown, string][] = [
    [imported, 'it is an import. Import its files again'],
    [options.focus, 'it is a focus. Record it again'],
    [mustBuildAgain(manifest), 'its build was to run several times. Record it again'],
    [
      needsItsBuild(manifest) && !words,
      `it is of a build. Give the command again, as in: --resume -- ${options.buildCommand}`,
    ],
    [!isBuild && words, 'it is not of a build command'],
  ];
  const [, why] = refusals.find(([applies]) => applies) ?? [];
  if (why) throw new UserError(`${folder} cannot be resumed: ${why}.`);
}

/** Two halves of different sources or compilers would make one wrong total. */
async function checkEarlier(
  reader: SessionReader,
  { trust = false }: ResumeRequest,
  run: Run,
): Promise<Earlier> {
  const scratch = await mkdtemp(join(run.scratch, 'passlight-'));
  const revisit = await Revisit.start(reader, trust, { ...run, scratch });
  const ended = await reader.select(ENDED, `FROM ${reader.runs}.units WHERE status <> 'cancelled'`);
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
    await revisit.makeProducts(timed.map(({ unit }) => planned.get(unit)!));
  return { reader, revisit, ended, timed };
}

async function reopen(
  { reader, revisit, timed }: Earlier,
  { replayLimitUs, compileLimitUs }: ResumeRequest,
  costTools: CostTools,
  { progress }: Run,
): Promise<Side> {
  const { folder, manifest } = reader;
  const settings = { ...realOptions(await reader.originals()), jobs: progress.lanes };
  const planned = isWrappedBuild(manifest) ? [] : revisit.planned;
  const rest = { settings, progress, costTools, planned, replayLimitUs, compileLimitUs };
  const side = await reopenSession(reader, revisit, timed, rest);
  progress.savesTo(folder, manifest.side);
  progress.isPartial ||= manifest.units.failed > 0;
  await side.writer.dropCancelledUnits();
  if (!isWrappedBuild(manifest) || needsItsBuild(manifest))
    side.writer.note({ topic: 'project', text: RESUMED, saysResumed: true });
  return side;
}

async function resumeBuild(
  { reader, ended }: Earlier,
  context: Side,
  { words: command = [], hasTerminal = true }: ResumeRequest,
  run: Run,
): Promise<void> {
  const build = { project: reader.manifest.projects[0]!, command, hasTerminal };
  const nextUnit = ended.reduce((next, { unit }) => Math.max(next, unit + 1), 0);
  const outputs = new Map(ended.map(({ unit, output }) => [resolve(build.project.root, output), unit]));
  const startMs = Date.parse(reader.manifest.startedAt);
  const earlier = { keys: new Set(ended.map(({ key }) => key)), outputs, startMs, nextUnit };
  await context.writer.commit([], (units) => (units.planned = ended.length));
  const side = await BuildSide.resume(build, context, earlier, run);
  try {
    await side.time(0);
    await side.followUp();
  } finally {
    await side.changedOutputs.markOutOfDate();
  }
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
  const costTools = await findCostTools(options, run.scratch, progress.warnings);
  if (costTools.counter?.source !== instructionSource || costTools.profiler?.profiler !== profiler)
    throw new UserError(
      'This machine now measures the compiler with another tool than the session did. Record it again.',
    );

  const sides: Earlier[] = [];
  let endUs = 0;
  for (const reader of readers) {
    sides.push(await checkEarlier(reader, request, run));
    const sql = `SELECT coalesce(max(start_us + wall_us), 0) AS us FROM ${reader.runs}.units`;
    endUs = Math.max(endUs, (await reader.selectOne({ us: NUM }, sql)).us);
  }
  signal.throwIfAborted();
  progress.continueFrom(endUs);

  const runsBuild = needsItsBuild(readers[0]!.manifest);
  if (request.words && !runsBuild) progress.buildStatus = 0;
  await fillSessions(
    sides.map((side) => () => reopen(side, request, costTools, run)),
    (opened) => (runsBuild ? resumeBuild(sides[0]!, opened[0]!, request, run) : runCollectors(opened)),
  );
}
