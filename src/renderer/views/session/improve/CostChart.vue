<script setup lang="ts">
import { computed } from 'vue';
import type { Improvement } from '../../../../shared/improvement';
import { formatChange, formatQuantity, type Quantity } from '../../../../shared/quantities';
import { fileName } from '../../../../shared/unit-names';

const props = defineProps<{ improvement: Improvement }>();

const measures = computed(() => {
  const { before, after, rebuild } = props.improvement;
  const all: [label: string, Quantity, before?: number, after?: number][] = [
    ['CPU time', 'us', before?.cpuUs, after?.cpuUs],
    ['Elapsed', 'us', before?.wallUs, after?.wallUs],
    ['Largest process', 'bytes', before?.peakBytes, after?.peakBytes],
    [`Rebuild after ${fileName(rebuild?.file ?? '')}`, 'us', rebuild?.beforeUs, rebuild?.afterUs],
  ];
  return all.flatMap(([label, quantity, was, is]) =>
    was && is
      ? { label, quantity, sides: { Before: was, After: is }, most: Math.max(was, is), change: is / was - 1 }
      : [],
  );
});
</script>

<template>
  <div class="measures">
    <div
      v-for="{ label, quantity, sides, most, change } in measures"
      :key="label"
      role="group"
      :aria-label="label"
    >
      <p class="row">
        <span class="muted clip">{{ label }}</span>
        <span class="badge" :class="change < 0 ? 'success' : 'warning'">{{ formatChange(change) }}</span>
      </p>
      <p v-for="(value, side) in sides" :key="side" class="row side">
        <span class="muted name">{{ side }}</span>
        <span class="grow"
          ><span class="bar" :class="side" :style="{ width: `${(value / most) * 100}%` }"
        /></span>
        <strong class="number">{{ formatQuantity(value, quantity) }}</strong>
      </p>
    </div>
  </div>
</template>

<style scoped>
.measures {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(230px, 1fr));
  gap: 14px 28px;
}
.side {
  gap: 6px;
  margin-top: 4px;
}
.name {
  width: 40px;
  font-size: 12px;
}
strong {
  width: 58px;
  font-weight: 600;
  text-align: right;
}
.bar {
  display: block;
  height: 14px;
  border-radius: 3px;
  background: var(--border-strong);
}
.bar.After {
  background: var(--accent);
}
</style>
