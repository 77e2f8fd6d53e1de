import type { ShownTable } from '../../shared/api';
import { type Manifest, noteText } from '../../shared/manifest';
import type { Column, Row } from '../../shared/tables';
import { findings } from '../analysis/findings/findings';
import { summarise } from '../analysis/summaries/overview';
import { wholeTable } from '../analysis/tables/tables';
import type { SessionReader } from '../session/session-reader';
import { SECTIONS } from './sections';

/** Fields that no column shows but that a script needs, to join rows or to tell how much a total covers. */
const EXTRA_FIELDS = [
  'unit',
  'source_path',
  'symbol',
  'category',
  'phase',
  'measure',
  'median',
  'units_covered',
  'units_total',
];

/** Columns that only word those fields for people. Their wording may change, so scripts never see it. */
const WORDINGS = new Set(['kind', 'phase_label', 'metric_label', 'measure_label', 'coverage']);

const fieldsOf = (row: Row, columns: readonly Column[]): Row =>
  Object.fromEntries(
    [...columns.map(({ key }) => key), ...EXTRA_FIELDS]
      .filter((key) => key in row && !WORDINGS.has(key))
      .map((key) => [key, row[key] ?? null]),
  );

/** The start of an object to which more fields are streamed. */
export const openObject = (head: object): string => JSON.stringify(head, null, 2).replace(/\n}$/, '');

/** Streams an array, a row to a line. */
export async function* jsonRows(
  rows: AsyncIterable<Row>,
  pick: (row: Row) => object,
): AsyncGenerator<string> {
  let opening = '[';
  for await (const row of rows) {
    yield `${opening}\n    ${JSON.stringify(pick(row))}`;
    opening = ',';
  }
  yield opening === '[' ? '[]' : '\n  ]';
}

export function describeSession(manifest: Manifest): object {
  const { name, userNotes, state, startedAt, projects, compilers, options, host, imported } = manifest;
  const tools = {
    instructionSource: manifest.instructionSource ?? null,
    profiler: manifest.profiler ?? null,
  };
  return { name, userNotes, state, startedAt, projects, compilers, options, host, imported, ...tools };
}

export async function* jsonReport(reader: SessionReader): AsyncGenerator<string> {
  const { manifest, elapsedUs, wallUs, cpuUs, instructions, peak, peakInUse, phases, assemblerUs, failures } =
    await summarise(reader);
  const { units } = manifest;
  yield openObject({
    session: describeSession(manifest),
    summary: {
      units_planned: units.planned,
      units_ok: units.ok,
      units_failed: units.failed,
      elapsed_us: elapsedUs,
      wall_us: wallUs,
      cpu_us: cpuUs,
      instructions: instructions?.count ?? null,
      instructions_units: instructions?.files ?? 0,
      peak_rss_bytes: peak?.bytes ?? null,
      peak_in_use_bytes: peakInUse?.bytes ?? null,
      ...Object.fromEntries(phases.map(({ phase, us }) => [`${phase}_us`, us])),
      ...(assemblerUs > 0 && { assembler_us: assemblerUs }),
    },
    findings: (await findings(reader)).map(({ kind, title, evidence, advice }) => ({
      kind,
      title,
      evidence,
      advice,
    })),
    notes: manifest.notes.map(noteText),
    failures,
  });
  const origins: Record<string, Record<string, string | undefined>> = {};
  for (const { table, key } of SECTIONS) {
    const { columns, rows } = await wholeTable(reader, { table, withInternals: true });
    origins[key] = Object.fromEntries(columns.map((column) => [column.key, column.origin]));
    yield `,\n  "${key}": `;
    yield* jsonRows(rows, (row) => fieldsOf(row, columns));
  }
  yield `,\n  "origins": ${JSON.stringify(origins)}\n}\n`;
}

export async function* viewAsJson(
  reader: SessionReader,
  { query, hidden }: ShownTable,
): AsyncGenerator<string> {
  const { columns, rows } = await wholeTable(reader, query);
  const shown = columns.filter(({ key }) => !hidden.includes(key));
  yield `${openObject({ session: describeSession(reader.manifest), filter: query.filter ?? '' })},\n  "rows": `;
  yield* jsonRows(rows, (row) => fieldsOf(row, shown));
  yield '\n}\n';
}
