import { BOOL, BOOL_NULL } from '../../../shared/columns';
import { type Breakdown, BREAKDOWN_NAMES, CHANGE_PART_LABELS, CONFIDENCE } from '../../../shared/comparison';
import { CATALOGUE } from '../../../shared/counter-catalogue';
import { SPILLS_AND_FILLS } from '../../../shared/counters';
import type { Quantity } from '../../../shared/quantities';
import type { Column } from '../../../shared/tables';
import { FILE_COLUMN } from '../tables/table-columns';
import { type DefineTable, descending } from '../tables/table-definition';
import { changesOf } from './changes';
import { spansUnits } from './runs';

/** The fields by which the window knows what a row is about. A removed thing is not in the open session. */
const SUBJECTS: Partial<Record<Breakdown, string>> = {
  file: 'CASE WHEN pair >= 0 THEN pair END AS unit',
  function: "pair AS unit, CASE WHEN presence <> 'removed' THEN nullif(subject, '') END AS symbol, file",
  pass: 'category',
  header: 'name AS header',
};

const NAME_KEYS: Partial<Record<Breakdown, string>> = {
  file: 'file',
  function: 'function',
  header: 'header',
};

const NO_VERDICT = 'It was not tested.';

const VERDICT_COLUMNS: Column[] = [
  {
    key: 'relative_margin',
    label: 'Noise',
    kind: 'margin',
    description: `The true change is within this of the one shown. For times, all rows' intervals hold together with ${CONFIDENCE * 100}% confidence.`,
    absence: NO_VERDICT,
  },
  { key: 'verdict', label: 'Verdict', kind: 'word', absence: NO_VERDICT },
];

const GEOMEAN: Column = {
  key: 'geomean',
  label: 'Geomean',
  kind: 'change',
  description:
    "The geometric mean of the parts' ratios, in which a small part counts as much as a large one.",
  absence: 'No part is above zero on both sides.',
};

const PRESENCE: Column = {
  key: 'listed_as',
  label: 'Listed as',
  kind: 'word',
  absence: 'It is on both sides.',
};

const SPLIT = ['matched', 'added', 'removed'] as const;

const splitColumns = (kind: Quantity): Column[] =>
  SPLIT.map((part) => ({
    key: `${part}_change`,
    label: CHANGE_PART_LABELS[part],
    kind,
    isSigned: true,
    description: `The part of the change that is in ${part} units.`,
    absence: 'No such unit has it, or it is a maximum, whose parts do not add up.',
  }));

const SPLIT_FIELDS = SPLIT.map(
  (part) => `
    CASE WHEN rule <> 'max' AND coalesce(${part}_base, ${part}_new) IS NOT NULL
      THEN coalesce(${part}_new, 0) - coalesce(${part}_base, 0) END AS ${part}_change,`,
).join('');

const IMPACT: Column = {
  key: 'impact',
  label: 'Contribution',
  kind: 'share',
  description: 'Its change as a part of all changes, up and down, with what was added and removed.',
};

const UNITS: Column = {
  key: 'units',
  label: 'Units',
  kind: 'count',
  description: 'Those of either side that it is counted over.',
};

/** The common counters lead. A change is weighed by the root of its count, so that 0 to 1 does not top the list. */
const COUNTER_WEIGHT = `(change <> 0 AND name IN (${[...Object.keys(CATALOGUE), SPILLS_AND_FILLS].map((name) => `'${name}'`).join()}))::INTEGER
  + 1 - 1 / (1 + abs(change) / sqrt(greatest(base, new, 1)))`;

export const changes: DefineTable = async (reader, { by = 'file', metric, geomeanBy, isOneSided }) => {
  const { measure, sql, parameters } = await changesOf(reader, { by, metric, geomeanBy });
  const kind = measure.quantity;
  const nameKey = NAME_KEYS[by] ?? 'name';
  const names: Column[] = [
    { key: nameKey, label: BREAKDOWN_NAMES[by][0], kind: 'code' },
    ...(by === 'function' ? [FILE_COLUMN] : []),
  ];
  const change: Column = { key: 'change', label: 'Change', kind, isSigned: true };
  const hasParts = by === 'counter' || by === 'project' || by === 'target';
  const isExact = measure.kind === 'counter' || (measure.kind === 'counted' && !measure.noise);
  const rows = `
    SELECT id, ${by === 'header' ? '' : `name AS ${nameKey},`} ${SUBJECTS[by] ? `${SUBJECTS[by]},` : ''} presence, nullif(presence, 'both') AS listed_as,
      base, new, change, relative, ${spansUnits(by) ? SPLIT_FIELDS : ''} margin, relative_margin, verdict, reason, geomean, units, impact,
      ${COUNTER_WEIGHT} AS weight, presence <> 'both' AS is_one_sided
    FROM (${sql}) WHERE base <> 0 OR new <> 0`;
  const hasSql = `
    SELECT bool_or(is_one_sided) AS oneSided, ${spansUnits(by) ? 'count(coalesce(added_change, removed_change)) > 0' : 'false'} AS split
    FROM ${await reader.results.tableOf(rows, parameters)}`;
  const has = await reader.selectOne({ oneSided: BOOL_NULL, split: BOOL }, hasSql);
  return {
    columns: [
      ...names,
      ...(has.oneSided ? [PRESENCE] : []),
      { key: 'base', label: 'Base', kind },
      { key: 'new', label: 'New', kind },
      change,
      { key: 'relative', label: 'Relative', kind: 'change', absence: 'The base is zero.' },
      ...VERDICT_COLUMNS.slice(Number(isExact)),
      // A geometric mean leaves out the units that were added or removed.
      ...(hasParts && !has.split ? [GEOMEAN] : []),
      by === 'counter' ? UNITS : IMPACT,
      ...(by === 'counter' && has.split ? splitColumns(kind) : []),
    ],
    sql: rows,
    parameters,
    narrowedTo: { is_one_sided: isOneSided === undefined ? undefined : Number(isOneSided) },
    sort: descending(by === 'counter' ? 'weight' : 'impact'),
    identity: 'new DESC, id',
    searched: names.map(({ key }) => key),
    summed: by === 'counter' || metric === 'peak_rss' || measure.kind === 'counter' ? undefined : 'change',
  };
};
