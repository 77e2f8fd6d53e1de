import * as z from 'zod';
import { NUM, NUM_NULL, type RowOf, STR } from '../../../shared/columns';
import { ART_PREFIX, LLVM_PREFIX } from '../../../shared/counter-catalogue';
import { UserError } from '../../../shared/errors';
import type { ImportFormat } from '../../../shared/import-formats';
import { IMPORTED_METHODS } from '../../../shared/imported-counters';
import { STAT_TOTALS } from '../../analysis/tables/counter-coverage';
import type { SessionReader } from '../../session/session-reader';
import { oneLine } from '../text-grid';

/** The compiler's own name for each common counter that it has. Of several that add up to one, the first. */
const ownNames = (format: ImportFormat): Record<string, string> =>
  Object.fromEntries(
    Object.entries(IMPORTED_METHODS[format] ?? {}).flatMap(([name, { parts }]) =>
      parts ? [[name, parts[0]!]] : [],
    ),
  );

const SUBZERO_ROWS = ownNames('subzero');
const SUBZERO_WIDTH = 12;
const ART_NAMES = ownNames('art');

const TOTAL = { name: STR, value: NUM, covered: NUM, units: NUM };

/** These formats have no room to say that a total is partial, so `warn` is told. */
export type Warn = (text: string) => void;

async function totalsOf(
  reader: SessionReader,
  isWanted: (name: string) => boolean,
  warn: Warn,
): Promise<RowOf<typeof TOTAL>[]> {
  const sql = `
    SELECT name, CASE min(merge) WHEN 'max' THEN max(value) ELSE sum(value) END AS value,
      sum(units_covered) AS covered, min(units_owing) AS units
    FROM ${STAT_TOTALS} GROUP BY name ORDER BY name`;
  const all = await reader.select(TOTAL, sql);
  const totals = all.filter(({ name }) => isWanted(name));
  const [least] = totals.toSorted((a, b) => a.covered / a.units - b.covered / b.units);
  if (least && least.covered < least.units)
    warn(`Some totals are partial: ${least.name} covers ${least.covered} of ${least.units} files.`);
  return totals;
}

function subzeroRows(name: string, values: Record<string, number | null>): string {
  const [spills = null, fills = null] = [values['code.spills'], values['code.fills']];
  return [
    ...Object.entries(SUBZERO_ROWS).map(([counter, label]) => [
      label.padEnd(SUBZERO_WIDTH),
      values[counter] ?? null,
    ]),
    ['Spills+Fills', spills === null || fills === null ? null : spills + fills],
  ]
    .map(([label, value]) => (value === null ? '' : `|${oneLine(name)}|${label}|${value}\n`))
    .join('');
}

export async function* szstats(reader: SessionReader, warn: Warn): AsyncGenerator<string> {
  const totals = await totalsOf(reader, (name) => Object.hasOwn(SUBZERO_ROWS, name), warn);
  if (totals.length === 0)
    throw new UserError(
      'The session has no counters of code. Record at the stats level with an installed compiler.',
    );
  const counters = Object.keys(SUBZERO_ROWS);
  const functions = reader.stream(
    { label: STR, counts: z.record(STR, NUM_NULL) },
    `SELECT coalesce(symbol, function) AS label, {${counters.map((name) => `'${name}': sum(value) FILTER (name = '${name}')`).join()}} AS counts
     FROM stats WHERE function IS NOT NULL AND starts_with(name, 'code.') GROUP BY unit, label ORDER BY unit, label`,
  );
  for await (const { label, counts } of functions) yield subzeroRows(label, counts);
  yield subzeroRows('_FINAL_', Object.fromEntries(totals.map(({ name, value }) => [name, value])));
}

export async function* llvmStats(reader: SessionReader, warn: Warn): AsyncGenerator<string> {
  const totals = await totalsOf(reader, (name) => name.startsWith(LLVM_PREFIX), warn);
  if (totals.length === 0)
    throw new UserError(
      "The session has none of LLVM's statistics. Record with clang at the deep level, or deepen it.",
    );
  const pairs = totals.map(({ name, value }) => [name.slice(LLVM_PREFIX.length), value]);
  yield `${JSON.stringify(Object.fromEntries(pairs), null, '\t')}\n`;
}

/** An imported ART log has its own counters, of which the common ones are only copies. */
export async function* artStats(reader: SessionReader, warn: Warn): AsyncGenerator<string> {
  const own = await totalsOf(reader, (name) => name.startsWith(ART_PREFIX), warn);
  const totals =
    own.length > 0 ? own : await totalsOf(reader, (name) => Object.hasOwn(ART_NAMES, name), warn);
  if (totals.length === 0)
    throw new UserError(
      'The session has no counters of optimisations. Record at the stats level, and without LTO.',
    );
  for (const { name, value } of totals) {
    const label = ART_NAMES[name] ?? name.slice(ART_PREFIX.length);
    yield `OptStat#${oneLine(label)}: ${value}\n`;
  }
}
