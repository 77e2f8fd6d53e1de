<script setup lang="ts">
import { computed } from 'vue';
import { formatBytes } from '../../shared/quantities';
import type { MemorySeries } from '../../shared/results';
import { lengthOf, type View, xOf } from './viewport';

const HEIGHT = 46;

/** `range` is the flame's own view, so the two share a time axis. */
const props = defineProps<{
  points: MemorySeries['points'];
  range: View;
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
const line = computed(() => placed.value.map(({ x, y }) => `${x},${y}`).join(' '));
const area = computed(
  () => `${placed.value[0]?.x},${HEIGHT} ${line.value} ${placed.value.at(-1)?.x},${HEIGHT}`,
);

/** The sample nearest to the pointer, since nothing is known of the time between two. */
const pointed = computed(() => {
  const { pointerX } = props;
  if (pointerX === undefined) return null;
  return placed.value.reduce((nearest, point) =>
    Math.abs(point.x - pointerX) < Math.abs(nearest.x - pointerX) ? point : nearest,
  );
});
</script>

<template>
  <section class="strip" aria-label="Sampled memory">
    <p class="row">
      <strong>Memory</strong>
      <span class="number grow">{{
        pointed ? formatBytes(pointed.bytes) : `sampled, 0 to ${formatBytes(highest)}`
      }}</span>
      <span class="clip">{{ caption }}</span>
    </p>
    <svg
      v-if="lengthOf(range) > 0"
      :height="HEIGHT"
      role="img"
      aria-label="Resident memory on the flame's time axis"
    >
      <polygon :points="area" />
      <polyline :points="line" />
      <circle v-if="pointed" :cx="pointed.x" :cy="pointed.y" r="3" />
    </svg>
  </section>
</template>

<style scoped>
.strip {
  padding: 5px 10px 0;
  border-top: 1px solid var(--border);
}
p {
  padding: 0 5px;
  color: var(--muted);
  font-size: 11px;
  white-space: nowrap;
}
p .grow {
  min-width: max-content;
}
svg {
  display: block;
  width: 100%;
  height: 46px;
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
