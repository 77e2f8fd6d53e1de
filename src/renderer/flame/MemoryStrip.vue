<script setup lang="ts">
import { computed } from 'vue';
import { formatBytes } from '../../shared/quantities';
import type { MemorySeries } from '../../shared/flames';
import { type Axis, lengthOf, xOf } from './viewport';

const HEIGHT = 40;

/** `range` is the flame's own view, so the two share a time axis. */
const props = defineProps<{
  points: MemorySeries['points'];
  range: Axis;
  pointerX?: number;
  caption?: string;
}>();

const highest = computed(() => props.points.reduce((most, [, bytes]) => Math.max(most, bytes), 1));
const placed = computed(() =>
  props.points.map(([atUs, bytes]) => ({
    x: xOf(props.range, atUs),
    y: HEIGHT - (bytes / highest.value) * (HEIGHT - 4),
    bytes,
  })),
);
/** A sample stands until the next one. */
const line = computed(() =>
  placed.value.map(({ x, y }, at) => `${x},${placed.value[at - 1]?.y ?? y} ${x},${y}`).join(' '),
);
const area = computed(
  () => `${placed.value[0]?.x},${HEIGHT} ${line.value} ${placed.value.at(-1)?.x},${HEIGHT}`,
);

const pointed = computed(() => placed.value.findLast(({ x }) => x <= (props.pointerX ?? -Infinity)));
</script>

<template>
  <section class="strip" aria-label="Sampled memory">
    <p>
      <strong>Memory</strong><br />
      <span class="number muted">{{
        pointed ? formatBytes(pointed.bytes) : `to ${formatBytes(highest)}`
      }}</span>
    </p>
    <p v-if="caption" class="caption muted clip">{{ caption }}</p>
    <svg
      v-if="lengthOf(range) > 0"
      :height="HEIGHT"
      role="img"
      aria-label="Resident memory on the flame's time axis"
    >
      <polygon :points="area" />
      <polyline :points="line" />
      <circle v-if="pointed" :cx="pointerX" :cy="pointed.y" r="3" />
    </svg>
  </section>
</template>

<style scoped>
.strip {
  position: relative;
  display: grid;
  grid-column: 1 / -1;
  grid-template-columns: subgrid;
  align-items: center;
  padding-top: 3px;
  border-top: 1px solid var(--border);
  font-size: 11px;
}
p {
  padding: 0 2px;
  line-height: 1.35;
}
strong {
  font-weight: 600;
}
.caption {
  position: absolute;
  right: 4px;
  bottom: 2px;
  max-width: 70%;
}
svg {
  display: block;
  width: 100%;
}
polygon {
  fill: var(--accent);
  opacity: 0.18;
}
polyline {
  fill: none;
  stroke: var(--accent);
  stroke-width: 1.5;
}
circle {
  fill: var(--accent);
}
</style>
