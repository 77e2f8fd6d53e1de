import { LLVM_PREFIX } from '../../shared/counters';

/** The public views. Users' scripts rely on their names and columns: add to them, never rename. */
export const PUBLIC_VIEWS: Record<string, string> = {
  units: 'FROM stored.units',
  spans: `
    SELECT unit, thread, depth, category, name, function, symbol, detail, start_us, dur_us, self_us, memory_bytes
    FROM stored.spans LEFT JOIN stored.functions USING (unit, function_id)`,
  pass_totals: `
    SELECT unit, thread, function, symbol, name, count, self_us, total_us, category, phase
    FROM stored.pass_totals LEFT JOIN stored.functions USING (unit, function_id)`,
  stats: 'SELECT unit, function, symbol, name, value, origin FROM stored.stats',
  // LLVM prints no statistic that is zero, so a unit that has any of them is covered for all.
  stat_totals: `
    SELECT name, CASE merge WHEN 'max' THEN max(value) ELSE sum(value) END AS value, merge, origin,
      CASE WHEN starts_with(name, '${LLVM_PREFIX}')
        THEN (SELECT count(DISTINCT unit) FROM stored.stats peer
              WHERE starts_with(peer.name, '${LLVM_PREFIX}') AND peer.origin = counter.origin)
        ELSE count(DISTINCT unit) END AS units_covered,
      (SELECT count(*) FROM stored.units WHERE run = 0 AND kind = 'compile') AS units_total
    FROM stored.stats counter GROUP BY name, merge, origin`,
  iterations: 'FROM stored.iterations',
  memory: 'FROM stored.memory',
  compiler_functions: `
    SELECT NULL::INTEGER AS unit, NULL::VARCHAR AS name, NULL::BIGINT AS self_cost,
      NULL::BIGINT AS total_cost, NULL::VARCHAR AS cost_unit
    WHERE false`,
};
