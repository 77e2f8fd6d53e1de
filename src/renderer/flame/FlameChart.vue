<script setup lang="ts">
import { computed, ref, shallowRef, useTemplateRef, watch, watchPostEffect } from 'vue';
import type { Frame } from '../../shared/results';
import EmptyState from '../components/EmptyState.vue';
import { useAppearance } from '../stores/appearance';
import { useFunctionMenu } from '../stores/function-menu';
import { useSize } from '../use-size';
import FrameFacts from './FrameFacts.vue';
import MemoryStrip from './MemoryStrip.vue';
import { paintFlame } from './paint';
import { type FlameSource, useFlameData } from './use-flame-data';
import {
  frameAt,
  keepWithin,
  lengthOf,
  pan,
  type Range,
  ROW_HEIGHT,
  RULER_HEIGHT,
  type View,
  zoom,
} from './viewport';

const KEY_ZOOM = 0.7;
const KEY_PAN = 0.2;
const WHEEL_ZOOM = 0.003;
const DRAG_THRESHOLD = 4;

/** The source is read once: a parent gives the chart a new key for another one. */
const props = defineProps<{ source: FlameSource; search: string; memoryCaption?: string }>();

const appearance = useAppearance();
const functionMenu = useFunctionMenu();
const area = useTemplateRef('area');
const canvas = useTemplateRef('canvas');
const size = useSize(area);
const zoomed = shallowRef<Range | null>(null);
const scrollTop = ref(0);
const pointer = shallowRef<{ x: number; y: number } | null>(null);
const selected = shallowRef<Frame | null>(null);
const { slice, error } = useFlameData(props.source, zoomed, () => size.width);

const extentUs = computed(() => slice.value?.extentUs ?? 0);
const view = computed<View>(() => ({
  ...(zoomed.value ?? { fromUs: 0, toUs: extentUs.value }),
  width: size.width,
  height: size.height,
  scrollTop: scrollTop.value,
}));
const hovered = computed(
  () => pointer.value && frameAt(slice.value?.frames ?? [], view.value, pointer.value.x, pointer.value.y),
);

watchPostEffect(() => {
  const context = canvas.value?.getContext('2d');
  if (!context || !slice.value || extentUs.value === 0 || size.width === 0) return;
  context.canvas.width = Math.round(size.width * devicePixelRatio);
  context.canvas.height = Math.round(size.height * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  paintFlame(context, {
    slice: slice.value,
    view: view.value,
    palette: appearance.palette,
    selected: selected.value,
    hovered: hovered.value,
    namesOnly: props.source.symbol !== undefined,
    search: props.search.trim().toLowerCase(),
  });
});
// A merged flame is laid out anew as a live session grows.
watch(extentUs, () => (selected.value = null));

function setRange(range: Range): void {
  zoomed.value = lengthOf(range) < extentUs.value ? range : null;
}

function move(rightPixels: number, downPixels: number): void {
  if (rightPixels !== 0) setRange(pan(view.value, rightPixels / size.width, extentUs.value));
  const hidden = (slice.value?.rowCount ?? 0) * ROW_HEIGHT + RULER_HEIGHT - size.height;
  scrollTop.value = Math.max(0, Math.min(hidden, scrollTop.value + downPixels));
}

function zoomBy(factor: number): void {
  setRange(zoom(view.value, factor, pointer.value ? pointer.value.x / size.width : 0.5, extentUs.value));
}

function fit(frame: Frame | null): void {
  if (frame)
    setRange(keepWithin({ fromUs: frame.startUs, toUs: frame.startUs + frame.durUs }, extentUs.value));
}

function onWheel(event: WheelEvent): void {
  if (event.ctrlKey || event.metaKey) zoomBy(Math.exp(event.deltaY * WHEEL_ZOOM));
  else if (event.shiftKey) move(event.deltaX + event.deltaY, 0);
  else move(event.deltaX, event.deltaY);
}

let dragged = 0;
function onPointerDown(event: PointerEvent): void {
  dragged = 0;
  pointer.value = { x: event.offsetX, y: event.offsetY };
  canvas.value?.setPointerCapture(event.pointerId);
}

function onPointerMove({ offsetX: x, offsetY: y, buttons }: PointerEvent): void {
  if (buttons === 1 && pointer.value) {
    dragged += Math.hypot(pointer.value.x - x, pointer.value.y - y);
    if (dragged >= DRAG_THRESHOLD) move(pointer.value.x - x, pointer.value.y - y);
  }
  pointer.value = { x, y };
}

function onClick(): void {
  if (dragged < DRAG_THRESHOLD) selected.value = hovered.value;
}

/** Letters go by position, as in Perfetto, so that WASD is a cluster on any layout. */
const KEYS: [codesOrKeys: string[], action: () => void][] = [
  [['KeyW', '+', '='], () => zoomBy(KEY_ZOOM)],
  [['KeyS', '-'], () => zoomBy(1 / KEY_ZOOM)],
  [['KeyA', 'ArrowLeft'], () => move(-KEY_PAN * size.width, 0)],
  [['KeyD', 'ArrowRight'], () => move(KEY_PAN * size.width, 0)],
  [['ArrowUp'], () => move(0, -3 * ROW_HEIGHT)],
  [['ArrowDown'], () => move(0, 3 * ROW_HEIGHT)],
  [['KeyF'], () => fit(selected.value)],
  [['0'], () => (zoomed.value = null)],
  [['Escape'], () => (selected.value = null)],
];

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = KEYS.find(([names]) => names.includes(event.code) || names.includes(event.key))?.[1];
  if (!action) return;
  event.preventDefault();
  action();
}

const tooltipPlace = computed(() => {
  const { x = 0, y = 0 } = pointer.value ?? {};
  return {
    ...(x < size.width / 2 ? { left: `${x + 14}px` } : { right: `${size.width - x + 14}px` }),
    ...(y < size.height / 2 ? { top: `${y + 16}px` } : { bottom: `${size.height - y + 10}px` }),
  };
});
</script>

<template>
  <div class="flame card">
    <div ref="area" class="area grow">
      <EmptyState v-if="error" title="The flame cannot be drawn" :text="error" />
      <EmptyState
        v-else-if="slice && extentUs === 0"
        title="No pass times"
        text="Nothing here has been timed. The overview says why."
      />
      <canvas
        v-else
        ref="canvas"
        tabindex="0"
        role="img"
        aria-label="Flame chart"
        :aria-busy="!slice"
        @wheel.prevent="onWheel"
        @pointerdown="onPointerDown"
        @pointermove="onPointerMove"
        @pointerleave="pointer = null"
        @click="onClick"
        @dblclick="fit(hovered)"
        @contextmenu="functionMenu.open($event, hovered)"
        @keydown="onKey"
      />
      <FrameFacts
        v-if="hovered"
        class="tooltip popover"
        :style="tooltipPlace"
        :frame="hovered"
        :whole-us="extentUs"
        :memory-measure="slice?.memoryMeasure"
      />
      <button v-if="zoomed" class="button reset" @click="zoomed = null">Show all</button>
    </div>
    <MemoryStrip
      v-if="slice?.memory.length"
      :points="slice.memory"
      :range="view"
      :pointer-x="pointer?.x"
      :caption="memoryCaption"
    />
    <section class="details" aria-label="Selected frame">
      <FrameFacts
        v-if="selected"
        :frame="selected"
        :whole-us="extentUs"
        :memory-measure="slice?.memoryMeasure"
      />
      <p v-else class="muted">
        Click a frame for its details, and double-click to fit it. Ctrl+wheel or W and S zoom; dragging or A
        and D pan; 0 shows all. {{ source.symbol ? '' : 'Right-click a pass to focus on its function.' }}
      </p>
    </section>
  </div>
</template>

<style scoped>
.flame {
  display: flex;
  flex-direction: column;
  overflow: hidden;
}
.area {
  position: relative;
  margin: 4px 10px 0;
  overflow: hidden;
}
canvas {
  position: absolute;
  width: 100%;
  height: 100%;
  outline: none;
  touch-action: none;
}
.flame:has(canvas:focus-visible) {
  border-color: var(--accent);
}
.tooltip {
  position: absolute;
  max-width: min(46%, 520px);
  padding: 9px 12px;
  pointer-events: none;
}
.reset {
  position: absolute;
  right: 10px;
  bottom: 10px;
}
.details {
  display: grid;
  align-items: center;
  height: 92px;
  padding: 8px 16px;
  overflow: auto;
  border-top: 1px solid var(--border);
}
</style>
