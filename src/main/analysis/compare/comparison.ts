import * as z from 'zod';
import { BOOL, STR } from '../../../shared/columns';
import {
  type Breakdown,
  BREAKDOWNS,
  CHANGE_PARTS,
  type ChangePart,
  type Comparison,
  type GeomeanPart,
  nameSome,
  TOTAL_FIGURES,
  type TotalChange,
  UNIT_METRICS,
} from '../../../shared/comparison';
import { UserError } from '../../../shared/errors';
import { wasBusy } from '../../../shared/manifest';
import { SIDES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { rememberLast } from '../tables/remembered';
import { changesOf } from './changes';
import { differencesOf } from './differences';
import { gapsOf } from './gaps';
import { bothSides, type Matching, matchingOf } from './matching';
import { measureOf, unlikeProfilers } from './measures';

/** A part's peak is no share of the whole's, so a maximum has no change to its parts. */
const partSql = (part: ChangePart): string => `'${part}': {
  units: ${part}_units, base: ${part}_base, new: ${part}_new,
  change: ${part === 'unmeasured' ? 'NULL' : `CASE WHEN rule <> 'max' THEN coalesce(${part}_new, 0) - coalesce(${part}_base, 0) END`}}`;

/** Null where a side has the metric for no unit. Throws where the two sides measured it in unlike ways. */
export async function totalChange(
  reader: SessionReader,
  metric: string,
  geomeanBy?: GeomeanPart,
): Promise<TotalChange | null> {
  const { measure, sql, parameters } = await changesOf(reader, { by: 'total', metric, geomeanBy });
  const [total] = await reader.select(
    { ...TOTAL_FIGURES, lacks: BOOL },
    `SELECT base, new, change, relative, least_relative, margin, relative_margin, geomean, geomean_parts, units, verdict, reason,
      {${CHANGE_PARTS.map(partSql).join()}} AS parts, base_lacks OR new_lacks AS lacks FROM (${sql})`,
    parameters,
  );
  if (!total) return null;
  const { lacks, ...figures } = total;
  return { metric, ...figures, gaps: lacks ? await gapsOf(reader, measure) : [] };
}

/** Each part's files, the slowest first. */
async function filesOf(reader: SessionReader, matching: Matching): Promise<Record<ChangePart, string[]>> {
  const sql = `
    SELECT CASE WHEN pair IN (SELECT pair FROM compare.lost) THEN 'unmeasured' ELSE standing END AS part, file
    FROM compare.pairs LEFT JOIN (
      SELECT pair, max(wall_us) AS wall_us FROM ${bothSides(matching, ({ schema }) => `SELECT unit, wall_us FROM ${schema}.units`)}
      JOIN compare.members USING (side, unit) GROUP BY pair) USING (pair)
    ORDER BY wall_us DESC, file`;
  const rows = await reader.select({ part: z.enum(CHANGE_PARTS), file: STR }, sql);
  const files: Record<ChangePart, string[]> = { matched: [], added: [], removed: [], unmeasured: [] };
  for (const { part, file } of rows) files[part].push(file);
  return files;
}

/** Such units are in the totals, and in no pass, function, header or flame. */
async function untimedUnits(reader: SessionReader, matching: Matching): Promise<string[]> {
  const untimed = bothSides(
    matching,
    ({ schema }) => `SELECT unit FROM ${schema}.units ANTI JOIN ${schema}.unit_passes USING (unit)`,
  );
  const sql = `
    SELECT file FROM compare.pairs
    WHERE pair IN (SELECT pair FROM ${untimed} JOIN compare.members USING (side, unit)) ORDER BY file`;
  const files = await reader.list(STR, sql);
  return files.length > 0
    ? [`Passes, functions, headers and the flame leave out what has no timers: ${nameSome(files)}.`]
    : [];
}

async function usefulBreakdowns(reader: SessionReader, matching: Matching): Promise<Breakdown[]> {
  const onBothSides = (rows: string): string =>
    SIDES.map((side) => `EXISTS (FROM ${matching.sides[side].schema}.${rows})`).join(' AND ');
  const sql = `
    SELECT count(DISTINCT project) > 1 AS project, count(DISTINCT target) > count(DISTINCT project) AS target, count(*) > 0 AS file,
      ${onBothSides('unit_passes')} AS pass,
      (${onBothSides('functions')}) OR (${onBothSides('stats WHERE function IS NOT NULL')}) AS function,
      ${onBothSides("unit_passes WHERE category = 'include'")} AS header,
      ${onBothSides('compiler_functions')} AS compilerFunction
    FROM compare.pairs`;
  const { has } = await reader.selectOne({ has: z.record(STR, BOOL) }, `SELECT has FROM (${sql}) has`);
  return BREAKDOWNS.filter((by) => has[by]);
}

async function oneSidedMetrics(reader: SessionReader, matching: Matching): Promise<string[]> {
  const sql = `
    SELECT min(side) AS side, what FROM ${bothSides(
      matching,
      ({ schema }) => `
        SELECT unnest(['instructions', 'counters', 'a profile of the compiler']) AS what,
          unnest([EXISTS (FROM ${schema}.instruction_counts), EXISTS (FROM ${schema}.stats WHERE name <> 'memory.arena_bytes'),
            EXISTS (FROM ${schema}.compiler_functions)]) AS is_there`,
    )} WHERE is_there GROUP BY what HAVING count(*) = 1 ORDER BY what`;
  const rows = await reader.select({ side: STR, what: STR }, sql);
  return rows.map(({ side, what }) => `Only the ${side} side has ${what}.`);
}

/** What these tables lack beyond the `known` gaps of the builds. */
async function gapsOfTables(
  reader: SessionReader,
  breakdowns: readonly Breakdown[],
  known: readonly string[],
): Promise<string[]> {
  const manifests = [reader.base!.manifest, reader.manifest];
  const tables = breakdowns.filter((by) => by === 'header' || by === 'compilerFunction');
  const gaps = await Promise.all(tables.map((by) => gapsOf(reader, measureOf(by, 'wall', manifests))));
  return gaps.flat().filter((gap) => !known.includes(gap));
}

const remember = rememberLast<Comparison>(1);

/** The command checks a comparison and then writes it. */
export const compare = (reader: SessionReader, chosenPart?: GeomeanPart): Promise<Comparison> =>
  remember(reader, chosenPart ?? null, () => compareAnew(reader, chosenPart));

async function compareAnew(reader: SessionReader, chosenPart?: GeomeanPart): Promise<Comparison> {
  const matching = await matchingOf(reader);
  const geomeanBy = chosenPart ?? (matching.isSuite ? 'project' : 'file');
  const { matched, ...files } = await filesOf(reader, matching);
  const unlike = unlikeProfilers([reader.base!.manifest, reader.manifest]);
  const breakdowns = (await usefulBreakdowns(reader, matching)).filter(
    (by) => !(unlike && by === 'compilerFunction'),
  );
  const omissions = [...(await oneSidedMetrics(reader, matching)), ...(unlike ? [unlike] : [])];
  const busy = SIDES.filter((side) => wasBusy(matching.sides[side].manifest));
  if (busy.length > 0)
    omissions.push(
      `On ${busy.length > 1 ? 'both sides' : `the ${busy[0]} side`} the compiles waited for a processor or the disk. Wall times include that. Passes, functions and headers are in CPU time.`,
    );
  if (breakdowns.includes('pass')) omissions.push(...(await untimedUnits(reader, matching)));
  const gaps = await gapsOf(reader);
  omissions.push(...(await gapsOfTables(reader, breakdowns, gaps)));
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
  const counters = await reader.list(STR, `SELECT name FROM (${sql}) ORDER BY name`, parameters);
  const [base, own] = SIDES.map((side) => {
    const { folder, manifest, runs } = matching.sides[side];
    return { path: folder, manifest, runs };
  });
  return {
    sides: { base: base!, new: own! },
    isInterleaved: matching.isInterleaved,
    units: {
      matched: matched.length,
      added: files.added.length,
      removed: files.removed.length,
      unmeasured: files.unmeasured.length,
    },
    files,
    gaps,
    differences: await differencesOf(reader, matching),
    geomeanBy,
    totals,
    omissions,
    counters,
    breakdowns: [...breakdowns, ...(counters.length > 0 ? ['counter' as const] : [])],
  };
}
