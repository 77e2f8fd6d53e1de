import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../../../shared/errors';
import type { RecordSettings } from '../../../shared/settings';
import type { Side } from '../../../shared/vocabulary';
import { pathWithin, readText } from '../../platform/files';
import { inShell, runProgram } from '../../platform/programs';
import { findDatabases } from '../../project/compile-database';
import { Checkout } from './checkout';

export interface CompilerSource {
  repository: string;
  /** A shell command, run in the repository's root. */
  build: string;
}

/** What is recorded for one commit. */
export interface Tree {
  folder: string;
  /** The clone, whose place differs between the sides. */
  top: string;
  settings: RecordSettings;
  /** Stands for what the commit changes beside the project's files. */
  salt: string;
}

/** Brings a side to a commit. Throws, with the cause, where that does not build. */
export type Subject = (side: Side, commit: string) => Promise<Tree>;

/** A target folder outside the clone would be the user's, and would keep one commit's crates for the next. */
const OWN_TARGET = 'unset CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR';

/** Paths of one length, since an object may hold them. */
function checkoutsOf(top: string, scratch: string): Record<Side, Checkout> {
  const at = (name: string): Checkout => new Checkout(top, join(scratch, name, basename(top)));
  return { base: at('a'), new: at('b') };
}

/** A database names the user's own checkout, where every commit would compile the same. */
async function redirectDatabase(root: string, top: string, folder: string, clone: string): Promise<void> {
  const [tracked] = await findDatabases(folder);
  const isConfigured = ['CMakeLists.txt', 'meson.build'].some((file) => existsSync(join(folder, file)));
  const name = tracked ?? (isConfigured ? undefined : (await findDatabases(root))[0]);
  if (name === undefined) return;
  const inJson = (path: string): string => JSON.stringify(path).slice(1, -1);
  const text = (await readText(join(tracked ? folder : root, name))).replaceAll(inJson(top), () =>
    inJson(clone),
  );
  await mkdir(dirname(join(folder, name)), { recursive: true });
  await rm(join(folder, name), { force: true });
  await writeFile(join(folder, name), text);
}

export function projectCommits(
  root: string,
  top: string,
  settings: RecordSettings,
  scratch: string,
): Subject {
  for (const [name, command] of Object.entries({
    'The build command': settings.buildCommand,
    '--prepare': settings.prepare,
  }))
    if (
      command
        .split(top)
        .slice(1)
        .some((after) => !/^[\w.+-]/.test(after))
    )
      throw new UserError(
        `${name} names ${top}, but it runs in a clone. Give its paths from the project's root.`,
      );
  const checkouts = checkoutsOf(top, scratch);
  return async (side, commit) => {
    const checkout = checkouts[side];
    await checkout.switchTo(commit);
    await runProgram(inShell(checkout.cleaning));
    const folder = join(checkout.top, relative(top, root));
    if (!settings.buildCommand) await redirectDatabase(root, top, folder, checkout.top);
    const commands = settings.buildCommand && {
      prepare: `${OWN_TARGET}; ${[checkout.cleaning, settings.prepare || []].flat().join(' && ')}`,
      buildCommand: `${OWN_TARGET}; ${settings.buildCommand}`,
    };
    return { folder, top: checkout.top, settings: { ...settings, prepare: '', ...commands }, salt: '' };
  };
}

/** The compiler's build folder is kept from commit to commit, so that its own build does only what has changed. */
export function compilerCommits(
  root: string,
  { repository, build }: CompilerSource,
  settings: RecordSettings,
  scratch: string,
  signal: AbortSignal,
): Subject {
  const program = pathWithin(repository, resolve(repository, settings.compiler ?? '/'));
  if (program === null)
    throw new UserError(
      `Give --compiler as the path that the compiler has in ${repository} once it is built.`,
    );
  const [checkouts, built] = [checkoutsOf(repository, scratch), new Map<Side, string>()];
  return async (side, commit) => {
    const checkout = checkouts[side];
    if (built.get(side) !== commit) {
      built.delete(side);
      await checkout.switchTo(commit);
      const logFile = join(scratch, 'compiler.log');
      if ((await runProgram(inShell(build), { cwd: checkout.top, signal, logFile })).exitCode !== 0)
        throw new UserError(
          `The compiler does not build: ${(await readFile(logFile, 'utf8')).trimEnd().split('\n').slice(-3).join(' ')}`,
        );
      built.set(side, commit);
    }
    return {
      folder: root,
      top: checkout.top,
      settings: { ...settings, compiler: join(checkout.top, program) },
      salt: commit,
    };
  };
}
