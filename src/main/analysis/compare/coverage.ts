import { quotedString } from '@duckdb/node-api';
import type { Side } from '../../../shared/vocabulary';
import { bothSides, type Matching } from './matching';
import { isRepeated, type Measure, type Source, STORES_NO_ZEROS } from './measures';

export const runsOf = ({ sides }: Matching, measure: Measure, side: Side): number =>
  isRepeated(measure) ? sides[side].runs : 1;

export const runsOfSide = (matching: Matching, measure: Measure): string =>
  `CASE side WHEN 'base' THEN ${runsOf(matching, measure, 'base')} ELSE ${runsOf(matching, measure, 'new')} END`;

const NOTHING_OWED = "SELECT 0 AS unit, '' AS series, '' AS cause WHERE false";

/** The table `all_series`, given the rows that have a `series`. */
export const allSeries = ({ series }: Measure, rows: string): string =>
  `all_series AS MATERIALIZED (${series === undefined ? `SELECT DISTINCT series FROM ${rows}` : `SELECT ${quotedString(series)} AS series`})`;

/**
 * Tables for a WITH clause. `measured` has the measure's rows of both sides. `lacks` has each `pair`, `side` and `series`
 * that should be there and is not, with its `cause`. `counted` has the pairs that make up each series' totals.
 */
export function coverageTables(matching: Matching, measure: Measure): string {
  const runs = runsOfSide(matching, measure);
  const owing = (owed?: (source: Source) => string): string =>
    `SELECT pair, side, series, cause FROM ${bothSides(matching, owed ?? (() => NOTHING_OWED))} JOIN compare.members USING (side, unit) WHERE NOT is_optional`;
  // With LTO on one side, its links have the counters that the other's compiles have. What is left would read as removed.
  const comparable = measure.kind === 'counter' ? 'ANTI JOIN lacks USING (pair, series)' : '';
  return `
    measured AS MATERIALIZED (
      FROM ${bothSides(matching, ({ schema }) => measure.values(schema))} JOIN compare.members USING (side, unit) WHERE run < ${runs}),
    present AS MATERIALIZED (
      SELECT pair, side, series, count(DISTINCT run) = ${runs} AS is_in_every_run FROM measured GROUP BY pair, side, series),
    ${allSeries(measure, 'present')},
    owed AS (
      ${owing(measure.owed)} UNION ALL ${owing(measure.owedAlone)} AND NOT is_matched UNION ALL
      SELECT pair, members.side, series, 'absent' FROM present JOIN compare.members members USING (pair)
      WHERE run = 0 AND NOT is_optional AND (members.side = present.side OR NOT ${STORES_NO_ZEROS})),
    lacks AS MATERIALIZED (
      SELECT pair, side, series, cause FROM compare.lost, all_series UNION ALL
      SELECT pair, side, series, coalesce(min(nullif(cause, 'absent')), 'absent')
      FROM owed ANTI JOIN (FROM present WHERE is_in_every_run) USING (pair, side, series) GROUP BY pair, side, series),
    shared_series AS (SELECT series FROM present ${comparable} GROUP BY series HAVING count(DISTINCT side) = 2),
    counted AS MATERIALIZED (
      SELECT DISTINCT pair, series FROM present SEMI JOIN shared_series USING (series) ANTI JOIN lacks USING (pair, series))`;
}
