import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../shared/errors';
import { foldersUpFrom } from './files';
import { runProgram } from './programs';

/** The checkout that holds the folder, if one does. */
export const repositoryOf = (folder: string): string | null =>
  foldersUpFrom(folder).find((one) => existsSync(join(one, '.git'))) ?? null;

/** A hook's variables would turn every command on the checkout that ran the hook. */
export const GIT = [
  'env',
  ...['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE'].flatMap((name) => ['-u', name]),
  'git',
  '-c',
  'core.hooksPath=/dev/null',
];

/** Gives what git prints, and throws if it fails. */
export async function gitUntil(
  signal: AbortSignal | undefined,
  folder: string,
  ...args: string[]
): Promise<string> {
  const { exitCode, stdout, stderr } = await runProgram([...GIT, '-C', folder, ...args], { signal });
  if (exitCode !== 0) throw new UserError(`git ${args[0]} failed: ${stderr.trim()}`);
  return stdout.trimEnd();
}

export const git = (folder: string, ...args: string[]): Promise<string> =>
  gitUntil(undefined, folder, ...args);
