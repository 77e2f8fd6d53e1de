import { existsSync } from 'node:fs';
import { access, constants, mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { processScratch } from './scratch';

const standard = envPaths('passlight', { suffix: '' });

export const dataFolder = (): string => resolve(process.env.PASSLIGHT_HOME || standard.data);

const cacheFolder = (): string => (process.env.PASSLIGHT_HOME ? join(dataFolder(), 'cache') : standard.cache);

/** Enough for a launcher or a plugin, so that a full disk shows before a compiler is blamed for it. */
const PROBE_BYTES = 2 ** 17;

/** On a mount that forbids running programs, the system denies it for a file whose mode allows it. */
async function checkPrograms(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const file = join(folder, name);
    if ((await stat(file)).mode & constants.S_IXUSR) await access(file, constants.X_OK);
  }
}

async function checkCache(name: string): Promise<void> {
  const folder = join(cacheFolder(), name);
  if (existsSync(folder)) return checkPrograms(folder);
  await mkdir(cacheFolder(), { recursive: true });
  const probe = await mkdtemp(`${folder}-draft-`);
  try {
    await writeFile(join(probe, 'program'), new Uint8Array(PROBE_BYTES), { mode: 0o700 });
    await checkPrograms(probe);
  } finally {
    await rm(probe, { recursive: true, force: true });
  }
}

/** Where the cache cannot hold the folder or run what is in it, the folder is in scratch until Passlight ends. */
export async function cachedFolder(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const parent = await checkCache(name).then(cacheFolder, () => join(processScratch(), 'cache'));
  return cachedIn(parent, name, fill);
}

/** Gives the folder `name`, filling it first if need be. Other processes see it whole or not at all. */
export async function cachedIn(
  parent: string,
  name: string,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const folder = join(parent, name);
  if (existsSync(folder)) return folder;
  await mkdir(parent, { recursive: true });
  const draft = await mkdtemp(`${folder}-draft-`);
  try {
    await fill(draft);
    await rename(draft, folder);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
