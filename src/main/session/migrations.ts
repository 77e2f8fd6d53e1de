import type { Note } from '../../shared/manifest';
import type { StoredTable } from './schema';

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
