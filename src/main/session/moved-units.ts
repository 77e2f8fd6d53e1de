import { columnsOf, type StoredTable, TABLE_NAMES, TIME_COLUMNS } from './schema';

/** A unit's new lane, and how much earlier it is to start. */
export interface Move {
  lane: number;
  delayUs: number;
}

/** For each table with times on the session's clock, what its rows' columns become. */
export function movedColumns(moves: ReadonlyMap<number, Move>): Map<StoredTable, string> {
  const units = [...moves.keys()];
  const [first, last] = [units.reduce((a, b) => Math.min(a, b)), units.reduce((a, b) => Math.max(a, b))];
  // Unlike a join, a list keeps the rows in order.
  const ofUnit = (field: keyof Move): string => {
    const values = Array.from(
      { length: last - first + 1 },
      (_, at) => moves.get(first + at)?.[field] ?? 'NULL',
    );
    return `('[${values.join()}]'::BIGINT[])[greatest(unit - ${first} + 1, 0)]`;
  };
  const [delay, lane] = [ofUnit('delayUs'), ofUnit('lane')];
  return new Map(
    TABLE_NAMES.flatMap((table) =>
      columnsOf(table)
        .filter(([name]) => TIME_COLUMNS.includes(name))
        .map(([name]) => {
          const time = `${name} - coalesce(${delay}, 0) AS ${name}`;
          return [table, table === 'units' ? `${time}, coalesce(${lane}, lane)::INTEGER AS lane` : time];
        }),
    ),
  );
}
