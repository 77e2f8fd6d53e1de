import { NUM, STR } from '../../shared/columns';
import { UNIDENTIFIED_HEADER } from '../../shared/tables';
import type { SessionReader } from '../session/session-reader';
import { spentUs } from '../session/unit-times';
import { SHAREABLE } from './tables/function-tables';
import { isSystems, SOURCE_COMPILES } from './tables/sql';

/** Files that could be compiled together, or share a precompiled header. */
export interface Group {
  units: number[];
  us: number;
  /** The headers that are precompiled for them, with all that those include. By default, those that many of the files use. */
  precompiled?: string[];
}

/** A larger batch saves little more, and makes every edit slow. */
const LARGEST_BATCH = 32;
const SMALLEST_USEFUL_BATCH = 8;

/** As multiples of one parse of the same headers: to write a precompiled header, and to load it in each file. */
const PCH_WRITING = "CASE family WHEN 'gcc' THEN 3.4 ELSE 1.6 END";
const PCH_LOADING = "CASE family WHEN 'gcc' THEN 0.1 ELSE 0.05 END";
/** gcc also loads its own built-in state from the file, however small the headers. This is a multiple of the compiler's start. */
const PCH_OPENING = "CASE family WHEN 'gcc' THEN 0.45 ELSE 0 END";
const LEAST_SYSTEM_SHARE = 0.2;
/** A change to such a header rebuilds nearly every file already, so precompiling it adds little to that. */
const LEAST_PROJECT_SHARE = 0.8;

export const leastUsesToPrecompile = (files: number, isSystem: boolean): number =>
  Math.max(3, Math.ceil(files * (isSystem ? LEAST_SYSTEM_SHARE : LEAST_PROJECT_SHARE)));

/** A batch for each job that the group's share of the build would keep busy. */
export function batchSize(files: number, share: number, jobs: number): number {
  const batches = Math.max(Math.round(jobs * share), Math.ceil(files / LARGEST_BATCH));
  return Math.max(Math.ceil(files / batches), Math.min(SMALLEST_USEFUL_BATCH, Math.ceil(files / 2)), 2);
}

/** Where the build names no target, the step that takes the object stands for it. Failing that, each `main` is a program. */
const TARGET = 'coalesce(target, taker::VARCHAR, program::VARCHAR)';
/** A word with a special character is in quotes. Some flags name the unit's own files, as Kbuild's macros do, or are Passlight's. */
const FLAGS = `list_filter(string_split(command, ' '), lambda word:
  regexp_matches(word, '^[''"]?-([DUIOfgm]|std)') AND NOT regexp_matches(word, '^.?-(DKBUILD_|f(plugin|time-trace|random-seed|module-mapper|deps-))'))::VARCHAR`;
const OWNERS = { target: `concat(${TARGET}, ' ', ${FLAGS})`, flags: `coalesce(${FLAGS}, ${TARGET})` };

/**
 * The files of one language and the same flags, or also of one target, without those that are batches already, or have a
 * precompiled header. No group has a source twice.
 */
export const groupsOf = (reader: SessionReader, by: keyof typeof OWNERS): Promise<Group[]> =>
  reader.select(
    { units: NUM.array(), us: NUM },
    `SELECT list(unit ORDER BY unit) AS units, sum(${spentUs(reader.manifest)}) AS us FROM (
       SELECT *, ${OWNERS[by]} AS owner, row_number() OVER (PARTITION BY project, owner, file ORDER BY output) AS copy
       FROM ${SOURCE_COMPILES} LEFT JOIN (SELECT needs AS unit, file AS output, min(unit) AS taker FROM stored.edges GROUP BY needs, file) USING (unit, output)
       LEFT JOIN (SELECT DISTINCT unit, unit AS program FROM stored.functions WHERE symbol = 'main') USING (unit))
     WHERE NOT regexp_matches(file, '(?i)unity|cmake_pch')
       AND NOT regexp_matches(coalesce(command, ''), '-include-pch|-include \\S*pch|-fpch-preprocess')
     GROUP BY project, owner, copy, ends_with(file, '.c') HAVING count(*) > 1 AND us IS NOT NULL ORDER BY us DESC`,
  );

const MEMBERS = `groups AS (
  SELECT unnest(from_json($groups, '[{"id":"INTEGER","units":["INTEGER"],"batches":"INTEGER","least_system":"INTEGER","least_own":"INTEGER","precompiled":["VARCHAR"]}]'), recursive := true)),
  members AS (SELECT id, unnest(units) AS unit, len(units) AS files, batches FROM groups)`;

/** What each compile took outside its phases, which is mostly the start of the driver and the compiler. */
const STARTS = `(SELECT unit, any_value(family) AS family, greatest(0, min(least(wall_us, cpu_us)) - sum(dur_us)) AS us
  FROM stored.units JOIN stored.unit_phases USING (unit) GROUP BY unit)`;

const asParameter = (groups: readonly (Group & { batches?: number })[]): { groups: string } => ({
  groups: JSON.stringify(
    groups.map(({ units, batches, precompiled }, id) => ({
      ...{ id, units, batches, precompiled },
      least_system: leastUsesToPrecompile(units.length, true),
      least_own: leastUsesToPrecompile(units.length, false),
    })),
  ),
});

/**
 * What a batch does once in place of once for each file: parse a header, instantiate a template, optimise an inline
 * function and start the compiler. A thing in k of the files is taken to fall into the batches at random.
 */
export async function unitySavingUs(
  reader: SessionReader,
  groups: readonly (Group & { batches: number })[],
): Promise<number> {
  const sql = `
    WITH ${MEMBERS}, costs AS (
      SELECT unit, hash(path) AS thing, self_us AS us FROM stored.unit_headers
      UNION ALL SELECT unit, hash(name), self_us FROM stored.templates
      UNION ALL SELECT unit, hash(symbol, source), total_us FROM ${SHAREABLE}
      UNION ALL SELECT unit, 0, us FROM ${STARTS})
    SELECT coalesce(sum(us), 0) AS us FROM (
      SELECT sum(us) * (1 - batches * (1 - (1 - 1 / batches) ** count(*)) / count(*)) AS us
      FROM costs JOIN members USING (unit) GROUP BY id, batches, thing)`;
  return (await reader.selectOne({ us: NUM }, sql, asParameter(groups))).us;
}

/** A precompiled set saves each parse of every header in it. `costliest` is of those that the project names. */
export async function pchSaving(
  reader: SessionReader,
  groups: readonly Group[],
): Promise<{ us: number; costliest: string | null }> {
  const sql = `
    WITH ${MEMBERS}, headers AS (
      SELECT id, path, sum(self_us) - avg(self_us * (${PCH_WRITING} + ${PCH_LOADING} * files)) AS us, sum(total_us) AS total_us, count(*) AS uses
      FROM stored.unit_headers JOIN members USING (unit) JOIN (SELECT unit, family FROM stored.units) USING (unit) GROUP BY id, files, path),
    chosen AS (
      SELECT headers.* FROM headers JOIN groups USING (id) WHERE CASE
        WHEN precompiled IS NOT NULL THEN path = '${UNIDENTIFIED_HEADER}' OR list_contains(precompiled, path)
        ELSE us > 0 AND uses >= CASE WHEN ${isSystems(reader.manifest, 'path')} THEN least_system ELSE least_own END END),
    fixed AS (SELECT id, avg(us) + sum(us * ${PCH_OPENING}) AS us FROM ${STARTS} JOIN members USING (unit) GROUP BY id),
    gains AS (SELECT id, sum(chosen.us) - coalesce(any_value(fixed.us), 0) AS us FROM chosen LEFT JOIN fixed USING (id) GROUP BY id)
    SELECT (SELECT coalesce(sum(us), 0) FROM gains WHERE us > 0) AS us,
      arg_max(path, total_us) FILTER (path NOT LIKE '%/bits/%' AND path <> '${UNIDENTIFIED_HEADER}') AS costliest
    FROM chosen WHERE id IN (SELECT id FROM gains WHERE us > 0)`;
  return reader.selectOne({ us: NUM, costliest: STR.nullable() }, sql, asParameter(groups));
}
