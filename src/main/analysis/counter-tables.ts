import { CATALOGUE, type CommonCounter } from '../../shared/counter-catalogue';
import { describeCounter } from '../../shared/counters';
import { reasons } from '../../shared/manifest';
import type { Column } from '../../shared/tables';
import type { Origin } from '../../shared/vocabulary';
import type { SessionReader } from '../session/session-reader';
import {
  type DefineTable,
  descending,
  FILE_COLUMN,
  FUNCTION_COLUMN,
  type TableDefinition,
  UNIT_NAMES,
} from './table-definition';

const CODE_COUNTERS: CommonCounter[] = ['code.instructions', 'code.frame_bytes', 'code.spills', 'code.fills'];
const SPILLS_AND_FILLS = 'code.spills+fills';

/** A user's choice of counter is bound as a parameter and selected under this fixed key. */
const CHOSEN = 'chosen';

async function originsOf(reader: SessionReader): Promise<Map<string, Origin>> {
  const rows = await reader.all<{ name: string; origin: Origin }>('SELECT DISTINCT name, origin FROM stats');
  return new Map(rows.map(({ name, origin }) => [name, origin]));
}

function counterColumn(reader: SessionReader, name: string, origins: Map<string, Origin>): Column {
  const { label, description, unit, methods } = describeCounter(name);
  const how = new Set(reader.manifest.compilers.flatMap(({ family }) => methods[family] ?? []));
  return {
    key: name,
    label,
    kind: unit,
    description: [description, ...how].join(' '),
    origin: origins.get(name),
    absence:
      reasons(reader.manifest, ({ counters }) => counters?.includes(name) ?? false) ??
      reasons(reader.manifest, ({ topic, counters }) => topic === 'counters' && !counters),
  };
}

function codeColumns(reader: SessionReader, origins: Map<string, Origin>): Column[] {
  const columns = CODE_COUNTERS.map((name) => counterColumn(reader, name, origins));
  const { absence } = counterColumn(reader, 'code.spills', origins);
  return [
    ...columns,
    { key: SPILLS_AND_FILLS, label: 'Spills + fills', kind: 'count', origin: 'derived', absence },
  ];
}

const merged = (name: string, nameSql: string, key: string): string =>
  `${describeCounter(name).merge}(value) FILTER (name = ${nameSql}) AS "${key}"`;

const pivot = (names: readonly string[]): string =>
  names.map((name) => merged(name, `'${name}'`, name)).join();

const SUM_OF_SPILLS_AND_FILLS = `"code.spills" + "code.fills" AS "${SPILLS_AND_FILLS}"`;

const firstMeasured = (origins: Map<string, Origin>): TableDefinition['sort'] =>
  descending(CODE_COUNTERS.find((name) => origins.has(name)) ?? 'code.instructions');

export const functionStats: DefineTable = async (reader) => {
  const origins = await originsOf(reader);
  return {
    columns: [FUNCTION_COLUMN, FILE_COLUMN, ...codeColumns(reader, origins)],
    sql: `
      SELECT counters.*, file, ${SUM_OF_SPILLS_AND_FILLS} FROM (
        SELECT unit, function, symbol, ${pivot(CODE_COUNTERS)} FROM stats WHERE function IS NOT NULL
        GROUP BY unit, function, symbol) counters
      JOIN ${UNIT_NAMES} USING (unit)`,
    sort: firstMeasured(origins),
    identity: 'unit, symbol',
    searched: ['function', 'symbol', 'file'],
  };
};

export const fileStats: DefineTable = async (reader, { counter }) => {
  const origins = await originsOf(reader);
  const arena = origins.has('memory.arena_bytes')
    ? [counterColumn(reader, 'memory.arena_bytes', origins)]
    : [];
  const known = [...codeColumns(reader, origins), ...arena];
  const isExtra = counter !== undefined && !known.some(({ key }) => key === counter);
  const absence = 'LLVM lists no statistic that stays at zero.';
  const extra = isExtra ? [{ ...counterColumn(reader, counter, origins), key: CHOSEN, absence }] : [];
  return {
    columns: [FILE_COLUMN, ...extra, ...known],
    sql: `
      SELECT counters.*, file, ${SUM_OF_SPILLS_AND_FILLS} FROM (
        SELECT unit, ${pivot(Object.keys(CATALOGUE))}, ${merged(counter ?? '', '$counter', CHOSEN)}
        FROM stats GROUP BY unit) counters
      JOIN ${UNIT_NAMES} USING (unit)`,
    parameters: { counter: counter ?? '' },
    sort: counter === undefined ? firstMeasured(origins) : descending(isExtra ? CHOSEN : counter),
    identity: 'unit',
    searched: ['file'],
  };
};

export const statTotals: DefineTable = () => ({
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
    SELECT *, units_covered || ' of ' || units_total AS coverage FROM (
      FROM stat_totals UNION ALL
      SELECT '${SPILLS_AND_FILLS}', sum(value), 'sum', 'derived', min(units_covered), min(units_total)
      FROM stat_totals WHERE name IN ('code.spills', 'code.fills') HAVING count(*) = 2)`,
  sort: { key: 'name', descending: false },
  identity: 'name, origin',
  searched: ['name'],
});

export const hotspots: DefineTable = () => ({
  columns: [
    {
      key: 'rank',
      label: 'Rank',
      kind: 'count',
      description: 'Counts rank within one metric, since compilers count different loops.',
    },
    FUNCTION_COLUMN,
    FILE_COLUMN,
    { key: 'count', label: 'Iterations', kind: 'count' },
    {
      key: 'times_median',
      label: 'Of median',
      kind: 'ratio',
      origin: 'derived',
      description: 'The count against the median of all functions that were examined.',
    },
    { key: 'pass', label: 'Pass', kind: 'word' },
    { key: 'metric', label: 'Metric', kind: 'text' },
    { key: 'origin', label: 'Origin', kind: 'word' },
  ],
  sql: `
    SELECT iterations.*, file, rank() OVER (PARTITION BY metric ORDER BY count DESC) AS rank,
      count / nullif(median(count) OVER (PARTITION BY metric), 0) AS times_median
    FROM iterations JOIN ${UNIT_NAMES} USING (unit)`,
  sort: { key: 'rank', descending: false },
  identity: 'metric, unit, symbol',
  searched: ['function', 'symbol', 'file'],
});
