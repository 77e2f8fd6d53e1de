import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../shared/errors';
import {
  CANCELLED,
  type ExperimentResult,
  type Improvement,
  type ImproveOptions,
  OUT_OF_TIME,
} from '../../../shared/improvement';
import { justStarted } from '../../../shared/investigation';
import type { Compiler } from '../../../shared/manifest';
import { formatShare, plural } from '../../../shared/quantities';
import type { RecordSettings } from '../../../shared/settings';
import { hostCompilers } from '../../compile/compiler-choice';
import type { Inquiry } from '../../jobs/investigation';
import { deadline } from '../../platform/deadline';
import { createProcessMeter } from '../../platform/linux/process-meter';
import { inScratch } from '../../platform/scratch';
import type { Builder, BuildLanguage, Built, Proposal } from './builders/builder';
import { cmakeLanguage } from './builders/cmake';
import { mesonLanguage } from './builders/meson';
import { buildCopy, checkSystemOnce, type Recipe, recipeFor } from './builders/own-build';
import { recordedCommands } from './builders/recorded-commands';
import { type Changes, combine } from './changes';
import type { Candidate, Project } from './experiments/experiment';
import { EXPERIMENTS } from './experiments/registry';
import { type Recorded, recordOnce } from './recorded';
import { saveResults } from './results';
import { Sandbox } from './sandbox';
import { Survey } from './survey';
import { LEAST_GAIN, Trials } from './trials';
import { dropUnusedMacros } from './unused-macros';
import { failureIn, Verifier } from './verifier';

export interface ImproveRequest extends ImproveOptions {
  settings: RecordSettings;
  installed: Compiler[];
}

const TRADED = { debugging: 'makes debugging harder', speed: 'may make the program slower' };

export const newImprovement = (root: string, folder: string): Improvement => ({
  ...{
    kind: 'improve',
    ...justStarted(root),
    folder,
    build: '',
    experiments: [],
    before: null,
    after: null,
    pairs: 0,
  },
  ...{ margins: null, rebuild: null, patch: null, instructions: [], verified: [], unverified: [] },
});

/** What wrote the build's commands shows in where their objects go. */
function languageOf({ compiles, crates }: Recorded, root: string): BuildLanguage | null {
  const has = (file: string, objects: RegExp): boolean =>
    existsSync(join(root, file)) && compiles.some(({ command }) => objects.test(command.output));
  if (crates.length > 0 && existsSync(join(root, 'Cargo.toml')))
    return { canLeaveOut: false, knows: () => false, propose: ({ edits }) => ({ edits }) };
  if (has('CMakeLists.txt', /\/CMakeFiles\//)) return cmakeLanguage(compiles);
  return has('meson.build', /\.p\//) ? mesonLanguage(root, compiles) : null;
}

function checked<T extends Pick<Built, 'failure' | 'log' | 'root'>>(built: T): T {
  if (built.failure === null) return built;
  throw new UserError(
    `An unchanged copy of the project does not build. ${built.failure} The copy has no build folder and no .git.\n${failureIn(built)}`,
  );
}

async function candidatesOf(
  project: Project,
  { kinds, trades }: ImproveOptions,
  state: Improvement,
): Promise<Map<ExperimentResult, Candidate>> {
  const [toTry, results] = [new Map<ExperimentResult, Candidate>(), new Array<ExperimentResult>()];
  for (const result of state.experiments) {
    const proposed = await EXPERIMENTS.find(({ kind }) => kind === result.kind)!.propose(project);
    if (typeof proposed === 'string') results.push({ ...result, status: 'not-tried', reason: proposed });
    for (const candidate of typeof proposed === 'string' ? [] : proposed) {
      const { title, estimatedUs, trade, remark = '' } = candidate;
      const share = (estimatedUs ?? Infinity) / state.before!.cpuUs;
      const reason =
        trade && !trades.includes(trade)
          ? `It ${TRADED[trade]}, and a trade of ${trade} was not allowed.`
          : share < LEAST_GAIN && kinds.length === 0
            ? `An estimated ${formatShare(share)} of the CPU time is too little to tell from noise. ${remark}`.trim()
            : '';
      results.push({ ...result, title, estimatedUs, reason, status: reason ? 'not-tried' : 'waiting' });
      if (!reason) toTry.set(results.at(-1)!, candidate);
    }
  }
  // Every trial costs about one build, so the largest gain is also the largest for its cost.
  state.experiments = results.sort(
    (a, b) => Number(toTry.has(b)) - Number(toTry.has(a)) || (b.estimatedUs ?? 0) - (a.estimatedUs ?? 0),
  );
  return toTry;
}

/** A source of middling cost, as an everyday edit would touch. */
function fileToTouch(
  { compiles, crates }: Recorded,
  { unity, pch }: Changes,
  root: string,
): string | undefined {
  const changed = [...unity, ...pch].flatMap(({ members }) => members);
  const sources = (changed.length > 0 ? changed : compiles).toSorted((a, b) => a.cpuUs - b.cpuUs);
  const own = [...sources, ...crates.filter(({ isOwn }) => isOwn)].filter(
    ({ file }) => !file.startsWith('/') && existsSync(join(root, file)),
  );
  return own[Math.floor(own.length / 2)]?.file;
}

function describeChecks(
  { exported }: Verifier,
  builder: Builder,
  { unity, pch }: Changes,
  check: string,
): Pick<Improvement, 'verified' | 'unverified'> {
  const hasSymbols = exported !== null && exported.size > 0;
  const lines = (...all: (string | false)[]): string[] => all.filter((line) => line !== false);
  return {
    verified: lines(
      'Everything builds, with no new warning.',
      hasSymbols &&
        `${plural(exported.size, 'program or library exports', 'programs and libraries export')} the same strong symbols.`,
      unity.length + pch.length > 0 &&
        'No name or macro that was found changes its meaning beside other files or headers.',
      check !== '' && `This passes: ${check}`,
    ),
    unverified: lines(
      check === '' && 'No test was run, since no check was given.',
      !hasSymbols && 'No symbols were compared, since nm is missing or no program or library was made.',
      'Other compilers, systems and build options were not tried.',
      unity.length > 0 &&
        'A batch is linked whole, so the initialisers of static variables may run in another order, or where none ran.',
      ...builder.caveats,
    ),
  };
}

/** `onKept` is told of each better result, so that there is one whenever this is cut short. */
async function search(
  request: ImproveRequest,
  sandbox: Sandbox,
  inquiry: Inquiry<Improvement>,
  endMs: number,
  onKept: (proposal: Proposal) => void,
): Promise<void> {
  const [{ settings, installed, check }, { state, secrets }, { root }] = [request, inquiry, sandbox];
  const recipe: Recipe | null = await recipeFor(root, settings, installed);
  state.build = recipe?.description ?? 'each file compiled by itself';
  state.activity = 'Building a copy as it is';
  const configured = recipe && (await checkSystemOnce(recipe, sandbox));
  if (configured) checked(configured);
  let startMs = performance.now();
  // A recording runs unguarded, so it waits until the build is seen to stay inside its copy.
  let plain = recipe && checked(await buildCopy(recipe, sandbox, []));
  let plainMs = performance.now() - startMs;
  state.before = state.after = plain?.cost ?? null;

  state.activity = 'Recording the build';
  const recorded = await recordOnce(recipe, settings, installed, sandbox);
  try {
    for (const { command } of recorded.compiles) secrets.learnCall(command);
    const language = recipe && languageOf(recorded, root);
    const builder: Builder = language
      ? {
          ...language,
          canEditSources: true,
          caveats: [],
          build: (changes) => buildCopy(recipe, sandbox, language.propose(changes).edits),
        }
      : recordedCommands(recorded, sandbox, settings.jobs);
    if (!language || !plain) {
      [state.activity, startMs] = ['Running the recorded commands', performance.now()];
      plain = checked(await builder.build(combine([])));
      [plainMs, state.before, state.after] = [performance.now() - startMs, plain.cost, plain.cost];
    }
    const verifier = await Verifier.of(plain, check, sandbox);

    state.activity = 'Looking for changes';
    const survey = await new Survey(recorded.root, sandbox).addAll(recorded.compiles, settings.jobs);
    // A build system would still pass them, and keep those files apart.
    for (const name of language ? [] : dropUnusedMacros(recorded.compiles, survey))
      builder.caveats.push(
        `No file uses the macro ${name}, which differs for each, so it was left out. Leave it out of what you add.`,
      );
    const toTry = await candidatesOf(
      { ...recorded, builder, survey, sandbox, jobs: settings.jobs, build: state.build },
      request,
      state,
    );
    const trials = new Trials(builder, verifier, state, plainMs);
    const hasTime = (ms: number): boolean => performance.now() + ms < endMs;
    const report = (): void => {
      onKept(builder.propose(trials.changes));
      Object.assign(state, describeChecks(verifier, builder, trials.changes, check));
    };
    for (const result of state.experiments.filter((one) => toTry.has(one))) {
      if (!hasTime(trials.neededMs)) break;
      result.status = 'running';
      await trials.attempt(toTry.get(result)!, result);
      report();
    }
    await trials.measure(fileToTouch(recorded, trials.changes, root), hasTime);
    report();
  } finally {
    recorded.reader.close();
  }
}

/** Tries changes on copies of a project, and saves those that make its build faster. */
export async function improve(request: ImproveRequest, inquiry: Inquiry<Improvement>): Promise<void> {
  const [{ state, secrets }, { kinds, budgetMinutes, installed }] = [inquiry, request];
  secrets.learnSettings(request.settings).learn(request.check);
  state.experiments = EXPERIMENTS.filter(({ kind }) => kinds.length === 0 || kinds.includes(kind)).map(
    ({ kind, title }) => ({
      ...{ kind, title, status: 'waiting' },
      ...{ estimatedUs: null, savedUs: null, reason: '' },
    }),
  );
  const meter = await createProcessMeter(hostCompilers(installed));
  if (!meter.measuresResources)
    throw new UserError('Measuring a build needs Linux and a C compiler for this machine.');
  const budgetMs = Math.ceil(budgetMinutes * 60_000);
  const [signal, endMs] = [
    AbortSignal.any([inquiry.signal, deadline(budgetMs)]),
    performance.now() + budgetMs,
  ];
  setMaxListeners(0, signal);
  let proposal: Proposal = { edits: [] };
  try {
    await inScratch((scratch) =>
      search(
        request,
        new Sandbox(state.root, scratch, meter, signal),
        inquiry,
        endMs,
        (kept) => (proposal = kept),
      ),
    );
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    meter.close();
    const cause = inquiry.signal.aborted ? CANCELLED : signal.aborted || state.before ? OUT_OF_TIME : '';
    for (const result of state.experiments.filter(
      ({ status }) => status === 'waiting' || status === 'running',
    ))
      Object.assign(result, {
        status: 'not-tried',
        savedUs: null,
        reason: `${cause} ${result.reason}`.trim(),
      });
  }
  await saveResults(inquiry, proposal);
}
