import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { join as joinWords } from 'shlex';
import { changeRules, type RuleChanges } from '../../shared/counters';
import { UserError } from '../../shared/errors';
import { noteText } from '../../shared/manifest';
import type { RecordingStatus } from '../../shared/results';
import type { Level } from '../../shared/settings';
import { summarise } from '../analysis/overview';
import type { Recording } from '../record/recording';
import { focusBlocks, summaryFacts } from '../report/documents/session-document';
import { asText } from '../report/documents/text';
import { printable } from '../report/text-grid';
import { isSession } from '../session/manifest-file';
import { defaultSettings } from '../workbench/preferences';
import type { Workbench } from '../workbench/workbench';
import { showProgress } from './progress-display';
import { deliverTo } from './report';
import { sessionsToResume } from './resume';
import { EXIT, onInterrupt, print, say } from './terminal';
import { refuseUntrusted } from './trust';

export interface RecordOptions {
  output?: string;
  force?: boolean;
  resume?: boolean;
  trust?: boolean;
  compileLimit?: number;
  compiler?: string;
  flags?: string;
  configureArgs?: string;
  collect: Level;
  granularity: number;
  jobs?: number;
  only?: string[];
  merge?: RuleChanges;
  replayLimit?: number;
  focus?: string;
  repeat: number;
  prepare?: string;
  instructions?: boolean;
  profileCompiler?: boolean;
  againstCompiler?: string;
  againstFlags?: string;
}

export async function record(
  workbench: Workbench,
  operands: string[],
  options: RecordOptions,
): Promise<void> {
  // commander hands over the words after `--` as more operands.
  const separator = process.argv.indexOf('--');
  const build = separator < 0 ? null : process.argv.slice(separator + 1);
  const [first = '.', ...others] = operands.slice(0, operands.length - (build?.length ?? 0));
  const focus = options.focus?.trim() ?? '';
  if (options.focus !== undefined && (focus === '' || options.granularity > 0))
    throw new UserError(
      focus ? '--focus keeps every event, so it takes no --granularity.' : '--focus needs a function.',
    );
  if (build?.length === 0)
    throw new UserError('Give the build command after --, as in: passlight record -- make -j8');
  if (build && others.length > 0) throw new UserError('A build command runs in one folder.');
  if (build && options.configureArgs)
    throw new UserError('A build is recorded as it is configured, so it takes no --configure-args.');
  if (!build && options.prepare !== undefined)
    throw new UserError('--prepare cleans for a build command. Without one, each run compiles into scratch.');
  const { repeat, instructions = false, profileCompiler = false, againstCompiler, againstFlags } = options;
  const hasSides = againstCompiler !== undefined || againstFlags !== undefined;
  const defaults = defaultSettings();
  const settings = {
    ...defaults,
    compiler: options.compiler || null,
    flags: options.flags ?? '',
    configureArgs: options.configureArgs ?? '',
    level: options.collect,
    granularityUs: options.granularity,
    jobs: options.jobs ?? defaults.jobs,
    only: options.only?.filter(Boolean) ?? [],
    buildCommand: joinWords(build ?? []),
    focus,
    repeat,
    prepare: options.prepare ?? '',
    instructions,
    profileCompiler,
    against: hasSides ? { compiler: againstCompiler || null, flags: againstFlags ?? null } : null,
  };
  const destination = options.output
    ? { session: options.output, replace: options.force ?? false }
    : undefined;
  const mergeRules = changeRules({}, options.merge ?? {});
  const replayLimitUs = options.replayLimit && options.replayLimit * 1e6;
  const compileLimitUs = options.compileLimit && options.compileLimit * 1e6;
  const extras = { destination, mergeRules, replayLimitUs, compileLimitUs };
  if (options.resume) {
    const folders = operands.slice(0, operands.length - (build?.length ?? 0));
    const sessions = await sessionsToResume(options, folders, settings);
    if (sessions.length > 0) {
      const recording = await workbench.resume(sessions, {
        ...extras,
        jobs: options.jobs,
        words: build ?? undefined,
      });
      return void (await (build ? followBuild : followToEnd)(workbench, recording));
    }
    extras.destination = { session: options.output!, replace: true };
  }
  if (build) return followBuild(workbench, await workbench.recordBuild(first, settings, extras, build));
  if (!focus || !(await isSession(first))) {
    await followToEnd(workbench, await workbench.record([first, ...others], settings, extras));
    return;
  }
  if (others.length > 0 || options.compiler || options.flags || options.configureArgs || options.only)
    throw new UserError(
      "A focus on a session uses that session's files, compiler and flags. To change them, give the project's folder.",
    );
  if (repeat > 1 || instructions || profileCompiler || hasSides)
    throw new UserError(
      "A focus on a session makes one plain run. To measure more, give the project's folder.",
    );
  await refuseUntrusted(first, options);
  await followToEnd(
    workbench,
    await workbench.focus(first, { focus, level: options.collect, jobs: options.jobs }, extras),
  );
}

/** The build has stdout and the exit status to itself, so the session's path goes to stderr. */
async function followBuild(workbench: Workbench, recording: Recording): Promise<void> {
  onInterrupt(() => void recording.cancel());
  const { outcome, error, session, base, buildStatus } = await showProgress(recording, { isBuild: true });
  if (error !== null) say(printable(`passlight: ${error}`));
  if (session !== null && base !== null)
    await workbench.exportReport({ session, base, format: 'text' }, async ({ content }) =>
      say(await text(Readable.from(content))),
    );
  else if (session !== null) await describeSession(workbench, session);
  for (const saved of [base, session]) if (saved !== null) say(printable(`Saved ${saved}`));
  const own = outcome === 'cancelled' ? EXIT.interrupted : EXIT.unusable;
  process.exitCode = buildStatus === 0 && outcome === 'cancelled' ? own : (buildStatus ?? own);
}

async function describeSession(workbench: Workbench, session: string): Promise<void> {
  const summary = await workbench.sessions.use(session, summarise);
  const focused = await workbench.sessions.use(session, focusBlocks);
  say(asText([{ kind: 'facts', facts: summaryFacts(summary) }, ...focused]).trimEnd());
  for (const note of summary.manifest.notes) say(printable(`Note: ${noteText(note)}`));
}

/** Shows a recording's progress and then its summary, and sets the exit status. */
export async function followToEnd(workbench: Workbench, recording: Recording): Promise<RecordingStatus> {
  onInterrupt(() => void recording.cancel());
  const status = await showProgress(recording);
  const { kind, outcome, error, session, base, isPartial } = status;
  if (error !== null)
    throw new UserError(
      session && kind === 'recording'
        ? `${error}\nWhat had finished is kept in ${session}, and --resume records the rest.`
        : error,
    );
  if (session !== null && base !== null) {
    await workbench.exportReport({ session, base, format: 'text' }, deliverTo());
    say(printable(`Saved ${base}\nSaved ${session}`));
  } else if (session !== null) {
    await describeSession(workbench, session);
    await print([`${session}\n`]);
  }
  process.exitCode = outcome === 'cancelled' ? EXIT.interrupted : isPartial ? EXIT.partial : EXIT.done;
  return status;
}
