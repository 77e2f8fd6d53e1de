import { type HistoryPoint, isUnitMetric } from '../../../shared/comparison';
import { INSTRUCTION_SOURCE_LABELS } from '../../../shared/compiler-cost';
import { openSetOf } from '../../../shared/counters';
import type { SessionReader } from '../../session/session-reader';
import { wholeRuns } from './matching';
import { isRepeated, measureOf, MERGED } from './measures';

/** One session's total of a metric, over all of its own units. Null if it has none. */
export async function historyPoint(reader: SessionReader, metric: string): Promise<HistoryPoint | null> {
  const { folder, manifest } = reader;
  const measure = measureOf('total', metric, [manifest]);
  const runs = isRepeated(measure) ? await wholeRuns(reader, reader.runs, manifest) : 1;
  const [total] = await reader.all<
    Pick<HistoryPoint, 'mean' | 'least' | 'most' | 'units'> & { origin: string }
  >(`
    SELECT avg(value) AS mean, min(value) AS least, max(value) AS most, min(units) AS units, min(origin) AS origin FROM (
      SELECT ${openSetOf(metric) ? `coalesce(${MERGED}, 0)` : MERGED} AS value, count(DISTINCT unit) AS units,
        string_agg(DISTINCT origin, ' and ' ORDER BY origin) AS origin
      FROM (${measure.values(reader.runs)}) JOIN (SELECT unit, run FROM ${reader.runs}.units WHERE status = 'ok') USING (unit)
      WHERE run < ${runs} GROUP BY run)
    HAVING count(value) > 0`);
  if (!total) return null;
  const { origin, ...figures } = total;
  const { name, startedAt, projects, compilers, options, instructionSource } = manifest;
  const conditions = [
    [...new Set(compilers.map(({ family }) => family))].sort().join(' and '),
    options.flags,
    options.only.join(' '),
    metric === 'instructions' && instructionSource && INSTRUCTION_SOURCE_LABELS[instructionSource],
    !isUnitMetric(metric) && origin,
  ];
  const series = conditions.filter(Boolean).join(', ');
  return {
    path: folder,
    name,
    startedAt,
    gitCommit: projects[0]?.gitCommit ?? null,
    series,
    runs,
    ...figures,
  };
}
