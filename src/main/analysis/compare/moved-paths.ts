import { quotedString } from '@duckdb/node-api';
import type { Manifest } from '../../../shared/manifest';

/** A list of a path's parts, from the last. */
const fromEnd = (path: string): string => `list_reverse(string_split(${path}, '/'))`;

const folderOf = (parts: string): string =>
  `CASE WHEN len(${parts}) >= differs_at THEN array_to_string(list_reverse(${parts}[differs_at:]), '/') || '/' ELSE '' END`;

/** For each project, the folders in which most outputs of one name differ. One is empty for a build beside the sources. */
const BUILD_FOLDERS = `(
  WITH outputs AS (
    SELECT project, ${fromEnd("min(output) FILTER (side = 'base')")} AS olds, ${fromEnd("min(output) FILTER (side = 'new')")} AS news,
      list_position(list_transform(list_zip(olds, news), lambda own: own[1] IS NOT DISTINCT FROM own[2]), false) AS differs_at
    FROM compare.timed WHERE output <> '' GROUP BY project, target, parse_filename(output) HAVING count(DISTINCT side) = 2)
  SELECT project, ${folderOf('olds')} AS old_folder, ${folderOf('news')} AS new_folder
  FROM outputs GROUP BY 1, 2, 3 QUALIFY row_number() OVER (PARTITION BY project ORDER BY count(*) DESC, old_folder, new_folder) = 1)`;

/** What the paths of a project's sources start with. */
const sourcesIn = ({ projects: [first] }: Manifest): string =>
  quotedString(first?.sourceFolder ? `${first.sourceFolder}/` : '');

/** What an installed header keeps under another compiler, sysroot or prefix. */
const INCLUDED_AS = String.raw`regexp_replace(regexp_extract(path, '^/.*/include(?:-fixed)?/(.*)', 1), '^(?:\w+-[\w-]+/)?c\+\+/[^/]+/', 'c++/')`;

/** Makes `compare.folders`, in which each `old_folder` of the base side has become a `new_folder`. */
export const movedFoldersSql = (base: Manifest, own: Manifest): string => `
  CREATE TABLE compare.folders AS SELECT old_folder, new_folder FROM ${BUILD_FOLDERS} UNION SELECT ${sourcesIn(base)}, ${sourcesIn(own)}`;

/**
 * The table `moved` for a WITH clause, given a query of `side` and `path`. For each path that the base side alone has, it
 * gives the `new_path` of the same file: in another build folder or checkout, or among another compiler's headers.
 */
export const movedAmong = (paths: string): string => `
  moved AS MATERIALIZED (
    WITH alone AS MATERIALIZED (SELECT path, min(side) AS side FROM (${paths}) GROUP BY path HAVING count(DISTINCT side) = 1)
    SELECT path, min(new_path) AS new_path FROM (
      SELECT path, new_folder || substr(path, length(old_folder) + 1) AS new_path FROM alone, compare.folders
      WHERE side = 'base' AND starts_with(path, old_folder) AND new_path IN (SELECT path FROM alone WHERE side = 'new')
      UNION ALL
      SELECT min(path) FILTER (side = 'base'), min(path) FILTER (side = 'new') FROM alone WHERE ${INCLUDED_AS} <> ''
      GROUP BY ${INCLUDED_AS} HAVING count(*) = 2 AND count(DISTINCT side) = 2)
    GROUP BY path)`;

/** A path as the new side has it. */
export const asOnNewSide = (path: string): string =>
  `coalesce((SELECT new_path FROM moved WHERE moved.path = ${path}), ${path})`;
