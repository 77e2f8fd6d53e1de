import { type Command, Option } from 'commander';
import { join as joinWords } from 'shlex';
import { changeRules, type RuleChanges } from '../../shared/counters';
import { UserError } from '../../shared/errors';
import { type Level, LEVELS, MAX_RUNS, tracingAt } from '../../shared/settings';
import { isSession } from '../session/own-files';
import { defaultSettings } from '../workbench/preferences';
import type { Workbench } from '../workbench/workbench';
import { followBuild, followToEnd } from './follow';
import { collectRule } from './merge';
import { collect, jobsOption, replayLimitOption, wholeNumber, trustOption } from './options';
import { sessionsToResume } from './resume';

interface RecordOptions {
  output?: string;
  force?: boolean;
  resume?: boolean;
  trust?: boolean;
  compileLimit?: number;
  compiler?: string;
  flags?: string;
  configureArgs?: string;
  collect: Level;
  granularity?: number;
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

async function record(workbench: Workbench, operands: string[], options: RecordOptions): Promise<void> {
  // commander hands over the words after `--` as more operands.
  const separator = process.argv.indexOf('--');
  const build = separator < 0 ? null : process.argv.slice(separator + 1);
  const folders = operands.slice(0, operands.length - (build?.length ?? 0));
  const [first = '.', ...others] = folders;
  const focus = options.focus?.trim() ?? '';
  if (options.focus !== undefined && (focus === '' || options.granularity))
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
    ...tracingAt(focus ? 0 : options.granularity),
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
    const sessions = await sessionsToResume(options, folders, settings);
    if (sessions.length > 0) {
      const recording = await workbench.resume(sessions, {
        ...extras,
        jobs: options.jobs,
        words: build ?? undefined,
        trust: options.trust,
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
  await followToEnd(
    workbench,
    await workbench.focus(
      first,
      { focus, level: options.collect, jobs: options.jobs, trust: options.trust },
      extras,
    ),
  );
}

export function addRecordCommand(program: Command, workbench: Workbench): void {
  program
    .command('record')
    .description("compile a project's files, or run its build command, and save a session")
    .usage('[options] [folder...] [-- build command...]')
    .argument('[folder...]', 'the current folder by default; several make one session')
    .option('-o, --output <session>', 'where to save it; the library by default')
    .option('--force', 'replace a session that is already there')
    .addOption(new Option('--resume', 'record what the session at -o still lacks').conflicts('force'))
    .option('--compiler <path>', "a clang or gcc to use instead of the project's, or embedded")
    .option('--flags <flags>', 'appended to each compile')
    .option('--configure-args <args>', 'appended to the CMake or Meson command')
    .addOption(new Option('--collect <level>', 'what to collect').choices(LEVELS).default('stats'))
    .option(
      '--granularity <us>',
      'trace the timed compile itself, down to events of this length',
      wholeNumber(0, 2 ** 31),
    )
    .addOption(jobsOption())
    .option('--only <glob>', 'record only the files that match; may be repeated', collect)
    .option(
      '--focus <function>',
      'record only the files that hold it, with every event; the folder may be a session',
    )
    .option('--repeat <n>', 'time each compile this many times', wholeNumber(1, MAX_RUNS), 1)
    .option('--prepare <command>', 'a shell command that cleans before each run of a build command')
    .option('--instructions', "count each compile's instructions, with perf or else valgrind")
    .option('--profile-compiler', "find the compiler's own hot functions; exact with --instructions")
    .option('--against-compiler <path>', 'record a second side with this compiler, and compare the two')
    .option(
      '--against-flags <flags>',
      'record a second side with these in place of --flags, and compare the two',
    )
    .option(
      '--compile-limit <seconds>',
      'fail a timed compile that takes longer; none by default',
      wholeNumber(1, 86_400),
    )
    .option('--merge <counter=rule>', 'merge a counter by sum, max or none; may be repeated', collectRule)
    .addOption(replayLimitOption())
    .addOption(trustOption())
    .action((folders: string[], options: RecordOptions) => record(workbench, folders, options));
}
