import { quotedString } from '@duckdb/node-api';
import { NUM } from '../../../shared/columns';
import { UserError } from '../../../shared/errors';
import { isWrappedBuild, type Manifest } from '../../../shared/manifest';
import { type Side, SIDES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { rememberLast } from '../tables/remembered';
import { asOnNewSide, movedAmong, movedFoldersSql } from './renamed';
import { narrowerChoice, shortfallsOf } from './shortfalls';

export interface ComparedSide {
  /** Holds the stored tables, with every run. */
  schema: string;
  folder: string;
  manifest: Manifest;
  runs: number;
  /** Why it may lack units of which it has no row. */
  shortfalls: string[];
}

export interface Matching {
  sides: Record<Side, ComparedSide>;
  isInterleaved: boolean;
  isSuite: boolean;
}

/** A recording that stopped early may have only a part of its last run. */
async function wholeRuns(reader: SessionReader, schema: string, { state }: Manifest): Promise<number> {
  const sql = `
    SELECT count(*) FILTER (status = 'ok') AS count FROM ${schema}.units GROUP BY run ORDER BY run`;
  const runs = await reader.select({ count: NUM }, sql);
  const isCutShort = state !== 'complete' && runs.length > 1 && runs.at(-1)!.count < runs.at(-2)!.count;
  return Math.max(1, runs.length - Number(isCutShort));
}

/** The rows of both sides, from a query over one side's tables. */
export const bothSides = ({ sides }: Matching, select: (side: ComparedSide) => string): string =>
  `(${SIDES.map((side) => `SELECT '${side}' AS side, * FROM (${select(sides[side])})`).join(' UNION ALL BY NAME ')})`;

const isOneOnEachSide = (window: string): string =>
  `count(*) OVER ${window} = 2 AND min(side) OVER ${window} <> max(side) OVER ${window}`;

/** What a unit keeps in another build folder, and a crate in another version. */
const LASTING_NAME = String.raw`
  CASE WHEN scope IS NOT NULL THEN regexp_replace(label, ' \d+\.\S+', '') WHEN kind = 'compile' THEN new_file ELSE parse_filename(file) END`;

/**
 * Makes three tables. `compare.pairs` has a row for each unit of either side, or of both, numbered as the new side's
 * run 0 numbers it. `compare.members` gives the pair of each run of the units that succeeded in all of their side's.
 * `compare.lost` has the pairs that a side should have and has not, with a key of `CAUSES` in gaps.ts.
 * A build's other steps are optional: they differ a little from run to run, and some have no memory or CPU time of their own.
 */
async function match(reader: SessionReader): Promise<Matching> {
  if (!reader.base) throw new UserError('Choose a session to compare with.');
  const describe = async (
    schema: string,
    { folder, manifest }: typeof reader.base,
    other: Manifest,
  ): Promise<ComparedSide> => ({
    schema,
    folder,
    manifest,
    runs: await wholeRuns(reader, schema, manifest),
    shortfalls: [...(await shortfallsOf(reader, schema, manifest)), ...narrowerChoice(manifest, other)],
  });
  const sides = {
    base: await describe('base', reader.base, reader.manifest),
    new: await describe(reader.runs, reader, reader.base.manifest),
  };
  const isInterleaved =
    SIDES.every((side) => sides[side].manifest.side !== undefined) &&
    sides.base.manifest.side !== sides.new.manifest.side &&
    sides.base.manifest.startedAt === sides.new.manifest.startedAt;
  const isSuite = SIDES.some((side) => sides[side].manifest.projects.length > 1);
  const matching = { sides, isInterleaved, isSuite };
  // Two checkouts of one project need not have one folder name.
  const project = isSuite ? "coalesce(project, '')" : quotedString(reader.manifest.projects[0]?.name ?? '');
  const fallsShort = `CASE side ${SIDES.map((side) => `WHEN '${side}' THEN ${sides[side].shortfalls.length > 0}`).join(' ')} END`;

  await reader.all(`
    CREATE SCHEMA compare;
    CREATE TABLE compare.timed AS
      SELECT *, row_number() OVER (PARTITION BY side, run, project, key ORDER BY unit) AS copy FROM ${bothSides(
        matching,
        ({ schema, runs, manifest }) => `
          SELECT unit, run, ${runs} AS runs, ${project} AS project, key, target, file, label, scope, output, kind, status,
            coalesce(family, '') AS family, kind = 'other' AND ${isWrappedBuild(manifest)} AS is_optional
          FROM ${schema}.units WHERE run < ${runs}`,
      )};
    ${movedFoldersSql(sides.base.manifest, sides.new.manifest)};
    -- A unit whose output has another name matches by its file, or else by its name, if no other has that.
    CREATE TABLE compare.known AS
      WITH ${movedAmong('SELECT side, unnest([file, output]) AS id FROM compare.timed')},
      own AS (
        SELECT side, project, key, copy, min(unit) AS unit, min(target) AS target, min(file) AS file, min(kind) AS kind,
          min(output) AS output, min(label) AS label, min(scope) AS scope,
          CASE WHEN bool_or(status = 'failed') THEN 'failed' WHEN bool_or(status = 'cancelled') THEN 'cancelled'
            WHEN count(*) FILTER (status = 'ok') < min(runs) AND NOT bool_and(is_optional) THEN 'skipped' END AS cause
        FROM compare.timed GROUP BY side, project, key, copy),
      placed AS (
        SELECT *, coalesce(replace(key, file || ' -> ' || output, new_file || ' -> ' || new_output), key) AS new_key
        FROM (SELECT *, ${asOnNewSide('file')} AS new_file, ${asOnNewSide('output')} AS new_output FROM own)),
      keyed AS (SELECT *, ${isOneOnEachSide('(PARTITION BY project, new_key, copy)')} AS has_twin FROM placed),
      likened AS (
        SELECT *, CASE WHEN has_twin THEN [new_key, copy::VARCHAR]
          WHEN ${isOneOnEachSide('same')} THEN [new_file, kind]
          ELSE [${LASTING_NAME}, kind, 'name'] END AS likeness
        FROM keyed WINDOW same AS (PARTITION BY project, new_file, kind, has_twin)),
      judged AS (
        SELECT *, ${isOneOnEachSide('alike')} AS is_matched,
          max(unit) FILTER (side = 'new') OVER alike AS new_unit
        FROM likened WINDOW alike AS (PARTITION BY project, likeness))
      SELECT side, project, key, copy, target, file, label, output, is_matched, cause,
        CASE WHEN is_matched THEN new_unit WHEN side = 'new' THEN unit ELSE -1 - unit END AS pair
      FROM judged;
    -- A unit of one side alone was added or removed only if the other side would have seen it.
    CREATE TABLE compare.lost AS
      WITH absent AS (
        SELECT pair, side, up_to_date.output IS NOT NULL AS is_up_to_date
        FROM (SELECT pair, output, CASE side WHEN 'new' THEN 'base' ELSE 'new' END AS side FROM compare.known WHERE NOT is_matched)
        LEFT JOIN ${bothSides(matching, ({ schema }) => `SELECT DISTINCT output FROM ${schema}.up_to_date`)} up_to_date USING (side, output))
      SELECT pair, side, CASE WHEN is_up_to_date THEN 'upToDate' ELSE 'unseen' END AS cause FROM absent
      QUALIFY ${fallsShort} OR bool_or(is_up_to_date) OVER (PARTITION BY side)
      UNION ALL SELECT pair, side, cause FROM compare.known WHERE cause IS NOT NULL;
    CREATE TABLE compare.pairs AS
      SELECT pair, project, CASE WHEN is_matched THEN 'matched' WHEN side = 'new' THEN 'added' ELSE 'removed' END AS standing,
        ${isSuite ? "project || ': ' || " : ''}coalesce(target, '(no target)') AS target,
        ${isSuite ? "project || ': ' || " : ''}CASE WHEN count(*) OVER (PARTITION BY project, coalesce(label, file)) = 1 THEN coalesce(label, file)
          ELSE coalesce(label || ' -> ' || parse_filename(nullif(output, '')), key) END AS file
      FROM compare.known WHERE side = 'new' OR NOT is_matched;
    CREATE TABLE compare.members AS
      SELECT side, unit, run, pair, is_matched, is_optional, family FROM compare.timed JOIN compare.known USING (side, project, key, copy) WHERE cause IS NULL;
    DROP TABLE compare.timed;
    DROP TABLE compare.known`);
  return matching;
}

const remembered = rememberLast<Matching>(1);

export const matchingOf = (reader: SessionReader): Promise<Matching> =>
  remembered(reader, 'matching', () => match(reader));
