import { NUM, STR } from '../../../shared/columns';
import { showsOverlap, usesGcc } from '../../../shared/manifest';
import type { MemoryBudget, SessionSummary } from '../../../shared/results';
import type { SessionReader } from '../../session/session-reader';
import { amongUnits, UNIT_NAMES } from '../tables/sql';

const MOST_JOBS = 1024;
/** A step that is shorter may end before its first sample, and then holds its peak throughout. */
const UNSAMPLED_US = 200_000;

/** A sample stands until its unit's next one, or its end. Samples miss the peak, so the last of the largest stands for it. */
const HELD_SAMPLES = `(
  SELECT unit, at_us, lead(at_us, 1, start_us + wall_us) OVER (PARTITION BY unit ORDER BY at_us) AS until_us,
    greatest(rss_bytes, CASE WHEN at_us = top_us THEN peak_rss_bytes END) AS rss_bytes
  FROM memory JOIN units USING (unit) JOIN (SELECT unit, max((rss_bytes, at_us))[2] AS top_us FROM memory GROUP BY unit) USING (unit)
  UNION ALL SELECT unit, start_us, start_us + wall_us, peak_rss_bytes FROM units ANTI JOIN memory USING (unit)
  WHERE wall_us < ${UNSAMPLED_US} AND start_us + peak_rss_bytes IS NOT NULL AND EXISTS (FROM memory))`;

/** The memory that the units hold together, from each instant at which it changes. */
export const memoryInUse = (units: readonly number[] = []): string => `(
  SELECT at_us, sum(sum(change)) OVER (ORDER BY at_us) AS bytes
  FROM (SELECT unnest([at_us, until_us]) AS at_us, unnest([rss_bytes, -rss_bytes]) AS change FROM ${HELD_SAMPLES} WHERE ${amongUnits(units)})
  GROUP BY at_us)`;

/** `atUs` is on the recording's clock. */
export async function peakInUse(reader: SessionReader): Promise<SessionSummary['peakInUse']> {
  if (!showsOverlap(reader.manifest)) return null;
  const sql = `SELECT at_us AS atUs, bytes FROM ${memoryInUse()} ORDER BY bytes DESC, at_us LIMIT 1`;
  const [peak] = await reader.select({ atUs: NUM, bytes: NUM }, sql);
  return peak ?? null;
}

export async function memoryBudget(reader: SessionReader): Promise<MemoryBudget> {
  const [atPeak, peaks, [arena]] = await Promise.all([
    reader.select(
      { unit: NUM, file: STR, bytes: NUM },
      `SELECT unit, file, rss_bytes AS bytes FROM ${HELD_SAMPLES} JOIN ${UNIT_NAMES} USING (unit)
       WHERE at_us <= $atUs AND until_us > $atUs ORDER BY bytes DESC, unit`,
      { atUs: (await peakInUse(reader))?.atUs ?? -1 },
    ),
    reader.select(
      { bytes: NUM },
      `SELECT peak_rss_bytes AS bytes FROM memory_peaks ORDER BY bytes DESC LIMIT ${MOST_JOBS}`,
    ),
    reader.select(
      { bytes: NUM, file: STR },
      `SELECT value AS bytes, file FROM stats JOIN ${UNIT_NAMES} USING (unit)
       WHERE name = 'memory.arena_bytes' ORDER BY value DESC, unit LIMIT 1`,
    ),
  ]);
  const label = usesGcc(reader.manifest) ? 'Most allocated' : 'Largest arena';
  return { atPeak, peaks: peaks.map(({ bytes }) => bytes), arena: arena ? { label, ...arena } : null };
}
