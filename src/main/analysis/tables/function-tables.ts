import { OWN_TOTAL, TIMED, timedFunctions, UNIT_NAMES, WHOLE_US } from './sql';
import { countColumn, FILE_COLUMN, FUNCTION_COLUMN, shareColumn, timeColumn } from './table-columns';
import { type DefineTable, descending, filesBy, functionsBy, subjectOf } from './table-definition';
import { PASS_PART_COLUMNS, phaseColumn } from './time-tables';

const withFiles = (timed: string): string => `(
  SELECT unit, function_id, function, symbol, file, unit_kind, optimizer_us, backend_us, total_us
  FROM ${timed} JOIN ${UNIT_NAMES} USING (unit))`;

const withPasses = (timed: string, passes = 'stored.pass_totals'): string => `
  SELECT *, total_us / ${WHOLE_US} AS share FROM ${withFiles(timed)} LEFT JOIN (
    SELECT unit, function_id, sum(self_us) AS self_us, sum(count) AS count FROM ${passes}
    WHERE category = 'pass' GROUP BY ALL) USING (unit, function_id)`;

const TOTAL_COLUMN = {
  ...timeColumn(
    'total_us',
    'Total time',
    'Optimiser and back end together. Passes over the whole file belong to no function.',
  ),
  origin: 'derived' as const,
};

export const functions: DefineTable = ({ manifest }, { unit }) => ({
  columns: [
    FUNCTION_COLUMN,
    FILE_COLUMN,
    TOTAL_COLUMN,
    shareColumn('Its total time as a part of the compile time.'),
    timeColumn(
      'self_us',
      'Self time',
      'In its passes themselves, without the analyses and pass managers that served them.',
    ),
    phaseColumn('optimizer'),
    phaseColumn('backend'),
    countColumn('count', 'Pass runs'),
  ],
  sql: withPasses(timedFunctions(manifest)),
  opening: {
    rows: `
      WITH slowest AS (FROM ${timedFunctions(manifest)} ORDER BY total_us DESC, unit, function_id LIMIT $limit)
      ${withPasses('slowest', 'stored.pass_totals SEMI JOIN slowest USING (unit, function_id)')}`,
    totals: `SELECT count(*) AS count, sum(total_us) AS value FROM ${timedFunctions(manifest)}`,
  },
  narrowedTo: { unit },
  ...functionsBy('total_us'),
});

export const passFunctions: DefineTable = (_reader, options) => ({
  columns: [FUNCTION_COLUMN, FILE_COLUMN, ...PASS_PART_COLUMNS],
  sql: `
    SELECT unit, function_id, symbol, coalesce(function, '(outside any one function)') AS function, file, self_us, total_us, count,
      self_us / nullif(sum(self_us) OVER (), 0) AS share
    FROM (
      SELECT unit, function_id, sum(self_us) AS self_us, ${OWN_TOTAL} AS total_us, sum(count) AS count
      FROM stored.pass_totals WHERE name = $name GROUP BY ALL)
    LEFT JOIN stored.functions USING (unit, function_id) JOIN ${UNIT_NAMES} USING (unit)`,
  parameters: { name: subjectOf(options, 'pass').name },
  ...functionsBy('self_us'),
});

/** Each function that a compile optimised, with the place of its definition if that was recorded. */
const PLACED = `(
  FROM ${withFiles(TIMED)} LEFT JOIN (
    SELECT unit, symbol, min(CASE WHEN starts_with(definitions.file, '/') THEN '' ELSE coalesce(project, '') END || ' ' || definitions.file || ':' || line) AS source
    FROM definitions JOIN units USING (unit) GROUP BY ALL) USING (unit, symbol)
  WHERE unit_kind = 'compile')`;

/**
 * Copies share a symbol and the place of their definition, which keeps two `static` functions of one name apart.
 * Where no place was recorded, only a C++ symbol with no mark of internal linkage is known to be one function.
 */
const IS_ONE_FUNCTION = `(source IS NOT NULL OR starts_with(symbol, '_Z') AND NOT regexp_matches(symbol, '_GLOBAL__N|L\\d|\\$_\\d'))`;

/** Each function that may have copies in other units, which then share its `symbol` and `source`. */
export const SHAREABLE = `(FROM ${PLACED} WHERE ${IS_ONE_FUNCTION})`;

/** Of equally slow copies, the first unit's stands for all. */
const MOST_UNITS = 1e7;
/** A function's unit in the upper half, and its id in the lower. */
const FUNCTION_KEY = '(unit::BIGINT << 32 | function_id)';

/** A row for each function that several of the units optimised, without its name, which is slow to read. */
export const copiesWhere = (isAmong: string): string => `(
  SELECT arg_max(${FUNCTION_KEY}, total_us - unit / ${MOST_UNITS}) AS slowest, symbol, count(*) AS count,
    sum(total_us) AS total_us, sum(total_us) - max(total_us) AS repeated_us
  FROM ${PLACED} WHERE ${isAmong} GROUP BY symbol, source HAVING CASE WHEN count(*) > 1 THEN ${IS_ONE_FUNCTION} END)`;

export const copies: DefineTable = () => ({
  columns: [
    FUNCTION_COLUMN,
    countColumn('count', 'Copies', 'The files that optimised it, whether or not its code was kept.'),
    {
      ...timeColumn('repeated_us', 'Repeated time', 'The time of all copies but the slowest.'),
      origin: 'derived',
    },
    shareColumn('The repeated time as a part of the compile time.'),
    { ...TOTAL_COLUMN, description: 'Of all its copies.' },
  ],
  sql: `
    SELECT unit, symbol, function, count, total_us, repeated_us, repeated_us / ${WHOLE_US} AS share
    FROM ${copiesWhere('true')} JOIN (SELECT unit, function, ${FUNCTION_KEY} AS slowest FROM stored.functions) USING (slowest)`,
  sort: descending('repeated_us'),
  identity: 'symbol, unit',
  searched: ['function', 'symbol'],
  summed: 'repeated_us',
});

export const functionCopies: DefineTable = (_reader, options) => {
  const { unit, symbol } = subjectOf(options, 'function');
  return {
    columns: [FILE_COLUMN, TOTAL_COLUMN, phaseColumn('optimizer'), phaseColumn('backend')],
    sql: `
      WITH namesakes AS (FROM ${PLACED} WHERE symbol = $symbol)
      FROM namesakes WHERE unit = $unit OR ${IS_ONE_FUNCTION} AND EXISTS (
        FROM namesakes own WHERE own.unit = $unit AND own.source IS NOT DISTINCT FROM namesakes.source)`,
    parameters: { unit, symbol },
    ...filesBy('total_us'),
  };
};
