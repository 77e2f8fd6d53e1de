import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { suggestBuilds } from '../project/build-commands';
import { scanFiles } from '../project/source-files';
import { FOLDER_MARKS } from './folders';

/** True for a folder with nothing to record, which can only have been dropped for the logs in it. */
export async function holdsNoProject(folder: string): Promise<boolean> {
  if (FOLDER_MARKS.some((mark) => existsSync(join(folder, mark)))) return false;
  if (existsSync(join(folder, '.ninja_log'))) return true;
  return suggestBuilds(folder, 1).length === 0 && (await scanFiles(folder)).sources.length === 0;
}
