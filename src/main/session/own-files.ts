import { existsSync } from 'node:fs';
import { readdir, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import { readText } from '../platform/files';
import { TABLE_NAMES } from './schema';

export const MANIFEST_FILE = 'session.json';
export const LOCK_FILE = 'session.lock';

const TABLE_FILE = new RegExp(`^(${TABLE_NAMES.join('|')})(-\\d+)?\\.parquet$`);
const DRAFT_FILE = /^session\.json\.\w+\.draft$/;

/** With the tables of later versions, and in any letter case, which some file systems ignore. */
const RESERVED_NAME = /^(session\.(json(\.\w+\.draft)?|lock)|[a-z_]+(-\d+)?\.parquet)$/i;

/** Other programs write a session.json too, so the name alone proves nothing. */
export async function isSession(folder: string): Promise<boolean> {
  const text = await readText(join(folder, MANIFEST_FILE)).catch(() => '');
  return text.includes('"passlightVersion"');
}

/** True for an empty folder, and for one that a Passlight had only begun to make a session of. */
export async function isVacant(folder: string): Promise<boolean> {
  const files = await readdir(folder).catch(() => null);
  const isLeftOver = (file: string): boolean =>
    file === LOCK_FILE || DRAFT_FILE.test(file) || (TABLE_FILE.test(file) && files!.includes(LOCK_FILE));
  return files?.every(isLeftOver) ?? false;
}

/** The first number that no part in the folder has. */
export const firstFreePart = async (folder: string): Promise<number> =>
  (await readdir(folder)).reduce(
    (next, file) => Math.max(next, Number(/^[a-z_]+-(\d{1,15})\.parquet$/.exec(file)?.[1] ?? -1) + 1),
    0,
  );

/** Removes the parts that were joined, replaced or left by a kill. A report that the user keeps beside them stays. */
export async function removeUnlisted(folder: string, tables: Manifest['tables']): Promise<void> {
  const listed = new Set(Object.values(tables).flat());
  const unlisted = (await readdir(folder)).filter(
    (file) => (TABLE_FILE.test(file) && !listed.has(file)) || DRAFT_FILE.test(file),
  );
  await Promise.all(unlisted.map((file) => rm(join(folder, file), { force: true })));
}

/** Refuses a path that is, leads to or lies under a name that a session has or may take. */
export async function refuseSessionFile(path: string): Promise<void> {
  for (let place of [path, await realpath(path).catch(() => path)]) {
    for (; place !== dirname(place); place = dirname(place)) {
      if (!RESERVED_NAME.test(basename(place))) continue;
      // Only the system knows where `link/..` leads.
      const folder = await realpath(dirname(place)).catch(() => dirname(place));
      if ((await isSession(folder)) || existsSync(join(folder, LOCK_FILE)))
        throw new UserError(
          `Cannot write ${path}: the name ${basename(place)} belongs to the session in ${folder}. Choose another.`,
        );
    }
  }
}
