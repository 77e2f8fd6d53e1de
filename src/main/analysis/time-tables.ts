import { hasTimelines, hasTimeReports, isWrappedBuild, reasons, usesGcc } from '../../shared/manifest';
import type { Column } from '../../shared/tables';
import { CATEGORY_LABELS, type Category, type Phase, PHASE_LABELS, PHASES } from '../../shared/vocabulary';
import type { SessionReader } from '../session/session-reader';
import {
  type DefineTable,
  descending,
  FILE_COLUMN,
  FUNCTION_COLUMN,
  labelled,
  UNIT_NAMES,
} from './table-definition';

const phaseColumn = (phase: Phase): Column => ({
  key: `${phase}_us`,
  label: PHASE_LABELS[phase],
  kind: 'us',
  origin: 'reported',
});

const HEAP_COLUMN: Column = {
  key: 'memory_bytes',
  label: 'Heap allocated',
  kind: 'bytes',
  origin: 'reported',
  description:
    "Bytes allocated from gcc's collected heap, summed over the files that list it. It is not a peak.",
};

export const files: DefineTable = (reader) => {
  const isBuild = isWrappedBuild(reader.manifest);
  const phases = PHASES.filter((phase) => {
    if (phase === 'link') return isBuild;
    return (
      phase === 'frontend' ||
      (phase === 'optimizer_and_backend' ? hasTimeReports : hasTimelines)(reader.manifest)
    );
  });
  const absence =
    'The compile did not run to its end, or this machine cannot measure it: see passlight doctor.';
  const memoryOrigin = reader.manifest.compilers.some(({ family }) => family === 'embedded')
    ? 'sampled'
    : 'reported';
  return {
    columns: [
      FILE_COLUMN,
      ...(isBuild ? [{ key: 'unit_kind', label: 'Kind', kind: 'word' } as const] : []),
      { key: 'status', label: 'Status', kind: 'word' },
      {
        key: 'wall_us',
        label: 'Wall time',
        kind: 'us',
        origin: 'sampled',
        description: 'From start to exit, with the cost of tracing.',
      },
      {
        key: 'cpu_us',
        label: 'CPU time',
        kind: 'us',
        origin: 'reported',
        description: 'User and system time, child processes included.',
        absence,
      },
      ...phases.map(phaseColumn),
      {
        key: 'peak_rss_bytes',
        label: 'Peak memory',
        kind: 'bytes',
        origin: memoryOrigin,
        description: "The most resident memory of the compile's largest process.",
        absence,
      },
      { key: 'object_bytes', label: 'Object size', kind: 'bytes', origin: 'derived' },
    ],
    sql: `
      SELECT * EXCLUDE (message) FROM ${UNIT_NAMES} LEFT JOIN (
        SELECT unit, ${phases.map((phase) => `sum(dur_us) FILTER (phase = '${phase}') AS ${phase}_us`).join()}
        FROM stored.unit_phases GROUP BY unit) USING (unit)`,
    sort: descending('wall_us'),
    identity: 'unit',
    searched: ['file'],
  };
};

function timerTable(
  reader: SessionReader,
  label: string,
  categories: Category[],
  sortKey: string,
): ReturnType<DefineTable> {
  const absence = reasons(reader.manifest, ({ topic }) => topic === 'timers');
  const fromTimeline = (column: Column): Column[] => (hasTimelines(reader.manifest) ? [column] : []);
  return {
    columns: [
      { key: 'name', label, kind: 'code' },
      { key: 'kind', label: 'Kind', kind: 'word' },
      ...(label === 'Pass' ? fromTimeline({ key: 'phase_label', label: 'Phase', kind: 'word' }) : []),
      {
        key: 'self_us',
        label: 'Self time',
        kind: 'us',
        origin: 'reported',
        description: 'Time in it, less the passes and analyses that it ran.',
        absence,
      },
      {
        key: 'share',
        label: 'Share',
        kind: 'share',
        origin: 'derived',
        description: "Its self time as a part of all that the compiler's timers cover.",
      },
      ...fromTimeline({
        key: 'total_us',
        label: 'Total time',
        kind: 'us',
        origin: 'reported',
        description: 'Time in it and in all that it ran. Recursion counts once.',
      }),
      ...fromTimeline({ key: 'count', label: 'Runs', kind: 'count', origin: 'reported', absence }),
      ...(usesGcc(reader.manifest) ? [HEAP_COLUMN] : []),
      { key: 'files', label: 'Files', kind: 'count', origin: 'derived' },
    ],
    sql: `
      SELECT name, category, ${labelled('category', CATEGORY_LABELS)} AS kind, phase,
        ${labelled('phase', PHASE_LABELS)} AS phase_label,
        sum(self_us) AS self_us, sum(total_us) AS total_us, sum(count) AS count, sum(memory_bytes) AS memory_bytes,
        sum(self_us) / nullif((SELECT sum(self_us) FROM stored.unit_passes), 0) AS share, count(DISTINCT unit) AS files
      FROM stored.unit_passes p WHERE category IN (${categories.map((category) => `'${category}'`).join()})
      GROUP BY name, category, phase ${sortKey === 'memory_bytes' ? 'HAVING sum(p.memory_bytes) > 0' : ''}`,
    sort: descending(sortKey),
    identity: 'name, category, phase',
    searched: ['name'],
  };
}

export const passes: DefineTable = (reader) => timerTable(reader, 'Pass', ['pass', 'analysis'], 'self_us');

export const frontend: DefineTable = (reader) =>
  timerTable(reader, 'Activity', ['frontend', 'template'], 'self_us');

export const heap: DefineTable = (reader) =>
  timerTable(reader, 'Timer', ['frontend', 'template', 'pass', 'analysis', 'group', 'other'], 'memory_bytes');

export const functions: DefineTable = () => ({
  columns: [
    FUNCTION_COLUMN,
    FILE_COLUMN,
    {
      key: 'total_us',
      label: 'Time',
      kind: 'us',
      origin: 'derived',
      description: 'Optimiser and back end together. Passes over the whole file belong to no function.',
    },
    phaseColumn('optimizer'),
    phaseColumn('backend'),
  ],
  sql: `
    SELECT unit, function_id, function, symbol, file, optimizer_us, backend_us, optimizer_us + backend_us AS total_us
    FROM stored.functions JOIN ${UNIT_NAMES} USING (unit) WHERE total_us IS NOT NULL`,
  sort: descending('total_us'),
  identity: 'unit, function_id',
  searched: ['function', 'symbol', 'file'],
});
