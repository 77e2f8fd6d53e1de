import {
  countColumn,
  type DefineTable,
  descending,
  FILE_COLUMN,
  FUNCTION_COLUMN,
  FUNCTION_US,
  shareColumn,
  subjectOf,
  TIMED_US,
  timeColumn,
  UNIT_NAMES,
} from './table-definition';
import { PASS_PART_COLUMNS, phaseColumn } from './time-tables';

const TIMED_FUNCTIONS = `(
  SELECT unit, function_id, function, symbol, file, unit_kind, optimizer_us, backend_us, ${FUNCTION_US} AS total_us
  FROM stored.functions JOIN ${UNIT_NAMES} USING (unit) WHERE total_us IS NOT NULL)`;

const TOTAL_COLUMN = {
  ...timeColumn(
    'total_us',
    'Total time',
    'Optimiser and back end together. Passes over the whole file belong to no function.',
  ),
  origin: 'derived' as const,
};

export const functions: DefineTable = (_reader, { unit }) => ({
  columns: [
    FUNCTION_COLUMN,
    FILE_COLUMN,
    TOTAL_COLUMN,
    shareColumn("Its total time as a part of all that the compiler's timers cover."),
    timeColumn(
      'self_us',
      'Self time',
      'In its passes themselves, without the analyses and pass managers that served them.',
    ),
    phaseColumn('optimizer'),
    phaseColumn('backend'),
    countColumn('count', 'Pass runs'),
  ],
  sql: `
    SELECT *, total_us / ${TIMED_US} AS share FROM ${TIMED_FUNCTIONS} LEFT JOIN (
      SELECT unit, function_id, sum(self_us) AS self_us, sum(count) AS count FROM stored.pass_totals
      WHERE category = 'pass' GROUP BY ALL) USING (unit, function_id)`,
  narrowedTo: { unit },
  sort: descending('total_us'),
  identity: 'unit, function_id',
  searched: ['function', 'symbol', 'file'],
  summed: 'total_us',
});

export const passFunctions: DefineTable = (_reader, options) => ({
  columns: [FUNCTION_COLUMN, FILE_COLUMN, ...PASS_PART_COLUMNS],
  sql: `
    SELECT unit, function_id, symbol, coalesce(function, '(outside any one function)') AS function, file, self_us, total_us, count,
      self_us / nullif(sum(self_us) OVER (), 0) AS share
    FROM (
      SELECT unit, function_id, sum(self_us) AS self_us, sum(total_us) AS total_us, sum(count) AS count
      FROM stored.pass_totals WHERE name = $name GROUP BY ALL)
    LEFT JOIN stored.functions USING (unit, function_id) JOIN ${UNIT_NAMES} USING (unit)`,
  parameters: { name: subjectOf(options, 'pass').name },
  sort: descending('self_us'),
  identity: 'unit, function_id',
  searched: ['function', 'symbol', 'file'],
  summed: 'self_us',
});

/**
 * Copies share a symbol and the place of their definition, which keeps two `static` functions of one name apart.
 * Where no place was recorded, only a C++ symbol with no mark of internal linkage is known to be one function.
 */
const COPIES = `(
  SELECT *, symbol || ' ' || coalesce(source,
    CASE WHEN regexp_matches(symbol, '^_Z') AND NOT regexp_matches(symbol, '_GLOBAL__N|L\\d|\\$_\\d') THEN '' ELSE unit::VARCHAR END) AS original
  FROM ${TIMED_FUNCTIONS} LEFT JOIN (
    SELECT unit, symbol, min(CASE WHEN starts_with(definitions.file, '/') THEN '' ELSE coalesce(project, '') END || ' ' || definitions.file || ':' || line) AS source
    FROM definitions JOIN units USING (unit) GROUP BY ALL) USING (unit, symbol)
  WHERE unit_kind = 'compile')`;

export const copies: DefineTable = () => ({
  columns: [
    FUNCTION_COLUMN,
    countColumn('count', 'Copies', 'The files that optimised it, whether or not its code was kept.'),
    {
      ...timeColumn('repeated_us', 'Repeated time', 'The time of all copies but the slowest.'),
      origin: 'derived',
    },
    shareColumn("The repeated time as a part of all that the compiler's timers cover."),
    { ...TOTAL_COLUMN, description: 'Of all its copies.' },
  ],
  sql: `
    SELECT arg_max(unit, (total_us, -unit)) AS unit, symbol, function, count(*) AS count, sum(total_us) AS total_us,
      sum(total_us) - max(total_us) AS repeated_us, repeated_us / ${TIMED_US} AS share
    FROM ${COPIES} GROUP BY original, symbol, function HAVING count(*) > 1`,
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
      WITH namesakes AS (FROM ${COPIES} WHERE symbol = $symbol)
      FROM namesakes WHERE original IN (SELECT original FROM namesakes WHERE unit = $unit)`,
    parameters: { unit, symbol },
    sort: descending('total_us'),
    identity: 'unit',
    searched: ['file'],
    summed: 'total_us',
  };
};
