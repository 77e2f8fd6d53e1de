import { NUM, STR } from '../../../shared/columns';
import { openSetOf } from '../../../shared/counters';
import { plural } from '../../../shared/quantities';
import type { SessionReader } from '../../session/session-reader';
import { runsLikeFirst } from '../../session/shown-views';
import { allSeries } from './coverage';
import { conditionsOf, type MeasuredPoint } from './history-series';
import { isRepeated, type Measure, measureOf, MERGED } from './measures';
import { shortfallsOf } from './shortfalls';

/** Objects that lie elsewhere than this build's are another build's, or came with the sources. */
const OBJECT_FOLDER = "CASE WHEN regexp_matches(output, '\\.(o|obj|rlib)$') THEN parse_dirpath(output) END";

/** Why the session's total is of less than its whole build. */
async function gapsOfOne(reader: SessionReader, measure: Measure): Promise<string[]> {
  const { runs: schema, manifest } = reader;
  const lacking = { failed: NUM, upToDate: NUM, unmeasured: NUM };
  const sql = `
    WITH measured AS (${measure.values(schema)}), ${allSeries(measure, 'measured')}
    SELECT (SELECT count(DISTINCT (project, key)) FROM ${schema}.units WHERE status <> 'ok') AS failed,
      (SELECT count(*) FROM ${schema}.up_to_date WHERE ${OBJECT_FOLDER} IN (SELECT ${OBJECT_FOLDER} FROM ${schema}.units)) AS upToDate,
      count(DISTINCT unit) AS unmeasured
    FROM (${measure.owed!({ schema, manifest })}) ANTI JOIN measured USING (unit)
    SEMI JOIN (FROM ${schema}.units WHERE status = 'ok' AND run = 0) USING (unit)`;
  const { failed, unmeasured, upToDate } = await reader.selectOne(lacking, sql);
  return [
    ...(failed > 0 ? [`${plural(failed, 'unit')} failed.`] : []),
    ...(await shortfallsOf(reader, schema, manifest)),
    ...(upToDate > 0 ? [`Its build found ${plural(upToDate, 'object')} up to date.`] : []),
    ...(unmeasured > 0 ? [`It has no ${measure.noun} for ${plural(unmeasured, 'unit')}.`] : []),
  ];
}

/** One session's total of a metric, over all of its own units. Null if it has none. */
export async function historyPoint(reader: SessionReader, metric: string): Promise<MeasuredPoint | null> {
  const { folder, manifest } = reader;
  const measure = measureOf('total', metric, [manifest]);
  const runs = isRepeated(measure) ? runsLikeFirst(reader.runs) : '0';
  const sql = `
    SELECT count(*) AS runs, avg(value) AS mean, min(value) AS least, max(value) AS most, min(units) AS units, min(origin) AS origin FROM (
      SELECT ${openSetOf(metric) ? `coalesce(${MERGED}, 0)` : MERGED} AS value, count(DISTINCT unit) AS units,
        string_agg(DISTINCT origin, ' and ' ORDER BY origin) AS origin
      FROM (${measure.values(reader.runs)}) JOIN (SELECT unit, run FROM ${reader.runs}.units WHERE status = 'ok') USING (unit)
      WHERE run IN (${runs}) GROUP BY run)
    HAVING count(value) > 0`;
  const [total] = await reader.select(
    { runs: NUM, mean: NUM, least: NUM, most: NUM, units: NUM, origin: STR },
    sql,
  );
  if (!total) return null;
  const { origin, ...figures } = total;
  const { name, startedAt, projects } = manifest;
  return {
    path: folder,
    name,
    startedAt,
    gitCommit: projects[0]?.gitCommit ?? null,
    conditions: await conditionsOf(reader, metric, origin),
    gaps: await gapsOfOne(reader, measure),
    ...figures,
  };
}
