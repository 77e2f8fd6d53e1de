import type { TimeRange } from '../../../shared/selection';
import { CATEGORY_LABELS } from '../../../shared/vocabulary';
import { amongUnits, labelled, UNIT_NAMES, withoutThreadWaits } from './sql';
import { countColumn, FILE_COLUMN, FUNCTION_COLUMN, shareColumn, timeColumn } from './table-columns';
import { type DefineTable, descending, filesBy, functionsBy, subjectOf } from './table-definition';

/** What starts at `start_us` and lasts for `length`, cut to the range. */
const clipped = ({ fromUs, toUs, units }: TimeRange, from: string, length: string): string => `(
  SELECT *, least(start_us + ${length}, ${Math.round(toUs)}) - greatest(start_us, ${Math.round(fromUs)}) AS clipped_us
  FROM ${from} WHERE ${amongUnits(units)} AND start_us < ${Math.round(toUs)} AND start_us + ${length} > ${Math.round(fromUs)})`;

export const unitsIn = (range: TimeRange): string => clipped(range, UNIT_NAMES, 'wall_us');

/** Only the few spans that an edge cuts need their self time worked out again. */
const spansIn = (range: TimeRange): string => `(
  WITH inside AS (FROM ${clipped(range, 'stored.spans', 'dur_us')} WHERE category <> 'include')
  FROM inside WHERE clipped_us = dur_us
  UNION ALL
  SELECT * REPLACE (greatest(0, clipped_us - (
    SELECT coalesce(sum(child.clipped_us), 0) FROM inside child
    WHERE (child.unit, child.thread, child.depth) = (cut.unit, cut.thread, cut.depth + 1)
      AND child.start_us >= cut.start_us AND child.start_us < cut.start_us + cut.dur_us)) AS self_us)
  FROM inside cut WHERE clipped_us < dur_us)`;

const SELF = timeColumn(
  'self_us',
  'Self time',
  'Within the range. An event too short for the timeline counts toward the one that ran it.',
  'It waits for other threads.',
);
const SHARE = shareColumn('A part of all that was timed in the range.');

export const rangePasses: DefineTable = (_reader, options) => ({
  columns: [
    { key: 'name', label: 'Timer', kind: 'code' },
    { key: 'kind', label: 'Kind', kind: 'word' },
    SELF,
    SHARE,
    timeColumn('total_us', 'Total time', 'Within the range, with all that it ran. Recursion counts once.'),
    countColumn('count', 'Spans'),
  ],
  sql: `
    SELECT name, category, ${labelled('category', CATEGORY_LABELS)} AS kind, sum(self_us) AS self_us, count(*) AS count,
      sum(clipped_us) FILTER (start_us >= coalesce(end_before_us, start_us)) AS total_us,
      sum(self_us) / nullif(sum(sum(self_us)) OVER (), 0) AS share
    FROM (
      SELECT *, max(start_us + dur_us) OVER (
        PARTITION BY unit, thread, name ORDER BY start_us, depth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS end_before_us
      FROM ${withoutThreadWaits(spansIn(subjectOf(options, 'range')))})
    GROUP BY name, category`,
  sort: descending('self_us'),
  identity: 'name, category',
  searched: ['name'],
  summed: 'self_us',
});

export const rangeFunctions: DefineTable = (_reader, options) => ({
  columns: [FUNCTION_COLUMN, FILE_COLUMN, { ...SELF, label: 'Time' }, SHARE],
  sql: `
    SELECT unit, function_id, symbol, function, file, self_us, share
    FROM (
      SELECT unit, function_id, sum(self_us) AS self_us, sum(self_us) / nullif(sum(sum(self_us)) OVER (), 0) AS share
      FROM ${spansIn(subjectOf(options, 'range'))} GROUP BY unit, function_id)
    JOIN stored.functions USING (unit, function_id) JOIN ${UNIT_NAMES} USING (unit)`,
  ...functionsBy('self_us'),
});

export const rangeFiles: DefineTable = (_reader, options) => ({
  columns: [
    FILE_COLUMN,
    { key: 'clipped_us', label: 'In the range', kind: 'us', origin: 'sampled' },
    { key: 'wall_us', label: 'Wall time', kind: 'us', origin: 'sampled' },
  ],
  sql: `SELECT unit, file, clipped_us, wall_us FROM ${unitsIn(subjectOf(options, 'range'))}`,
  ...filesBy('clipped_us'),
});
