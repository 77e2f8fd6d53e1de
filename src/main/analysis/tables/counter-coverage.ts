import { IS_PRECOMPILED } from '../../session/unit-conditions';
import { SET_OF_NAME } from '../../session/views';

const FOR_LTO = "(regexp_matches(command, ' -flto\\b') AND NOT contains(command, ' -fno-lto'))";

/**
 * `stat_totals` with `units_owing`, the units that a whole total is of. A precompiled header has no code, and a compile
 * for LTO leaves its own to the link.
 */
export const STAT_TOTALS = `(
  WITH counted AS MATERIALIZED (SELECT DISTINCT unit, ${SET_OF_NAME} AS counter_set FROM stored.stats),
  sets AS (
    SELECT counter_set, bool_or(kind = 'link') AS is_in_link FROM counted JOIN stored.units USING (unit) GROUP BY counter_set),
  without_code AS (
    SELECT counter_set, count(*) AS units FROM (
      SELECT unit, counter_set FROM sets, stored.units
      WHERE kind = 'compile' AND status = 'ok' AND (${IS_PRECOMPILED} OR is_in_link AND ${FOR_LTO}))
    ANTI JOIN counted USING (unit, counter_set) GROUP BY counter_set)
  SELECT stat_totals.*, units_total - coalesce(units, 0) AS units_owing
  FROM stat_totals LEFT JOIN without_code ON counter_set = ${SET_OF_NAME})`;
