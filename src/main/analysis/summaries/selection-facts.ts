import { UserError } from '../../../shared/errors';
import { type Manifest, sharesClock } from '../../../shared/manifest';
import { formatDuration, type Quantity, shorten } from '../../../shared/quantities';
import type { SelectionFacts } from '../../../shared/results';
import type { Selection } from '../../../shared/selection';
import type { Row } from '../../../shared/tables';
import { FRAME_CATEGORIES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import type { Parameters } from '../../session/sql-values';
import { ownUs, wholeOfUnitUs } from '../../session/unit-times';
import { laterRebuilds } from '../build/step-tables';
import { USES } from '../tables/header-tables';
import { unitsIn } from '../tables/range-tables';
import { FUNCTION_US, UNIT_NAMES, WHOLE_US, withoutThreadWaits } from '../tables/sql';
import { TEMPLATE_BY_UNIT } from '../tables/template-tables';

const LONGEST_TITLE = 4000;

/** In the order in which they are shown. A query gives those that apply. */
const FACTS: Record<string, [label: string, quantity: Quantity]> = {
  busy: ['Busy job slots', 'count'],
  wall_us: ['Wall time', 'us'],
  total_us: ['Total', 'us'],
  self_us: ['Self', 'us'],
  share: ['Share', 'share'],
  optimizer_us: ['Optimiser', 'us'],
  backend_us: ['Back end', 'us'],
  peak_rss_bytes: ['Peak memory', 'bytes'],
  runs: ['Runs', 'count'],
  instantiations: ['Instantiations', 'count'],
  files: ['Files', 'count'],
  rebuild_us: ['Rebuild', 'us'],
};

function queryFor(selection: Selection, manifest: Manifest): [sql: string, parameters?: Parameters] {
  const share = (part: string): string => `${part} / ${WHOLE_US} AS share`;
  switch (selection.kind) {
    case 'file':
      return [
        `SELECT file AS title, 'file' AS category, wall_us, peak_rss_bytes, ${share(wholeOfUnitUs(manifest))}
         FROM ${UNIT_NAMES} WHERE unit = ${selection.unit}`,
      ];
    case 'function':
      return [
        `SELECT coalesce(function, (SELECT min(function) FROM stats WHERE unit = $unit AND symbol = $symbol), $symbol) AS title,
           'function' AS category, file AS owner, optimizer_us, backend_us, ${FUNCTION_US} AS total_us, ${share('total_us')}
         FROM ${UNIT_NAMES} LEFT JOIN (FROM stored.functions WHERE symbol = $symbol) USING (unit) WHERE unit = $unit`,
        { unit: selection.unit, symbol: selection.symbol },
      ];
    case 'pass':
      return [
        `SELECT name AS title, min(category) AS category, sum(self_us) AS self_us, sum(total_us) AS total_us, ${share('sum(self_us)')},
           sum(count) AS runs, count(DISTINCT unit) AS files
         FROM ${withoutThreadWaits('stored.unit_passes')} WHERE name = $name GROUP BY name`,
        { name: selection.name },
      ];
    case 'header':
      return [
        `SELECT header AS title, 'include' AS category, sum(total_us) AS total_us, sum(self_us) AS self_us, ${share('sum(total_us)')},
           count(*) AS files, CASE WHEN count(wall_us) = count(*) THEN sum(${ownUs(manifest)}) +
           coalesce((SELECT later_us FROM ${laterRebuilds(`(FROM ${USES} WHERE header = $header)`, manifest)}), 0) END AS rebuild_us
         FROM ${USES} WHERE header = $header GROUP BY header`,
        { header: selection.header },
      ];
    case 'template':
      return [
        `SELECT $template AS title, 'template' AS category, nullif(family, $template) AS owner, sum(total_us) AS total_us,
           sum(self_us) AS self_us, sum(share) AS share, sum(count) AS instantiations, count(*) AS files
         FROM ${TEMPLATE_BY_UNIT} GROUP BY family`,
        { template: selection.template },
      ];
    case 'range':
      return [
        `SELECT $title AS title, $length::DOUBLE AS length_us, count(*) AS files,
           CASE WHEN ${sharesClock(manifest)} THEN round(coalesce(sum(clipped_us), 0) / length_us, 1) END AS busy
         FROM ${unitsIn(selection)}`,
        {
          title: `A range of ${formatDuration(selection.toUs - selection.fromUs)}`,
          length: selection.toUs - selection.fromUs,
        },
      ];
  }
}

function ownerOf(selection: Selection, { owner }: Row): SelectionFacts['owner'] {
  if (typeof owner !== 'string') return null;
  return {
    name: owner,
    selection:
      selection.kind === 'function'
        ? { kind: 'file', unit: selection.unit }
        : { kind: 'template', template: owner },
  };
}

export async function describeSelection(
  reader: SessionReader,
  selection: Selection,
): Promise<SelectionFacts> {
  const [row] = await reader.all(...queryFor(selection, reader.manifest));
  if (!row) throw new UserError(`The session has no times for this ${selection.kind}.`);
  return {
    title: shorten(String(row.title), LONGEST_TITLE),
    category: FRAME_CATEGORIES.find((category) => category === row.category) ?? null,
    owner: ownerOf(selection, row),
    facts: Object.entries(FACTS).flatMap(([key, [label, quantity]]) =>
      typeof row[key] === 'number' ? { label, value: row[key], quantity } : [],
    ),
  };
}
