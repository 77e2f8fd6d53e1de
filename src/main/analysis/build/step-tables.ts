import { knowsEdges, type Manifest, usesRustc, wasBusy } from '../../../shared/manifest';
import type { Column } from '../../../shared/tables';
import { SessionReader } from '../../session/session-reader';
import { UNIT_NAMES } from '../tables/sql';
import { column, FILE_COLUMN } from '../tables/table-columns';
import { type DefineTable, filesBy, type TableDefinition } from '../tables/table-definition';
import { buildSteps, FOLLOWED_EDGES, fromClean, notableIn, onPathUs, stepUs } from './build-steps';
import { criticalPath } from './schedule';

const KIND: Column = { key: 'unit_kind', label: 'Kind', kind: 'word' };

const timeColumn = (manifest: Manifest): Column =>
  wasBusy(manifest)
    ? column('wall_us', 'Own time', 'us', 'derived', {
        description: 'Its wall time, less its wait for a core on the busy machine.',
      })
    : column('wall_us', 'Wall time', 'us', 'sampled', {
        description: 'As it was recorded. With more free jobs, a crate or an LTO link takes less.',
      });

const ON_PATH = column('on_path_us', 'On the path', 'us', 'predicted', {
  description:
    'Until the next step can start, with all the jobs that it can use. A crate lets a library start once its metadata is written.',
});

/** The rows of `unit`, its `place` and time on the critical path, and `slack_us`, with their parameters. */
async function slackRows(
  reader: SessionReader,
  isCriticalOnly: boolean,
): Promise<Pick<TableDefinition, 'sql' | 'parameters'>> {
  const steps = await buildSteps(reader);
  const longest = criticalPath(fromClean(steps));
  const path = notableIn(steps, longest);
  const places = new Map(path.map((step, at) => [step, at + 1]));
  const rows = (isCriticalOnly ? path : [...steps.units.keys()]).map((step) => [
    steps.units[step],
    places.get(step),
    longest.slackUs[step],
    steps.recordedUs[step],
    onPathUs(steps, longest, step),
  ]);
  return {
    sql: `
      SELECT unit, file, unit_kind, us AS wall_us, place, slack_us, on_path_us FROM ${UNIT_NAMES}
      JOIN (SELECT row[1] AS unit, row[2] AS place, row[3] AS slack_us, row[4] AS us, row[5] AS on_path_us
        FROM (SELECT unnest(from_json($rows, '[["BIGINT"]]')) AS row)) USING (unit)`,
    parameters: { rows: JSON.stringify(rows) },
  };
}

export const critical: DefineTable = async (reader, { withOnPath }) => ({
  columns: [
    { key: 'place', label: 'Order', kind: 'count', origin: 'predicted' },
    FILE_COLUMN,
    KIND,
    ...(withOnPath || usesRustc(reader.manifest) || (await buildSteps(reader)).extra?.size ? [ON_PATH] : []),
    timeColumn(reader.manifest),
  ],
  ...(await slackRows(reader, true)),
  ...filesBy('wall_us'),
  sort: { key: 'place', descending: false },
  narrowedTo: knowsEdges(reader.manifest) ? {} : { place: 0 },
});

export const slack: DefineTable = async (reader) => ({
  columns: [
    FILE_COLUMN,
    KIND,
    timeColumn(reader.manifest),
    column('slack_us', 'Slack', 'us', 'predicted', {
      description:
        'How much longer it could take before a build with any number of jobs would. On the critical path it is 0.',
    }),
  ],
  ...(await slackRows(reader, false)),
  ...filesBy('wall_us'),
  sort: { key: 'slack_us', descending: false },
  identity: 'wall_us DESC, unit',
});

export const needs: DefineTable = ({ manifest }, { unit = -1 }) => ({
  columns: [
    FILE_COLUMN,
    { key: 'through', label: 'Through', kind: 'code', absence: 'Only their order is fixed.' },
    KIND,
    timeColumn(manifest),
  ],
  sql: `
    SELECT needs AS unit, names.file, edges.file AS through, unit_kind, us AS wall_us
    FROM stored.edges JOIN ${UNIT_NAMES} names ON names.unit = needs
    JOIN (SELECT unit AS needs, ${stepUs(manifest)} AS us FROM stored.units) USING (needs) WHERE edges.unit = $unit`,
  parameters: { unit },
  ...filesBy('wall_us'),
});

/** For each header of `uses`, the time of the steps that run again without reading it: their rules name it, or they follow those that do. */
export const laterRebuilds = (uses: string, manifest: Manifest): string => `(
  WITH RECURSIVE flows AS (
    SELECT unit, needs FROM ${FOLLOWED_EDGES} WHERE is_followed UNION SELECT needs, unit FROM stored.edges WHERE in_command = 1),
  next AS MATERIALIZED (
    SELECT header, flows.unit FROM ${uses} used JOIN flows ON needs = used.unit
    UNION SELECT header, declared.unit FROM (SELECT DISTINCT header, path FROM ${uses}) JOIN stored.declared ON file = path),
  reach(first, unit) AS (
    SELECT DISTINCT unit, unit FROM next UNION SELECT first, flows.unit FROM reach JOIN flows ON needs = reach.unit)
  SELECT header, sum(${stepUs(manifest)}) AS later_us
  FROM (SELECT header, reach.unit FROM next JOIN reach ON first = next.unit EXCEPT SELECT header, unit FROM ${uses})
  JOIN stored.units USING (unit) GROUP BY header)`;
