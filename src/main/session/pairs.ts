import { join } from 'node:path';
import { isSession } from './own-files';

/** The two sessions in the folder of an A/B recording. */
export const pairIn = (folder: string): { base: string; session: string } => ({
  base: join(folder, 'base'),
  session: join(folder, 'new'),
});

export async function isPair(folder: string): Promise<boolean> {
  const { base, session } = pairIn(folder);
  return (await isSession(base)) && isSession(session);
}
