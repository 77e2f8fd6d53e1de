import type { FlameSlice, Frame, FramePlace, Range } from '../../shared/flames';
import type { Selection } from '../../shared/selection';
import { fillOf, type Palette, textOn } from '../charts/palette';
import { frameLabel, showsSelection } from './frame-text';
import { RULER_HEIGHT, type View, yOf } from './rows';
import { rulerTicks, xOf } from './viewport';

const TEXT_INSET = 5;
const NARROWEST_LABELLED_FRAME = 30;
const THINNEST_LABELLED_ROW = 13;
const THINNEST_PARTED_ROW = 5;
const TICK_SPACING = 100;
const BUNDLE_OPACITY = 0.8;

export interface Scene {
  slice: FlameSlice;
  view: View;
  palette: Palette;
  /** Device pixels to a CSS pixel. Edges and text are set on them. */
  ratio: number;
  selection: Selection | null;
  current: FramePlace | null;
  hovered: Frame | null;
  summarised: Range | null;
  isSearching: boolean;
  /** Where every frame is of the same function, its name would only crowd out the passes'. */
  namesOnly: boolean;
}

type Box = [left: number, top: number, width: number, height: number];

interface RowBand {
  top: number;
  height: number;
  gap: number;
}

const snap = (length: number, ratio: number): number => Math.round(length * ratio) / ratio;

export function paintFlame(context: CanvasRenderingContext2D, scene: Scene): void {
  const { slice, view, palette, ratio } = scene;
  const shift = slice.clock?.rulerUs ?? 0;
  const ticks = rulerTicks(
    { ...view, from: view.from + shift, to: view.to + shift },
    TICK_SPACING,
    slice.quantity,
  ).map(({ value, label }) => ({
    x: snap(xOf(view, value - shift), ratio),
    label,
  }));
  context.textBaseline = 'middle';
  // This turns ligatures off, so the -> in a name stays two characters.
  context.textRendering = 'optimizeSpeed';
  // A label is then as wide as its letters together.
  context.fontKerning = 'none';

  context.fillStyle = palette.sunken;
  for (const { x } of ticks) context.fillRect(x, RULER_HEIGHT, snap(1, ratio), view.height);

  context.font = `12px ${palette.font}`;
  const units: Frame[] = [];
  const others: Frame[] = [];
  for (const frame of slice.frames)
    if (frame.start <= view.to && frame.start + frame.size >= view.from)
      (view.rows.tracks.get(frame.track)?.holdsUnits ? units : others).push(frame);
  paintFrames(context, scene, others);
  context.fillStyle = palette.surface;
  for (const track of view.rows.tracks.values())
    if (track.holdsUnits && track.top < view.scrollTop)
      context.fillRect(0, yOf(view, track, 0), view.width, track.rowHeight);
  paintFrames(context, scene, units);
  for (const [place, thickness] of [
    [scene.hovered, 1],
    [scene.current, 2],
  ] as const) {
    const box = place && boxOf(scene, place, rowOf(scene, place));
    if (box) outline(context, box, palette.text, snap(thickness, ratio));
  }

  context.fillStyle = palette.surface;
  context.fillRect(0, 0, view.width, RULER_HEIGHT);
  context.font = `11px ${palette.font}`;
  for (const { x, label } of ticks) {
    context.fillStyle = palette['border-strong'];
    context.fillRect(x, RULER_HEIGHT - 9, snap(1, ratio), 7);
    context.fillStyle = palette.muted;
    context.fillText(label, x + snap(4, ratio), snap(RULER_HEIGHT / 2, ratio));
  }
  paintSummarised(context, scene);
  paintScrollbar(context, scene);
}

/** Most frames of a large build are plain slivers. Those of one colour are filled together, and as one where they touch. */
function paintFrames(context: CanvasRenderingContext2D, scene: Scene, frames: readonly Frame[]): void {
  const [narrow, bundles] = [new Map<string, Box[]>(), new Map<string, Box[]>()];
  let before: Frame | undefined;
  let row: RowBand | null = null;
  for (const frame of frames) {
    if (frame.track !== before?.track || frame.depth !== before.depth) row = rowOf(scene, frame);
    before = frame;
    const box = boxOf(scene, frame, row);
    if (!box) continue;
    const isSliver = frame.bundled || (!isRounded(box) && !showsSelection(frame, scene.selection));
    if (!isSliver || scene.isSearching) {
      paintFrame(context, scene, frame, box);
      continue;
    }
    const [byFill, fill] = [frame.bundled ? bundles : narrow, fillOf(scene.palette, frame, scene.slice)];
    const boxes = byFill.get(fill) ?? byFill.set(fill, []).get(fill)!;
    const last = boxes.at(-1);
    if (last?.[1] === box[1] && box[0] >= last[0] && box[0] <= last[0] + last[2])
      last[2] = Math.max(last[2], box[0] + box[2] - last[0]);
    else boxes.push(box);
  }
  for (const byFill of [narrow, bundles]) {
    context.globalAlpha = byFill === bundles ? BUNDLE_OPACITY : 1;
    for (const [fill, boxes] of byFill) {
      context.fillStyle = fill;
      for (const box of boxes) context.fillRect(box[0], box[1], box[2], box[3]);
    }
  }
  context.globalAlpha = 1;
}

const isRounded = (box: Box): boolean => box[2] > 12 && box[3] > 6;

/** Null for a row that is out of view. */
function rowOf({ view, ratio }: Scene, { track: id, depth }: FramePlace): RowBand | null {
  const track = view.rows.tracks.get(id);
  if (!track) return null;
  const top = snap(yOf(view, track, depth), ratio);
  const bottom = snap(yOf(view, track, depth + 1), ratio);
  if (top > view.height || bottom < RULER_HEIGHT || bottom === top) return null;
  const gap = track.rowHeight >= THINNEST_PARTED_ROW ? snap(1, ratio) : 0;
  return { top, height: bottom - top - gap, gap };
}

/** Null for a frame that is out of view. */
function boxOf({ view, ratio }: Scene, frame: FramePlace, row: RowBand | null): Box | null {
  if (!row) return null;
  const left = snap(Math.max(0, xOf(view, frame.start)), ratio);
  const width = snap(Math.min(view.width, xOf(view, frame.start + frame.size)), ratio) - left;
  return width < 0
    ? null
    : [left, row.top, Math.max(1 / ratio, width - (width > 3 ? row.gap : 0)), row.height];
}

function paintFrame(context: CanvasRenderingContext2D, scene: Scene, frame: Frame, box: Box): void {
  const { palette, ratio } = scene;
  const [left, top, width, height] = box;
  const isFaded = scene.isSearching && !frame.isHit;
  context.globalAlpha = isFaded ? 0.16 : frame.bundled && !frame.isHit ? BUNDLE_OPACITY : 1;
  context.fillStyle = fillOf(palette, frame, scene.slice);
  if (isRounded(box)) {
    context.beginPath();
    context.roundRect(...box, 2.5);
    context.fill();
  } else context.fillRect(...box);
  context.globalAlpha = 1;

  if (width >= NARROWEST_LABELLED_FRAME && height >= THINNEST_LABELLED_ROW - 1 && !frame.bundled) {
    context.fillStyle = isFaded ? palette.muted : textOn(palette, frame.category);
    const text = fitText(context, scene.namesOnly ? frame.name : frameLabel(frame), width - 2 * TEXT_INSET);
    context.fillText(text, left + snap(TEXT_INSET, ratio), snap(top + height / 2 + 0.5, ratio));
  }
  if (!scene.namesOnly && showsSelection(frame, scene.selection)) {
    const thickness = Math.min(height, snap(3, ratio));
    context.fillStyle = palette.accent;
    context.fillRect(left, top + height - thickness, width, thickness);
  }
}

function outline(
  context: CanvasRenderingContext2D,
  [left, top, width, height]: Box,
  colour: string,
  thickness: number,
): void {
  context.strokeStyle = colour;
  context.lineWidth = thickness;
  context.strokeRect(
    left + thickness / 2,
    top + thickness / 2,
    Math.max(0.1, width - thickness),
    Math.max(0.1, height - thickness),
  );
}

/** Of the one font that frames have. Measuring whole labels would take longer than drawing them. */
const letterWidths = new Map<string, number>();
document.fonts.addEventListener('loadingdone', () => letterWidths.clear());

function widthOf(context: CanvasRenderingContext2D, letter: string): number {
  if (!letterWidths.has(letter)) letterWidths.set(letter, context.measureText(letter).width);
  return letterWidths.get(letter)!;
}

function fitText(context: CanvasRenderingContext2D, whole: string, room: number): string {
  const roomIfCut = room - widthOf(context, '…');
  let [width, fits] = [0, 0];
  for (const letter of whole) {
    if ((width += widthOf(context, letter)) > room) return `${whole.slice(0, fits)}…`;
    if (width <= roomIfCut) fits += letter.length;
  }
  return whole;
}

function paintSummarised(
  context: CanvasRenderingContext2D,
  { summarised, view, palette, ratio }: Scene,
): void {
  if (!summarised) return;
  const [left = 0, right = 0] = [summarised.from, summarised.to].map((value) =>
    snap(Math.max(-2, Math.min(view.width + 2, xOf(view, value))), ratio),
  );
  context.fillStyle = palette.accent;
  for (const x of [left, right - 1]) context.fillRect(x, 0, 1, view.height);
  context.globalAlpha = 0.16;
  context.fillRect(left, 0, right - left, view.height);
  context.globalAlpha = 1;
}

function paintScrollbar(context: CanvasRenderingContext2D, { view, palette }: Scene): void {
  const visible = view.height - RULER_HEIGHT;
  const scale = visible / Math.max(view.rows.height - 1, view.scrollTop + visible);
  if (scale >= 1) return;
  context.fillStyle = palette.muted;
  context.beginPath();
  context.roundRect(
    view.width - 5,
    RULER_HEIGHT + view.scrollTop * scale,
    4,
    Math.max(8, visible * scale),
    2,
  );
  context.fill();
}
