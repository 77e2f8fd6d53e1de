import { NUM } from '../../../shared/columns';
import { isWrappedBuild, type Manifest, showsOverlap, wasBusy } from '../../../shared/manifest';
import type { BusyLanes } from '../../../shared/results';
import type { SessionReader } from '../../session/session-reader';
import { IS_MESSAGE } from '../../session/unit-conditions';
import { UNIT_NAMES } from '../tables/sql';
import { column, FILE_COLUMN } from '../tables/table-columns';
import { type DefineTable, descending } from '../tables/table-definition';

const PERIODS = 600;

/** The stretches of time between one start or end of a unit and the next, with the units running in each. */
const stretchesOf = (manifest: Manifest, among = 'true'): string => `(
  SELECT at_us, lead(at_us, 1, at_us) OVER (ORDER BY at_us) - at_us AS dur_us, sum(sum(change)) OVER (ORDER BY at_us) AS busy
  FROM (SELECT unnest([start_us, start_us + wall_us]) AS at_us, unnest([1, -1]) AS change FROM units
    WHERE start_us + wall_us IS NOT NULL AND ${showsOverlap(manifest)} AND ${among})
  GROUP BY at_us)`;

/** How many steps the build would run at once. make runs a `$(shell)` beside those, which so takes one more lane. */
export const jobSlots = (manifest: Manifest): string =>
  isWrappedBuild(manifest) && showsOverlap(manifest)
    ? `(SELECT coalesce(max(busy), 1) FROM ${stretchesOf(manifest, `NOT ${IS_MESSAGE}`)})`
    : '(SELECT coalesce(max(lane) + 1, 1) FROM stored.units)';

/** Of that many job slots, those that could work at once. More jobs than cores only wait for each other. */
export const usableSlots = (manifest: Manifest, slots: string): string =>
  wasBusy(manifest) && manifest.host ? `least(${slots}, ${manifest.host.cores})` : slots;

/** The stretches, each with the usable job slots that the build filled at most. */
export const stretchesOnSlots = (manifest: Manifest): string =>
  `(SELECT *, ${usableSlots(manifest, isWrappedBuild(manifest) ? jobSlots(manifest) : 'max(busy) OVER ()')} AS lanes FROM ${stretchesOf(manifest)})`;

export async function busyLanes(reader: SessionReader): Promise<BusyLanes> {
  const sql = `
    SELECT at_us - min(at_us) OVER () AS atUs, dur_us AS durUs, busy FROM ${stretchesOf(reader.manifest)} ORDER BY at_us`;
  const stretches = await reader.select({ atUs: NUM, durUs: NUM, busy: NUM }, sql);
  const periodUs = (stretches.at(-1)?.atUs ?? 0) / PERIODS;
  const means = new Array<number>(periodUs > 0 ? PERIODS : 0).fill(0);
  for (const { atUs, durUs, busy } of stretches) {
    for (let at = Math.floor(atUs / periodUs); at < means.length && at * periodUs < atUs + durUs; at++) {
      const overlapUs = Math.min(atUs + durUs, (at + 1) * periodUs) - Math.max(atUs, at * periodUs);
      means[at]! += (busy * overlapUs) / periodUs;
    }
  }
  return { periodUs, means };
}

/** Whenever lanes are idle, the units that are running share that idle time equally. */
export const holdUps: DefineTable = ({ manifest }) => ({
  columns: [
    FILE_COLUMN,
    column('idle_us', 'Idle job slot time', 'us', 'derived', {
      description:
        "The time that other job slots sat idle while it ran, shared among the units then running. A unit's own threads are not lanes.",
    }),
    column('alone_us', 'Ran alone', 'us', 'derived', { description: 'The time in which no other unit ran.' }),
    { key: 'wall_us', label: 'Wall time', kind: 'us', origin: 'sampled' },
  ],
  sql: `
    WITH stretches AS ${stretchesOnSlots(manifest)},
    so_far AS (
      SELECT at_us, coalesce(sum(dur_us * greatest(lanes - busy, 0) / nullif(busy, 0)) OVER earlier, 0) AS idle_us,
        coalesce(sum(dur_us) FILTER (busy = 1) OVER earlier, 0) AS alone_us
      FROM stretches WINDOW earlier AS (ORDER BY at_us ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
    SELECT * FROM (
      SELECT unit, file, wall_us, round(ended.idle_us - begun.idle_us) AS idle_us, ended.alone_us - begun.alone_us AS alone_us
      FROM ${UNIT_NAMES} JOIN so_far begun ON begun.at_us = start_us JOIN so_far ended ON ended.at_us = start_us + wall_us)
    WHERE idle_us > 0`,
  sort: descending('idle_us'),
  identity: 'unit',
  searched: ['file'],
});
