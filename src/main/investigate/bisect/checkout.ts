import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { UserError } from '../../../shared/errors';
import { GIT, git } from '../../platform/git';

export const topOf = (folder: string): Promise<string> =>
  git(folder, 'rev-parse', '--show-toplevel').catch(() =>
    Promise.reject(new UserError(`${folder} is not in a git checkout, or git is not installed.`)),
  );

/** What to add where a commit or a line of descent is missing. */
export const whyCutShort = async (top: string): Promise<string> =>
  (await git(top, 'rev-parse', '--is-shallow-repository')) === 'true'
    ? ' The checkout is shallow. Get its history with: git fetch --unshallow'
    : '';

export const commitOf = (top: string, name: string): Promise<string> =>
  git(top, 'rev-parse', '--verify', '--end-of-options', `${name}^{commit}`).catch(async () => {
    throw new UserError(`${top} has no commit ${name}.${await whyCutShort(top)}`);
  });

/** The commits that may be the first bad one, those that halve them best first. */
export async function suspects(top: string, bad: string, goods: readonly string[]): Promise<string[]> {
  return (await git(top, 'rev-list', '--bisect-all', bad, '--not', ...goods)).match(/^\w+/gm) ?? [];
}

/** A partial clone lacks the files of old commits. This has its copy fetch them from the same place, as a checkout would. */
async function promisorOptions(repository: string): Promise<string[]> {
  const listed = await git(repository, 'config', '--get-regexp', '^remote\\..*\\.promisor$', 'true').catch(
    () => '',
  );
  const options = [];
  for (const [, remote = ''] of listed.matchAll(/^remote\.(.*)\.promisor /gm)) {
    const url = await git(repository, 'remote', 'get-url', remote);
    options.push(
      `--config=remote.promisor-${remote}.url=${url}`,
      `--config=remote.promisor-${remote}.promisor=true`,
    );
  }
  return options;
}

/** A clone in scratch that borrows the user's objects, and writes nothing to their repository. */
export class Checkout {
  private submodules: string[] = [];

  constructor(
    private readonly origin: string,
    readonly top: string,
  ) {}

  /** Files that are the same in both commits keep their dates. */
  async switchTo(commit: string): Promise<void> {
    const before = this.submodules;
    this.submodules = [];
    await this.place(
      await git(this.origin, 'rev-parse', '--absolute-git-dir'),
      this.origin,
      this.top,
      commit,
    );
    for (const gone of before.filter((folder) => !this.submodules.includes(folder)))
      await rm(join(gone, '.git'), { recursive: true, force: true });
  }

  /** A shell command that removes all that a build has left. */
  get cleaning(): string {
    return [this.top, ...this.submodules]
      .flatMap((folder) => [
        joinWords([...GIT, '-C', folder, 'clean', '-ffdxq']),
        joinWords([...GIT, '-C', folder, 'checkout', '-qf']),
      ])
      .join(' && ');
  }

  private async place(repository: string, original: string, folder: string, commit: string): Promise<void> {
    await mkdir(folder, { recursive: true });
    if (!existsSync(join(folder, '.git'))) {
      await rm(folder, { recursive: true });
      const options = ['--quiet', '--shared', '--no-checkout', ...(await promisorOptions(repository))];
      await git('/', 'clone', ...options, repository, folder);
    }
    await git(folder, 'checkout', '--no-recurse-submodules', '--quiet', '--force', '--detach', commit);
    const listed = await git(folder, 'config', '-z', '-f', '.gitmodules', '--get-regexp', '\\.path$').catch(
      () => '',
    );
    for (const [, name = '', path = ''] of listed.matchAll(/submodule\.(.*)\.path\n([^\0]*)/g)) {
      const own = /^160000 commit (\w+)/.exec(await git(folder, 'ls-tree', commit, '--', path))?.[1];
      // One that the user has not fetched stays empty, as it is in their checkout.
      const source = [join(repository, 'modules', name), join(original, path, '.git')].find((one) =>
        existsSync(one),
      );
      if (!own || !source) continue;
      this.submodules.push(join(folder, path));
      await this.place(source, join(original, path), join(folder, path), own);
    }
  }
}
