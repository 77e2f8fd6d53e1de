import type { TableQuery } from '../../../shared/api';
import { UserError } from '../../../shared/errors';
import type { Selection } from '../../../shared/selection';
import type { Column, Sort } from '../../../shared/tables';
import { NUM } from '../../session/columns';
import type { SessionReader } from '../../session/session-reader';
import type { Parameters } from '../../session/sql-values';
import { IS_CRATE } from '../../session/unit-conditions';
import { rememberLast } from './remembered';

export interface Opening {
  /** Takes `$limit`, and need not be sorted. */
  rows: string;
  /** One row, with the `count` of all rows and the `value` of their summed column. */
  totals: string;
}

export interface TableDefinition {
  columns: Column[];
  sql: string;
  parameters?: Parameters;
  /** The values that fields must have. Unlike a parameter, this shares one computed table among all choices. */
  narrowedTo?: Record<string, string | number | undefined>;
  sort: Sort;
  /** Breaks ties, so that pages neither repeat nor skip a row. */
  identity: string;
  /** The fields that a filter searches. */
  searched: string[];
  /** The column whose rows never overlap, so that it can be added up. */
  summed?: string;
  /** For a table that is slow to compute: a quick way to its first rows, unfiltered and in its own order. */
  opening?: Opening;
}

export type TableOptions = Omit<TableQuery, 'table' | 'sort' | 'filter'>;

export type DefineTable = (
  reader: SessionReader,
  options: TableOptions,
) => TableDefinition | Promise<TableDefinition>;

/** Each unit's file as tables name it: with its project in a suite, and its output where one file is compiled twice. */
export const UNIT_NAMES = `(
  SELECT unit, status, start_us, wall_us, cpu_us, peak_rss_bytes, object_bytes, lane, message, kind AS unit_kind,
    CASE WHEN ${IS_CRATE} THEN target END AS crate,
    CASE WHEN (SELECT count(DISTINCT project) FROM units) > 1 THEN project || ': ' ELSE '' END ||
    CASE WHEN count(*) OVER (PARTITION BY project, file) > 1 THEN key ELSE file END AS file
  FROM stored.units)`;

export const FILE_COLUMN: Column = { key: 'file', label: 'File', kind: 'code' };
export const FUNCTION_COLUMN: Column = { key: 'function', label: 'Function', kind: 'code' };

export const SOURCE_COLUMN: Column = {
  key: 'source',
  label: 'Source line',
  kind: 'code',
  absence: 'The compiler gave no position for this function.',
};

export const SOURCE_LINES = `(SELECT unit, symbol, file || ':' || line AS source FROM definitions)`;

export const descending = (key: string): Sort => ({ key, descending: true });

export const labelled = (column: string, labels: Record<string, string>): string =>
  `CASE ${column} ${Object.entries(labels)
    .map(([value, label]) => `WHEN '${value}' THEN '${label}'`)
    .join(' ')} END`;

/** A condition on `unit`. No units means all of them. */
export const amongUnits = (units: readonly number[]): string =>
  units.length === 0 ? 'true' : `unit IN (${units.join()})`;

/** In a suite, a path inside a project is told from another project's. It needs the column `project`. */
export const headerName = (path: string): string =>
  `CASE WHEN (SELECT count(DISTINCT project) FROM units) > 1 AND NOT starts_with(${path}, '/') THEN project || ': ' ELSE '' END || ${path}`;

/** A row of `functions` has its time whole where an imported report does not divide it by phase. */
export const FUNCTION_US = 'coalesce(whole_us, optimizer_us + backend_us)';

/** All that the compilers' timers cover, each microsecond once. */
export const TIMED_US = 'nullif((SELECT sum(self_us) FROM stored.unit_passes), 0)';

/** Past this, each group's bits take more memory than they save. */
const MOST_UNITS_AS_BITS = 20_000;

const remembered = rememberLast<string>(1);

/** An aggregate for the distinct values of `unit`. A bit for each takes half as long as count(DISTINCT unit). */
export const countOfUnits = (reader: SessionReader): Promise<string> =>
  remembered(reader, null, async () => {
    const { last } = await reader.selectOne(
      { last: NUM },
      'SELECT coalesce(max(unit), 0) AS last FROM stored.units',
    );
    return last > MOST_UNITS_AS_BITS ? 'count(DISTINCT unit)' : `bit_count(bitstring_agg(unit, 0, ${last}))`;
  });

export const timeColumn = (key: string, label: string, description: string, absence?: string): Column => ({
  key,
  label,
  kind: 'us',
  origin: 'reported',
  description,
  absence,
});

export const countColumn = (key: string, label: string, description?: string, absence?: string): Column => ({
  key,
  label,
  kind: 'count',
  origin: 'derived',
  description,
  absence,
});

export const shareColumn = (description: string, absence?: string): Column => ({
  key: 'share',
  label: 'Share',
  kind: 'share',
  origin: 'derived',
  description,
  absence,
});

/** The selection that a table of details is about. */
export function subjectOf<K extends Selection['kind']>(
  { of }: TableOptions,
  kind: K,
): Extract<Selection, { kind: K }> {
  if (of?.kind !== kind) throw new UserError(`This table is about a ${kind}.`);
  return of as Extract<Selection, { kind: K }>;
}
