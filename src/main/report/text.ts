import type { TableQuery } from '../../shared/api';
import { SPILLS_AND_FILLS } from '../../shared/counters';
import { noteText } from '../../shared/manifest';
import { jobsThatFit } from '../../shared/memory-budget';
import { formatBytes, formatCount, formatDuration, shorten } from '../../shared/quantities';
import type { SessionSummary } from '../../shared/results';
import { formatCell, quantityOf } from '../../shared/tables';
import { PHASE_LABELS } from '../../shared/vocabulary';
import { focusedFunctions } from '../analysis/focus';
import { memoryBudget } from '../analysis/memory-budget';
import { summarise } from '../analysis/overview';
import { tablePage } from '../analysis/tables';
import type { SessionReader } from '../session/session-reader';
import { SECTIONS } from './sections';
import { grid, printable } from './text-grid';

const TOP_ROWS = 10;
const ALL_TOTALS = 10_000;
const FOCUSED_SHOWN = 3;
const FOCUSED_COUNTERS = 25;
const WIDEST_CELL = 70;

/** As many as fit a terminal. The totals list them all. */
const SHOWN_COUNTERS = [
  'code.instructions',
  'code.frame_bytes',
  'code.spills',
  'code.fills',
  SPILLS_AND_FILLS,
  'code.regs_saved',
  'opt.inlined',
];

export function summaryText({
  manifest,
  elapsedUs,
  wallUs,
  cpuUs,
  peak,
  peakInUse,
  phases,
  linkCount,
}: SessionSummary): string {
  const { planned, ok, failed } = manifest.units;
  const duration = (label: string, us: number | null): string[][] =>
    us === null ? [] : [[label, formatDuration(us)]];
  return grid([
    ['Session', `${manifest.name} (${manifest.state})`],
    ['Recorded', `${manifest.startedAt} on ${manifest.host.name}`],
    ...manifest.projects.map(({ root, gitCommit }) => [
      'Project',
      gitCommit ? `${root} at ${gitCommit.slice(0, 12)}` : root,
    ]),
    ...(manifest.options.buildCommand ? [['Build', manifest.options.buildCommand]] : []),
    ...(manifest.options.focus ? [['Focus', manifest.options.focus]] : []),
    ...manifest.compilers.map(({ label, target }) => ['Compiler', `${label} for ${target}`]),
    ['Level', [manifest.options.level, manifest.options.flags].filter(Boolean).join(', with ')],
    [
      'Files',
      `${formatCount(ok - linkCount)} of ${formatCount(planned - linkCount)} compiled${linkCount > 0 ? `, ${formatCount(linkCount)} linked` : ''}${failed > 0 ? `, ${formatCount(failed)} failed` : ''}`,
    ],
    ...duration('Elapsed', elapsedUs),
    ...duration('Compile time', wallUs),
    ...phases.flatMap(({ phase, us }) => duration(`  ${PHASE_LABELS[phase]}`, us)),
    ...duration('CPU time', cpuUs),
    ...(peak ? [['Peak memory', `${formatBytes(peak.bytes)} in ${peak.file}`]] : []),
    ...(peakInUse ? [['Most in use', `${formatBytes(peakInUse.bytes)} by all lanes at once`]] : []),
  ]);
}

async function memoryText(reader: SessionReader): Promise<string> {
  const { atPeak, peaks, arena } = await memoryBudget(reader);
  const { memoryBytes } = reader.manifest.host;
  const jobs = jobsThatFit(peaks, memoryBytes);
  return peaks.length === 0
    ? ''
    : `\nMemory\n${grid([
        ...atPeak
          .slice(0, TOP_ROWS)
          .map(({ file, bytes }, index) => [
            index === 0 ? 'When most was in use' : '',
            `${formatBytes(bytes)} in ${file}`,
          ]),
        ...(arena ? [['Largest arena', `${formatBytes(arena.bytes)} in ${arena.file}`]] : []),
        [
          `Jobs that fit in ${formatBytes(memoryBytes)}`,
          `${formatCount(jobs)}${jobs === peaks.length ? ' or more' : ''}`,
        ],
      ])}`;
}

async function tableText(
  reader: SessionReader,
  title: string,
  query: TableQuery,
  limit: number,
): Promise<string> {
  const page = await tablePage(reader, { ...query, offset: 0, limit });
  if (page.rowCount === 0) return '';
  const columns = page.columns.filter(
    ({ key }) => key !== 'metric_label' && page.rows.some((row) => row[key] !== null),
  );
  const cells = page.rows.map((row) =>
    columns.map((column) => shorten(formatCell(row[column.key], column), WIDEST_CELL)),
  );
  const heading = `${title}${page.rowCount > cells.length ? ` (${cells.length} of ${formatCount(page.rowCount)})` : ''}`;
  const aligned = columns.map((column) => quantityOf(column) !== null);
  return `\n${printable(heading)}\n${grid([columns.map(({ label }) => label), ...cells], aligned)}`;
}

/** The passes and counters of the slowest functions that the session's focus names. Empty without a focus. */
export async function focusText(reader: SessionReader): Promise<string> {
  const { focus } = reader.manifest.options;
  let text = '';
  for (const { unit, symbol, function: name, file } of focus
    ? (await focusedFunctions(reader, focus)).slice(0, FOCUSED_SHOWN)
    : []) {
    const subject = `${shorten(name, WIDEST_CELL)} in ${file}`;
    text += await tableText(reader, `Passes on ${subject}`, { table: 'timers', unit, symbol }, TOP_ROWS);
    text += await tableText(
      reader,
      `Counters of ${subject}`,
      { table: 'functionCounters', unit, symbol },
      FOCUSED_COUNTERS,
    );
  }
  return text;
}

export async function* textReport(reader: SessionReader): AsyncGenerator<string> {
  const summary = await summarise(reader);
  yield summaryText(summary);
  yield await focusText(reader);
  yield await memoryText(reader);
  if (summary.manifest.userNotes) yield `\n${printable(summary.manifest.userNotes)}\n`;

  for (const { table, title } of SECTIONS) {
    yield await tableText(
      reader,
      title,
      { table, counters: SHOWN_COUNTERS },
      table === 'statTotals' ? ALL_TOTALS : TOP_ROWS,
    );
  }

  for (const { file, message } of summary.failures) yield printable(`\nFailed: ${file}\n${message}\n`);
  if (summary.manifest.notes.length > 0) yield '\nNotes\n';
  for (const note of summary.manifest.notes) yield printable(`- ${noteText(note)}\n`);
}
