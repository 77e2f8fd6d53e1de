import { realpathSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import * as z from 'zod';
import { messageOf, UserError } from '../../shared/errors';
import { plural } from '../../shared/quantities';
import { physical, readText } from '../platform/files';
import { type CompileCommand, parseCommand } from './compile-command';
import { ofOneBuildType } from './multi-config';
import { isModuleFile, isSource } from './source-files';
import { splitCommand } from './words';

export const DATABASE_NAME = 'compile_commands.json';
const BUILD_FOLDERS = '{build*,_build,cmake-build-*,out,debug,release,obj}';

const entrySchema = z.object({
  directory: z.string(),
  file: z.string(),
  arguments: z.array(z.string()).nullish(),
  command: z.string().nullish(),
});

/** The databases in the usual places: the root's first, then the most recently written. */
export async function findDatabases(root: string): Promise<string[]> {
  const places = ['', `${BUILD_FOLDERS}/`, `${BUILD_FOLDERS}/*/`, 'out/build/*/'];
  const options = { cwd: root, caseSensitiveMatch: false, expandDirectories: false };
  const found = await glob(
    places.map((place) => place + DATABASE_NAME),
    options,
  );
  const dated = await Promise.all(
    found.map(async (file) => ({
      file,
      at: dirname(file) === '.' ? Infinity : (await stat(join(root, file))).mtimeMs,
    })),
  );
  return dated.sort((a, b) => b.at - a.at).map(({ file }) => file);
}

function commandIn(candidate: unknown, where: string, home: string): CompileCommand | null {
  const { data: entry, error } = entrySchema.safeParse(candidate);
  if (!entry) {
    const [{ path, message }] = error.issues as [z.core.$ZodIssue];
    throw new UserError(`Cannot use ${where}: ${[...path, message].join(': ')}.`);
  }
  if (!entry.arguments && typeof entry.command !== 'string')
    throw new UserError(`Cannot use ${where}: it needs "arguments" or "command".`);
  // Only the build makes this file, and a folder's recording builds into scratch.
  if (isModuleFile(entry.file)) return null;
  const words = entry.arguments ?? splitCommand(entry.command ?? '', where);
  return parseCommand(words, entry.file, resolve(home, entry.directory));
}

export async function readDatabase(file: string): Promise<{ commands: CompileCommand[]; notes: string[] }> {
  let entries: unknown;
  try {
    entries = JSON.parse(await readText(file));
  } catch (error) {
    throw new UserError(`Cannot read ${file} as JSON: ${messageOf(error)}`);
  }
  if (!Array.isArray(entries)) throw new UserError(`${file} must hold a list of compile commands.`);

  const home = dirname(realpathSync(file));
  const problems: string[] = [];
  const commands = entries.flatMap((candidate, index) => {
    const where = `entry ${index + 1} of ${file}`;
    try {
      const command = commandIn(candidate, where, home);
      return command
        ? { ...command, source: physical(command.source), output: physical(command.output) }
        : [];
    } catch (error) {
      // An entry that cannot be read matters only if it may be a compile.
      if (isSource((candidate as { file?: string } | null)?.file ?? '.c')) problems.push(messageOf(error));
      return [];
    }
  });
  if (problems[0] && commands.length === 0) throw new UserError(problems[0]);
  const skipped = entries.length - commands.length - problems.length;
  const notes =
    skipped > 0
      ? [`Left out of ${DATABASE_NAME}: ${plural(skipped, 'entry', 'entries')} with no C or C++ compile.`]
      : [];
  if (problems[0])
    notes.push(
      `Left out: ${plural(problems.length, 'entry', 'entries')} that cannot be read. ${problems[0]}`,
    );
  const one = ofOneBuildType(commands, home);
  return { commands: one.commands, notes: [...notes, ...one.notes] };
}
