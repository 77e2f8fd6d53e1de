import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { UserError } from '../../shared/errors';
import { plural } from '../../shared/quantities';
import { BUILD_FINDING, type ProjectKind } from '../../shared/vocabulary';
import { displayPath } from '../platform/files';
import { findProgram } from '../platform/programs';
import { suggestBuilds } from './build-commands';
import { BUILD_SYSTEMS } from './build-systems';
import type { CompileCommand } from './compile-command';
import { DATABASE_NAME, findDatabases, readDatabase } from './compile-database';
import { looseCommands } from './loose-sources';
import { scanFiles } from './source-files';
import { sourcesAround } from './source-folder';

interface Place {
  root: string;
  name: string;
  /** As in the manifest. */
  sourceFolder?: string;
}

interface Found extends Place {
  finding: string;
  notes: string[];
  files: string[];
}

export type ListedProject = Found & { kind: 'database' | 'loose'; commands: CompileCommand[] };
export type UnconfiguredProject = Found & { kind: keyof typeof BUILD_SYSTEMS };
/** Only its own build command can compile it. */
type BuiltProject = Found & { kind: 'build' };
export type Project = ListedProject | UnconfiguredProject | BuiltProject;
export type ProjectIdentity = Place & { kind: ProjectKind };

export const placeOf = (root: string): Place => ({
  root,
  name: basename(root),
  sourceFolder: sourcesAround(root),
});

export async function resolveFolder(path: string): Promise<string> {
  const entry = await stat(path).catch(() => null);
  if (!entry) throw new UserError(`The folder ${path} does not exist.`);
  if (!entry.isDirectory()) throw new UserError(`${path} is a file. Give the folder that holds the project.`);
  return realpath(path);
}

/** Only reads files: nothing of the project's runs before it is recorded. */
export async function inspectProject(path: string, hasNativeCompiler: boolean): Promise<Project> {
  const root = await resolveFolder(path);
  const place = placeOf(root);
  const notes: string[] = [];

  const [database, ...otherDatabases] = await findDatabases(root);
  if (database !== undefined) {
    const { commands, notes: skipped } = await readDatabase(join(root, database));
    if (commands.length === 0)
      throw new UserError(`${join(root, database)} has no C or C++ compile command.`);
    notes.push(...skipped);
    if (otherDatabases.length > 0) notes.push(`Not used: ${otherDatabases.join(', ')}.`);
    const files = [...new Set(commands.map(({ source }) => displayPath(root, source)))].sort();
    const finding = `${database} lists ${plural(commands.length, 'compile')}.`;
    return { ...place, kind: 'database', finding, notes, files, commands };
  }

  const { sources, headers } = await scanFiles(root);
  for (const kind of ['cmake', 'meson'] as const) {
    const { name: system, program, projectFile } = BUILD_SYSTEMS[kind];
    if (!existsSync(join(root, projectFile))) continue;
    const missing = !hasNativeCompiler ? 'a C compiler' : (await findProgram(program)) ? null : program;
    if (missing === null) {
      const finding = `On Record, ${system} configures a scratch copy and decides which sources are built.`;
      return { ...place, kind, finding, notes, files: sources };
    }
    notes.push(
      `${projectFile} is not used, because ${missing} is not installed. Install it for the project's own flags.`,
    );
  }

  if (sources.length === 0 && suggestBuilds(root, 1).length > 0) {
    return { ...place, kind: 'build', finding: BUILD_FINDING, notes, files: [] };
  }
  if (sources.length === 0) {
    const reason = `${root} has no ${DATABASE_NAME}, no CMake or Meson project to configure, and no C or C++ sources.`;
    throw new UserError([reason, ...notes].join(' '));
  }
  const finding = `${plural(sources.length, 'source file')}, compiled with -O2 and the project's header folders.`;
  return {
    ...place,
    kind: 'loose',
    finding,
    notes,
    files: sources,
    commands: looseCommands(root, sources, headers),
  };
}
