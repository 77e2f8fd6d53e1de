import { NUM } from '../../../shared/columns';
import { type CompilerProfile, COST_UNITS, NO_SYMBOL } from '../../../shared/compiler-cost';
import type { Column } from '../../../shared/tables';
import type { SessionReader } from '../../session/session-reader';
import { amongUnits } from '../tables/sql';
import { column } from '../tables/table-columns';
import { type DefineTable, descending } from '../tables/table-definition';

/** callgrind's name of a function, without its mark for a recursion. */
const plainName = (column: string): string => `regexp_replace(${column}, '\\x27\\d+$', '')`;

const allCost = (units: readonly number[]): string =>
  `nullif((SELECT sum(self_cost) FROM stored.compiler_functions WHERE ${amongUnits(units)}), 0)`;

function costColumns({ manifest }: SessionReader, key: string, label: string, description: string): Column[] {
  const origin = manifest.profiler === 'callgrind' ? 'reported' : 'sampled';
  const unit = COST_UNITS[manifest.profiler ?? 'perf'];
  return [
    { key: `${key}_cost`, label, kind: 'large', origin, description: `The ${unit} ${description}` },
    column(`${key}_share`, `${label} share`, 'fraction', 'derived', {
      description: `As a part of all ${unit}.`,
    }),
  ];
}

const callsColumn = ({ manifest }: SessionReader): Column[] =>
  manifest.profiler === 'callgrind'
    ? [{ key: 'calls', label: 'Calls', kind: 'large', origin: 'reported' }]
    : [];

export const compilerFunctions: DefineTable = (reader, { units = [] }) => ({
  columns: [
    { key: 'name', label: 'Function of the compiler', kind: 'code' },
    ...costColumns(reader, 'self', 'Self', 'in its own code, with what was inlined into it.'),
    ...costColumns(reader, 'total', 'Inclusive', 'in it and all that it called. Recursion counts once.'),
    ...callsColumn(reader),
    { key: 'library', label: 'Library', kind: 'text' },
  ],
  sql: `
    SELECT *, self_cost / ${allCost(units)} AS self_share, total_cost / ${allCost(units)} AS total_share FROM (
      SELECT name, min(library) AS library, sum(self_cost) AS self_cost, sum(total_cost) AS total_cost, sum(calls) AS calls
      FROM stored.compiler_functions WHERE ${amongUnits(units)} GROUP BY name)`,
  sort: descending('self_cost'),
  identity: 'name',
  searched: ['name', 'library'],
  summed: 'self_cost',
});

/** Only the outermost run of a recursion is taken, since that holds the cost of those inside it. */
const neighbours =
  (label: string, own: string, other: string): DefineTable =>
  (reader, { units = [], symbol = '' }) => ({
    columns: [
      { key: 'name', label, kind: 'code' },
      ...costColumns(reader, 'total', 'Inclusive', 'in these calls, with all that they called.'),
      ...callsColumn(reader),
    ],
    sql: `
      SELECT ${plainName(other)} AS name, sum(cost) AS total_cost, total_cost / ${allCost(units)} AS total_share, sum(calls) AS calls
      FROM stored.compiler_calls WHERE ${own} = $symbol AND ${other} IS NOT NULL AND ${amongUnits(units)} GROUP BY 1`,
    parameters: { symbol },
    sort: descending('total_cost'),
    identity: 'name',
    searched: ['name'],
  });

export const compilerCallers = neighbours('Caller', 'callee', 'caller');
export const compilerCallees = neighbours('Callee', 'caller', 'callee');

/** Null for a session that has no profile of its compiler. */
export async function compilerProfile(
  reader: SessionReader,
  units: readonly number[] = [],
): Promise<CompilerProfile | null> {
  const sql = `
    SELECT sum(self_cost) AS cost, coalesce(sum(self_cost) FILTER (starts_with(name, '${NO_SYMBOL}')), 0) AS namelessCost,
      count(DISTINCT unit) AS units
    FROM stored.compiler_functions WHERE ${amongUnits(units)} HAVING cost > 0`;
  const [totals] = await reader.select({ cost: NUM, namelessCost: NUM, units: NUM }, sql);
  const { profiler } = reader.manifest;
  return totals && profiler ? { profiler, ...totals } : null;
}
