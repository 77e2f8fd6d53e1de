import { noteText } from '../../shared/manifest';
import type { Column, Row } from '../../shared/tables';
import { summarise } from '../analysis/overview';
import { wholeTable } from '../analysis/tables';
import type { SessionReader } from '../session/session-reader';
import { SECTIONS } from './sections';

/** Fields that no column shows but that a script needs, to join rows or to tell how much a total covers. */
const EXTRA_FIELDS = [
  'unit',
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

export async function* jsonReport(reader: SessionReader): AsyncGenerator<string> {
  const { manifest, elapsedUs, wallUs, cpuUs, peak, peakInUse, phases, failures } = await summarise(reader);
  const { name, userNotes, state, startedAt, projects, compilers, options, host, units } = manifest;
  const head = {
    session: { name, userNotes, state, startedAt, projects, compilers, options, host },
    summary: {
      units_planned: units.planned,
      units_ok: units.ok,
      units_failed: units.failed,
      elapsed_us: elapsedUs,
      wall_us: wallUs,
      cpu_us: cpuUs,
      peak_rss_bytes: peak?.bytes ?? null,
      peak_in_use_bytes: peakInUse?.bytes ?? null,
      ...Object.fromEntries(phases.map(({ phase, us }) => [`${phase}_us`, us])),
    },
    notes: manifest.notes.map(noteText),
    failures,
  };
  // The tables are streamed into the same object, a row to a line.
  yield JSON.stringify(head, null, 2).replace(/\n}$/, '');
  const origins: Record<string, Record<string, string | undefined>> = {};
  for (const { table, key } of SECTIONS) {
    const { columns, rows } = await wholeTable(reader, { table });
    origins[key] = Object.fromEntries(columns.map((column) => [column.key, column.origin]));
    yield `,\n  "${key}": [`;
    let separator = '';
    for await (const row of rows) {
      yield `${separator}\n    ${JSON.stringify(fieldsOf(row, columns))}`;
      separator = ',';
    }
    yield '\n  ]';
  }
  yield `,\n  "origins": ${JSON.stringify(origins)}\n}\n`;
}
