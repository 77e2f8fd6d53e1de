import type { Breakdown, GeomeanPart } from '../../../shared/comparison';
import { type Side, SIDES } from '../../../shared/vocabulary';
import type { Parameters, SessionReader } from '../../session/session-reader';
import { rememberLast } from '../remembered';
import { marginsOf, type Runs } from './intervals';
import { bothSides, type Matching, matchingOf } from './matching';
import { isRepeated, type Measure, measureOf, MERGED } from './measures';

export interface ChangeQuery {
  by: Breakdown;
  metric?: string;
  geomeanBy?: GeomeanPart;
}

export interface Changes {
  measure: Measure;
  sql: string;
  parameters: Parameters;
}

/** Each row that is judged widens every other's interval, so only the largest are. */
const MOST_JUDGED = 200;

/** Runs that follow each other share the machine's state, so their spread hides a drift. */
const DRIFT_BETWEEN_RECORDINGS = 0.03;

const REASONS = {
  oneRun: 'One run a side gives no verdict on time. Record with --repeat 5.',
  sampled: 'Samples are times from one run. Record with --instructions for exact costs.',
  unlike: 'Different compiler families or methods counted it, and they do not count alike.',
  small: `Only the ${MOST_JUDGED} largest rows are tested.`,
};

const PARTS: Record<GeomeanPart, string> = { project: 'project', target: 'target', file: 'pair::VARCHAR' };

function identityOf(by: Breakdown): { id: string; name: string } {
  if (by === 'total') return { id: "''", name: "''" };
  if (by === 'project' || by === 'target' || by === 'file') return { id: PARTS[by], name: by };
  return { id: by === 'function' ? "pair || ' ' || subject" : 'subject', name: 'name' };
}

/** A row for each thing, with its value in every run of each side. */
function runsSql(matching: Matching, measure: Measure, { by, geomeanBy }: ChangeQuery): string {
  const runsOf = (side: Side): number => (isRepeated(measure) ? matching.sides[side].runs : 1);
  const { id, name } = identityOf(by);
  const isOfUnits = Object.hasOwn(PARTS, by);
  const part = PARTS[isOfUnits ? 'file' : (geomeanBy ?? (matching.isSuite ? 'project' : 'file'))];
  // A project or target is added only if none of its units is matched.
  const unmatched = isOfUnits ? `${id} NOT IN (SELECT ${id} FROM compare.pairs WHERE is_matched)` : 'false';
  const listOf = (side: Side): string =>
    Array.from(
      { length: runsOf(side) },
      (_, run) => `coalesce(max(value) FILTER (side = '${side}' AND run = ${run}), 0)`,
    ).join();
  const meanOf = (side: Side): string => `sum(value) FILTER (side = '${side}') / ${runsOf(side)}`;
  return `
    WITH measured AS MATERIALIZED (
      FROM ${bothSides(matching, ({ schema }) => measure.values(schema))} JOIN compare.members USING (side, unit)
      WHERE run < CASE side WHEN 'base' THEN ${runsOf('base')} ELSE ${runsOf('new')} END),
    covered AS (
      SELECT pair, series, count(DISTINCT (family, origin)) = 1 AS is_alike, bool_and(is_matched) AS is_matched FROM measured GROUP BY pair, series
      HAVING count(DISTINCT (side, run)) = ${runsOf('base') + runsOf('new')} OR NOT bool_and(measured.is_matched)),
    cells AS MATERIALIZED (
      SELECT ${id} AS id, ${name} AS label, ${part} AS part, measured.side, run, value, rule, subject, category, pair, file, series, is_alike,
        is_sparse AND pairs.is_matched AS is_sparse
      FROM measured JOIN covered USING (pair, series) JOIN compare.pairs USING (pair)
      WHERE value IS NOT NULL AND (pairs.is_matched OR ${unmatched})),
    parts AS (SELECT id, part, side, run, min(rule) AS rule, ${MERGED} AS value FROM cells GROUP BY id, part, side, run),
    runs AS (
      SELECT id, [${listOf('base')}] AS base_runs, [${listOf('new')}] AS new_runs
      FROM (SELECT id, side, run, ${MERGED} AS value FROM parts GROUP BY id, side, run) GROUP BY id),
    geomeans AS (
      SELECT id, geomean(own / base) - 1 AS geomean, count(*) AS geomean_parts
      FROM (SELECT id, ${meanOf('base')} AS base, ${meanOf('new')} AS own FROM parts GROUP BY id, part) WHERE base > 0 AND own > 0 GROUP BY id)
    SELECT * EXCLUDE (geomean_parts), coalesce(geomean_parts, 0) AS geomean_parts, list_avg(base_runs) AS base, list_avg(new_runs) AS new FROM (
      SELECT id, min(label) AS name, min(subject) AS subject, min(category) AS category, min(pair) AS pair, min(file) AS file,
        min(series) AS series, bool_and(is_alike) AS is_alike, count(DISTINCT pair) AS own_units,
        CASE WHEN min(side) <> max(side) OR bool_or(is_sparse) THEN 'both' WHEN min(side) = 'new' THEN 'added' ELSE 'removed' END AS presence
      FROM cells GROUP BY id)
    JOIN runs USING (id) LEFT JOIN geomeans USING (id)
    LEFT JOIN (SELECT series, count(*) AS units FROM covered WHERE is_matched GROUP BY series) USING (series)`;
}

const remembered = rememberLast(32);

async function judge(reader: SessionReader, runs: string, arePaired: boolean): Promise<object[]> {
  const rows = await reader.all<Runs & { id: string }>(`
    SELECT id, base_runs AS base, new_runs AS new FROM (${runs}) runs WHERE presence = 'both'
    ORDER BY greatest(runs.base, runs.new) DESC, id LIMIT ${MOST_JUDGED}`);
  return marginsOf(rows, arePaired).map((spread, at) => ({ id: rows[at]!.id, spread }));
}

/** Every thing of a breakdown, with its change, the margin of that, and a verdict or the reason for none. */
export async function changesOf(reader: SessionReader, query: ChangeQuery): Promise<Changes> {
  const matching = await matchingOf(reader);
  const { sides, isInterleaved } = matching;
  const measure = measureOf(query.by, query.metric ?? 'wall', [sides.base.manifest, sides.new.manifest]);
  const runs = runsSql(matching, measure, query);
  const hasSpread = isRepeated(measure) && SIDES.every((side) => sides[side].runs > 1);
  const arePaired = isInterleaved && sides.base.runs === sides.new.runs;
  const spreads = hasSpread ? await remembered(reader, runs, () => judge(reader, runs, arePaired)) : [];

  const isTimed = measure.kind === 'timed';
  const { ofRow = 0, ofAll = 0, amount = 0 } = measure.noise ?? {};
  const drift = isTimed && !isInterleaved ? DRIFT_BETWEEN_RECORDINGS : 0;
  const reason = {
    timed: hasSpread ? `CASE WHEN spread IS NULL THEN '${REASONS.small}' END` : `'${REASONS.oneRun}'`,
    sampled: `'${REASONS.sampled}'`,
    counter: `CASE WHEN NOT is_alike THEN '${REASONS.unlike}' END`,
    varying: 'NULL',
    counted: 'NULL',
  }[measure.kind];
  const [up, down] = isTimed ? ['slower', 'faster'] : ['higher', 'lower'];
  const sql = `
    SELECT * EXCLUDE (spread, is_alike, series, own_units), new - base AS change, change / nullif(base, 0) AS relative,
      abs(change) / nullif(sum(abs(change)) OVER (), 0) AS impact, (${reason})::VARCHAR AS reason,
      CASE WHEN reason IS NULL THEN greatest(coalesce(spread, 0) + ${drift} * base, ${ofRow} * base,
        ${ofAll} * sum(base) OVER (), ${amount} * sqrt(own_units))::DOUBLE END AS margin,
      margin / nullif(base, 0) AS relative_margin,
      CASE WHEN reason IS NOT NULL THEN NULL WHEN change > margin THEN '${up}' WHEN -change > margin THEN '${down}'
        WHEN margin > 0 THEN 'within noise' ELSE 'unchanged' END AS verdict
    FROM (${runs})
    LEFT JOIN (SELECT unnest(from_json($spreads, '[{"id":"VARCHAR","spread":"DOUBLE"}]'), recursive := true)) USING (id)`;
  return { measure, sql, parameters: { spreads: JSON.stringify(spreads) } };
}
