import { UserError } from '../../shared/errors';
import type { FlameSlice, Frame } from '../../shared/results';
import type { SessionReader } from '../session/session-reader';
import { type FlameRequest, LONGEST_NAME, viewportOf } from './viewport';

interface TrackExtent {
  thread: number;
  includes: boolean;
  rows: number;
  firstUs: number;
  lastUs: number;
}

type TrackFrame = Omit<Frame, 'row'> & Pick<TrackExtent, 'thread' | 'includes'> & { depth: number };

/** One file's spans in time order. The answer's size follows the pixels, however many spans there are. */
export async function timelineFlame(reader: SessionReader, request: FlameRequest): Promise<FlameSlice> {
  const { unit } = request;
  if (unit === null) throw new UserError('A timeline needs a file.');
  const extents = await reader.all<TrackExtent>(
    `SELECT thread, category = 'include' AS includes, max(depth) + 1 AS rows,
       min(start_us) AS firstUs, max(start_us + dur_us) AS lastUs
     FROM stored.spans WHERE unit = $unit AND start_us IS NOT NULL GROUP BY ALL ORDER BY thread, includes`,
    { unit },
  );
  if (extents.length === 0) return { extentUs: 0, tracks: [], rowCount: 0, frames: [] };
  const zeroUs = Math.min(...extents.map(({ firstUs }) => firstUs));
  const extentUs = Math.max(...extents.map(({ lastUs }) => lastUs)) - zeroUs;

  // Each track takes one more row, for its title.
  let rowCount = 0;
  const tracks = extents.map((extent) => {
    const firstRow = rowCount + 1;
    rowCount = firstRow + extent.rows;
    const name = extent.includes
      ? 'Includes'
      : extent.thread === 0
        ? 'Compiler'
        : `Thread ${extent.thread + 1}`;
    return { ...extent, name, firstRow };
  });

  const frames = await reader.all<TrackFrame>(
    `WITH visible AS (
       SELECT *, category = 'include' AS includes, start_us - $zeroUs::BIGINT AS at_us FROM stored.spans
       WHERE unit = $unit AND at_us < $toUs::DOUBLE AND at_us + dur_us > $fromUs::DOUBLE)
     SELECT thread, includes, depth, at_us AS startUs, dur_us AS durUs, category, name,
       left(function, ${LONGEST_NAME}) AS function, left(detail, ${LONGEST_NAME}) AS detail,
       self_us AS selfUs, NULL AS count, memory_bytes AS memoryBytes, false AS bundled
     FROM visible LEFT JOIN (FROM stored.functions WHERE unit = $unit) USING (function_id)
     WHERE dur_us >= $narrowestUs::DOUBLE
     UNION ALL
     SELECT thread, includes, depth, min(at_us), max(at_us + dur_us) - min(at_us), arg_max(category, dur_us),
       arg_max(name, dur_us), NULL, NULL, NULL, count(*), NULL, true
     FROM visible WHERE dur_us < $narrowestUs::DOUBLE
     GROUP BY thread, includes, depth, floor(at_us / $narrowestUs::DOUBLE)`,
    { unit, zeroUs, ...viewportOf(request, extentUs) },
  );
  return {
    extentUs,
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
