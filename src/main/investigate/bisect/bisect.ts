import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Bisection, type BisectionStep, shortCommit } from '../../../shared/bisection';
import { isTime, isUnitMetric } from '../../../shared/comparison';
import { UserError } from '../../../shared/errors';
import { justStarted } from '../../../shared/investigation';
import type { Compiler } from '../../../shared/manifest';
import type { RecordSettings } from '../../../shared/settings';
import type { Inquiry } from '../../jobs/investigation';
import { asFileName, digestOf, OWNER_ONLY, readText, writeJson } from '../../platform/files';
import { git } from '../../platform/git';
import { inScratch } from '../../platform/scratch';
import { dataFolder } from '../../platform/user-folders';
import { suggestBuilds } from '../../project/build-commands';
import { inspectProject } from '../../project/project';
import { sourceFolderOf } from '../../project/source-folder';
import { inBuildFolder } from '../from-sources';
import { commitOf, suspects, topOf, whyCutShort } from './checkout';
import { type Measured, Measurer } from './measurer';
import { search } from './search';
import { compilerCommits, type CompilerSource, projectCommits } from './subject';

const LEAST_TIMED_RUNS = 3;

export interface BisectRequest {
  good: string;
  bad: string;
  settings: RecordSettings;
  /** With this, the commits are the compiler's, and the project stays as it is. */
  compilerSource?: CompilerSource;
}

export const newBisection = (root: string, limit: Pick<Bisection, 'metric' | 'percent'>): Bisection => ({
  ...{ kind: 'bisect', ...justStarted(root), ...limit },
  ...{ steps: [], firstBad: null, conclusion: '', comparison: null },
});

/** Collects what the metric needs. */
const settingsFor = (metric: string, settings: RecordSettings): RecordSettings => ({
  ...settings,
  level: isUnitMetric(metric) || settings.level !== 'time' ? settings.level : 'stats',
  instructions: settings.instructions || metric === 'instructions',
  repeat: Math.max(settings.repeat, isTime(metric) ? LEAST_TIMED_RUNS : 1),
});

/** The steps of a bisection that was stopped, for as long as their sessions are there. */
async function readJournal(file: string): Promise<Map<string, Measured>> {
  const entries = await readText(file)
    .then((text) => JSON.parse(text) as [string, Measured][])
    .catch(() => []);
  return new Map(entries.every(([, { session }]) => existsSync(session)) ? entries : []);
}

export async function bisect(
  request: BisectRequest,
  installed: Compiler[],
  { state, signal, secrets }: Inquiry<Bisection>,
): Promise<void> {
  const { root, metric, percent } = state;
  const [{ compilerSource }, settings] = [request, settingsFor(metric, request.settings)];
  secrets.learnSettings(settings);
  const source = !compilerSource && settings.buildCommand && sourceFolderOf(root);
  if (source) throw inBuildFolder(root, source);
  const top = await topOf(compilerSource?.repository ?? root);
  const [good, bad] = [await commitOf(top, request.good), await commitOf(top, request.bad)];
  if (good === bad || (await git(top, 'merge-base', good, bad).catch(() => '')) !== good)
    throw new UserError(
      `${request.good} must come before ${request.bad}, as one of its ancestors.${await whyCutShort(top)}`,
    );
  if (!settings.buildCommand && (await inspectProject(root, true)).kind === 'build')
    throw new UserError(
      `Only its own build can compile ${root}. Add that to the command, as in: -- ${suggestBuilds(root, settings.jobs)[0]}`,
    );
  const identity = JSON.stringify([root, good, bad, metric, percent, settings, compilerSource, installed]);
  const journal = join(dataFolder(), 'bisections', `${asFileName(digestOf(identity))}.json`);
  const measured = await readJournal(journal);
  await mkdir(dirname(journal), { recursive: true });

  await inScratch(async (scratch) => {
    const subject = compilerSource
      ? compilerCommits(root, { ...compilerSource, repository: top }, settings, scratch, signal)
      : projectCommits(root, top, settings, scratch);
    const measurer = new Measurer({
      root,
      settings,
      metric,
      installed,
      subject,
      isOfCompiler: Boolean(compilerSource),
      scratch,
      signal,
    });
    const limit = (): number => (measured.get(good)!.value * percent) / 100;
    const measure = (commit: string): Promise<Measured> =>
      isTime(metric) && commit !== good
        ? measurer.against(commit, { commit: good, measured: measured.get(good)! }, limit())
        : measurer.exactly(commit, [...measured.values()]);

    async function step(commit: string): Promise<BisectionStep> {
      const known = state.steps.find((one) => one.commit === commit);
      if (known) return known;
      const own = {
        commit,
        subject: await git(top, 'log', '-1', '--no-show-signature', '--format=%s', commit),
        reason: '',
      };
      state.activity = `${measured.has(commit) ? 'Resuming past' : 'Measuring'} ${shortCommit(commit)} ${own.subject}`;
      try {
        if (!measured.has(commit)) measured.set(commit, await measure(commit));
        const { value, margin, session, compiled } = measured.get(commit)!;
        state.steps.push({
          ...own,
          value,
          margin,
          session,
          compiled,
          verdict: value - measured.get(good)!.value > limit() ? 'bad' : 'good',
        });
      } catch (error) {
        if (!(error instanceof UserError) || signal.aborted) throw error;
        if (commit === good) throw new UserError(`The good end cannot be measured. ${error.message}`);
        state.steps.push({
          ...own,
          value: null,
          margin: 0,
          session: null,
          compiled: 0,
          verdict: 'skipped',
          reason: error.message,
        });
      }
      await writeJson(journal, [...measured], OWNER_ONLY);
      return state.steps.at(-1)!;
    }

    const history = {
      step,
      suspects: suspects.bind(null, top),
      parentOf: (commit: string) => commitOf(top, `${commit}^`),
    };
    Object.assign(state, await search(history, await step(good), bad, state));
  });
  await rm(journal, { force: true });
}
