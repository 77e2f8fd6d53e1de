import { BOOL, NUM, NUM_NULL, type RowOf, STR } from '../../shared/columns';
import { isImported } from '../../shared/manifest';
import type { Selection } from '../../shared/selection';
import { templateFamily } from '../../shared/template-names';
import { USES } from '../analysis/tables/header-tables';
import { isSystems } from '../analysis/tables/sql';
import { TEMPLATE_BY_UNIT } from '../analysis/tables/template-tables';
import type { SessionReader } from '../session/session-reader';
import { IS_CRATE } from '../session/unit-conditions';
import { findTemplate } from './find-template';
import { openSources } from './source-text';

const MOST_FILES_SEARCHED = 600;

/** `unit` is the one whose project and remarks apply. */
const PLACE = { unit: NUM, file: STR, line: NUM_NULL };
export type SourcePlace = RowOf<typeof PLACE> & { isFoundByName?: boolean };

/** Gives the reason where there is no place. */
export async function locate(reader: SessionReader, selection: Selection): Promise<SourcePlace | string> {
  if (isImported(reader.manifest))
    return 'An imported session does not have its project. Record the project for its source.';
  switch (selection.kind) {
    case 'function':
      return locateFunction(reader, selection.unit, selection.symbol);
    case 'template':
      return (
        (await locateTemplate(reader, selection.template)) ??
        'clang gives no position for a template, and no declaration of this name was found.'
      );
    case 'file': {
      const sql = `SELECT unit, file, NULL AS line FROM units WHERE unit = ${selection.unit} AND kind <> 'link'`;
      const [place] = await reader.select(PLACE, sql);
      return place ?? 'A link has no source.';
    }
    case 'header': {
      const [place] = await reader.select(
        PLACE,
        `SELECT unit, path AS file, NULL AS line FROM ${USES} WHERE header = $header ORDER BY unit LIMIT 1`,
        { header: selection.header },
      );
      return place ?? 'The session has no such header.';
    }
    default:
      return `A ${selection.kind} has no source.`;
  }
}

/** A link's function is defined by a compile. LTO may have added to its name, and several compiles must agree. */
async function locateFunction(
  reader: SessionReader,
  unit: number,
  symbol: string,
): Promise<SourcePlace | string> {
  const sql = `
    SELECT min(unit) AS unit, file, line FROM definitions
    WHERE symbol IN ($symbol, split_part($symbol, '.', 1))
      AND (unit = $unit OR (SELECT kind FROM units WHERE unit = $unit) = 'link')
    GROUP BY file, line QUALIFY bool_or(symbol = $symbol) = max(bool_or(symbol = $symbol)) OVER ()`;
  const places = await reader.select(PLACE, sql, { unit, symbol });
  if (places.length === 1) return places[0]!;
  if (places.length > 1)
    return 'Several files define a function of this name, and the link does not say which this is.';
  const [facts] = await reader.select(
    { file: STR, isLink: BOOL, isRust: BOOL, isCounted: BOOL },
    `SELECT file, kind = 'link' AS isLink, ${IS_CRATE} AS isRust,
       NOT EXISTS (FROM steps WHERE unit = ${unit} AND step = 'counters' AND outcome = 'waiting') AS isCounted
     FROM stored.units WHERE unit = ${unit}`,
  );
  if (!facts?.isCounted)
    return 'Source lines come with the counters. Deepen this session under Statistics for them.';
  if (facts.isRust)
    return 'rustc gives lines only with debug information, and only for functions that keep code of their own. Set debug = "line-tables-only" in the profile.';
  return facts.isLink
    ? 'No compile of this session gave a position for this function.'
    : { unit, file: facts.file, line: null };
}

/** The first definition of the template among the files that its slowest user read, the project's own first. */
async function locateTemplate(reader: SessionReader, template: string): Promise<SourcePlace | null> {
  const family = templateFamily(template);
  const sql = `
    WITH slowest AS (SELECT unit FROM ${TEMPLATE_BY_UNIT} ORDER BY total_us DESC, unit LIMIT 1)
    SELECT unit, file FROM (SELECT unit, file FROM units UNION SELECT unit, path FROM ${USES}) JOIN slowest USING (unit)
    WHERE ${isSystems(reader.manifest, 'file')} OR NOT regexp_matches($template, '^(std|__\\w+)::')
    ORDER BY ${isSystems(reader.manifest, 'file')}, file LIMIT ${MOST_FILES_SEARCHED}`;
  const files = await reader.select({ unit: NUM, file: STR }, sql, { template });
  if (files.length === 0) return null;
  const read = await openSources(reader, files[0]!.unit);
  let specialisation: SourcePlace | null = null;
  for (const { unit, file } of files) {
    const found = findTemplate((await read(file)).text ?? '', family);
    const place = found && { unit, file, line: found.line, isFoundByName: true };
    if (found?.isPrimary) return place;
    specialisation ??= place;
  }
  return specialisation;
}
