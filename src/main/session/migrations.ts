import type { Manifest, Note } from '../../shared/manifest';
import type { StoredTable } from './schema';

/** Before format 4 nothing was redacted as it was stored. */
export const holdsSecretsOpenly = ({ formatVersion }: Manifest): boolean => formatVersion < 4;

/** The tables of formats 1 and 2 lack these, which read as NULL. */
export const ADDED_COLUMNS: Partial<Record<StoredTable, string[]>> = {
  pass_totals: ['memory_bytes'],
  functions: ['whole_us'],
};

/** Format 1 has no table of steps, so what was done is told from the rows that are there. */
export const format1Steps = (stored: string): string => `
  SELECT unit, step, CASE WHEN is_done THEN 'ok' ELSE 'waiting' END AS outcome, NULL::VARCHAR AS message
  FROM ${stored}.units u, LATERAL (VALUES
    ('counters', true, unit IN (SELECT unit FROM ${stored}.stats WHERE name <> 'memory.arena_bytes'
                                UNION SELECT unit FROM ${stored}.iterations WHERE origin = 'reported')),
    ('ir', compiler NOT LIKE 'gcc%' AND command NOT LIKE '% -flto%', false),
    ('iterations', compiler NOT LIKE 'gcc%' AND regexp_matches(command, ' -O([2-9sz]|fast) '),
      unit IN (SELECT unit FROM ${stored}.iterations)),
    ('statistics', compiler LIKE 'clang%', false)) steps(step, applies, is_done)
  WHERE status = 'ok' AND applies AND NOT regexp_matches(output, '\\.[gp]ch$')`;

/** The notes of format 1 that say which steps are missing, and that a deepening makes untrue. */
export const isFormat1StepNote = ({ text }: Note): boolean =>
  /^(Only the .* were replayed|The time level collects no|The recording ended early|LLVM's own statistics are not|(Counters|Iteration counts) are missing)/.test(
    text,
  );

/** Tables that an older session has no file of, and that a reader works out from its other rows. */
export const DERIVED_TABLES: StoredTable[] = ['steps', 'unit_headers'];

/** Each parse of a header. One inside another parse of the same header adds nothing to its total. */
export const parsesIn = (stored: string): string => `(
  SELECT unit, detail AS path, depth, start_us, start_us + dur_us AS end_us, self_us,
    CASE WHEN start_us >= coalesce(max(start_us + dur_us) OVER (
      PARTITION BY unit, detail ORDER BY start_us, depth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), start_us)
    THEN dur_us ELSE 0 END AS total_us
  FROM ${stored}.spans WHERE category = 'include')`;

export const headersFromSpans = (stored: string): string => `
  SELECT unit, path, count(*) AS count, sum(self_us)::BIGINT AS self_us, sum(total_us)::BIGINT AS total_us
  FROM ${parsesIn(stored)} GROUP BY ALL`;
