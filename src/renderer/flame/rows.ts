import type { FlameSlice, FlameTrack, Frame, Range } from '../../shared/flames';
import { type Axis, lengthOf, xOf } from './viewport';

export const ROW_HEIGHT = 20;
export const RULER_HEIGHT = 22;

const LANE_GAP = 8;
const TRACK_GAP = 5;
const THINNEST_UNITS = 7;
const THINNEST_ROW = 0.05;
const LEAST_ZOOM_TO_OPEN = 3;

export type PlacedTrack = FlameTrack & { top: number; rowHeight: number; laneBottom: number };

export interface Rows {
  tracks: Map<string, PlacedTrack>;
  height: number;
}

/**
 * From 0, where rows are thin enough for all lanes to fit, to 1, where they are full. They grow with the zoom,
 * and are full by the time that the longest unit fills the view.
 */
export function opennessOf({ extent, clock, tracks }: FlameSlice, range: Range): number {
  if (!clock || tracks.filter(({ holdsUnits }) => holdsUnits).length < 2) return 1;
  const full = Math.max(LEAST_ZOOM_TO_OPEN, extent / clock.longestUnitUs);
  return Math.max(0, Math.min(1, Math.log(extent / lengthOf(range)) / Math.log(full)));
}

export function placeTracks(tracks: readonly FlameTrack[], room: number, openness: number): Rows {
  const lanes = tracks.filter(({ holdsUnits }) => holdsUnits).length;
  const spanRows = tracks.reduce((sum, { rows, holdsUnits }) => sum + (holdsUnits ? 0 : rows), 0);
  const closedUnits = Math.max(THINNEST_UNITS, Math.min(ROW_HEIGHT, (0.5 * room) / lanes));
  const gaps = lanes * LANE_GAP + (tracks.length - lanes) * TRACK_GAP;
  const squeeze = Math.max(
    THINNEST_ROW / ROW_HEIGHT,
    Math.min(1, (room - lanes * closedUnits) / (spanRows * ROW_HEIGHT + gaps)),
  );
  const scale = squeeze ** (1 - openness);

  let top = 0;
  const bottoms = new Map<number, number>();
  const placed = tracks.map((track, at): [string, PlacedTrack] => {
    if (at > 0) top += scale * (track.holdsUnits ? LANE_GAP : tracks[at - 1]!.holdsUnits ? 0 : TRACK_GAP);
    const rowHeight = track.holdsUnits
      ? closedUnits + (ROW_HEIGHT - closedUnits) * openness
      : ROW_HEIGHT * scale;
    const one = { ...track, top, rowHeight, laneBottom: 0 };
    top += track.rows * rowHeight;
    bottoms.set(track.lane, top);
    return [track.id, one];
  });
  for (const [, track] of placed) track.laneBottom = bottoms.get(track.lane) ?? top;
  return { tracks: new Map(placed), height: top };
}

/** A row that stays at one height on screen while the rows above it grow and shrink. */
export interface Pin {
  track: string;
  /** A fraction is a place within the row. */
  depth: number;
  y: number;
}

export function pinAt({ tracks }: Rows, scrollTop: number, y: number): Pin | null {
  const track = [...tracks.values()].findLast(({ top }) => top <= scrollTop + y);
  return track ? { track: track.id, depth: (scrollTop + y - track.top) / track.rowHeight, y } : null;
}

/** A track with nothing in view is gone, and the start of its lane, which begins its id, stands in. */
export function scrollFor({ tracks }: Rows, pin: Pin | null): number {
  if (!pin) return 0;
  const own = tracks.get(pin.track);
  const track = own ?? [...tracks.values()].find(({ lane }) => lane === Number.parseInt(pin.track));
  return track ? Math.max(0, track.top + (own ? pin.depth * track.rowHeight : 0) - pin.y) : 0;
}

/** What the canvas shows. */
export interface View extends Axis {
  height: number;
  rows: Rows;
  scrollTop: number;
}

/** A lane's units stay at the top while the rest of it scrolls by, so that one sees whose spans those are. */
export function yOf(
  { scrollTop }: View,
  { top, rowHeight, holdsUnits, laneBottom }: PlacedTrack,
  depth: number,
): number {
  const shownTop = holdsUnits ? Math.min(Math.max(top, scrollTop), laneBottom - rowHeight) : top;
  return RULER_HEIGHT + shownTop + depth * rowHeight - scrollTop;
}

function rowAt(view: View, y: number): Pick<Pin, 'track' | 'depth'> | null {
  const units = [...view.rows.tracks.values()].find(
    (track) => track.holdsUnits && y >= yOf(view, track, 0) && y < yOf(view, track, 1),
  );
  return units ? { track: units.id, depth: 0 } : pinAt(view.rows, view.scrollTop, y - RULER_HEIGHT);
}

/** Every frame is drawn at least a pixel wide, so it can be hit over that pixel. */
export function frameAt(frames: readonly Frame[], view: View, x: number, y: number): Frame | null {
  const row = y < RULER_HEIGHT ? null : rowAt(view, y);
  if (!row) return null;
  const isHit = ({ track, depth, start, size }: Frame): boolean =>
    track === row.track &&
    depth === Math.floor(row.depth) &&
    x >= xOf(view, start) &&
    x < Math.max(xOf(view, start) + 1, xOf(view, start + size));
  return frames.find((frame) => !frame.bundled && isHit(frame)) ?? frames.find(isHit) ?? null;
}
