<script setup lang="ts">
import { computed, useTemplateRef } from 'vue';
import type { FlameSlice, Range } from '../../shared/flames';
import { fillOf } from '../charts/palette';
import { useAppearance } from '../stores/appearance';
import { useSize } from '../use-size';
import CrispCanvas from './CrispCanvas.vue';
import { between, lengthOf, valueAt, xOf } from './viewport';

const DRAG_THRESHOLD = 3;
const ROWS_SHOWN = 13;

const props = defineProps<{ whole: FlameSlice; range: Range }>();
const emit = defineEmits<{ pick: [range: Range] }>();

const appearance = useAppearance();
const size = useSize(useTemplateRef('area'));
const axis = computed(() => ({ from: 0, to: props.whole.extent, width: size.width }));

/** Each lane is one band, in which deeper frames cover shallower ones, so it shows what was running. */
function paint(context: CanvasRenderingContext2D): void {
  const { tracks, frames } = props.whole;
  const lanes = [...new Set(tracks.map(({ lane }) => lane))];
  const isTimeline = props.whole.clock !== undefined;
  const bands = new Map(tracks.map(({ id, lane }) => [id, lanes.indexOf(lane)]));
  const height = size.height / (isTimeline ? lanes.length : Math.min(ROWS_SHOWN, tracks[0]?.rows ?? 1));
  const order = (category: string, depth: number): number => (category === 'file' ? -1 : depth);
  for (const frame of frames.toSorted((a, b) => order(a.category, a.depth) - order(b.category, b.depth))) {
    const { track, depth, start, size: length } = frame;
    context.fillStyle = fillOf(appearance.palette, frame, props.whole);
    const top = (isTimeline ? (bands.get(track) ?? 0) : depth) * height;
    context.fillRect(
      xOf(axis.value, start),
      top,
      xOf(axis.value, length),
      height - (isTimeline && height > 5 ? 1 : 0),
    );
  }
}

const percent = (value: number): string => `${(value / props.whole.extent) * 100}%`;

/** A drag from inside the shown range moves it, and one from outside picks another. A click centres it. */
let grip: { x: number; range: Range; isInside: boolean; hasMoved: boolean } | null = null;

function onPointerDown({ offsetX: x, pointerId, currentTarget }: PointerEvent): void {
  const { from, to } = props.range;
  const isInside =
    lengthOf(props.range) < props.whole.extent && x >= xOf(axis.value, from) && x <= xOf(axis.value, to);
  grip = { x, range: { from, to }, isInside, hasMoved: false };
  (currentTarget as HTMLElement).setPointerCapture(pointerId);
}

function onPointerMove({ offsetX: x }: PointerEvent): void {
  if (!grip || !(grip.hasMoved ||= Math.abs(x - grip.x) >= DRAG_THRESHOLD)) return;
  const [start, now] = [valueAt(axis.value, grip.x), valueAt(axis.value, x)];
  emit(
    'pick',
    grip.isInside
      ? { from: grip.range.from + now - start, to: grip.range.to + now - start }
      : between(start, now),
  );
}

function onPointerUp({ offsetX: x }: PointerEvent): void {
  const [middle, half] = [valueAt(axis.value, x), lengthOf(props.range) / 2];
  if (grip?.hasMoved === false) emit('pick', { from: middle - half, to: middle + half });
  grip = null;
}
</script>

<template>
  <div
    ref="area"
    class="minimap"
    role="img"
    aria-label="Minimap"
    @pointerdown="onPointerDown"
    @pointermove="onPointerMove"
    @pointerup="onPointerUp"
  >
    <CrispCanvas :width="size.width" :height="size.height" :paint="paint" />
    <span
      v-if="lengthOf(range) < whole.extent"
      class="shown"
      :style="{ left: percent(range.from), width: percent(lengthOf(range)) }"
    />
  </div>
</template>

<style scoped>
.minimap {
  position: relative;
  height: 26px;
  overflow: hidden;
  border-radius: 4px;
  background: var(--sunken);
  cursor: ew-resize;
  touch-action: none;
}
.minimap > * {
  pointer-events: none;
}
.shown {
  position: absolute;
  inset-block: 0;
  min-width: 4px;
  border: 2px solid var(--text);
  border-radius: 3px;
  box-shadow: 0 0 0 100vw color-mix(in srgb, var(--surface) 62%, transparent);
}
</style>
