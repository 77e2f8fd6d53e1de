import { type Breakdown, CHANGE_PARTS, type GeomeanPart } from '../../../shared/comparison';
import { RUST_SYMBOL } from '../../../shared/function-names';
import { type Side, SIDES } from '../../../shared/vocabulary';
import { coverageTables, runsOf, runsOfSide } from './coverage';
import { bothSides, type Matching } from './matching';
import { type Measure, MERGED } from './measures';
import { lastingFunction, lastingPass, movedAmong, renamedAmong } from './renamed';

export interface ChangeQuery {
  by: Breakdown;
  metric?: string;
  geomeanBy?: GeomeanPart;
}

const PARTS: Record<GeomeanPart, string> = { project: 'project', target: 'target', file: 'pair::VARCHAR' };

/** A Rust symbol has a hash of the compiler and its options, and one that ThinLTO renamed has a hash of its module. An item joins the function of its name. */
const LASTING_SYMBOL = String.raw`
  CASE WHEN regexp_matches(subject, '${RUST_SYMBOL.source}') THEN 'fn ' || name WHEN contains(subject, '::') THEN 'fn ' || subject
  ELSE regexp_replace(subject, '\.llvm\.\d+$', '') END`;

function identityOf(by: Breakdown): { id: string; name: string } {
  if (by === 'total') return { id: "''", name: "''" };
  if (by === 'project' || by === 'target' || by === 'file') return { id: PARTS[by], name: by };
  return { id: by === 'function' ? `pair || ' ' || ${LASTING_SYMBOL}` : 'subject', name: 'name' };
}

/** Compilers differ in how they mangle some functions, name some passes and place their headers. */
function renamedSql(by: Breakdown, id: string): string {
  if (by === 'header') return movedAmong('SELECT side, subject AS id FROM measured');
  const likeness = by === 'pass' ? lastingPass('subject') : `pair || ' ' || ${lastingFunction('name')}`;
  return renamedAmong(
    `SELECT DISTINCT side, ${id} AS id, ${likeness} AS likeness FROM measured WHERE ${by === 'pass' || by === 'function'}`,
  );
}

/** False where each row is of one unit, and so is whole whatever the others lack. */
export const spansUnits = (by: Breakdown): boolean => by !== 'file' && by !== 'function';

/** For each thing and each part, the mean of either side over the units of that part, as `added_new` and so on. */
const splitSql = (matching: Matching, measure: Measure): string => `
  SELECT id, ${CHANGE_PARTS.flatMap((part) => SIDES.map((side) => `max(value) FILTER (standing = '${part}' AND side = '${side}') AS ${part}_${side}`)).join()}
  FROM (
    SELECT id, standing, side, sum(value) / ${runsOfSide(matching, measure)} AS value
    FROM (SELECT id, standing, side, run, ${MERGED} AS value FROM all_cells GROUP BY id, standing, side, run) GROUP BY id, standing, side)
  GROUP BY id`;

/** Whether a side lacks something that would have counted towards the row `things`. */
function lacksSql({ sides }: Matching, by: Breakdown, side: Side): string {
  if (!spansUnits(by)) return 'false';
  if (sides[side].shortfalls.length > 0) return 'true';
  const isOwn = by === 'project' || by === 'target' ? `${by} = things.id` : 'true';
  return `EXISTS (FROM lacks JOIN compare.pairs USING (pair) WHERE side = '${side}' AND lacks.series = things.series AND ${isOwn})`;
}

/** A unit is counted alike if one family and method counted both its sides. Those of one side alone must fit the other's. */
const LIKENESS = `
  methods AS MATERIALIZED (
    SELECT DISTINCT pair, side, series, is_matched, family || ' ' || origin AS method FROM measured SEMI JOIN counted USING (pair, series)),
  alike_pairs AS (SELECT pair, series, count(DISTINCT method) = 1 OR NOT bool_or(is_matched) AS is_alike FROM methods GROUP BY pair, series),
  unlike_series AS (SELECT series FROM methods GROUP BY series, method HAVING count(DISTINCT side) = 1 AND NOT bool_and(is_matched))`;

/**
 * A row for each thing, with its value in every run of each side. A unit that one side lacks the value of is in
 * neither side's, since it would read as a change.
 */
export function runsSql(matching: Matching, measure: Measure, { by, geomeanBy }: ChangeQuery): string {
  const { id, name } = identityOf(by);
  const isOfUnits = Object.hasOwn(PARTS, by);
  const part = PARTS[isOfUnits ? 'file' : (geomeanBy ?? (matching.isSuite ? 'project' : 'file'))];
  // Two projects of a suite may each have a header of one path.
  const owner =
    by === 'header' && matching.isSuite
      ? "CASE WHEN starts_with(subject, '/') THEN '' ELSE project || ': ' END"
      : "''";
  const listOf = (side: Side): string =>
    Array.from(
      { length: runsOf(matching, measure, side) },
      (_, run) => `coalesce(max(value) FILTER (side = '${side}' AND run = ${run}), 0)`,
    ).join();
  const meanOf = (side: Side): string =>
    `sum(value) FILTER (side = '${side}') / ${runsOf(matching, measure, side)}`;
  return `
    WITH ${coverageTables(matching, measure)}, ${LIKENESS},
    ${renamedSql(by, isOfUnits ? "''" : id)},
    all_cells AS MATERIALIZED (
      SELECT ${owner} || coalesce(new_id, ${id}) AS id, ${owner} || ${name} AS label, ${part} AS part, side, run, value, rule, subject, category, pair, file, series, is_alike, is_optional,
        CASE WHEN counted.pair IS NULL THEN 'unmeasured' ELSE standing END AS standing,
        ${by === 'total' ? 'true' : isOfUnits ? 'is_matched' : 'is_matched AND is_sparse'} AS is_on_both_sides
      FROM measured JOIN compare.pairs USING (pair) LEFT JOIN counted USING (pair, series) LEFT JOIN alike_pairs USING (pair, series)
      LEFT JOIN renamed ON old_id = ${id}
      WHERE value IS NOT NULL),
    cells AS NOT MATERIALIZED (FROM all_cells WHERE standing <> 'unmeasured'),
    parts AS (SELECT id, part, side, run, min(rule) AS rule, bool_and(is_optional) AS is_optional, ${MERGED} AS value FROM cells GROUP BY id, part, side, run),
    runs AS (
      SELECT id, [${listOf('base')}] AS base_runs, [${listOf('new')}] AS new_runs
      FROM (SELECT id, side, run, ${MERGED} AS value FROM parts GROUP BY id, side, run) GROUP BY id),
    geomeans AS (
      SELECT id, geomean(own / base) - 1 AS geomean, count(*) AS geomean_parts
      FROM (SELECT id, ${meanOf('base')} AS base, ${meanOf('new')} AS own FROM parts WHERE NOT is_optional GROUP BY id, part)
      WHERE base > 0 AND own > 0 GROUP BY id),
    things AS (
      SELECT id, arg_min(label, (side = 'base', label)) AS name, arg_max(subject, (side = 'new', value, subject)) AS subject, min(category) AS category, min(pair) AS pair, min(file) AS file,
        min(series) AS series, min(rule) AS rule, bool_and(is_alike) AS are_pairs_alike, count(DISTINCT pair) AS own_units,
        CASE WHEN min(side) <> max(side) OR bool_or(is_on_both_sides) THEN 'both' WHEN min(side) = 'new' THEN 'added' ELSE 'removed' END AS presence
      FROM cells GROUP BY id),
    unit_counts AS (
      SELECT series, count(*) AS units,
        ${['matched', 'added', 'removed'].map((one) => `count(*) FILTER (standing = '${one}') AS ${one}_units`).join()},
        (SELECT count(DISTINCT pair) FROM lacks WHERE lacks.series = counted.series) AS unmeasured_units
      FROM counted JOIN compare.pairs USING (pair) GROUP BY series)
    SELECT * EXCLUDE (geomean_parts, are_pairs_alike), coalesce(geomean_parts, 0) AS geomean_parts,
      list_avg(base_runs) AS base, list_avg(new_runs) AS new,
      are_pairs_alike AND ${spansUnits(by) ? 'series NOT IN (FROM unlike_series)' : 'true'} AS is_alike,
      ${SIDES.map((side) => `${lacksSql(matching, by, side)} AS ${side}_lacks`).join()}
    FROM things JOIN runs USING (id) LEFT JOIN geomeans USING (id) LEFT JOIN unit_counts USING (series)
    ${spansUnits(by) ? `JOIN (${splitSql(matching, measure)}) USING (id)` : ', (SELECT NULL::DOUBLE AS unmeasured_base)'}`;
}

/** For each thing, the change in the measure's steady values. Null where a side has none. */
export function steadyChangesSql(matching: Matching, { steadyValues }: Measure, by: Breakdown): string {
  if (!steadyValues) return 'SELECT NULL::VARCHAR AS id, NULL::DOUBLE AS steady_change';
  return `
    SELECT id, avg(value) FILTER (side = 'new') - avg(value) FILTER (side = 'base') AS steady_change FROM (
      SELECT ${identityOf(by).id} AS id, side, ${MERGED} AS value FROM ${bothSides(matching, ({ schema }) => steadyValues(schema))}
      JOIN compare.members USING (side, unit) JOIN compare.pairs USING (pair) GROUP BY id, side, run)
    GROUP BY id`;
}
