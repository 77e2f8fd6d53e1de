import { stringify } from 'csv-stringify/sync';
import type { ShownTable } from '../../shared/api';
import { noteText } from '../../shared/manifest';
import { type Cell, type Column, quantityOf, type Row } from '../../shared/tables';
import { summarise } from '../analysis/summaries/overview';
import { wholeTable } from '../analysis/tables/tables';
import type { SessionReader } from '../session/session-reader';
import { plainTable } from './plain-table';
import { SECTIONS } from './sections';

const HEADER = ['section', 'file', 'function', 'symbol', 'name', 'metric', 'value', 'origin', 'note'];

/** A spreadsheet would run a name such as `=1+1` as a formula. */
export const csvLines = (records: (Cell | undefined)[][]): string =>
  stringify(records, { escape_formulas: true });

function noteOn(row: Row): string | null {
  if (row.coverage) return `${row.merge} over ${row.coverage} files`;
  if (row.measure) return String(row.measure);
  return row.status && row.status !== 'ok' ? String(row.status) : row.metric ? String(row.metric) : null;
}

function recordsOf(section: string, row: Row, columns: readonly Column[]): (Cell | undefined)[][] {
  const subject = [
    section,
    row.file,
    row.function,
    row.symbol,
    row.name ?? row.pass ?? row.header ?? row.template,
  ];
  return columns
    .filter((column) => quantityOf(column) !== null && row[column.key] !== null)
    .map(({ key, origin }) => [...subject, key, row[key], origin ?? row.origin, noteOn(row)]);
}

/** One number to a line, so that all tables share one header and a pivot table can take them apart. */
export async function* csvReport(reader: SessionReader): AsyncGenerator<string> {
  const { wallUs, cpuUs, elapsedUs, peak, phases, assemblerUs } = await summarise(reader);
  const totals = [
    ...Object.entries({
      wall_us: wallUs,
      cpu_us: cpuUs,
      elapsed_us: elapsedUs,
      peak_rss_bytes: peak?.bytes ?? null,
    }).map((pair) => [null, ...pair, 'sampled']),
    ...phases.map(({ phase, us }) => [phase, 'dur_us', us, 'derived']),
    ['assembler', 'dur_us', assemblerUs || null, 'sampled'],
  ];
  yield csvLines([
    HEADER,
    ...totals.filter((one) => one[2] !== null).map((one) => ['totals', null, null, null, ...one, null]),
  ]);
  for (const { table, key } of SECTIONS) {
    const { columns, rows } = await wholeTable(reader, { table, withInternals: true });
    for await (const row of rows) yield csvLines(recordsOf(key, row, columns));
  }
  const blanks = Array<Cell>(HEADER.length - 2).fill(null);
  yield csvLines(reader.manifest.notes.map((note) => ['notes', ...blanks, noteText(note)]));
}

/** A view's table keeps its own columns. */
export async function* viewAsCsv(
  reader: SessionReader,
  { query, hidden }: ShownTable,
): AsyncGenerator<string> {
  for await (const record of (await plainTable(reader, query, hidden)).records) yield csvLines([record]);
}
