import type { FlameSlice, Frame } from '../../shared/results';
import type { Palette } from '../charts/palette';
import { frameLabel, isSameFrame, matchesSearch } from './frame-text';
import { ROW_HEIGHT, RULER_HEIGHT, rulerTicks, type View, xOf, yOf } from './viewport';

const TEXT_INSET = 5;
const NARROWEST_LABELLED_FRAME = 30;
const TICK_SPACING = 100;
const NARROWEST_LETTER = 3;

export interface Scene {
  slice: FlameSlice;
  view: View;
  palette: Palette;
  selected: Frame | null;
  hovered: Frame | null;
  search: string;
  /** Where every frame is of the same function, its name would only crowd out the passes'. */
  namesOnly: boolean;
}

export function paintFlame(context: CanvasRenderingContext2D, scene: Scene): void {
  const { slice, view, palette } = scene;
  const onClock = { ...view, fromUs: view.fromUs + slice.originUs, toUs: view.toUs + slice.originUs };
  const { ticks, stepUs } = rulerTicks(onClock, TICK_SPACING);
  context.clearRect(0, 0, view.width, view.height);
  context.textBaseline = 'middle';
  // This turns ligatures off, so the -> in a name stays two characters.
  context.textRendering = 'optimizeSpeed';

  context.fillStyle = palette.sunken;
  for (const us of ticks) context.fillRect(Math.round(xOf(onClock, us)), RULER_HEIGHT, 1, view.height);

  context.font = `600 11px ${palette.font}`;
  context.fillStyle = palette.muted;
  for (const { name, firstRow } of slice.tracks) {
    context.fillText(name, TEXT_INSET, yOf(view, firstRow - 1) + ROW_HEIGHT / 2);
  }

  context.font = `12px ${palette.font}`;
  for (const frame of slice.frames) paintFrame(context, scene, frame);
  paintRuler(context, { ...scene, view: onClock }, ticks, stepUs);
  paintScrollbar(context, scene);
}

function paintFrame(context: CanvasRenderingContext2D, scene: Scene, frame: Frame): void {
  const { view, palette, search } = scene;
  const top = yOf(view, frame.row);
  const left = Math.max(0, xOf(view, frame.startUs));
  const right = Math.min(view.width, xOf(view, frame.startUs + frame.durUs));
  if (right < left || top > view.height || top + ROW_HEIGHT < RULER_HEIGHT) return;
  const width = Math.max(1, right - left - (right - left > 3 ? 1 : 0));
  const height = ROW_HEIGHT - 1;

  const isFaded = search !== '' && !matchesSearch(frame, search);
  context.globalAlpha = isFaded ? 0.16 : frame.bundled ? 0.75 : 1;
  context.fillStyle = palette.categories[frame.category];
  context.beginPath();
  context.roundRect(left, top, width, height, width > 6 ? 2.5 : 0);
  context.fill();
  context.globalAlpha = 1;

  if (width >= NARROWEST_LABELLED_FRAME && !frame.bundled) {
    context.fillStyle = isFaded ? palette.muted : palette['frame-text'];
    context.fillText(
      fitText(context, scene.namesOnly ? frame.name : frameLabel(frame), width - 2 * TEXT_INSET),
      left + TEXT_INSET,
      top + height / 2 + 0.5,
    );
  }
  const outline = isSameFrame(frame, scene.selected) ? 2 : frame === scene.hovered ? 1 : 0;
  if (outline > 0) {
    context.strokeStyle = palette.text;
    context.lineWidth = outline;
    context.strokeRect(left + outline / 2, top + outline / 2, Math.max(0, width - outline), height - outline);
  }
}

function fitText(context: CanvasRenderingContext2D, whole: string, room: number): string {
  const text = whole.slice(0, Math.ceil(room / NARROWEST_LETTER));
  if (context.measureText(text).width <= room) return text;
  let [fits, tooLong] = [0, text.length];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >> 1;
    if (context.measureText(`${text.slice(0, middle)}…`).width <= room) fits = middle;
    else tooLong = middle;
  }
  return `${text.slice(0, fits)}…`;
}

function paintRuler(
  context: CanvasRenderingContext2D,
  { view, palette }: Scene,
  ticks: number[],
  stepUs: number,
): void {
  context.fillStyle = palette.surface;
  context.fillRect(0, 0, view.width, RULER_HEIGHT);
  context.font = `11px ${palette.font}`;
  // Labels keep as many decimals as it takes to tell neighbours apart.
  const [unit, unitUs] = view.toUs >= 1e6 ? ['s', 1e6] : view.toUs >= 1e3 ? ['ms', 1e3] : ['µs', 1];
  const decimals = Math.max(0, Math.ceil(Math.log10(unitUs / stepUs) - 1e-9));
  for (const us of ticks) {
    const x = Math.round(xOf(view, us));
    context.fillStyle = palette['border-strong'];
    context.fillRect(x, RULER_HEIGHT - 9, 1, 7);
    context.fillStyle = palette.muted;
    context.fillText(us === 0 ? '0' : `${(us / unitUs).toFixed(decimals)} ${unit}`, x + 4, RULER_HEIGHT / 2);
  }
}

function paintScrollbar(context: CanvasRenderingContext2D, { slice, view, palette }: Scene): void {
  const visible = view.height - RULER_HEIGHT;
  const scale = visible / (slice.rowCount * ROW_HEIGHT);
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
