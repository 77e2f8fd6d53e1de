<script setup lang="ts">
import { TriangleAlert } from '@lucide/vue';
import type { Difference } from '../../../../shared/comparison';

defineProps<{ differences: readonly Difference[] }>();
</script>

<template>
  <div
    v-if="differences.length > 0"
    class="differences"
    role="group"
    aria-label="The recordings differ"
    tabindex="0"
  >
    <TriangleAlert />
    <strong>The recordings differ.</strong>
    <span v-for="one in differences" :key="one.what + one.base + one.new">
      {{ one.what }}: <span class="mono">{{ one.base }}</span> → <span class="mono">{{ one.new }}</span>
    </span>
  </div>
</template>

<style scoped>
.differences {
  display: flex;
  flex: none;
  flex-wrap: wrap;
  gap: 2px 12px;
  align-items: center;
  max-height: 72px;
  padding: 6px 12px;
  overflow: auto;
  border-radius: 8px;
  color: var(--warning);
  background: var(--warning-soft);
  font-size: 12.5px;
  overflow-wrap: anywhere;
}
strong {
  margin-left: -4px;
  font-weight: 600;
}
</style>
