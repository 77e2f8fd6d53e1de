<script setup lang="ts">
import { computed } from 'vue';
import { formatBytes, formatCount, formatDuration, formatShare, shorten } from '../../shared/quantities';
import type { Frame } from '../../shared/results';
import { CATEGORY_LABELS, MEMORY_MEASURES, type MemoryMeasure } from '../../shared/vocabulary';
import { frameTitle } from './frame-text';

const props = defineProps<{ frame: Frame; wholeUs: number; memoryMeasure?: MemoryMeasure }>();

const subject = computed(() => props.frame.function ?? props.frame.detail);
const facts = computed(() => {
  const { durUs, selfUs, count, memoryBytes, bundled } = props.frame;
  if (bundled) return count === 1 ? [['Total', formatDuration(durUs)]] : [];
  return [
    ['Total', formatDuration(durUs)],
    ['Share', formatShare(durUs / props.wholeUs)],
    ...(selfUs === null ? [] : [['Self', formatDuration(selfUs)]]),
    ...(count === null ? [] : [['Runs', formatCount(count)]]),
    ...(memoryBytes === null
      ? []
      : [[MEMORY_MEASURES[props.memoryMeasure ?? 'allocated'].label, formatBytes(memoryBytes)]]),
  ];
});
</script>

<template>
  <div class="facts">
    <div class="row">
      <span class="swatch" :style="{ background: `var(--category-${frame.category})` }" />
      <strong class="clip">{{ frameTitle(frame) }}</strong>
      <span class="badge">{{ CATEGORY_LABELS[frame.category] }}</span>
    </div>
    <p v-if="subject" class="mono subject" :title="subject">{{ shorten(subject, 320) }}</p>
    <dl>
      <div v-for="[label, value] in facts" :key="label">
        <dt class="muted">{{ label }}</dt>
        <dd class="number">{{ value }}</dd>
      </div>
    </dl>
  </div>
</template>

<style scoped>
.facts {
  display: grid;
  gap: 4px;
  min-width: 0;
}
.subject {
  overflow-wrap: anywhere;
}
dl {
  display: flex;
  flex-wrap: wrap;
  gap: 2px 18px;
}
dl div {
  display: flex;
  gap: 6px;
}
dd {
  font-weight: 600;
}
</style>
