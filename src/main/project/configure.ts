import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../shared/errors';
import { readText } from '../platform/files';
import { runProgram } from '../platform/programs';
import { BUILD_SYSTEMS, type ConfigureRequest } from './build-systems';
import type { CompileCommand } from './compile-command';
import { DATABASE_NAME, readDatabase } from './compile-database';
import type { UnconfiguredProject } from './project';
import { copySources } from './source-copy';

const LOG_LINES_SHOWN = 30;

export interface ProjectCommands {
  commands: CompileCommand[];
  notes: string[];
  /** Where the compiled sources are: the project itself, or its copy in scratch. */
  sourceRoot: string;
  /** The build tree in scratch, if there is one. */
  buildRoot: string | null;
}

export async function configureProject(
  project: UnconfiguredProject,
  request: Omit<ConfigureRequest, 'source' | 'build'>,
  scratch: string,
  signal: AbortSignal,
): Promise<ProjectCommands> {
  const system = BUILD_SYSTEMS[project.kind];
  const source = await copySources(project.root, join(scratch, 'copy'), signal);
  const build = join(scratch, 'build');
  const logFile = join(scratch, 'configure.log');
  const { command, env } = system.configure({ ...request, source, build });
  const { exitCode } = await runProgram(command, {
    cwd: scratch,
    env: { ...env, TMPDIR: scratch },
    logFile,
    signal,
  });
  if (exitCode !== 0) {
    const log = (await readText(logFile))
      .replaceAll(source, () => project.root)
      .trim()
      .split('\n');
    throw new UserError(
      `${system.name} could not configure ${project.name}:\n${log.slice(-LOG_LINES_SHOWN).join('\n')}`,
    );
  }
  const database = join(build, DATABASE_NAME);
  if (!existsSync(database))
    throw new UserError(`${system.name} found nothing to compile in ${project.name}.`);
  return { ...(await readDatabase(database)), sourceRoot: source, buildRoot: build };
}
