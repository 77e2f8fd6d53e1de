import type { DuckDBConnection } from '@duckdb/node-api';
import type { Manifest } from '../../shared/manifest';
import { STORED_TABLES, type StoredTable, summedTimesOf, TIMER_TABLES, VIEWED_TABLES } from './schema';
import { unboundView } from './stored-views';
import { RUNNING_SHARE, wholeOfUnitUs } from './unit-times';

/** A build's other steps may differ a little from run to run. */
const COMPILED = "count(*) FILTER (status = 'ok' AND kind <> 'other')";

/** Selects the runs that are as whole as the first. Only their totals are of the same build. */
export const runsLikeFirst = (whole: string): string =>
  `SELECT run FROM ${whole}.units GROUP BY run HAVING ${COMPILED} = (SELECT ${COMPILED} FROM ${whole}.units WHERE run = 0)`;

/** Of those, the one whose total wall time is the median, or the lower of two. */
const medianRun = (whole: string): string => `(
  SELECT arg_min(run, place) FILTER (2 * place >= runs) FROM (
    SELECT run, row_number() OVER (ORDER BY sum(wall_us), run) AS place, count(*) OVER () AS runs
    FROM ${whole}.units WHERE status = 'ok' AND run IN (${runsLikeFirst(whole)}) GROUP BY run))`;

const OF_A_RUN: readonly StoredTable[] = [...TIMER_TABLES, 'memory'];
const MEASURED = [
  'lane',
  'start_us',
  'wall_us',
  'cpu_us',
  'peak_rss_bytes',
  'mapped_bytes',
  'granularity_us',
];

async function defineSchema(
  connection: DuckDBConnection,
  schema: string,
  rowsOf: (table: StoredTable) => string,
): Promise<void> {
  await connection.run(
    VIEWED_TABLES.map((table) => unboundView(`${schema}.${table}`, rowsOf(table))).join(';'),
  );
}

/**
 * Makes a schema with one run of `whole`: the units of run 0, which have the counters, with the times and memory of the
 * median run. A whole run keeps every part in agreement with its total.
 */
export async function defineMedianRun(
  connection: DuckDBConnection,
  schema: string,
  whole: string,
): Promise<void> {
  await connection.run(`
    CREATE SCHEMA ${schema};
    CREATE TABLE ${schema}.shown_runs AS SELECT own.unit, shown.unit AS source FROM ${whole}.units own JOIN ${whole}.units shown
      ON own.project IS NOT DISTINCT FROM shown.project AND own.key = shown.key
      WHERE own.run = 0 AND shown.run > 0 AND shown.run = ${medianRun(whole)}`);
  const isLater = (await connection.runAndReadAll(`FROM ${schema}.shown_runs LIMIT 1`)).currentRowCount > 0;
  // Unlike a join, ranges keep the rows in order and let a scan skip the other runs.
  const ranges = await connection.runAndReadAll(`
    SELECT 'unit BETWEEN ' || min(unit) || ' AND ' || max(unit)
    FROM (SELECT unit, run, count(*) FILTER (run > 0) OVER (ORDER BY unit) AS others FROM ${whole}.units)
    WHERE run = 0 GROUP BY others`);
  const isFirst = ranges.getRowsJS().flat().map(String).join(' OR ') || 'false';
  await defineSchema(connection, schema, (table) => {
    const first = `FROM ${whole}.${table} ${'unit' in STORED_TABLES[table] ? `WHERE ${isFirst}` : ''}`;
    if (isLater && OF_A_RUN.includes(table))
      return `SELECT own.* REPLACE (shown_runs.unit AS unit) FROM ${whole}.${table} own JOIN ${schema}.shown_runs ON own.unit = source`;
    if (table === 'margins') return `${first} WHERE run = ${isLater ? medianRun(whole) : 0}`;
    if (!isLater || table !== 'units') return first;
    return `
      SELECT own.* REPLACE (${MEASURED.map((name) => `shown.${name} AS ${name}`).join()})
      FROM (${first}) own LEFT JOIN ${schema}.shown_runs USING (unit) LEFT JOIN ${whole}.units shown ON shown.unit = source`;
  });
}

/** Makes a schema in which the timers' sums leave out each unit's share of waiting. Spans stay on the clock. */
export async function defineInCpuTime(
  connection: DuckDBConnection,
  schema: string,
  timed: string,
): Promise<void> {
  await connection.run(`CREATE SCHEMA ${schema}`);
  await defineSchema(connection, schema, (table) => {
    const times = summedTimesOf(table);
    if (times.length === 0) return `FROM ${timed}.${table}`;
    return `
      SELECT own.* REPLACE (${times.map((name) => `round(own.${name} * share)::BIGINT AS ${name}`).join()})
      FROM ${timed}.${table} own JOIN (SELECT unit, ${RUNNING_SHARE} AS share FROM ${timed}.units) USING (unit)`;
  });
}

/** Makes the view of the session's compile time. An imported report may state none, and its timers then stand in. */
export async function defineWhole(connection: DuckDBConnection, manifest: Manifest): Promise<void> {
  const timers = '(SELECT sum(self_us) FROM stored.unit_passes WHERE unit = units.unit)';
  const own = wholeOfUnitUs(manifest);
  const spent = manifest.imported ? `coalesce(${own}, ${timers})` : own;
  await connection.run(
    unboundView(
      'stored.whole',
      `SELECT nullif(sum(${spent}), 0) AS us FROM stored.units WHERE status = 'ok'`,
    ),
  );
}
