import { quotedString } from '@duckdb/node-api';
import { COST_UNITS } from '../../shared/compiler-cost';
import { OPEN_SETS } from '../../shared/counter-catalogue';
import type { MergeRules } from '../../shared/counters';
import type { Manifest } from '../../shared/manifest';
import { ASSEMBLER_EVENT } from '../../shared/vocabulary';

/** The prefix of the open set that the counter `name` belongs to, or else the name. */
export const SET_OF_NAME = `CASE ${Object.keys(OPEN_SETS)
  .map((prefix) => `WHEN starts_with(name, '${prefix}') THEN '${prefix}'`)
  .join(' ')} ELSE name END`;

/** The rule of a row of `stored.stats`: the user's, or else the one that it was stored with. */
export function ruleSql(rules: MergeRules): string {
  const cases = Object.entries(rules).map(([name, rule]) => `WHEN ${quotedString(name)} THEN '${rule}'`);
  return cases.length > 0 ? `CASE name ${cases.join(' ')} ELSE merge END` : 'merge';
}

/** The public views, over the stored tables in the schema `stored`. Users' scripts rely on their names and columns: add to them, never rename. */
export const publicViews = (
  { mergeRules: rules, profiler }: Manifest,
  stored: string,
): Record<string, string> => ({
  units: `SELECT * EXCLUDE (family, granularity_us, label, package, scope, mapped_bytes) FROM ${stored}.units`,
  spans: `
    SELECT unit, thread, depth, category, name, function, symbol, detail, start_us, dur_us, self_us, memory_bytes
    FROM ${stored}.spans LEFT JOIN ${stored}.functions USING (unit, function_id)`,
  pass_totals: `
    SELECT unit, thread, function, symbol, name, count, self_us, total_us, category, phase
    FROM ${stored}.pass_totals LEFT JOIN ${stored}.functions USING (unit, function_id)`,
  stats: `SELECT unit, function, symbol, name, value, origin FROM ${stored}.stats`,
  // A set stores no zeros, so a unit that has any of its counters is covered for all.
  stat_totals: `
    WITH by_unit AS (
      SELECT unit, name, origin, ${ruleSql(rules)} AS rule, ${SET_OF_NAME} AS counter_set,
        sum(value) AS total, max(value) AS most
      FROM ${stored}.stats GROUP BY unit, name, origin, merge),
    coverage AS (SELECT counter_set, origin, count(DISTINCT unit) AS units_covered FROM by_unit GROUP BY ALL)
    SELECT name, CASE rule WHEN 'max' THEN max(most) ELSE sum(total) END AS value, rule AS merge, origin, units_covered,
      (SELECT count(*) FROM ${stored}.units
       WHERE run = 0 AND (kind = 'compile' OR unit IN (SELECT unit FROM ${stored}.steps))) AS units_total
    FROM by_unit JOIN coverage USING (counter_set, origin)
    WHERE rule <> 'none' GROUP BY name, rule, origin, units_covered`,
  iterations: `FROM ${stored}.iterations`,
  memory: `FROM ${stored}.memory`,
  compiler_functions: `
    SELECT unit, name, self_cost, total_cost, '${COST_UNITS[profiler ?? 'perf']}' AS cost_unit, library, calls
    FROM ${stored}.compiler_functions`,
  threads: `
    SELECT unit, thread, name FROM (SELECT DISTINCT unit, thread FROM ${stored}.pass_totals)
    LEFT JOIN ${stored}.threads USING (unit, thread)`,
  memory_peaks: `
    SELECT unit, peak_rss_bytes, bytes AS untraced_peak_bytes, at_us, phase_label AS phase, pass, function, symbol
    FROM ${stored}.units LEFT JOIN (SELECT unit, min(bytes) AS bytes FROM ${stored}.untraced_peaks GROUP BY unit) USING (unit)
    LEFT JOIN ${stored}.peak_places USING (unit) LEFT JOIN ${stored}.functions USING (unit, function_id) WHERE peak_rss_bytes IS NOT NULL`,
  pass_memory: `
    FROM ${stored}.pass_memory UNION ALL
    SELECT unit, name, 'allocated', sum(memory_bytes)::BIGINT FROM ${stored}.unit_passes
    WHERE memory_bytes IS NOT NULL AND name <> '${ASSEMBLER_EVENT}' GROUP BY ALL`,
  edges: `SELECT unit, needs, file FROM ${stored}.edges`,
  definitions: `FROM ${stored}.definitions`,
  remarks: `FROM ${stored}.remarks`,
  dependencies: `FROM ${stored}.dependencies`,
  templates: `
    SELECT unit, name, family, count, self_us, total_us FROM ${stored}.templates
    UNION ALL SELECT unit, name, name, count, NULL, NULL FROM ${stored}.generics`,
  generics: `FROM ${stored}.generics`,
  macros: `
    SELECT unit, name, sum(total_us)::BIGINT AS total_us, sum(uses)::BIGINT AS uses, sum(bytes)::BIGINT AS bytes
    FROM ${stored}.macros GROUP BY ALL`,
  crates: `
    SELECT unit, split_part(package, ' ', 1) AS name, split_part(package, ' ', 2) AS version, scope
    FROM ${stored}.units WHERE package IS NOT NULL`,
  includes: `FROM ${stored}.includes`,
  header_sizes: `FROM ${stored}.header_sizes`,
  // Rows are stored in order, so the last is the latest attempt.
  steps: `
    SELECT DISTINCT ON (unit, step) * EXCLUDE (place) FROM (SELECT *, row_number() OVER () AS place FROM ${stored}.steps)
    ORDER BY unit, step, place DESC`,
});
