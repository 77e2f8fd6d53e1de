import { quotedIdentifier, quotedString } from '@duckdb/node-api';
import { explainCounter } from '../../../shared/counter-help';
import {
  describeCounter,
  isCommonCounter,
  openSetOf,
  SPILL_COUNTERS,
  SPILLS_AND_FILLS,
} from '../../../shared/counters';
import type { SessionCounter } from '../../../shared/results';
import type { Column, Sort } from '../../../shared/tables';
import type { SessionReader } from '../../session/session-reader';
import { STAT_TOTALS } from './counter-coverage';
import { sessionCounters } from './session-counters';
import { SOURCE_LINES, UNIT_NAMES } from './sql';
import { FILE_COLUMN, FUNCTION_COLUMN, SOURCE_COLUMN } from './table-columns';
import { type DefineTable, descending, type TableOptions } from './table-definition';

const NO_CODE = 'A function that was inlined everywhere or deleted has no code to count.';

/** The counters asked for, or else all but the compilers' own. A name that the session does not know is dropped. */
async function chooseCounters(
  reader: SessionReader,
  asked: TableOptions['counters'],
): Promise<SessionCounter[]> {
  const all = await sessionCounters(reader);
  return asked
    ? [...new Set(asked)].flatMap((name) => all.filter((counter) => counter.name === name))
    : all.filter(({ name }) => isCommonCounter(name));
}

function columnOf(reader: SessionReader, { name, origins }: SessionCounter): Column {
  const { label, unit } = describeCounter(name);
  const origin = origins.length === 1 ? origins[0] : undefined;
  return { key: name, label, kind: unit, origin, ...explainCounter(reader.manifest, name) };
}

const inList = (values: readonly string[]): string => `(${values.map(quotedString).join()})`;

/** The rows of `stats` that hold the counter, and those that show it to be 0 where it has none. */
function rowsOf({ name, origins }: SessionCounter): { own: string; related: string } {
  const own = `name IN ${inList(name === SPILLS_AND_FILLS ? SPILL_COUNTERS : [name])}`;
  const set = openSetOf(name);
  return { own, related: set ? `(starts_with(name, '${set}') AND origin IN ${inList(origins)})` : own };
}

/** A counter that does not merge has a value only where there is just one. */
const aggregate = ({ rule }: SessionCounter, value: string, filter = ''): string =>
  rule === 'none'
    ? `CASE WHEN count(${value}) ${filter} = 1 THEN max(${value}) ${filter} END`
    : `${rule}(${value}) ${filter}`;

/** One column for each counter, merged over the groups. `rows` narrows the rows of `stats`. */
function pivot(counters: readonly SessionCounter[], groups: string, rows = 'true'): string {
  const columns = counters.map((counter) => {
    const { own, related } = rowsOf(counter);
    const merged = aggregate(counter, 'value', `FILTER (${own})`);
    const value =
      own === related
        ? merged
        : `CASE WHEN bool_or(${own}) THEN ${merged} WHEN bool_or(${related}) THEN 0 END`;
    return `, ${value} AS ${quotedIdentifier(counter.name)}`;
  });
  const wanted = ['false', ...counters.map((counter) => rowsOf(counter).related)].join(' OR ');
  return `SELECT ${groups}${columns.join('')} FROM stored.stats WHERE ${rows} AND (${wanted}) GROUP BY ${groups}`;
}

function firstMeasured(counters: readonly SessionCounter[], fallback: string): Sort {
  const first = counters.find(({ origins }) => origins.length > 0);
  return first ? descending(first.name) : { key: fallback, descending: false };
}

export const functionStats: DefineTable = async (reader, options) => {
  const counters = (await chooseCounters(reader, options.counters)).filter(({ byFunction }) => byFunction);
  const columns = counters.map((counter) => {
    const column = columnOf(reader, counter);
    const isCounted = counter.origins.length > 0;
    return isCounted && !reader.manifest.imported
      ? { ...column, absence: [NO_CODE, column.absence].filter(Boolean).join(' ') }
      : column;
  });

  return {
    columns: [FUNCTION_COLUMN, FILE_COLUMN, ...columns, SOURCE_COLUMN],
    sql: `
      SELECT counters.*, file, source FROM (${pivot(counters, 'unit, function, symbol', 'function IS NOT NULL')}) counters
      JOIN ${UNIT_NAMES} USING (unit) LEFT JOIN ${SOURCE_LINES} USING (unit, symbol)`,
    narrowedTo: { unit: options.unit },
    sort: firstMeasured(counters, 'function'),
    identity: 'unit, symbol, function',
    searched: ['function', 'symbol', 'file'],
  };
};

/** A link has counters only if it generates code. */
const COUNTED_UNITS = "(SELECT unit FROM units WHERE kind = 'compile' UNION SELECT unit FROM stored.steps)";

/** Every folder that holds each unit, up to the project's own. */
const UNIT_FOLDERS = `(
  SELECT unit, CASE WHEN (SELECT count(DISTINCT project) FROM units) > 1 THEN project || ': ' ELSE '' END ||
    CASE depth WHEN 0 THEN '.' ELSE array_to_string(parts[:depth], '/') END AS folder
  FROM (SELECT *, unnest(range(len(parts))) AS depth FROM (SELECT unit, project, string_split(file, '/') AS parts FROM units
    WHERE unit IN ${COUNTED_UNITS}))
  WHERE parts[:depth] <> [''])`;

export const fileStats: DefineTable = async (reader, { counters: asked, folder }) => {
  const counters = await chooseCounters(reader, asked);
  return {
    columns: [FILE_COLUMN, ...counters.map((counter) => columnOf(reader, counter))],
    sql: `
      SELECT * FROM (SELECT unit, file FROM ${UNIT_NAMES} WHERE status = 'ok' AND unit IN ${COUNTED_UNITS})
      LEFT JOIN (${pivot(counters, 'unit')}) USING (unit)
      WHERE $folder = '' OR unit IN (SELECT unit FROM ${UNIT_FOLDERS} WHERE folder = $folder)`,
    parameters: { folder: folder ?? '' },
    sort: firstMeasured(counters, 'file'),
    identity: 'unit',
    searched: ['file'],
  };
};

export const folderStats: DefineTable = async (reader, options) => {
  const counters = await chooseCounters(reader, options.counters);
  const coverageKey = ({ name }: SessionCounter): string => `${name} files`;
  const merged = counters.map((counter) => {
    const value = quotedIdentifier(counter.name);
    return `, ${aggregate(counter, value)} AS ${value}, count(${value}) AS ${quotedIdentifier(coverageKey(counter))}`;
  });
  return {
    columns: [
      { key: 'folder', label: 'Folder', kind: 'code', description: 'A folder includes those below it.' },
      { key: 'files', label: 'Files', kind: 'count' },
      ...counters.map((counter) => ({ ...columnOf(reader, counter), coverageKey: coverageKey(counter) })),
    ],
    sql: `
      SELECT folder, count(*) AS files${merged.join('')}
      FROM ${UNIT_FOLDERS} LEFT JOIN (${pivot(counters, 'unit')}) USING (unit) GROUP BY folder`,
    sort: firstMeasured(counters, 'folder'),
    identity: 'folder',
    searched: ['folder'],
  };
};

export const statTotals: DefineTable = async (reader, { withAbsent }) => {
  const counters = withAbsent ? await sessionCounters(reader) : [];
  const withoutTotal = counters
    .filter(({ origins, rule }) => origins.length === 0 || rule === 'none')
    .map(
      ({ name, rule }) => `UNION ALL SELECT ${quotedString(name)}, NULL, '${rule}', NULL, NULL, NULL, NULL`,
    );

  return {
    columns: [
      { key: 'name', label: 'Counter', kind: 'code' },
      { key: 'value', label: 'Total', kind: 'count' },
      {
        key: 'merge',
        label: 'Merged by',
        kind: 'word',
        description: "Whether the total is the sum or the largest of the files' values.",
      },
      { key: 'origin', label: 'Origin', kind: 'word' },
      { key: 'coverage', label: 'Files covered', kind: 'word' },
    ],
    sql: `
      WITH totals AS MATERIALIZED ${STAT_TOTALS}
      SELECT * EXCLUDE (units_owing), units_covered || ' of ' || units_owing AS coverage FROM (
        FROM totals UNION ALL
        SELECT '${SPILLS_AND_FILLS}', sum(value), 'sum', 'derived', count(DISTINCT unit), (SELECT min(units_total) FROM totals),
          (SELECT min(units_owing) FROM totals WHERE name IN ${inList(SPILL_COUNTERS)})
        FROM stats WHERE name IN ${inList(SPILL_COUNTERS)} HAVING count(*) > 0
        ${withoutTotal.join(' ')})`,
    sort: { key: 'name', descending: false },
    identity: 'name, origin',
    searched: ['name'],
  };
};
