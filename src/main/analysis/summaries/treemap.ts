import { CATEGORY, NUM, NUM_NULL, STR } from '../../../shared/columns';
import type { TreemapFile } from '../../../shared/results';
import type { SessionReader } from '../../session/session-reader';
import { spentUs } from '../../session/unit-times';
import { UNIT_NAMES, withoutThreadWaits } from '../tables/sql';

const MOST_FILES = 1500;

/** A chart holds only so many files, so the smallest of each folder share one entry. */
export function treemapFiles(reader: SessionReader, weight: 'time' | 'memory'): Promise<TreemapFile[]> {
  const sql = `
    WITH ranked AS (
      SELECT unit, file, ${weight === 'time' ? spentUs(reader.manifest) : 'peak_rss_bytes'} AS value, row_number() OVER (ORDER BY value DESC, unit) AS place
      FROM ${UNIT_NAMES} WHERE value > 0),
    leading_categories AS (
      SELECT unit, arg_max(category, us) AS category
      FROM (SELECT unit, category, sum(self_us) AS us FROM ${withoutThreadWaits('stored.unit_passes')} GROUP BY ALL) GROUP BY unit)
    SELECT unit, file AS path, value, coalesce(category, 'other') AS category
    FROM ranked LEFT JOIN leading_categories USING (unit) WHERE place <= ${MOST_FILES}
    UNION ALL
    SELECT NULL, folder || count(*) || ' smaller files', ${weight === 'time' ? 'sum' : 'max'}(value), 'other'
    FROM (SELECT regexp_replace(split_part(file, ' -> ', 1), '[^/]*$', '') AS folder, value FROM ranked WHERE place > ${MOST_FILES}) GROUP BY folder`;
  return reader.select({ unit: NUM_NULL, path: STR, value: NUM, category: CATEGORY }, sql);
}
