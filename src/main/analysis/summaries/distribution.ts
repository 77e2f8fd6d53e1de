import { quotedIdentifier } from '@duckdb/node-api';
import { BOOL, NUM } from '../../../shared/columns';
import type { TableQuery } from '../../../shared/api';
import { UserError } from '../../../shared/errors';
import type { Distribution } from '../../../shared/results';
import { quantityOf } from '../../../shared/tables';
import type { SessionReader } from '../../session/session-reader';
import { matchingRows } from '../tables/tables';

const MOST_EVEN_BINS = 40;

type Figures = Omit<Distribution, 'bins'>;

/** Small values get bins of one width. Counters have long tails, so larger ones get bins that double. */
function binning({ max, isWhole }: Figures): { indexSql: string; start: (index: number) => number } {
  const perUnit = (isWhole ? [1] : [10, 5, 2, 1]).find((bins) => max * bins <= MOST_EVEN_BINS);
  return perUnit
    ? { indexSql: `floor(value * ${perUnit} + 1e-9)`, start: (index) => index / perUnit }
    : {
        indexSql: 'CASE WHEN value < 1 THEN 0 ELSE floor(log2(value)) + 1 END',
        start: (index) => (index === 0 ? 0 : 2 ** (index - 1)),
      };
}

/** How one column's values are spread over the rows that match. Null if it has none. */
export async function distribution(
  reader: SessionReader,
  query: TableQuery,
  key: string,
): Promise<Distribution | null> {
  const { table, from, parameters } = await matchingRows(reader, query);
  if (!table.columns.some((column) => column.key === key && quantityOf(column)))
    throw new UserError(`The table has no column of numbers named ${key}.`);
  const values = `(FROM (SELECT ${quotedIdentifier(key)} AS value FROM ${from}) WHERE isfinite(value::DOUBLE))`;
  const [figures] = await reader.select(
    { count: NUM, zeros: NUM, mean: NUM, median: NUM, p90: NUM, p99: NUM, max: NUM, isWhole: BOOL },
    `SELECT count(*) AS count, count(*) FILTER (value = 0) AS zeros, avg(value) AS mean, median(value) AS median,
       quantile_disc(value, 0.9) AS p90, quantile_disc(value, 0.99) AS p99, max(value) AS max,
       bool_and(value = floor(value)) AS isWhole
     FROM ${values} HAVING count(*) > 0`,
    parameters,
  );
  if (!figures) return null;

  const { indexSql, start } = binning(figures);
  const sql = `SELECT ${indexSql} AS bin, count(*) AS count FROM ${values} GROUP BY bin ORDER BY bin`;
  const filled = await reader.select({ bin: NUM, count: NUM }, sql, parameters);
  const bins: Distribution['bins'] = [];
  for (let index = filled[0]!.bin; index <= filled.at(-1)!.bin; index++) {
    const count = filled.find(({ bin }) => bin === index)?.count ?? 0;
    bins.push({ from: start(index), below: start(index + 1), count });
  }
  return { ...figures, bins };
}
