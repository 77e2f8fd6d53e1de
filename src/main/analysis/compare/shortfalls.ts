import { NUM } from '../../../shared/columns';
import { gapNotes, type Manifest, noteText, type SessionState } from '../../../shared/manifest';
import { formatCount, plural } from '../../../shared/quantities';
import type { SessionReader } from '../../session/session-reader';

const ENDED_EARLY: Record<SessionState, string | null> = {
  complete: null,
  recording: 'It is still being recorded.',
  cancelled: 'Its recording was cancelled.',
  interrupted: 'Its recording was interrupted.',
  partial: 'It is partial.',
};

/** Why a session may lack units of which it has no row, as sentences. */
export async function shortfallsOf(
  reader: SessionReader,
  schema: string,
  manifest: Manifest,
): Promise<string[]> {
  const { state, units, options } = manifest;
  const sql = `SELECT count(*) AS count FROM ${schema}.units WHERE run = 0`;
  const { count } = await reader.selectOne({ count: NUM }, sql);
  return [
    ENDED_EARLY[state],
    count < units.planned &&
      `It has ${formatCount(count)} of the ${plural(units.planned, 'unit')} that were planned.`,
    options.shard &&
      options.shard.count > 1 &&
      `It is shard ${options.shard.index} of ${options.shard.count}. Join the shards with import.`,
    options.focus && `It is a focus on ${options.focus}, with only the files that hold it.`,
    ...gapNotes(manifest).map(noteText),
  ].filter((text): text is string => Boolean(text));
}

/** Why a session may lack files that the other was allowed to have. */
export function narrowerChoice({ options: own }: Manifest, { options: other }: Manifest): string[] {
  const hasEveryGlob = other.only.length > 0 && other.only.every((glob) => own.only.includes(glob));
  const excluded = own.excluded.filter((file) => !other.excluded.includes(file));
  return [
    ...(own.only.length > 0 && !hasEveryGlob ? [`It was recorded with only ${own.only.join(', ')}.`] : []),
    ...(excluded.length > 0
      ? [`It was recorded without ${plural(excluded.length, 'file')} that the other side did not exclude.`]
      : []),
  ];
}
