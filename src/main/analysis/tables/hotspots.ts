import { ITERATION_METRICS } from '../../../shared/iteration-metrics';
import { NOT_IMPORTED, reasons } from '../../../shared/manifest';
import { PAUSE_EVENTS } from '../../../shared/vocabulary';
import { COARSE_UNITS, hasCoarseUnits, labelled, SOURCE_LINES, UNIT_NAMES } from './sql';
import { column, FILE_COLUMN, FUNCTION_COLUMN, SOURCE_COLUMN } from './table-columns';
import { type DefineTable, descending } from './table-definition';

/** The events of the timed compile that hold each pass's time. gcc's have the name of the pass. */
const TIMED_AS = `(
  FROM (VALUES ('NewGVN', 'GVNPass'), ('NewGVN', 'NewGVNPass'), ('Inliner', 'DevirtSCCRepeatedPass')) llvm(pass, name)
  UNION SELECT pass, pass FROM stored.iterations)`;

/** Each function's time in those passes, less the pauses that fell inside them. */
const PASS_TIMES = `(
  SELECT unit, symbol, pass, greatest(sum(us), 0) AS pass_us FROM (
    SELECT unit, function_id, pass, total_us AS us FROM stored.pass_totals JOIN ${TIMED_AS} USING (name)
    UNION ALL
    SELECT unit, run.function_id, pass, -pause.dur_us
    FROM (FROM stored.spans JOIN ${TIMED_AS} USING (name)) run
    JOIN (FROM stored.spans WHERE name IN ('${PAUSE_EVENTS.join("', '")}')) pause USING (unit, thread)
    WHERE pause.start_us >= run.start_us AND pause.start_us + pause.dur_us <= run.start_us + run.dur_us)
  JOIN stored.functions USING (unit, function_id) GROUP BY ALL)`;

const SIZES = `(SELECT unit, symbol, value AS size FROM stored.stats WHERE name = 'code.instructions')`;

export const hotspots: DefineTable = async (reader, { metric, unit, symbol, worstOfEachFile }) => {
  const { manifest } = reader;
  const isTimed = !(await hasCoarseUnits(reader));
  const labels = Object.fromEntries(
    Object.entries(ITERATION_METRICS).map(([name, { label }]) => [name, label]),
  );
  return {
    columns: [
      {
        key: 'rank',
        label: 'Rank',
        kind: 'count',
        description: 'Counts rank within one metric, since each counts a different loop.',
      },
      FUNCTION_COLUMN,
      FILE_COLUMN,
      { key: 'metric_label', label: 'Analysis', kind: 'text' },
      { key: 'pass', label: 'Pass', kind: 'word' },
      { key: 'count', label: 'Iterations', kind: 'count' },
      column('times_median', 'Of median', 'ratio', 'derived', {
        description: 'The count against the median of all functions that were examined.',
      }),
      {
        key: 'size',
        label: 'Size',
        kind: 'count',
        description: "Machine instructions in the function's code.",
        absence: 'The function has no code of its own: it was inlined everywhere, or no code was counted.',
      },
      column('pass_us', 'Time in pass', 'us', 'reported', {
        description: 'In the timed compile, over all runs of the pass, with the analyses that it ran.',
        absence: isTimed
          ? (reasons(manifest, ({ topic }) => topic === 'functions') ??
            (manifest.imported && NOT_IMPORTED) ??
            'The timed compile did not run this pass on the function.')
          : 'Record at granularity 0 for the time of each function.',
      }),
      SOURCE_COLUMN,
      { key: 'metric', label: 'Metric', kind: 'text' },
      { key: 'origin', label: 'Origin', kind: 'word' },
    ],
    sql: `
      SELECT ranked.*, file, size, source, CASE WHEN unit NOT IN ${COARSE_UNITS} THEN pass_us END AS pass_us,
        coalesce(${labelled('metric', labels)}, metric) AS metric_label
      FROM (
        SELECT *, rank() OVER (PARTITION BY metric ORDER BY count DESC) AS rank,
          row_number() OVER (PARTITION BY metric, unit ORDER BY count DESC, symbol) AS rank_in_file,
          median(count) OVER (PARTITION BY metric) AS median, count / nullif(median, 0) AS times_median
        FROM iterations) ranked
      JOIN ${UNIT_NAMES} USING (unit) LEFT JOIN ${SIZES} USING (unit, symbol)
      LEFT JOIN ${SOURCE_LINES} USING (unit, symbol) LEFT JOIN ${PASS_TIMES} USING (unit, symbol, pass)`,
    narrowedTo: { metric, unit, symbol, rank_in_file: worstOfEachFile ? 1 : undefined },
    sort: descending('times_median'),
    identity: 'count DESC, metric, unit, symbol, function',
    searched: ['function', 'symbol', 'file', 'source'],
  };
};
