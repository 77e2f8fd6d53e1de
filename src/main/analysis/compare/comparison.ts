import {
  type Breakdown,
  type Comparison,
  type GeomeanPart,
  type TotalChange,
  UNIT_METRICS,
} from '../../../shared/comparison';
import { UserError } from '../../../shared/errors';
import { SIDES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { rememberLast } from '../remembered';
import { changesOf } from './changes';
import { differencesOf } from './differences';
import { bothSides, type Matching, matchingOf } from './matching';

/** Null where no unit has the metric on both sides. Throws where the two sides measured it in unlike ways. */
export async function totalChange(
  reader: SessionReader,
  metric: string,
  geomeanBy?: GeomeanPart,
): Promise<TotalChange | null> {
  const { sql, parameters } = await changesOf(reader, { by: 'total', metric, geomeanBy });
  const [total] = await reader.all<Omit<TotalChange, 'metric'>>(
    `SELECT base, new, change, relative, margin, relative_margin, geomean, geomean_parts, units, verdict, reason FROM (${sql})`,
    parameters,
  );
  return total ? { metric, ...total } : null;
}

async function usefulBreakdowns(reader: SessionReader, matching: Matching): Promise<Breakdown[]> {
  const onBothSides = (rows: string): string =>
    SIDES.map((side) => `EXISTS (FROM ${matching.sides[side].schema}.${rows})`).join(' AND ');
  const [has] = await reader.all<Record<Breakdown, boolean>>(`
    SELECT count(DISTINCT project) > 1 AS project, count(DISTINCT target) > count(DISTINCT project) AS target, count(*) > 0 AS file,
      ${onBothSides('unit_passes')} AS pass,
      (${onBothSides('functions')}) OR (${onBothSides('stats WHERE function IS NOT NULL')}) AS function,
      ${onBothSides("unit_passes WHERE category = 'include'")} AS header,
      ${onBothSides('compiler_functions')} AS compilerFunction
    FROM compare.pairs`);
  return (Object.keys(has!) as Breakdown[]).filter((by) => has![by]);
}

async function oneSidedMetrics(reader: SessionReader, matching: Matching): Promise<string[]> {
  const rows = await reader.all<{ side: string; what: string }>(`
    SELECT min(side) AS side, what FROM ${bothSides(
      matching,
      ({ schema }) => `
        SELECT unnest(['instructions', 'counters', 'a profile of the compiler']) AS what,
          unnest([EXISTS (FROM ${schema}.instruction_counts), EXISTS (FROM ${schema}.stats WHERE name <> 'memory.arena_bytes'),
            EXISTS (FROM ${schema}.compiler_functions)]) AS is_there`,
    )} WHERE is_there GROUP BY what HAVING count(*) = 1 ORDER BY what`);
  return rows.map(({ side, what }) => `Only the ${side} side has ${what}.`);
}

const remember = rememberLast(1);

/** The command checks a comparison and then writes it. */
export const compare = (reader: SessionReader, chosenPart?: GeomeanPart): Promise<Comparison> =>
  remember(reader, chosenPart ?? null, () => compareAnew(reader, chosenPart));

async function compareAnew(reader: SessionReader, chosenPart?: GeomeanPart): Promise<Comparison> {
  const matching = await matchingOf(reader);
  const geomeanBy = chosenPart ?? (matching.isSuite ? 'project' : 'file');
  const [units] = await reader.all<Comparison['units']>(`
    SELECT count(*) FILTER (is_matched AND is_whole) AS matched, count(*) FILTER (is_matched AND NOT is_whole) AS unmeasured,
      count(*) FILTER (NOT is_matched AND side = 'new') AS added, count(*) FILTER (NOT is_matched AND side = 'base') AS removed
    FROM compare.pairs`);
  const omissions = await oneSidedMetrics(reader, matching);
  const totals: TotalChange[] = [];
  for (const metric of Object.keys(UNIT_METRICS)) {
    try {
      const total = await totalChange(reader, metric, geomeanBy);
      if (total) totals.push(total);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      omissions.push(error.message);
    }
  }
  const { sql, parameters } = await changesOf(reader, { by: 'counter' });
  const counters = await reader.all<{ name: string }>(`SELECT name FROM (${sql}) ORDER BY name`, parameters);
  const [base, own] = SIDES.map((side) => {
    const { folder, manifest, runs } = matching.sides[side];
    return { path: folder, manifest, runs };
  });
  return {
    sides: { base: base!, new: own! },
    isInterleaved: matching.isInterleaved,
    units: units!,
    differences: await differencesOf(reader, matching),
    geomeanBy,
    totals,
    omissions,
    counters: counters.map(({ name }) => name),
    breakdowns: [
      ...(await usefulBreakdowns(reader, matching)),
      ...(counters.length > 0 ? ['counter' as const] : []),
    ],
  };
}
