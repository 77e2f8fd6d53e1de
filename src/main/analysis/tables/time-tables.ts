import {
  hasTimelines,
  hasTimeReports,
  isWrappedBuild,
  NOT_IMPORTED,
  reasons,
  usesGcc,
  usesRustc,
  wasBusy,
} from '../../../shared/manifest';
import type { SessionSummary } from '../../../shared/results';
import type { Column } from '../../../shared/tables';
import { type Category, CATEGORY_LABELS, type Phase, PHASE_LABELS, PHASES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { TIMES_HEADERS } from '../../session/unit-conditions';
import { spentUs, wholeOfUnitUs } from '../../session/unit-times';
import { countOfUnits, hasCoarseUnits, labelled, timedFunctions, UNIT_NAMES, WHOLE_US } from './sql';
import { column, countColumn, FILE_COLUMN, shareColumn, timeColumn } from './table-columns';
import { type DefineTable, descending, filesBy, subjectOf, type TableDefinition } from './table-definition';

export const phaseColumn = (phase: Phase): Column =>
  column(`${phase}_us`, PHASE_LABELS[phase], 'us', 'reported');

const HEAP_COLUMN: Column = column('memory_bytes', 'Heap allocated', 'bytes', 'reported', {
  description:
    "Bytes allocated from gcc's collected heap, summed over the files that list it. It is not a peak.",
});

/** For the files or functions among which one pass's time divides. */
export const PASS_PART_COLUMNS = [
  timeColumn('self_us', 'Self time', 'Time in the pass, less the passes and analyses that it ran.'),
  shareColumn("A part of the pass's self time."),
  timeColumn('total_us', 'Total time', 'Time in the pass and in all that it ran.'),
  countColumn('count', 'Runs'),
];

const RUN_COLUMNS = [
  column('median_wall_us', 'Median', 'us', 'derived', { description: 'Of its own wall times in all runs.' }),
  column('spread_wall_us', 'Spread', 'us', 'derived', {
    description: 'Its longest wall time, less its shortest.',
  }),
];

const overRuns = ({ runs }: SessionReader): string => `(
  SELECT min(unit) FILTER (run = 0) AS unit, round(median(wall_us)) AS median_wall_us, max(wall_us) - min(wall_us) AS spread_wall_us
  FROM ${runs}.units WHERE status = 'ok' GROUP BY project, key)`;

const NO_INCLUDES = 'Includes are timed by clang, and by gcc with its plugin headers.';

export const files: DefineTable = (reader) => {
  const { imported } = reader.manifest;
  const { repeat } = reader.manifest.options;
  const [spent, clock] = [spentUs(reader.manifest), wasBusy(reader.manifest) ? 'CPU' : 'wall'];
  const isBuild =
    isWrappedBuild(reader.manifest) ||
    Boolean(
      imported?.formats.some((format) => ['ninja', 'bazel', 'cmake', 'cargo'].includes(format)) ||
      imported?.phases.includes('link'),
    );
  const phases = PHASES.filter((phase) => {
    if (imported) return imported.phases.includes(phase);
    if (phase === 'link') return isBuild;
    return (
      phase === 'frontend' ||
      (phase === 'optimizer_and_backend' ? hasTimeReports : hasTimelines)(reader.manifest)
    );
  });
  const absence = imported
    ? NOT_IMPORTED
    : 'The compile did not run to its end, or this machine cannot measure it: see passlight doctor.';
  const hasHosts = imported !== undefined && imported.hosts.length > 0 && reader.manifest.host === null;
  const memoryOrigin = reader.manifest.compilers.some(({ family }) => family === 'embedded')
    ? 'sampled'
    : 'reported';
  return {
    columns: [
      FILE_COLUMN,
      ...(isBuild ? [{ key: 'unit_kind', label: 'Kind', kind: 'word' } as const] : []),
      ...(usesRustc(reader.manifest) ? [{ key: 'scope', label: 'From', kind: 'word' } as const] : []),
      ...(hasHosts ? [{ key: 'host', label: 'Host', kind: 'word', absence } as const] : []),
      { key: 'status', label: 'Status', kind: 'word' },
      {
        key: 'wall_us',
        label: 'Wall time',
        kind: 'us',
        ...(imported
          ? { origin: 'reported', description: 'As its log, trace or session gives it.', absence }
          : {
              origin: 'sampled',
              description: repeat > 1 ? 'From start to exit, in the median run.' : 'From start to exit.',
            }),
      },
      ...(repeat > 1 ? RUN_COLUMNS : []),
      shareColumn(`Its ${clock} time, with that of its threads, as a part of the compile time.`),
      {
        ...timeColumn(
          'self_us',
          'Self time',
          `Its ${clock} time, less the time in the headers that it includes.`,
          NO_INCLUDES,
        ),
        origin: 'derived',
      },
      ...phases.map(phaseColumn),
      column('peak_rss_bytes', 'Peak memory', 'bytes', memoryOrigin, {
        description: "The most resident memory of the compile's largest process.",
        absence,
      }),
      countColumn(
        'functions',
        'Functions',
        'The functions on which passes ran.',
        'The compiler timed no function here.',
      ),
      column('cpu_us', 'CPU time', 'us', 'reported', {
        description: 'User and system time, child processes included.',
        absence,
      }),
      { key: 'object_bytes', label: 'Object size', kind: 'bytes', origin: 'derived' },
    ],
    sql: `
      SELECT * EXCLUDE (message, includes_us), CASE WHEN status = 'ok' THEN ${wholeOfUnitUs(reader.manifest)} / ${WHOLE_US} END AS share, ${spent} - includes_us AS self_us
      FROM ${UNIT_NAMES} ${hasHosts ? 'JOIN (SELECT unit, host FROM units) USING (unit)' : ''}
      ${repeat > 1 ? `LEFT JOIN ${overRuns(reader)} USING (unit)` : ''}
      LEFT JOIN (SELECT unit, count(*) AS functions FROM ${timedFunctions(reader.manifest)} GROUP BY unit) USING (unit)
      LEFT JOIN (
        SELECT unit, coalesce(sum(total_us) FILTER (category = 'include'), 0) AS includes_us FROM stored.unit_passes
        GROUP BY unit HAVING bool_or(category = 'include') OR (${!imported} OR bool_or(name = 'ExecuteCompiler'))
          AND unit IN (SELECT unit FROM stored.units WHERE kind = 'compile' AND ${TIMES_HEADERS})) USING (unit)
      LEFT JOIN (
        SELECT unit${phases.map((phase) => `, sum(dur_us) FILTER (phase = '${phase}') AS ${phase}_us`).join('')}
        FROM stored.unit_phases GROUP BY unit) USING (unit)`,
    ...filesBy(wasBusy(reader.manifest) ? 'cpu_us' : 'wall_us'),
  };
};

/** A coarse trace knows only the total time of a pass whole: its short runs are in no self time of its own. */
export const passMeasure = async (reader: SessionReader): Promise<SessionSummary['passMeasure']> =>
  (await hasCoarseUnits(reader)) ? 'total_us' : 'self_us';

const UNTRACED_COLUMN = column('untraced_us', 'Too short to trace', 'us', 'derived', {
  description: "The part of its total time in runs below the trace's granularity. Its self time lacks them.",
});

async function timerTable(
  reader: SessionReader,
  label: string,
  categories: Category[],
  sortKey: string,
): Promise<TableDefinition> {
  const absence = reasons(reader.manifest, ({ topic }) => topic === 'timers');
  const isCoarse = await hasCoarseUnits(reader);
  const fromTimeline = (column: Column): Column[] =>
    hasTimelines(reader.manifest) || reader.manifest.imported ? [column] : [];
  return {
    columns: [
      { key: 'name', label, kind: 'code' },
      { key: 'kind', label: 'Kind', kind: 'word' },
      ...(label === 'Pass' ? fromTimeline({ key: 'phase_label', label: 'Phase', kind: 'word' }) : []),
      column('self_us', 'Self time', 'us', 'reported', {
        description: 'Time in it, less the passes and analyses that it ran.',
        absence,
      }),
      column('share', 'Share', 'share', 'derived', {
        description: 'Its self time as a part of the compile time.',
      }),
      ...fromTimeline(
        column('total_us', 'Total time', 'us', 'reported', {
          description: 'Time in it and in all that it ran. Recursion counts once.',
        }),
      ),
      ...(isCoarse ? [UNTRACED_COLUMN] : []),
      ...fromTimeline({ key: 'count', label: 'Runs', kind: 'count', origin: 'reported', absence }),
      ...(usesGcc(reader.manifest) ? [HEAP_COLUMN] : []),
      { key: 'files', label: 'Files', kind: 'count', origin: 'derived' },
    ],
    sql: `
      SELECT name, category, ${labelled('category', CATEGORY_LABELS)} AS kind, phase,
        ${labelled('phase', PHASE_LABELS)} AS phase_label,
        sum(self_us) AS self_us, sum(total_us) AS total_us, sum(count) AS count, sum(memory_bytes) AS memory_bytes,
        coalesce(sum(total_us) FILTER (self_us IS NULL), 0) AS untraced_us,
        sum(self_us) / ${WHOLE_US} AS share, ${await countOfUnits(reader)} AS files
      FROM stored.unit_passes p WHERE category IN (${categories.map((category) => `'${category}'`).join()})
      GROUP BY name, category, phase ${sortKey === 'memory_bytes' ? 'HAVING sum(p.memory_bytes) > 0' : ''}`,
    sort: descending(isCoarse && label === 'Pass' ? 'total_us' : sortKey),
    identity: 'name, category, phase',
    searched: ['name'],
    summed: sortKey,
  };
}

export const passes: DefineTable = (reader) => timerTable(reader, 'Pass', ['pass', 'analysis'], 'self_us');

export const frontend: DefineTable = (reader) =>
  timerTable(
    reader,
    usesRustc(reader.manifest) ? 'Query or activity' : 'Activity',
    ['frontend', 'template'],
    'self_us',
  );

export const heap: DefineTable = (reader) =>
  timerTable(reader, 'Timer', ['frontend', 'template', 'pass', 'analysis', 'group', 'other'], 'memory_bytes');

export const passFiles: DefineTable = (_reader, options) => ({
  columns: [FILE_COLUMN, ...PASS_PART_COLUMNS],
  sql: `
    SELECT *, self_us / nullif(sum(self_us) OVER (), 0) AS share FROM (
      SELECT unit, sum(self_us) AS self_us, sum(total_us) AS total_us, sum(count) AS count
      FROM stored.unit_passes WHERE name = $name GROUP BY unit)
    JOIN (SELECT unit, file FROM ${UNIT_NAMES}) USING (unit)`,
  parameters: { name: subjectOf(options, 'pass').name },
  ...filesBy('self_us'),
});
