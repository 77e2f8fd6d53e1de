import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '../../shared/errors';
import { readText } from '../platform/files';
import { repositoryOf } from '../platform/git';
import { rawPath } from '../platform/linux/file-watch';
import { createProcessMeter } from '../platform/linux/process-meter';
import { findProgram } from '../platform/programs';
import { BUILD_SYSTEMS, type ConfigureRequest } from './build-systems';
import type { CompileCommand } from './compile-command';
import { DATABASE_NAME, readDatabase } from './compile-database';
import { gccModuleProviders, generatedInputs, usesModules, whyNotGenerated } from './generated-files';
import type { UnconfiguredProject } from './project';
import { copyNamedNeighbours, copySources, makePrivate, MIRROR } from './source-copy';

const LOG_LINES_SHOWN = 30;
const MOST_ATTEMPTS = 5;

export interface ProjectCommands {
  commands: CompileCommand[];
  notes: string[];
  /** Where the compiled sources are: the project itself, or its copy in scratch. */
  sourceRoot: string;
  /** The build tree in scratch, if there is one. */
  buildRoot: string | null;
}

/** Scripts reach these by absolute paths too. The hidden entries beside a project are caches, which they may fill. */
export async function surroundingsOf(root: string): Promise<string[]> {
  const neighbours = (await readdir(dirname(root)).catch(() => [])).filter((name) => !name.startsWith('.'));
  return [join(repositoryOf(root) ?? root, '/'), ...neighbours.map((name) => join(dirname(root), name))];
}

/**
 * What a script writes outside the copy is discarded. Each such place then gets a copy too, and the project is
 * configured afresh, so that the script finds there what it wrote.
 */
async function configureCopy(
  { kind, root, name }: UnconfiguredProject,
  request: Omit<ConfigureRequest, 'source'>,
  scratch: string,
  signal: AbortSignal,
): Promise<{ source: string; notes: string[] }> {
  const system = BUILD_SYSTEMS[kind];
  const [mirror, logFile] = [join(scratch, MIRROR), join(scratch, 'configure.log')];
  const guard = { guarded: await surroundingsOf(root), scratch: [join(scratch, '/')] };
  const meter = await createProcessMeter(['cc', request.cDriver]);
  const written = new Set<string>();
  try {
    const isGuarded =
      (await meter.run([request.cDriver, '--version'], { guard, logFile, signal })).discarded !== undefined;
    for (let attempt = 1; ; attempt++) {
      const source = await copySources(root, mirror, signal);
      if (!isGuarded) await copyNamedNeighbours(root, mirror, signal);
      for (const path of written) await makePrivate(mirror, path);
      const { command, env } = system.configure({ ...request, source });
      // The user's arguments may name files from the project's root.
      const options = { cwd: source, env: { ...env, TMPDIR: scratch }, isSampled: false };
      const { failure, discarded = [] } = await meter.run(command, { ...options, guard, logFile, signal });

      const outside = discarded.map((path) => rawPath(path).toString());
      let hasGrown = false;
      for (const path of outside) hasGrown = (await makePrivate(mirror, path)) || hasGrown;
      if (!hasGrown && failure === null) {
        const make = async (targets: string[]): Promise<string[]> => {
          if (targets.length === 0) return [];
          const ninja = ['ninja', '-C', request.build, '-k', '0', ...targets];
          const made = await meter.run(ninja, { ...options, guard, logFile, signal });
          return made.failure === null
            ? []
            : [whyNotGenerated((await readText(logFile)).replaceAll(mirror, ''))];
        };
        const generated = existsSync(join(request.build, 'build.ninja'))
          ? generatedInputs(request.build)
          : [];
        const notes = await make(generated);
        notes.push(...(await make(gccModuleProviders(request.build, generated))));
        return { source, notes };
      }
      if (!hasGrown || attempt === MOST_ATTEMPTS) {
        const log = (await readText(logFile))
          .replaceAll(mirror, '')
          .trim()
          .split('\n')
          .slice(-LOG_LINES_SHOWN);
        const advice = `Its scripts write to ${outside[0]}, which Passlight leaves as it is. Configure a build folder yourself, and record that.`;
        throw new UserError(
          [`${system.name} could not configure ${name}:`, ...log, ...(outside[0] ? [advice] : [])].join('\n'),
        );
      }
      for (const path of outside) written.add(path);
      for (const folder of [mirror, request.build]) await rm(folder, { recursive: true, force: true });
    }
  } finally {
    meter.close();
  }
}

export async function configureProject(
  project: UnconfiguredProject,
  request: Omit<ConfigureRequest, 'source' | 'build'>,
  scratch: string,
  signal: AbortSignal,
): Promise<ProjectCommands> {
  const build = join(scratch, 'build');
  const tools = {
    hasNinja: (await findProgram('ninja')) !== null,
    hasModules: await usesModules(project.root),
  };
  const { source, notes: unmade } = await configureCopy(
    project,
    { ...request, ...tools, build },
    scratch,
    signal,
  );
  const database = join(build, DATABASE_NAME);
  if (!existsSync(database))
    throw new UserError(`${BUILD_SYSTEMS[project.kind].name} found nothing to compile in ${project.name}.`);
  const { commands, notes } = await readDatabase(database);
  // `__FILE__` is then what it is in the project itself. A map of the project's own comes later, and wins.
  const asInProject = [`-fmacro-prefix-map=${join(scratch, MIRROR)}/=/`];
  return {
    commands: commands.map((command) => ({ ...command, options: [asInProject, ...command.options] })),
    notes: [...unmade, ...notes],
    sourceRoot: source,
    buildRoot: build,
  };
}
