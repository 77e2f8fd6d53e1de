import { quotedString } from '@duckdb/node-api';
import { BOOL, NUM } from '../../../shared/columns';
import { type Manifest, usesRustc } from '../../../shared/manifest';
import type { SessionReader } from '../../session/session-reader';
import { IS_CRATE, IS_PRECOMPILED } from '../../session/unit-conditions';
import { rememberLast } from './remembered';

/** Each unit's file as tables name it: with its project in a suite, and its output where one file is compiled twice. */
export const UNIT_NAMES = `(
  SELECT unit, status, start_us, wall_us, cpu_us, peak_rss_bytes, object_bytes, lane, message, kind AS unit_kind,
    coalesce(label, CASE WHEN ${IS_CRATE} THEN target END) AS crate, scope, units.file AS source_path,
    CASE WHEN (SELECT count(DISTINCT project) FROM units) > 1 THEN project || ': ' ELSE '' END ||
    CASE WHEN count(*) OVER (PARTITION BY project, coalesce(label, file)) = 1 THEN coalesce(label, file)
      WHEN kind = 'other' OR file = output THEN coalesce(label, file) || ' #' || row_number() OVER (PARTITION BY project, coalesce(label, file) ORDER BY unit)
      ELSE coalesce(label || ' -> ' || parse_filename(output), key) END AS file
  FROM stored.units)`;

/** The compiles of C and C++ that succeeded. `turn` counts those of one source from 1, the slowest first. */
export const SOURCE_COMPILES = `(
  SELECT *, row_number() OVER (PARTITION BY project, file ORDER BY wall_us DESC, unit) AS turn
  FROM stored.units WHERE kind = 'compile' AND status = 'ok' AND NOT ${IS_CRATE})`;

/** A build's time before its first unit and after its last. */
export const marginsUs = (rows = 'stored.margins'): string =>
  `(SELECT coalesce(sum(us), 0)::BIGINT FROM ${rows})`;

export const SOURCE_LINES = `(SELECT unit, symbol, file || ':' || line AS source FROM definitions)`;

export const labelled = (column: string, labels: Record<string, string>): string =>
  `CASE ${column} ${Object.entries(labels)
    .map(([value, label]) => `WHEN '${value}' THEN '${label}'`)
    .join(' ')} END`;

/** True of a span that lies inside no earlier one of those that agree with it in these columns. */
export const isOutermost = (columns: string): string => `start_us >= coalesce(max(start_us + dur_us) OVER (
  PARTITION BY ${columns} ORDER BY start_us, depth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), start_us)`;

/** A condition on `unit`. No units means all of them. */
export const amongUnits = (units: readonly number[]): string =>
  units.length === 0 ? 'true' : `unit IN (${units.join()})`;

/** Each unit's listed dependencies. The lists come with the counters, which what is only precompiled lacks, so its parses stand in. */
export const DEPENDENCIES = `(
  SELECT unit, file FROM stored.dependencies UNION ALL
  SELECT unit, file FROM (SELECT unit, path AS file FROM stored.unit_headers UNION FROM stored.sources)
  SEMI JOIN (SELECT unit FROM stored.units WHERE ${IS_PRECOMPILED}) USING (unit)
  ANTI JOIN stored.dependencies USING (unit) WHERE EXISTS (FROM stored.dependencies))`;

/** In a suite, a path inside a project is told from another project's. It needs the column `project`. */
export const headerName = (path: string): string =>
  `CASE WHEN (SELECT count(DISTINCT project) FROM units) > 1 AND NOT starts_with(${path}, '/') THEN project || ': ' ELSE '' END || ${path}`;

/** A row of `functions` has its time whole where an imported report does not divide it by phase. */
export const FUNCTION_US = 'coalesce(whole_us, optimizer_us + backend_us)';

/** True of a row of `functions` that holds the front end's time on a Rust item. */
export const IS_ITEM = `(whole_us IS NOT NULL AND unit IN (SELECT unit FROM stored.units WHERE ${IS_CRATE}))`;

/** The rows of `functions` that have a time, as `total_us`. */
export const TIMED = `(SELECT *, ${FUNCTION_US} AS total_us FROM stored.functions WHERE total_us IS NOT NULL)`;

/** The same without Rust's items. */
export const timedFunctions = (manifest: Manifest): string =>
  usesRustc(manifest) ? `(FROM ${TIMED} WHERE NOT ${IS_ITEM})` : TIMED;

/** A timer's total over rows of `pass_totals`. Where it runs inside itself for another function, only the outer one stores a total. */
export const OWN_TOTAL = 'CASE WHEN count(total_us) > 0 THEN greatest(sum(total_us), sum(self_us)) END';

/** The headline's time, which is the base of every share of the whole. */
export const WHOLE_US = '(FROM stored.whole)';

/** Past this, each group's bits take more memory than they save. */
const MOST_UNITS_AS_BITS = 20_000;

const remembered = rememberLast<string>(1);

/** An aggregate for the distinct values of `unit`. A bit for each takes half as long as count(DISTINCT unit). */
export const countOfUnits = (reader: SessionReader): Promise<string> =>
  remembered(reader, null, async () => {
    const sql = 'SELECT coalesce(max(unit), 0) AS last FROM stored.units';
    const { last } = await reader.selectOne({ last: NUM }, sql);
    return last > MOST_UNITS_AS_BITS ? 'count(DISTINCT unit)' : `bit_count(bitstring_agg(unit, 0, ${last}))`;
  });

/** A sum of counts is known only if each is. */
export const WHOLE_COUNT = 'CASE WHEN count(count) = count(*) THEN sum(count) END';

/** Their traces lack short events, so a function's short runs are in no one's time. */
export const COARSE_UNITS = '(SELECT unit FROM stored.units WHERE granularity_us > 0)';

export const hasCoarseUnits = async (reader: SessionReader): Promise<boolean> =>
  (await reader.selectOne({ isCoarse: BOOL }, `SELECT EXISTS ${COARSE_UNITS} AS isCoarse`)).isCoarse;

/** True of a path that is not the project's own. An import does not know its project's folder, so there the usual places of libraries tell. */
export function isSystems({ imported, projects }: Manifest, path: string): string {
  if (imported) return isInstalled(path);
  const isIn = (folder: string): string => `starts_with(${path}, ${quotedString(`${folder}/`)})`;
  const outside = projects.flatMap(({ sourceFolder }) => (sourceFolder ? `NOT ${isIn(sourceFolder)}` : []));
  return `(${[isIn(''), ...outside].join(' AND ')})`;
}

/** True of a path in one of the usual places of installed libraries, or among a compiler's own headers. */
export const isInstalled = (path: string): string =>
  `(NOT regexp_matches(${path}, '^/usr/(local/)?src/') AND regexp_matches(${path}, '^/(usr|opt|nix|Library|Applications)/|Program Files|Windows Kits|/sysroot/|/include/c\\+\\+/|/lib\\w*/(clang|gcc)/.*/include|/\\.conan2?/|/vcpkg_installed/'))`;

/**
 * The `unit` and `name` of each timer whose self time is a wait for the unit's other threads, in rustc or lld.
 * A sum over the threads would have that time twice.
 */
export const threadWaitsIn = (schema: string): string => `(
  SELECT DISTINCT unit, name, true AS is_wait FROM ${schema}.unit_passes
  WHERE name IN ('codegen_crate', 'finish_ongoing_codegen', 'join_worker_thread', 'LLVM_passes', 'LLVM_thinlto', 'LTO') AND phase IS NULL
    AND unit IN (SELECT unit FROM ${schema}.threads WHERE thread > 0)
    AND unit IN (SELECT unit FROM ${schema}.unit_phases WHERE phase IN ('optimizer', 'backend')))`;

/** Rows of timers, in which such a wait has no self time. */
export const withoutThreadWaits = (rows: string): string => `(
  SELECT own.* REPLACE (CASE WHEN is_wait IS NULL THEN self_us END AS self_us) FROM ${rows} own LEFT JOIN ${threadWaitsIn('stored')} USING (unit, name))`;
