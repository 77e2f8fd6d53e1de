import * as z from 'zod';
import { BOOL, BOOL_NULL, NUM, NUM_NULL, type RowOf, STR, STR_NULL } from '../../../shared/columns';
import type { FlameHits, FlameSlice, FlameSource, FlameTrack, MemorySeries } from '../../../shared/flames';
import { isWrappedBuild, sharesClock, wasBusy } from '../../../shared/manifest';
import { FRAME_CATEGORIES } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { IS_CRATE } from '../../session/unit-conditions';
import { WITH_THREADS_US } from '../../session/unit-times';
import { memoryInUse } from '../build/memory-budget';
import { amongUnits, headerName, WHOLE_US } from '../tables/sql';
import { holdsIncludes, threadOf, timelineSpans, UNITS_PART } from './timeline-spans';
import { type FlameRequest, LONGEST_NAME, searchOf, type Viewport, viewportOf } from './viewport';

const LONGEST_SYMBOL = 4000;

/** With more lanes in view their rows are too thin to read, and frames are bundled more widely. */
const LANES_IN_FULL_DETAIL = 4;

/** Past this many units in view, each shows only as many of its outer rows as its width leaves readable. */
const UNITS_IN_FULL_DEPTH = 100;
const PIXELS_FOR_A_ROW = 16;
const FEWEST_ROWS = 3;

/** Spans include waiting, so on a busy machine their shares are of wall time. */
const ON_THE_CLOCK = `(SELECT sum(${WITH_THREADS_US}) FROM stored.units WHERE status = 'ok')`;

const TRACK = "lane || ' ' || part";

const EXTENT = {
  zeroUs: NUM,
  extent: NUM,
  longestUnitUs: NUM,
  sinceFirstUs: NUM,
  lanes: NUM.array(),
  isRust: BOOL_NULL,
};

const PLACE = { track: STR, depth: NUM, start: NUM, size: NUM };
const FRAME = {
  ...PLACE,
  category: z.enum(FRAME_CATEGORIES),
  name: STR,
  unit: NUM_NULL,
  function: STR_NULL,
  symbol: STR_NULL,
  detail: STR_NULL,
  self: NUM_NULL,
  count: NUM_NULL,
  memoryBytes: NUM_NULL,
  bundled: BOOL,
  isHit: BOOL,
};

async function extentOf(reader: SessionReader, source: FlameSource): Promise<RowOf<typeof EXTENT>> {
  const ofUnits = `
    SELECT coalesce(min(start_us), 0) AS zeroUs, coalesce(max(start_us + wall_us) - zeroUs, 0) AS extent,
      coalesce(max(wall_us), 0) AS longestUnitUs, coalesce(min(start_us) - (SELECT min(start_us) FROM units), 0) AS sinceFirstUs,
      coalesce(list(DISTINCT lane ORDER BY lane), []) AS lanes, bool_or(${IS_CRATE}) AS isRust
    FROM stored.units WHERE ${amongUnits(source.units)} AND start_us + wall_us IS NOT NULL`;
  const units = await reader.selectOne(EXTENT, ofUnits);
  if (source.symbol === undefined) return units;
  const { sql, parameters } = timelineSpans({ ...source, search: '', hidesManagers: false });
  const laid = await reader.selectOne(
    { extent: NUM },
    `SELECT coalesce(max(start_us + dur_us), 0) AS extent FROM ${sql}`,
    parameters,
  );
  return { ...units, ...laid, zeroUs: 0, lanes: [] };
}

/** Conditions that spare a query the units out of view, and the rows that are too crowded to tell apart. */
async function narrowing(
  reader: SessionReader,
  request: FlameRequest,
  overlaps: (length: string) => string,
): Promise<{ ofUnits: string; ofDepth: string }> {
  if (request.symbol !== undefined) return { ofUnits: amongUnits(request.units), ofDepth: 'true' };
  const shown = { first: NUM, last: NUM, count: NUM, lanes: NUM };
  const sql = `
    SELECT coalesce(min(unit), 0) AS first, coalesce(max(unit), 0) AS last, count(*) AS count, count(DISTINCT lane) AS lanes
    FROM units WHERE ${amongUnits(request.units)} AND ${overlaps('wall_us')}`;
  const { first, last, count, lanes } = await reader.selectOne(shown, sql);
  const rows = Math.max(FEWEST_ROWS, Math.floor((request.pixels * lanes) / count / PIXELS_FOR_A_ROW));
  // A hit may lie at any depth.
  const showsAll = count <= UNITS_IN_FULL_DEPTH || searchOf(request) !== '';
  const outerRows = `depth < ${rows} AND (category <> 'include' OR depth <= ${rows - FEWEST_ROWS})`;
  return { ofUnits: `unit BETWEEN ${first} AND ${last}`, ofDepth: showsAll ? 'true' : outerRows };
}

/** Units and their spans in time order. The answer's size follows the pixels, however many spans there are. */
export async function timelineFlame(reader: SessionReader, request: FlameRequest): Promise<FlameSlice> {
  const { zeroUs, extent, longestUnitUs, sinceFirstUs, lanes, isRust } = await extentOf(reader, request);
  const viewport = viewportOf(request, extent);
  const { first = 0, last = lanes.at(-1) ?? 0 } = request.lanes ?? {};
  const crowding = lanes.filter((lane) => lane >= first && lane <= last).length / LANES_IN_FULL_DETAIL;
  const narrowest = `CASE part WHEN ${UNITS_PART} THEN ${viewport.narrowest} ELSE ${viewport.narrowest * Math.max(1, crowding)} END::DOUBLE`;
  const overlaps = (length: string): string =>
    `start_us < ${Math.ceil(zeroUs + viewport.to)} AND start_us + ${length} > ${Math.floor(zeroUs + viewport.from)}`;
  const { ofUnits, ofDepth } = await narrowing(reader, request, overlaps);
  const inView = `${overlaps('dur_us')} AND ${ofUnits} AND ${ofDepth}`;
  const { sql, parameters } = timelineSpans(
    request,
    `${inView} AND (part = ${UNITS_PART} OR lane BETWEEN ${first} AND ${last})`,
  );

  const [tracks, frames, memory] = await Promise.all([
    tracksOf(reader, request, inView, lanes),
    reader.select(
      FRAME,
      `WITH visible AS (SELECT *, ${TRACK} AS track, start_us - ${zeroUs} AS start, ${narrowest} AS narrowest FROM ${sql})
       SELECT track, depth, start, dur_us AS size, category, name, unit, left(function, ${LONGEST_NAME}) AS function,
         CASE WHEN length(symbol) <= ${LONGEST_SYMBOL} THEN symbol END AS symbol,
         left(CASE category WHEN 'include' THEN ${headerName('detail')} ELSE detail END, ${LONGEST_NAME}) AS detail,
         self_us AS self, NULL AS count, memory_bytes AS memoryBytes, false AS bundled, is_hit AS isHit
       FROM (FROM visible WHERE dur_us >= narrowest) JOIN (SELECT unit, project FROM units) USING (unit)
       LEFT JOIN (FROM stored.functions WHERE ${ofUnits}) USING (unit, function_id)
       UNION ALL
       SELECT track, depth, min(start), max(start + dur_us) - min(start), arg_max(category, dur_us), arg_max(name, dur_us),
         NULL, NULL, NULL, NULL, NULL, count(*), NULL, true, bool_or(is_hit)
       FROM visible WHERE dur_us < narrowest GROUP BY track, depth, floor(start / narrowest)
       ORDER BY track, depth, start`,
      parameters,
    ),
    request.symbol === undefined ? samplesIn(reader, request.units, zeroUs, viewport) : null,
  ]);
  const rulerUs = request.units.length === 1 && !isWrappedBuild(reader.manifest) ? 0 : sinceFirstUs;
  return {
    quantity: 'us',
    extent,
    whole:
      (
        await reader.selectOne(
          { us: NUM_NULL },
          `SELECT ${wasBusy(reader.manifest) ? ON_THE_CLOCK : WHOLE_US} AS us`,
        )
      ).us ?? extent,
    tracks,
    frames,
    trail: [],
    memoryMeasure: isRust ? 'net_resident' : 'allocated',
    ...(memory && { clock: { zeroUs, rulerUs, longestUnitUs, memory } }),
  };
}

/** A lane's thread has its own name where the range holds only one unit's. */
async function tracksOf(
  reader: SessionReader,
  source: FlameSource,
  inView: string,
  lanes: number[],
): Promise<FlameTrack[]> {
  const { sql, parameters } = timelineSpans({ ...source, search: '' }, `${inView} AND part <> ${UNITS_PART}`);
  const parts = await reader.select(
    { lane: NUM, part: NUM, rows: NUM, name: STR_NULL },
    `SELECT lane, part, rows, nullif(name, '') AS name
     FROM (SELECT lane, part, max(depth) + 1 AS rows, CASE WHEN min(unit) = max(unit) THEN min(unit) END AS unit, part >> 1 AS thread
       FROM ${sql} GROUP BY lane, part)
     LEFT JOIN stored.threads USING (unit, thread)`,
    parameters,
  );
  const nameOf = ({ lane, part, name }: (typeof parts)[number]): string => {
    if (part === UNITS_PART) return `Slot ${lane + 1}`;
    if (holdsIncludes(part)) return 'Includes';
    return name ?? (part === 0 ? 'Compiler' : `Thread ${threadOf(part) + 1}`);
  };
  return [...parts, ...lanes.map((lane) => ({ lane, part: UNITS_PART, rows: 1, name: null }))]
    .sort((a, b) => a.lane - b.lane || a.part - b.part)
    .map((one) => ({
      id: `${one.lane} ${one.part}`,
      name: nameOf(one),
      lane: one.lane,
      rows: one.rows,
      holdsUnits: one.part === UNITS_PART,
    }));
}

/** Where samples outnumber the pixels, each point is the largest of its pixel. So is the one for each side out of view. */
async function samplesIn(
  reader: SessionReader,
  units: number[],
  zeroUs: number,
  viewport: Viewport,
): Promise<MemorySeries['points']> {
  if (units.length !== 1 && !sharesClock(reader.manifest)) return [];
  const sql = `
    SELECT arg_max(us, bytes) AS atUs, max(bytes) AS most
    FROM (
      SELECT at_us - ${zeroUs} AS us, bytes, lag(us, 1, us) OVER byTime AS before_us, lead(us, 1, us) OVER byTime AS after_us
      FROM ${memoryInUse(units)} WINDOW byTime AS (ORDER BY at_us))
    GROUP BY CASE WHEN after_us < $from::DOUBLE THEN '-inf'::DOUBLE WHEN before_us > $to::DOUBLE THEN 'inf'::DOUBLE
      ELSE floor(us / $narrowest::DOUBLE) END
    ORDER BY atUs`;
  const samples = await reader.select({ atUs: NUM, most: NUM }, sql, { ...viewport });
  return samples.map(({ atUs, most }) => [atUs, most]);
}

/** Includes and units overlap a thread's other spans, so what the hits cover is a union over each thread. */
export async function timelineHits(
  reader: SessionReader,
  source: FlameSource,
  index: number,
): Promise<FlameHits> {
  const { zeroUs } = await extentOf(reader, source);
  const { sql, parameters } = timelineSpans(source);
  const endBefore = (partition: string): string =>
    `coalesce(max(start_us + dur_us) OVER (PARTITION BY unit, ${partition} ORDER BY start_us, part, depth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), start_us)`;
  const hits = await reader.results.tableOf(
    `SELECT ${TRACK} AS track, depth, start_us - ${zeroUs} AS start, dur_us AS size,
       greatest(0, start_us + dur_us - greatest(start_us, ${endBefore('greatest(part, 0) >> 1')})) AS added
     FROM ${sql} WHERE is_hit QUALIFY start_us >= ${endBefore('part')} ORDER BY start_us, lane, part, depth`,
    parameters,
  );
  const [sums, [hit = null]] = await Promise.all([
    reader.selectOne(
      { count: NUM, covered: NUM },
      `SELECT count(*) AS count, coalesce(sum(added), 0) AS covered FROM ${hits}`,
    ),
    reader.select(PLACE, `SELECT track, depth, start, size FROM ${hits} WHERE rowid = ${index}`),
  ]);
  return { ...sums, hit };
}
