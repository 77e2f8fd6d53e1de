import { quotedString } from '@duckdb/node-api';
import type { Manifest } from '../../../shared/manifest';

/** A list of a path's parts, from the last. */
const fromEnd = (path: string): string => `list_reverse(string_split(${path}, '/'))`;

const folderOf = (parts: string): string =>
  `CASE WHEN len(${parts}) >= differs_at THEN array_to_string(list_reverse(${parts}[differs_at:]), '/') || '/' ELSE '' END`;

/** For each group of paths that both sides have, the `old_folder` and `new_folder` before what the two have in common. */
const differingFolders = (path: string, groups: string): string => `(
  SELECT ${folderOf('olds')} AS old_folder, ${folderOf('news')} AS new_folder FROM (
    SELECT ${fromEnd(`min(${path}) FILTER (side = 'base')`)} AS olds, ${fromEnd(`min(${path}) FILTER (side = 'new')`)} AS news,
      list_position(list_transform(list_zip(olds, news), lambda own: own[1] IS NOT DISTINCT FROM own[2]), false) AS differs_at
    FROM ${groups} HAVING min(side) <> max(side)))`;

/** The folders in which most outputs of one name differ. One is empty for a build beside the sources. */
const BUILD_FOLDERS = `(
  FROM ${differingFolders('output', "compare.timed WHERE output <> '' GROUP BY project, target, parse_filename(output)")}
  GROUP BY ALL ORDER BY count(*) DESC, old_folder, new_folder LIMIT 1)`;

/** Folders that one side alone has and that hold the same files, as two checkouts do whose place an import does not know. */
const WHOLE_FOLDERS = `(
  SELECT * FROM (SELECT DISTINCT * FROM ${differingFolders('id', "alone WHERE starts_with(id, '/') GROUP BY parse_filename(id)")})
  WHERE NOT EXISTS (FROM things WHERE starts_with(id, CASE side WHEN 'new' THEN old_folder ELSE new_folder END)))`;

/** What the paths of a project's sources start with. */
const sourcesIn = ({ projects: [first] }: Manifest): string =>
  quotedString(first?.sourceFolder ? `${first.sourceFolder}/` : '');

/** What an installed header keeps under another compiler, sysroot or prefix. */
const INCLUDED_AS = String.raw`regexp_replace(regexp_extract(id, '^/.*/include(?:-fixed)?/(.*)', 1), '^(?:\w+-[\w-]+/)?c\+\+/[^/]+/', 'c++/')`;

/** Makes `compare.folders`, in which each `old_folder` of the base side has become a `new_folder`. */
export const movedFoldersSql = (base: Manifest, own: Manifest): string => `
  CREATE TABLE compare.folders AS SELECT old_folder, new_folder FROM ${BUILD_FOLDERS} UNION SELECT ${sourcesIn(base)}, ${sourcesIn(own)}`;

/** A pass's name without what LLVM's versions and host compilers spell differently. */
export const lastingPass = (name: string): string =>
  `replace(regexp_replace(replace(${name}, 'llvm::', ''), '^(\\w+<[^,<]*),.*', '\\1>'), 'Simple Register Coalescing', 'Register Coalescer')`;

/** A function's name without the brackets that Rust's v0 symbols put around a method's type. */
export const lastingFunction = (name: string): string => `regexp_replace(${name}, '^<([\\w:]+)>::', '\\1::')`;

const IN_OTHER_FOLDER = `
  SELECT id, new_folder || substr(id, length(old_folder) + 1) AS new_id FROM alone, (FROM compare.folders UNION FROM ${WHOLE_FOLDERS})
  WHERE side = 'base' AND starts_with(id, old_folder) AND new_id IN (SELECT id FROM alone WHERE side = 'new')`;

/**
 * The table `renamed` for a WITH clause, given a query of `side`, `id` and `likeness`. An id that the base side alone has gets the
 * `new_id` that the new side alone has, if no other is like them.
 */
export const renamedAmong = (things: string, orElse?: string): string => `
  renamed AS MATERIALIZED (
    WITH things AS MATERIALIZED (${things}), alone AS MATERIALIZED (
      SELECT id, min(side) AS side, min(likeness) AS likeness FROM things GROUP BY id HAVING min(side) = max(side))
    SELECT id AS old_id, min(new_id) AS new_id FROM (
      SELECT min(id) FILTER (side = 'base') AS id, min(id) FILTER (side = 'new') AS new_id FROM alone WHERE likeness <> ''
      GROUP BY likeness HAVING count(*) = 2 AND min(side) <> max(side) ${orElse ? `UNION ALL ${orElse}` : ''})
    GROUP BY id)`;

/** The same for a query of `side` and a path as `id`. A file may be in another build folder or checkout, or among another compiler's headers. */
export const movedAmong = (paths: string): string =>
  renamedAmong(
    `SELECT *, ${INCLUDED_AS} AS likeness FROM (SELECT DISTINCT * FROM (${paths}))`,
    IN_OTHER_FOLDER,
  );

export const asOnNewSide = (id: string): string =>
  `coalesce((SELECT new_id FROM renamed WHERE old_id = ${id}), ${id})`;
