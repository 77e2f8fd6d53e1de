// CMake makes all of a target's code for Qt in one step, which any source runs again. It rewrites only the files that are out of date.
import { NUM } from '../../../shared/columns';
import type { SessionReader } from '../../session/session-reader';

const folderOf = (path: string): string => `regexp_extract(${path}, '([^/]+_autogen)(\\.dir)?/', 1)`;

/** Whether moc or uic made the file. What includes moc's also includes the header that it was made from. */
export const isFromAutogen = (path: string): string =>
  `regexp_matches(${path}, '_autogen/(.*/)?(mocs?_[^/]*|ui_[^/]*|[^/]*\\.moc)$')`;

const STEPS = `(
  SELECT unit, ${folderOf('output')} AS folder FROM stored.units
  WHERE kind = 'other' AND folder <> '' AND NOT regexp_matches(output, '/(qrc|AutoRcc)_[^/]*$'))`;

const USES = `(SELECT unit, file AS made, ${folderOf('file')} AS folder FROM stored.sources WHERE ${isFromAutogen('file')})`;

/** Each form, with the compiles that include the header that uic makes of it. */
export const FORM_READERS = `(
  SELECT uses.unit, file FROM ${STEPS} JOIN stored.sources USING (unit) JOIN ${USES} uses USING (folder)
  WHERE ends_with(file, '.ui') AND parse_filename(made, true) = 'ui_' || parse_filename(file, true))`;

/** How many files each such step made. A rebuild is taken to need the time of one. */
export async function filesOfAutogen(reader: SessionReader): Promise<Map<number, number>> {
  const sql = `SELECT steps.unit, count(DISTINCT made) AS files FROM ${STEPS} steps JOIN ${USES} USING (folder) GROUP BY steps.unit`;
  const steps = await reader.select({ unit: NUM, files: NUM }, sql);
  return new Map(steps.map(({ unit, files }) => [unit, files]));
}
