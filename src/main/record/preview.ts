import { join } from 'shlex';
import type { Compiler } from '../../shared/manifest';
import { plural } from '../../shared/quantities';
import type { RecordingPreview } from '../../shared/results';
import type { RecordSettings } from '../../shared/settings';
import { BUILD_SYSTEMS } from '../project/build-systems';
import type { CompileCommand } from '../project/compile-command';
import { displayPath, type Project } from '../project/project';
import { isSelected, matchesGlobs } from '../project/source-files';
import type { SessionReader } from '../session/session-reader';
import { TOOLCHAINS } from '../toolchains/registry';
import { commandLine, projectFlags } from './command-line';
import { CompilerChoice } from './compiler-choice';
import { userOptions } from './plan';

const COMMANDS_SHOWN = 2;
const OBJECT = 'SCRATCH/unit.o';

const asTyped = (env: Record<string, string>, words: readonly string[]): string =>
  join([...Object.entries(env).map((pair) => pair.join('=')), ...words]);

/** What Record would run. It runs no program that the project names. */
export async function previewRecording(
  project: Project,
  settings: RecordSettings,
  installed: readonly Compiler[],
): Promise<RecordingPreview> {
  const choice = await CompilerChoice.create(settings, installed);
  const extraOptions = userOptions(settings);
  const steps: RecordingPreview['steps'] = [];

  const show = async (command: CompileCommand): Promise<string> => {
    const options = [...command.options, ...extraOptions];

    const driver = command.driver === null || choice.replacement ? await choice.driverOf(command) : null;
    const known = driver && 'compiler' in driver ? driver : null;
    const toolchain = known && TOOLCHAINS[known.compiler.family];
    // gcc's timer flags depend on whether its plugin can be built.
    const timers =
      known && toolchain && known.compiler.family !== 'gcc'
        ? toolchain.timerFlags(known.compiler, settings.granularityUs)
        : ['TIMER-FLAGS'];
    const flags = [...(known ? projectFlags(known, options) : options.flat()), ...timers];
    const program = driver && 'program' in driver ? driver.program : (command.driver ?? '');
    return asTyped(
      command.env,
      commandLine(program, flags, displayPath(project.root, command.source), OBJECT),
    );
  };

  if ('commands' in project) {
    const selected = isSelected(settings);
    const commands = project.commands.filter(({ source }) => selected(displayPath(project.root, source)));
    // Every distinct program is shown, since a database may name any.
    const firstOfEachProgram = new Map(commands.toReversed().map((command) => [command.driver, command]));
    const shown = new Set([...commands.slice(0, COMMANDS_SHOWN), ...firstOfEachProgram.values()]);
    const title = `Time ${plural(commands.length, 'compile')}${shown.size < commands.length ? ', such as these' : ''}`;
    steps.push({ title, commands: await Promise.all([...shown].map(show)) });
  } else {
    const system = BUILD_SYSTEMS[project.kind];
    const request = { ...(await choice.configureRequest()), source: 'SCRATCH/copy', build: 'SCRATCH/build' };
    const { command, env } = system.configure(request);

    steps.push(
      {
        title: `Configure a copy with ${system.name}, which runs the project's scripts`,
        commands: [asTyped(env, command)],
      },
      { title: `Time each compile that ${system.name} lists`, commands: [] },
    );
  }
  if (settings.level !== 'time')
    steps.push({
      title: 'Compile each file again, untimed, for counters and iteration counts',
      commands: [],
    });
  if (settings.level === 'deep')
    steps.push({
      title: "With clang, replay each file in the embedded LLVM for all of LLVM's statistics",
      commands: [],
    });
  return { matchingFiles: project.files.filter(matchesGlobs(settings.only)), steps };
}

/** What deepening a session, or making a reproducer, would run. It reads the session and runs nothing. */
export async function previewRevisit(reader: SessionReader): Promise<RecordingPreview['steps']> {
  const { projects, options, compilers } = reader.manifest;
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
  const samples = await reader.all<{ command: string }>(
    "SELECT arg_min(command, unit) AS command FROM units WHERE status = 'ok' GROUP BY project, split_part(command, ' ', 1) ORDER BY command",
  );
  const title =
    'Check that the sources are unchanged, and compile them again with commands like the recorded ones';
  const versions = { title: 'Ask the compiler for its version', commands: compilers.map(({ path }) => path) };
  return [versions, ...configured, { title, commands: samples.map(({ command }) => command) }];
}
