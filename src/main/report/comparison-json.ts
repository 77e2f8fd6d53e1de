import type { Row } from '../../shared/tables';
import { compare } from '../analysis/compare/comparison';
import { wholeTable } from '../analysis/tables/tables';
import type { SessionReader } from '../session/session-reader';
import { type ComparisonOptions, comparisonTables, reportedTotals } from './comparison-tables';
import { describeSession, jsonRows, openObject } from './json';

const NAMES = ['name', 'header', 'function', 'symbol', 'file'];
const FIGURES = [
  'base',
  'new',
  'change',
  'relative',
  'margin',
  'relative_margin',
  'verdict',
  'reason',
  'geomean',
  'units',
  'impact',
  'matched_change',
  'added_change',
  'removed_change',
];

const pick =
  (fields: readonly string[]) =>
  (row: Row): object =>
    Object.fromEntries([...NAMES, ...fields].filter((key) => key in row).map((key) => [key, row[key]]));

export async function* comparisonAsJson(
  reader: SessionReader,
  options: ComparisonOptions,
): AsyncGenerator<string> {
  const comparison = await compare(reader, options.geomeanBy);
  const { sides, isInterleaved, units, files, gaps, differences, omissions, geomeanBy } = comparison;
  yield openObject({
    base: { ...describeSession(sides.base.manifest), runs: sides.base.runs },
    new: { ...describeSession(sides.new.manifest), runs: sides.new.runs },
    interleaved: isInterleaved,
    units,
    files,
    gaps,
    differences,
    omissions,
    geomean_by: geomeanBy,
    totals: await reportedTotals(reader, comparison, options),
    limits: options.limits ?? [],
  });
  let opening = ',\n  "tables": [';
  for (const { by, metric, query } of comparisonTables(comparison, options)) {
    yield `${opening}\n  {"by": "${by}", "metric": ${JSON.stringify(metric)}, "rows": `;
    yield* jsonRows((await wholeTable(reader, { ...query, isOneSided: false })).rows, pick(FIGURES));
    yield ', "one_sided": ';
    yield* jsonRows(
      (await wholeTable(reader, { ...query, isOneSided: true })).rows,
      pick(['presence', ...FIGURES]),
    );
    yield '}';
    opening = ',';
  }
  yield `${opening === ',' ? '' : opening}]\n}\n`;
}
