import { join } from 'shlex';
import { UserError } from '../../shared/errors';
import { type Compiler, isWrappedBuild } from '../../shared/manifest';
import { plural } from '../../shared/quantities';
import { Secrets } from '../../shared/redaction/secrets';
import type { RecordingPreview } from '../../shared/results';
import type { RecordSettings } from '../../shared/settings';
import { displayPath } from '../platform/files';
import { BUILD_SYSTEMS } from '../project/build-systems';
import type { CompileCommand } from '../project/compile-command';
import type { Project } from '../project/project';
import { isSelected, matchesGlobs } from '../project/source-files';
import { whyNotOwn } from '../session/seal';
import type { SessionReader } from '../session/session-reader';
import { C_DRIVER } from '../toolchains/c-driver';
import { TOOLCHAINS } from '../toolchains/registry';
import { CompilerChoice, projectFlags } from '../compile/compiler-choice';
import { underVariant, variantOf } from '../compile/variant';
import { STR } from '../session/columns';

const COMMANDS_SHOWN = 2;
const OBJECT = 'SCRATCH/unit.o';

const asTyped = (env: Record<string, string>, words: readonly string[]): string =>
  join([...Object.entries(env).map((pair) => pair.join('=')), ...words]);

const redacted = (steps: RecordingPreview['steps'], secrets: Secrets): RecordingPreview['steps'] => {
  for (const command of steps.flatMap(({ commands }) => commands)) secrets.learn(command);
  return steps.map(({ title, commands }) => ({
    title,
    commands: commands.map((one) => secrets.inCommand(one)),
  }));
};

/** What Record would run. It runs no program that the project names. */
export async function previewRecording(
  project: Project,
  settings: RecordSettings,
  installed: readonly Compiler[],
): Promise<RecordingPreview> {
  const variant = await variantOf([project], settings, installed);
  const choice = new CompilerChoice(variant.replacement, installed);
  const steps: RecordingPreview['steps'] = [];

  const show = async (command: CompileCommand): Promise<string> => {
    const { options } = underVariant(variant, command);
    const driver = command.driver === null || choice.replacement ? await choice.driverOf(command) : null;
    const known = driver && 'compiler' in driver ? driver : null;
    const toolchain = known && TOOLCHAINS[known.compiler.family];
    // Where a timeline needs more than the compiler, the flags depend on whether that turns out to work.
    const timers =
      known && toolchain && !toolchain.timelineNeeds
        ? toolchain.timerFlags(known.compiler, settings.granularityUs)
        : ['TIMER-FLAGS'];
    const flags = [...(known ? projectFlags(known, options) : options.flat()), ...timers];
    const program = driver && 'program' in driver ? driver.program : (command.driver ?? '');
    return asTyped(
      command.env,
      C_DRIVER.commandLine(program, flags, displayPath(project.root, command.source), OBJECT),
    );
  };

  if (settings.buildCommand.trim() !== '' || project.kind === 'build') {
    if (settings.buildCommand.trim() === '')
      throw new UserError('Type the command that builds this project.');
    const title =
      'Run your build in the project folder, where it writes as it always does, and time each compile and link';
    if (settings.prepare.trim() !== '')
      steps.push({ title: 'Clean before each run', commands: [settings.prepare] });
    steps.push({ title, commands: [settings.buildCommand] });
  } else if ('commands' in project) {
    const selected = isSelected(settings);
    const commands = project.commands.filter(({ source }) => selected(displayPath(project.root, source)));
    // Every distinct program is shown, since a database may name any.
    const firstOfEachProgram = new Map(commands.toReversed().map((command) => [command.driver, command]));
    const shown = new Set([...commands.slice(0, COMMANDS_SHOWN), ...firstOfEachProgram.values()]);
    const title = `Time ${plural(commands.length, 'compile')}${shown.size < commands.length ? ', such as these' : ''}`;
    steps.push({ title, commands: await Promise.all([...shown].map(show)) });
  } else {
    const system = BUILD_SYSTEMS[project.kind];
    const request = {
      ...(await choice.configureRequest(settings)),
      source: 'SCRATCH/copy',
      build: 'SCRATCH/build',
    };
    const { command, env } = system.configure(request);

    steps.push(
      {
        title: `Configure a copy with ${system.name}, which runs the project's scripts`,
        commands: [asTyped(env, command)],
      },
      { title: `Time each compile that ${system.name} lists`, commands: [] },
    );
  }
  const { repeat, against, instructions, profileCompiler } = settings;
  const told = (isOn: unknown, title: string, commands: string[] = []): unknown =>
    isOn && steps.push({ title, commands });
  told(against, 'Do the same for the second side, in turns with the first', [
    `${against?.compiler ?? 'COMPILER'} … ${against?.flags ?? settings.flags}`,
  ]);
  told(repeat > 1, `Time all of that ${repeat} times`);
  told(settings.level !== 'time', 'Compile each file again, untimed, for counters and iteration counts');
  told(
    settings.level === 'deep',
    "With clang or rustc, replay each file for all of LLVM's statistics; with clang, compile it once more for each pass's memory",
  );
  told(
    instructions,
    'Compile each file under perf to count its instructions or, without hardware counters, under cachegrind, which is tens of times slower',
  );
  told(
    profileCompiler,
    instructions
      ? 'Compile each file under callgrind, which is tens of times slower'
      : "Compile each file under perf, to sample the compiler's functions",
  );
  const secrets = new Secrets().learnEnvironment(process.env).learnSettings(settings);
  return {
    matchingFiles: project.files.filter(matchesGlobs(settings.only)),
    steps: redacted(steps, secrets),
  };
}

/** What deepening a session, or making a reproducer, would run. It reads the session and runs nothing. */
export async function previewRevisit(reader: SessionReader): Promise<RecordingPreview['steps']> {
  const { projects, compilers } = reader.manifest;
  // The real options are what runs, whatever a stranger's manifest shows.
  const { options, calls, secrets } = await reader.originals();
  const configured = projects.flatMap(({ kind, root }) =>
    kind === 'cmake' || kind === 'meson'
      ? [
          {
            title: `Configure a copy with ${BUILD_SYSTEMS[kind].name}, which runs the project's scripts`,
            commands: [`${root} ${options.configureArgs}`.trim()],
          },
        ]
      : [],
  );
  const samples = await reader.select(
    { command: STR },
    "SELECT arg_min(command, unit) AS command FROM units WHERE status = 'ok' AND command IS NOT NULL GROUP BY project, split_part(command, ' ', 1) ORDER BY command",
  );
  const doubt = await whyNotOwn(reader.folder);
  const wrapped = isWrappedBuild(reader.manifest) ? [...calls.values()].map(({ command }) => command) : [];
  // A wrapped build's units run again from their stored commands, so those are what is shown.
  const programs = new Map(wrapped.map((command) => [command.driver, command]));
  const stored = [...programs.values()].map(({ env, driver, options: own, source }) =>
    // An environment may hold a secret under any name, so it is shown only where it has to be judged.
    asTyped(doubt === null ? {} : env, [driver ?? '', ...own.flat(), source]),
  );
  const title = 'Compile the files again, into scratch, with commands like the recorded ones';
  const versions = { title: 'Ask the compiler for its version', commands: compilers.map(({ path }) => path) };
  const foreign = {
    title: `This session ${doubt}. It names the programs and options that will run, so go on only if you trust its author`,
    commands: [options.flags].filter(Boolean),
  };
  const steps = [
    ...(doubt === null ? [] : [foreign]),
    versions,
    ...configured,
    { title, commands: stored.length > 0 ? stored : samples.map(({ command }) => command) },
  ];
  return redacted(steps, secrets);
}
