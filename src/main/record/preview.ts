import { join } from 'shlex';
import { STR } from '../../shared/columns';
import { UserError } from '../../shared/errors';
import { type Compiler, isWrappedBuild } from '../../shared/manifest';
import { plural } from '../../shared/quantities';
import { Secrets } from '../../shared/redaction/secrets';
import type { RecordingPreview } from '../../shared/results';
import type { RecordSettings } from '../../shared/settings';
import { CompilerChoice, projectFlags } from '../compile/compiler-choice';
import { underVariant, variantOf } from '../compile/variant';
import { displayPath } from '../platform/files';
import { BUILD_SYSTEMS } from '../project/build-systems';
import type { CompileCommand } from '../project/compile-command';
import type { Project } from '../project/project';
import { isSelected, matchesGlobs } from '../project/source-files';
import { whyNotOwn } from '../session/seal';
import type { SessionReader } from '../session/session-reader';
import { C_DRIVER } from '../toolchains/c-driver';
import { TOOLCHAINS } from '../toolchains/registry';

const COMMANDS_SHOWN = 2;
const OBJECT = 'SCRATCH/unit.o';

const LATER = {
  counters: 'Compile each file again, untimed, for every event, counters and iteration counts',
  deep: "With clang or rustc, replay each file for all of LLVM's statistics; with clang, compile it once more for each pass's memory",
  instructions:
    'Compile each file under perf to count its instructions or, without hardware counters, under cachegrind, which is tens of times slower',
  callgrind: 'Compile each file under callgrind, which is tens of times slower',
  perf: "Compile each file under perf, to sample the compiler's functions",
};

const asTyped = (env: Record<string, string>, words: readonly string[]): string =>
  join([...Object.entries(env).map((pair) => pair.join('=')), ...words]);

/** What is about to run, as the window lists it. */
class Steps {
  private readonly steps: RecordingPreview['steps'] = [];

  add(title: string, commands: string[] = []): void {
    this.steps.push({ title, commands });
  }

  redacted(secrets: Secrets): RecordingPreview['steps'] {
    for (const command of this.steps.flatMap(({ commands }) => commands)) secrets.learn(command);
    return this.steps.map((step) => ({
      ...step,
      commands: step.commands.map((one) => secrets.inCommand(one)),
    }));
  }
}

const configuring = (kind: keyof typeof BUILD_SYSTEMS): string =>
  `Configure a copy with ${BUILD_SYSTEMS[kind].name}, which runs the project's scripts and generators`;

/** What Record would run. It runs no program that the project names. */
export async function previewRecording(
  project: Project,
  settings: RecordSettings,
  installed: readonly Compiler[],
): Promise<RecordingPreview> {
  const variant = await variantOf([project], settings, installed);
  const choice = new CompilerChoice(variant.replacement, installed);
  const steps = new Steps();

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
    const source = displayPath(project.root, command.source);
    return asTyped(command.env, C_DRIVER.commandLine(program, flags, source, OBJECT));
  };

  if (project.files.length > 0 && !project.files.some(isSelected(settings, project)))
    throw new UserError('Choose at least one file.');
  if (settings.buildCommand.trim() !== '' || project.kind === 'build') {
    if (settings.buildCommand.trim() === '')
      throw new UserError('Type the command that builds this project.');
    const title =
      'Run your build in the project folder, where it writes as it always does, and time each compile and link';
    if (settings.prepare.trim() !== '') steps.add('Clean before each run', [settings.prepare]);
    steps.add(title, [settings.buildCommand]);
  } else if ('commands' in project) {
    const selected = isSelected(settings, project);
    const commands = project.commands.filter(({ source }) => selected(displayPath(project.root, source)));
    // Every distinct program is shown, since a database may name any.
    const firstOfEachProgram = new Map(commands.toReversed().map((command) => [command.driver, command]));
    const shown = new Set([...commands.slice(0, COMMANDS_SHOWN), ...firstOfEachProgram.values()]);
    const title = `Time ${plural(commands.length, 'compile')}${shown.size < commands.length ? ', such as these' : ''}`;
    steps.add(title, await Promise.all([...shown].map(show)));
  } else {
    const system = BUILD_SYSTEMS[project.kind];
    const request = await choice.configureRequest(settings);
    const { command, env } = system.configure({ ...request, source: 'SCRATCH/copy', build: 'SCRATCH/build' });
    steps.add(configuring(project.kind), [asTyped(env, command)]);
    steps.add(`Time each compile that ${system.name} lists`);
  }
  const { level, repeat, against, instructions, profileCompiler } = settings;
  const second = [against?.compiler, against?.flags ?? settings.flags].filter(Boolean).join(' ');
  if (against)
    steps.add('Do the same for the second side, in turns with the first', [second].filter(Boolean));
  if (repeat > 1) steps.add(`Time all of that ${repeat} times`);
  if (level !== 'time') steps.add(LATER.counters);
  if (level === 'deep') steps.add(LATER.deep);
  if (instructions) steps.add(LATER.instructions);
  if (profileCompiler) steps.add(instructions ? LATER.callgrind : LATER.perf);
  const secrets = new Secrets().learnEnvironment(process.env).learnSettings(settings);
  return {
    matchingFiles: project.files.filter(matchesGlobs(settings.only, project)),
    steps: steps.redacted(secrets),
  };
}

/** What deepening a session, or making a reproducer, would run. It reads the session and runs nothing. */
export async function previewRevisit(reader: SessionReader): Promise<RecordingPreview['steps']> {
  const { projects, compilers, state } = reader.manifest;
  // The real options are what runs, whatever a stranger's manifest shows.
  const { options, calls, secrets } = await reader.originals();
  const [steps, doubt] = [new Steps(), await whyNotOwn(reader.folder)];
  const warning = `This session ${doubt}. It names the programs and options that will run, so go on only if you trust its author`;
  if (doubt !== null)
    steps.add(
      warning,
      [options.compiler ?? '', options.flags, options.prepare, options.buildCommand].filter(Boolean),
    );
  steps.add(
    'Ask the compiler for its version',
    compilers.map(({ path }) => path),
  );
  if (isWrappedBuild(reader.manifest) && state !== 'complete')
    steps.add('To resume, run your build in the project folder', [options.buildCommand]);
  for (const { kind, root } of projects)
    if (kind === 'cmake' || kind === 'meson')
      steps.add(configuring(kind), [`${root} ${options.configureArgs}`.trim()]);

  // The stored commands are what runs. A folder of the user's own shows better as its commands were recorded.
  const shown = doubt !== null || isWrappedBuild(reader.manifest) ? [...calls].sort(([a], [b]) => b - a) : [];
  const programs = new Map(shown.map(([, { command }]) => [command.driver, command]));
  const stored = [...programs.values()].map(({ env, driver, options: own, source }) =>
    // An environment may hold a secret under any name, so it is shown only where it has to be judged.
    asTyped(doubt === null ? {} : env, [driver, ...own.flat(), source]),
  );
  const sql = `
    SELECT arg_min(command, unit) AS command FROM units WHERE status = 'ok' AND command IS NOT NULL
    GROUP BY project, split_part(command, ' ', 1) ORDER BY command`;
  const commands = stored.length > 0 ? stored : await reader.list(STR, sql);
  steps.add('Compile the files again, into scratch, with commands like the recorded ones', commands);
  return steps.redacted(secrets);
}
