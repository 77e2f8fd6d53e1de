import { UserError } from '../../shared/errors';
import { isWrappedBuild } from '../../shared/manifest';
import type { FlameSlice, Frame } from '../../shared/results';
import type { SessionReader } from '../session/session-reader';
import { threadsOf } from './overview';
import { EMPTY_SLICE, type FlameRequest, LONGEST_NAME, type Viewport, viewportOf } from './viewport';

const LONGEST_SYMBOL = 4000;

interface TrackExtent {
  thread: number;
  includes: boolean;
  rows: number;
  firstUs: number;
  lastUs: number;
}

type TrackFrame = Omit<Frame, 'row'> & Pick<TrackExtent, 'thread' | 'includes'> & { depth: number };

const UNIT_SPANS = '(FROM stored.spans WHERE unit = $unit AND start_us IS NOT NULL)';

/**
 * A function's passes lie scattered among those of the others. Its outermost spans are laid end to end here,
 * on one track, and what is inside each moves with it.
 */
const FUNCTION_SPANS = `(
  WITH own AS (
    SELECT *, start_us + dur_us AS end_us FROM ${UNIT_SPANS}
    WHERE function_id IN (SELECT function_id FROM stored.functions WHERE unit = $unit AND symbol = $symbol)),
  runs AS (
    SELECT thread, depth AS first_depth, start_us AS first_us,
      sum(dur_us) OVER (ORDER BY start_us, thread ROWS UNBOUNDED PRECEDING) - dur_us AS laid_us
    FROM (FROM own WHERE dur_us > 0
      QUALIFY start_us >= coalesce(max(end_us) OVER (
        PARTITION BY thread ORDER BY start_us, depth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), start_us)))
  SELECT own.* REPLACE (0 AS thread, depth - first_depth AS depth, (start_us - first_us + laid_us)::BIGINT AS start_us)
  FROM (FROM own WHERE dur_us > 0) own ASOF JOIN runs ON own.thread = runs.thread AND start_us >= first_us)`;

/** One file's spans in time order. The answer's size follows the pixels, however many spans there are. */
export async function timelineFlame(reader: SessionReader, request: FlameRequest): Promise<FlameSlice> {
  const { unit, symbol } = request;
  if (unit === null) throw new UserError('A timeline needs a file.');
  const spans = symbol === undefined ? UNIT_SPANS : FUNCTION_SPANS;
  const chosen = { unit, ...(symbol !== undefined && { symbol }) };
  const extents = await reader.all<TrackExtent>(
    `SELECT thread, category = 'include' AS includes, max(depth) + 1 AS rows,
       min(start_us) AS firstUs, max(start_us + dur_us) AS lastUs
     FROM ${spans} GROUP BY ALL ORDER BY thread, includes`,
    chosen,
  );
  if (extents.length === 0) return EMPTY_SLICE;
  const zeroUs = Math.min(...extents.map(({ firstUs }) => firstUs));
  const extentUs = Math.max(...extents.map(({ lastUs }) => lastUs)) - zeroUs;

  const threads = await threadsOf(reader, unit);
  const viewport = viewportOf(request, extentUs);

  // Each track takes one more row, for its title.
  let rowCount = 0;
  const tracks = extents.map((extent) => {
    const firstRow = rowCount + 1;
    rowCount = firstRow + extent.rows;
    const ofThread = threads.find(({ thread }) => thread === extent.thread)?.name ?? 'Compiler';
    const name = symbol !== undefined ? 'Its passes, end to end' : extent.includes ? 'Includes' : ofThread;
    return { ...extent, name, firstRow };
  });

  const frames = await reader.all<TrackFrame>(
    `WITH visible AS (
       SELECT *, category = 'include' AS includes, start_us - $zeroUs::BIGINT AS at_us FROM ${spans}
       WHERE at_us < $toUs::DOUBLE AND at_us + dur_us > $fromUs::DOUBLE)
     SELECT thread, includes, depth, at_us AS startUs, dur_us AS durUs, category, name,
       left(function, ${LONGEST_NAME}) AS function, CASE WHEN length(symbol) <= ${LONGEST_SYMBOL} THEN symbol END AS symbol,
       left(detail, ${LONGEST_NAME}) AS detail,
       self_us AS selfUs, NULL AS count, memory_bytes AS memoryBytes, false AS bundled
     FROM visible LEFT JOIN (FROM stored.functions WHERE unit = $unit) USING (function_id)
     WHERE dur_us >= $narrowestUs::DOUBLE
     UNION ALL
     SELECT thread, includes, depth, min(at_us), max(at_us + dur_us) - min(at_us), arg_max(category, dur_us),
       arg_max(name, dur_us), NULL, NULL, NULL, NULL, count(*), NULL, true
     FROM visible WHERE dur_us < $narrowestUs::DOUBLE
     GROUP BY thread, includes, depth, floor(at_us / $narrowestUs::DOUBLE)`,
    { ...chosen, zeroUs, ...viewport },
  );
  const [facts] = await reader.all<{ firstUs: number; isRust: boolean }>(
    "SELECT min(start_us) AS firstUs, bool_or(unit = $unit AND starts_with(compiler, 'rustc')) AS isRust FROM units",
    { unit },
  );
  const isOnClock = symbol === undefined && isWrappedBuild(reader.manifest);
  return {
    extentUs,
    originUs: isOnClock ? zeroUs - (facts?.firstUs ?? 0) : 0,
    memory: symbol === undefined ? await samplesIn(reader, unit, zeroUs, viewport) : [],
    memoryMeasure: facts?.isRust ? 'net_resident' : 'allocated',
    tracks: tracks.map(({ name, firstRow }) => ({ name, firstRow })),
    rowCount,
    frames: frames.map(({ thread, includes, depth, ...frame }) => {
      const track = tracks.find(
        (candidate) => candidate.thread === thread && candidate.includes === includes,
      );
      return { ...frame, row: (track?.firstRow ?? 0) + depth };
    }),
  };
}

/** Where samples outnumber the pixels, each point is the largest of its pixel. So is the one for each side out of view. */
async function samplesIn(
  reader: SessionReader,
  unit: number,
  zeroUs: number,
  viewport: Viewport,
): Promise<FlameSlice['memory']> {
  const samples = await reader.all<{ atUs: number; bytes: number }>(
    `SELECT arg_max(us, rss_bytes) AS atUs, max(rss_bytes) AS bytes
     FROM (
       SELECT at_us - $zeroUs::BIGINT AS us, rss_bytes, lag(us, 1, us) OVER byTime AS before_us, lead(us, 1, us) OVER byTime AS after_us
       FROM memory WHERE unit = $unit WINDOW byTime AS (ORDER BY at_us))
     GROUP BY CASE WHEN after_us < $fromUs::DOUBLE THEN '-inf'::DOUBLE WHEN before_us > $toUs::DOUBLE THEN 'inf'::DOUBLE
       ELSE floor(us / $narrowestUs::DOUBLE) END
     ORDER BY atUs`,
    { unit, zeroUs, ...viewport },
  );
  return samples.map(({ atUs, bytes }) => [atUs, bytes]);
}
