import {
  changeText,
  type Comparison,
  coverageSentence,
  describeCompared,
  type TotalChange,
} from '../../../shared/comparison';
import { formatChange, formatCount, formatQuantity, plural } from '../../../shared/quantities';
import type { Column, Row } from '../../../shared/tables';
import { compare } from '../../analysis/compare/comparison';
import type { SessionReader } from '../../session/session-reader';
import { type ComparisonOptions, comparisonTables } from '../comparison-tables';
import { type Block, type Document, type Extent, listBlock, tableBlock, type TableBlock } from './blocks';
import { flameBlock } from './session-document';

function describeSide({ manifest }: Comparison['sides']['base']): string {
  const { name, compilers, options, projects, startedAt, state } = manifest;
  const commit = projects[0]?.gitCommit;
  return [
    commit ? `${name} at ${commit.slice(0, 12)}` : name,
    [...compilers.map(({ label }) => label), options.flags].join(' ').trim(),
    startedAt,
    state === 'complete' ? '' : state,
  ]
    .filter(Boolean)
    .join(', ');
}

function totalRow(total: TotalChange, { geomeanBy }: Comparison): Row {
  const { label, quantity } = describeCompared(total.metric);
  return {
    metric: label,
    base: formatQuantity(total.base, quantity),
    new: formatQuantity(total.new, quantity),
    change: changeText(total),
    verdict: total.verdict,
    geomean:
      total.geomean === null
        ? null
        : `${formatChange(total.geomean)} of ${plural(total.geomean_parts, geomeanBy)}`,
    units: formatCount(total.units),
  };
}

/** Each row has a quantity of its own, so the cells are text. */
const TOTAL_COLUMNS = ['Metric', 'Base', 'New', 'Change', 'Verdict', 'Geomean', 'Units'].map(
  (label): Column => ({
    key: label.toLowerCase(),
    label,
    kind: ['Metric', 'Verdict'].includes(label) ? 'word' : 'count',
  }),
);

/** Rows that did not move sort last, and would only pad a report. */
function withoutUnchanged(block: TableBlock): TableBlock[] {
  const rows = block.rows.filter(({ change }) => change !== 0);
  const rowCount = rows.length < block.rows.length ? rows.length : block.rowCount;
  return rows.length > 0 ? [{ ...block, rows, rowCount, isDetail: true }] : [];
}

export async function comparisonDocument(
  reader: SessionReader,
  options: ComparisonOptions,
  { rows, hasPictures }: Extent,
): Promise<Document> {
  const comparison = await compare(reader, options.geomeanBy);
  const { sides, totals, differences, omissions } = comparison;
  const reasons = new Set([...omissions, ...totals.flatMap(({ reason }) => reason ?? [])]);
  const blocks: Block[] = [
    {
      kind: 'facts',
      facts: [
        ['Base', describeSide(sides.base)],
        ['New', describeSide(sides.new)],
        ['Coverage', coverageSentence(comparison)],
      ],
    },
    ...listBlock(
      'Limits',
      (options.limits ?? []).map(({ text }) => text),
    ),
    {
      kind: 'table',
      title: 'Totals',
      columns: TOTAL_COLUMNS,
      rows: totals.map((total) => totalRow(total, comparison)),
      rowCount: totals.length,
    },
    ...listBlock(
      'Warning: the recordings differ',
      differences.map((one) => `${one.what}: ${one.base} → ${one.new}`),
    ),
    ...(hasPictures
      ? await flameBlock(reader, 'Differential flame, as wide as the new side', { base: sides.base.path })
      : []),
  ];
  for (const { title, query } of comparisonTables(comparison, options)) {
    const tables = [
      ...(await tableBlock(reader, title, query, query.by === 'counter' ? rows * 2 : rows)),
      ...(await tableBlock(reader, `${title}, added and removed`, { ...query, isOneSided: true }, rows)),
    ].flatMap(withoutUnchanged);
    for (const { reason } of tables.flatMap((table) => table.rows))
      if (typeof reason === 'string') reasons.add(reason);
    for (const row of tables.flatMap((table) => table.rows))
      row.metric = (query.by === 'counter' ? row.name : query.metric) ?? null;
    blocks.push(...tables);
  }
  blocks.push(...listBlock('Notes', [...reasons]));
  return { title: `${sides.new.manifest.name}: new against base`, blocks };
}
