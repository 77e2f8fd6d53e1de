import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../shared/errors';
import type { RecordSettings } from '../../shared/settings';
import { resolveFolder } from '../project/project';
import { realOptions } from '../session/originals';
import { isSession } from '../session/own-files';
import { isPair, pairIn } from '../session/pairs';
import { readSession } from '../session/read-session';
import { defaultSettings } from '../workbench/preferences';

/**
 * The session at `-o`, or both sides of an A/B recording. There is none if the recording was stopped before it made one.
 * A session keeps its own settings, so the command may repeat them or leave them out, but not change them.
 */
export async function sessionsToResume(
  { output }: { output?: string },
  folders: readonly string[],
  given: RecordSettings,
): Promise<string[]> {
  if (!output) throw new UserError('--resume needs the session to go on with: -o SESSION --resume');
  const sessions = (await isPair(output))
    ? Object.values(pairIn(output))
    : (await isSession(output))
      ? [output]
      : [];
  if (sessions[0] === undefined) return [];

  const { manifest, originals } = await readSession(sessions[0]);
  const [{ projects }, options] = [manifest, realOptions(await originals())];
  const roots = await Promise.all(folders.map(resolveFolder));
  if (
    roots.length > 0 &&
    !isDeepStrictEqual(
      roots,
      projects.map(({ root }) => root),
    )
  )
    throw new UserError(
      `${output} is a recording of ${projects.map(({ root }) => root).join(' and ')}, so it cannot go on with another folder.`,
    );
  const defaults = defaultSettings();
  const changed = (Object.keys(given) as (keyof RecordSettings)[]).find(
    (key) =>
      !['jobs', 'against', 'buildCommand'].includes(key) &&
      !isDeepStrictEqual(given[key], options[key]) &&
      !isDeepStrictEqual(given[key], defaults[key]),
  );
  if (changed)
    throw new UserError(
      `${output} was recorded with ${JSON.stringify(manifest.options[changed])} for ${changed}, and --resume cannot change that.`,
    );
  return sessions;
}
