import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

const standard = envPaths('passlight', { suffix: '' });

export const dataFolder = (): string => resolve(process.env.PASSLIGHT_HOME || standard.data);

const cacheFolder = (): string => (process.env.PASSLIGHT_HOME ? join(dataFolder(), 'cache') : standard.cache);

export const cachedFolder = (name: string, fill: (folder: string) => Promise<void>): Promise<string> =>
  cachedIn(cacheFolder(), name, fill);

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
