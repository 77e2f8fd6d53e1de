import { NUM, STR } from '../../../shared/columns';
import { SIDES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import type { Parameters } from '../../session/sql-values';
import { IS_CRATE } from '../../session/unit-conditions';
import { rememberLast } from '../tables/remembered';
import { marginsOf } from './intervals';
import { matchingOf } from './matching';
import { isRepeated, type Measure, measureOf, type Source } from './measures';
import { type ChangeQuery, runsSql, steadyChangesSql } from './runs';

export interface Changes {
  measure: Measure;
  sql: string;
  parameters: Parameters;
}

/** Each row that is judged widens every other's interval, so only the largest are. */
const MOST_JUDGED = 200;

/** Runs that follow each other share the machine's state, so their spread hides a drift. */
const DRIFT_BETWEEN_RECORDINGS = 0.03;

/** Samples miss what a short compile maps at its end, which was up to a third more. */
const UNSTEADY_ALLOWANCE = 1.5;

export const REASONS = {
  gap: 'There is no verdict where a side lacks units or their values, unless what was measured already shows a rise.',
  oneRun: 'One run a side gives no verdict on time. Record with --repeat 5.',
  sampled: 'Samples are times from one run. Record with --instructions for exact costs.',
  unlike: 'Different compiler families or methods do not count alike, so their counters get no verdict.',
  small: `Only the ${MOST_JUDGED} largest rows are tested.`,
};

/** What one side has in every run, and the other in none, has changed however much those vary. */
const IS_CERTAIN = `(presence <> 'both' AND unmeasured_base IS NULL
  AND (len(base_runs || new_runs) = 2 OR greatest(list_min(base_runs), list_min(new_runs)) > 0))`;

const remembered = rememberLast<object[]>(32);

async function judge(reader: SessionReader, runs: string, arePaired: boolean): Promise<object[]> {
  const sql = `
    SELECT id, base_runs AS base, new_runs AS new FROM (${runs}) runs WHERE NOT ${IS_CERTAIN}
    ORDER BY greatest(runs.base, runs.new) DESC, id LIMIT ${MOST_JUDGED}`;
  const rows = await reader.select({ id: STR, base: NUM.array(), new: NUM.array() }, sql);
  return marginsOf(rows, arePaired).map((spread, at) => ({ id: rows[at]!.id, spread }));
}

async function wideningOf(
  reader: SessionReader,
  { layoutNoise, values }: Measure,
  sources: Source[],
): Promise<number> {
  if (!layoutNoise) return 1;
  const roots = sources.map(({ manifest }) => manifest.projects.map(({ root }) => root).join());
  if (new Set(roots).size > 1) return layoutNoise;
  const threaded = sources.map(
    ({ schema }) =>
      `SELECT unit FROM (${values(schema)}) JOIN ${schema}.units USING (unit) WHERE kind = 'link' OR ${IS_CRATE}`,
  );
  return (await reader.list(NUM, `${threaded.join(' UNION ALL ')} LIMIT 1`)).length > 0 ? layoutNoise : 1;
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
  const { ofRow = 0, ofAll = 0, amount = 0, unseen = 0 } = measure.noise ?? {};
  const widening = await wideningOf(reader, measure, [sides.base, sides.new]);
  const drift = isTimed && !isInterleaved ? DRIFT_BETWEEN_RECORDINGS : 0;
  const reason = {
    timed: hasSpread
      ? `CASE WHEN spread IS NULL AND NOT ${IS_CERTAIN} THEN '${REASONS.small}' END`
      : `'${REASONS.oneRun}'`,
    sampled: `'${REASONS.sampled}'`,
    counter: `CASE WHEN NOT is_alike THEN '${REASONS.unlike}' END`,
    varying: 'NULL',
    counted: 'NULL',
  }[measure.kind];
  const [up, down] = isTimed ? ['slower', 'faster'] : ['higher', 'lower'];
  // What the new side lacks can only add to it, so a rise above all that the base has is certain. Nothing else is.
  const sql = `
    WITH tested AS (
      SELECT * EXCLUDE (spread, steady_change, is_alike, series, own_units), new - base AS change, change / nullif(base, 0) AS relative,
        abs(change) / nullif(sum(abs(change)) OVER (), 0) AS impact, (${reason})::VARCHAR AS untested,
        CASE WHEN untested IS NULL THEN greatest(coalesce(spread, 0) + ${drift} * base,
          ${widening} * greatest(${ofRow} * base, ${ofAll} * sum(base) OVER ()), ${amount} * sqrt(own_units),
          CASE WHEN presence = 'both' THEN ${UNSTEADY_ALLOWANCE} * abs(new - base - steady_change) END,
          CASE WHEN presence <> 'both' THEN 2 * ${unseen} * own_units END)::DOUBLE END AS noise,
        CASE WHEN NOT ${IS_CERTAIN} THEN noise END AS margin,
        margin / nullif(base, 0) AS relative_margin,
        CASE rule WHEN 'max' THEN greatest(base, unmeasured_base) ELSE base + coalesce(unmeasured_base, 0) END AS whole_base,
        CASE WHEN NOT base_lacks THEN new - whole_base END AS least_change
      FROM (${runs}) LEFT JOIN (${steadyChangesSql(matching, measure, query.by)}) USING (id)
      LEFT JOIN (SELECT unnest(from_json($spreads, '[{"id":"VARCHAR","spread":"DOUBLE"}]'), recursive := true)) USING (id))
    SELECT * EXCLUDE (untested), least_change / nullif(whole_base, 0) AS least_relative,
      coalesce(untested, CASE WHEN (base_lacks OR new_lacks) AND NOT coalesce(least_change > noise, false) THEN '${REASONS.gap}' END) AS reason,
      CASE WHEN reason IS NOT NULL THEN NULL WHEN change > noise THEN '${up}' WHEN -change > noise THEN '${down}'
        WHEN noise > 0 THEN 'within noise' ELSE 'unchanged' END AS verdict
    FROM tested`;
  return { measure, sql, parameters: { spreads: JSON.stringify(spreads) } };
}
