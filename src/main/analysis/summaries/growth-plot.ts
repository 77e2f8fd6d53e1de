import { NUM, NUM_NULL } from '../../../shared/columns';
import { GROWTH_POINT, type GrowthPlot } from '../../../shared/results';
import type { SessionReader } from '../../session/session-reader';
import { matchingRows } from '../tables/tables';

const MAX_POINTS = 2000;

/** Shorter times than this vary too much from run to run to single a function out. */
const OUTLIER = { timesExpected: 3, leastUs: 1000, timesMedian: 5 };

/**
 * A metric's functions by size and by time in its pass, or by count where the compiler times no function.
 * The expected time is linear in size. Its slope is the larger functions' median, and its constant the smaller ones'.
 */
export async function growthPlot(reader: SessionReader, metric: string): Promise<GrowthPlot> {
  const { from, parameters } = await matchingRows(reader, { table: 'hotspots', metric });
  const rows = `(FROM ${from} AND size > 0)`;
  const { fixedUs, usPerInstruction } = await reader.selectOne(
    { usPerInstruction: NUM_NULL, fixedUs: NUM },
    `WITH timed AS (SELECT size, pass_us, size >= median(size) OVER () AS is_large FROM ${rows} WHERE pass_us > 0),
       slope AS (SELECT median(pass_us / size) AS usPerInstruction FROM timed WHERE is_large)
     SELECT min(usPerInstruction) AS usPerInstruction,
       coalesce(median(greatest(pass_us - usPerInstruction * size, 0)) FILTER (NOT is_large), 0) AS fixedUs
     FROM timed, slope`,
    parameters,
  );
  const expected = usPerInstruction === null ? null : { fixedUs, usPerInstruction };
  // An imported metric's median can be 0, of which no count is a multiple.
  const excess = expected
    ? `pass_us / (${expected.fixedUs} + ${expected.usPerInstruction} * size)`
    : 'coalesce(times_median, count)';
  const isOutlier = expected
    ? `${excess} >= ${OUTLIER.timesExpected} AND pass_us >= ${OUTLIER.leastUs}`
    : `${excess} >= ${OUTLIER.timesMedian}`;

  // Outliers come first. The rest are a sample that does not change between calls.
  const sql = `
    SELECT unit, symbol, function, file, size, count, pass_us AS passUs, ${excess} AS excess,
      ${isOutlier} AS isOutlier, count(*) OVER () AS total
    FROM ${rows} WHERE ${expected ? 'pass_us > 0' : 'true'}
    ORDER BY CASE WHEN isOutlier THEN ${expected ? 'pass_us' : 'count'} END DESC NULLS LAST, hash(unit, symbol)
    LIMIT ${MAX_POINTS}`;
  const points = await reader.select({ ...GROWTH_POINT, total: NUM }, sql, parameters);
  return { expected, points, total: points[0]?.total ?? 0 };
}
