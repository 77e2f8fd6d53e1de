import { escapeUTF8 as escape } from 'entities/escape';
import { frameChange, type FlameSlice, type Frame } from '../../../shared/flames';
import {
  formatDuration,
  formatQuantity,
  formatShare,
  formatSigned,
  shorten,
} from '../../../shared/quantities';
import type { LaneBar } from '../../../shared/recording-status';
import { barLabel } from '../../../shared/unit-names';
import { CATEGORY_LABELS, FRAME_CATEGORIES } from '../../../shared/vocabulary';
import type { Bar, Picture } from './blocks';

/** The widest frames are kept. A parent is never narrower than its child, so none is left hanging. */
const MOST_FRAMES = 5000;
const LONGEST_FRAME_NAME = 200;

const percent = (part: number, whole: number): string => `${((part / whole) * 100).toFixed(3)}%`;

function bars(all: readonly Bar[]): string {
  const most = Math.max(...all.map(({ value }) => value));
  const rows = all.map(
    ({ label, value, text, colour }) =>
      `<span class="code">${escape(shorten(label, LONGEST_FRAME_NAME))}</span><span><i class="${escape(colour)}" style="width:${percent(value, most)}"></i></span><span class="number">${escape(text)}</span>`,
  );
  return `<div class="chart">${rows.join('')}</div>`;
}

function lanes(all: readonly LaneBar[]): string {
  const endUs = Math.max(...all.map(({ startUs, wallUs }) => startUs + wallUs));
  const count = Math.max(...all.map(({ lane }) => lane)) + 1;
  const units = all.map((bar) => {
    const { file, lane, startUs, wallUs } = bar;
    const place = `left:${percent(startUs, endUs)};width:${percent(wallUs, endUs)};top:${percent(lane, count)};height:${percent(1, count)}`;
    return `<div class="file" style="${place}" title="${escape(file)}: ${formatDuration(wallUs)}">${escape(barLabel(bar))}</div>`;
  });
  return `<div class="frames" style="height:${Math.min(480, count * 24)}px">${units.join('')}</div><p class="ends"><span>0</span><span>${formatDuration(endUs)}</span></p>`;
}

function figures({ size, self, otherSize }: Frame, { quantity, whole }: FlameSlice): string {
  if (otherSize !== undefined)
    return `${formatQuantity(otherSize, quantity)} to ${formatQuantity(size, quantity)} (${formatSigned(size - otherSize, quantity)})`;
  return `${formatQuantity(size, quantity)} (${formatShare(size / whole)})${self === null ? '' : `, self ${formatQuantity(self, quantity)}`}`;
}

function flame(slice: FlameSlice): string {
  const shown = slice.frames.toSorted((a, b) => b.size - a.size || a.depth - b.depth).slice(0, MOST_FRAMES);
  const frames = shown.map((frame) => ({
    name: shorten(frame.name, LONGEST_FRAME_NAME),
    figures: figures(frame, slice),
    colour: frame.category,
    change: slice.widthsOf && frameChange(frame, slice.widthsOf),
    depth: frame.depth,
    start: frame.start / slice.extent,
    size: frame.size / slice.extent,
  }));
  const keys = slice.widthsOf
    ? [
        ['slower', 'Slower'],
        ['faster', 'Faster'],
      ]
    : FRAME_CATEGORIES.filter((one) => shown.some(({ category }) => category === one)).map((one) => [
        one,
        CATEGORY_LABELS[one],
      ]);
  const legend = keys.map(([colour, label]) => `<span><i class="${colour}"></i>${label}</span>`).join('');
  return `<p class="tools"><input type="search" placeholder="Search" aria-label="Search the flame"><button>Show all</button>${legend}</p>
<div class="frames"></div><p class="caption">Click a frame to zoom in.</p>
<script type="application/json">${JSON.stringify(frames).replaceAll('<', '\\u003c')}</script>`;
}

export const picture = (block: Picture): string =>
  block.kind === 'bars' ? bars(block.bars) : block.kind === 'lanes' ? lanes(block.bars) : flame(block.slice);
