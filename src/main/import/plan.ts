import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../../shared/errors';
import type { Note } from '../../shared/manifest';
import type { ActionLog } from '../formats/build-actions';
import { runOnLanes } from '../jobs/lanes';
import { displayPath, pathWithin } from '../platform/files';
import type { Account } from './account';
import { stepsOfActions, traceFinder } from './action-steps';
import { type InputFile, type Inputs, isSideFile, LINK_TRACE_ENDING, stemOf } from './inputs';
import type { Lanes } from './lanes';
import { type BuildStep, stepsOf } from './ninja-build';
import { buildOfLog, graphFilesIn, linkSteps } from './ninja-graph';
import type { Survey } from './readers/survey';
import type { Workspace } from './workspace';

/** The files that are read together, because they may be of one compile. */
export interface Job {
  files: InputFile[];
  bytes: number;
  step: BuildStep | null;
  epochUs: number | null;
}

export interface Plan {
  jobs: Job[];
  steps: BuildStep[];
  /** The Unix time of the earliest trace that is no step of a build. */
  zeroEpochUs: number | null;
  notes: Note[];
}

const MOST_FILES_PER_SURVEY = 100;

const BESIDE_OBJECT = ['.json', '.su', '.opt.yaml', '.stats'];

const NO_STEP = 'in the build folder, but beside no output that the Ninja log lists';

/** Looks at every file, finds the Ninja logs and the traces of their steps, and puts the work in order of time. */
export async function planImport(
  { files, root }: Inputs,
  { lanes, account, threads }: { lanes: Lanes; account: Account; threads: number },
  { workers, scratch, signal }: Workspace,
): Promise<Plan> {
  const surveys = new Map<InputFile, Survey>();
  const perTask = Math.min(MOST_FILES_PER_SURVEY, Math.ceil(files.length / threads));
  const tasks = files.flatMap((_, at) => (at % perTask === 0 ? [files.slice(at, at + perTask)] : []));
  await runOnLanes(tasks, threads, signal, async (some) => {
    const found = await workers.run('surveyFiles', { files: some.map(({ path }) => path), scratch }, signal);
    some.forEach((file, at) => surveys.set(file, found[at]!));
  });

  const byStem = new Map<string, Job>();
  const logs = files.filter((file) => surveys.get(file)!.ninja);
  const graphFiles = new Set(logs.flatMap(({ path }) => graphFilesIn(dirname(path))));
  const actionLogs: [InputFile, ActionLog][] = [];
  for (const file of files.filter(({ path }) => !graphFiles.has(path))) {
    const { damage, skips, bytes, ninja, actions, epochUs } = surveys.get(file)!;
    account.damaged(file.name, damage);
    for (const reason of skips) account.skipped(file.name, reason, file.isNamed);
    if (actions) actionLogs.push([file, actions]);
    if (ninja || actions || damage.length + skips.length > 0) continue;
    const job = byStem.get(stemOf(file.path)) ?? { files: [], bytes: 0, step: null, epochUs: null };
    job.files.push(file);
    job.bytes += bytes;
    job.epochUs ??= epochUs;
    byStem.set(stemOf(file.path), job);
  }

  const plan: Plan = { jobs: [], steps: [], zeroEpochUs: null, notes: [] };
  const given = new Set(files.map(({ path }) => path));
  const outputs = new Set<string>();
  /** The step takes the files that have this stem, whether or not they were asked for. */
  const addStep = (step: BuildStep, stem: string | undefined): void => {
    plan.steps.push(step);
    if (stem === undefined) return;
    const beside = step.kind === 'compile' ? BESIDE_OBJECT.map((ending) => stem + ending) : [stem];
    const unasked = beside
      .flatMap((path) => [path, `${path}.gz`])
      .filter((path) => !given.has(path) && existsSync(path));
    for (const path of unasked) given.add(path);
    const own = [
      ...(byStem.get(stem)?.files ?? []),
      ...unasked.map((path) => ({ path, name: displayPath(root, path), isNamed: false })),
    ];
    const bytes = unasked.reduce((sum, path) => sum + statSync(path).size, byStem.get(stem)?.bytes ?? 0);
    byStem.delete(stem);
    if (own.length > 0) plan.jobs.push({ files: own, bytes, step, epochUs: null });
  };
  for (const log of logs) {
    const { steps, notes } = stepsOf(surveys.get(log)!.ninja!, log.name, lanes);
    if (steps.length === 0) account.skipped(log.name, 'a Ninja log with no steps', log.isNamed);
    else account.read(log.name, 'ninja');
    plan.notes.push(...notes);
    let folder = dirname(log.path);
    try {
      const build = steps.length > 0 ? buildOfLog(folder) : undefined;
      if (build) {
        linkSteps(steps, build, root);
        for (const path of graphFilesIn(folder)) account.read(displayPath(root, path), 'ninja');
        folder = build.folder;
      }
    } catch (error) {
      plan.notes.push({
        topic: 'project',
        text: `Which step needs which is not known, since the files beside ${log.name} cannot be read: ${messageOf(error)}`,
      });
    }
    for (const step of steps) {
      const output = resolve(folder, step.output);
      outputs.add(output);
      addStep(step, step.kind === 'compile' ? stemOf(output) : output + LINK_TRACE_ENDING);
    }
  }

  const stemFor = traceFinder(byStem.keys());
  for (const [{ name, isNamed }, { format, actions }] of actionLogs) {
    if (actions.length > 0) account.read(name, format);
    else account.skipped(name, "a build tool's record with no steps", isNamed && actionLogs.length === 1);
  }
  for (const step of stepsOfActions(actionLogs, outputs, root, lanes))
    addStep(step, step.kind === 'compile' ? stemFor(step) : undefined);

  // Such as the traces of CMake's trial compiles, and of files that are no longer built.
  const isLeftOver = ({ files: own, epochUs }: Job): boolean =>
    own.every(({ isNamed }) => !isNamed) &&
    own.some(
      ({ path }) =>
        isSideFile(path) &&
        (epochUs !== null || !path.endsWith('.json')) &&
        logs.some((log) => pathWithin(dirname(log.path), path) !== null),
    );
  const others = [...byStem.values()].sort((a, b) => (a.epochUs ?? Infinity) - (b.epochUs ?? Infinity) || 0);
  for (const job of others) {
    if (isLeftOver(job))
      for (const { name } of job.files.filter(({ path }) => isSideFile(path))) account.skipped(name, NO_STEP);
    else {
      plan.jobs.push(job);
      plan.zeroEpochUs ??= job.epochUs;
    }
  }
  return plan;
}
