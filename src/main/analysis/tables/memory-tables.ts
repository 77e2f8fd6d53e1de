import { explainCounter } from '../../../shared/counter-help';
import { reasons, usesGcc } from '../../../shared/manifest';
import { MEMORY_MEASURES } from '../../../shared/vocabulary';
import { labelled, UNIT_NAMES } from './sql';
import { column } from './table-columns';
import { type DefineTable, descending } from './table-definition';
import { files } from './time-tables';

export const PEAK_PLACES = `(
  SELECT unit, untraced_peak_bytes, concat_ws(' · ', phase, pass, function) AS place FROM memory_peaks)`;

const UNTRACED_PEAK = column('untraced_peak_bytes', 'Untraced peak', 'bytes', 'reported', {
  description:
    "The lowest peak of the file's untimed compiles, which keep no trace in memory. At the deep level it is close to a plain build's.",
  absence: 'Only a file whose counters were collected has one.',
});

export const peaks: DefineTable = async (reader, options) => {
  const { manifest } = reader;
  const table = await files(reader, options);
  const own = (...keys: string[]): typeof table.columns =>
    keys.flatMap((name) => table.columns.filter(({ key }) => key === name));
  return {
    ...table,
    columns: [
      ...own('file', 'status', 'peak_rss_bytes'),
      // By default the timed compile is as good as untraced.
      ...(manifest.options.tracesAgain ? [] : [UNTRACED_PEAK]),
      column('peak_place', 'Peaked in', 'code', 'sampled', {
        description:
          'Where sampled memory first came within 1% of its highest. A pass is named only if it ran from one sample to the next.',
        absence: 'The unit has no timeline, or ended before its first sample.',
      }),
      {
        key: 'arena_bytes',
        // gcc also counts what it has freed, which can be more than its peak.
        label: usesGcc(manifest) ? 'Allocated' : 'Arena',
        kind: 'bytes',
        ...explainCounter(manifest, 'memory.arena_bytes'),
      },
      ...own('wall_us', 'object_bytes'),
    ],
    sql: `
      SELECT * EXCLUDE (place), coalesce(nullif(place, ''), CASE unit_kind WHEN 'link' THEN 'Link' END) AS peak_place
      FROM (${table.sql}) LEFT JOIN ${PEAK_PLACES} USING (unit)
      LEFT JOIN (SELECT unit, max(value) AS arena_bytes FROM stats WHERE name = 'memory.arena_bytes' GROUP BY unit) USING (unit)`,
    sort: descending('peak_rss_bytes'),
    summed: undefined,
  };
};

const MEASURE_LABELS = Object.fromEntries(
  Object.entries(MEMORY_MEASURES).map(([name, { label }]) => [name, label]),
);

/** Figures of different kinds never share a row. */
export const passMemory: DefineTable = ({ manifest }, { unit }) => ({
  columns: [
    { key: 'name', label: 'Pass', kind: 'code' },
    {
      key: 'measure_label',
      label: 'Figure',
      kind: 'text',
      description: Object.values(MEMORY_MEASURES)
        .map(({ label, description }) => `${label}: ${description}`)
        .join('\n'),
    },
    column('most_bytes', unit === undefined ? 'Most in a file' : 'Memory', 'bytes', 'reported', {
      description: "Over all of the pass's runs in one file. It is not a peak.",
      absence: reasons(manifest, ({ topic }) => topic === 'memory'),
    }),
    ...(unit === undefined
      ? ([
          { key: 'file', label: 'In file', kind: 'code' },
          { key: 'bytes', label: 'Sum of files', kind: 'bytes', origin: 'derived' },
          { key: 'files', label: 'Files', kind: 'count', origin: 'derived' },
        ] as const)
      : []),
  ],
  sql: `
    SELECT name, measure, ${labelled('measure', MEASURE_LABELS)} AS measure_label, max(file_bytes) AS most_bytes,
      arg_min(file, (-file_bytes, file)) AS file, sum(file_bytes) AS bytes, count(*) AS files
    FROM (SELECT unit, name, measure, sum(bytes) AS file_bytes FROM pass_memory GROUP BY ALL) JOIN ${UNIT_NAMES} USING (unit)
    WHERE $unit < 0 OR unit = $unit GROUP BY name, measure`,
  parameters: { unit: unit ?? -1 },
  sort: descending('most_bytes'),
  identity: 'name, measure',
  searched: ['name'],
});
