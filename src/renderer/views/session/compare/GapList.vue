<script setup lang="ts">
import { TriangleAlert } from '@lucide/vue';

defineProps<{ gaps: readonly string[] }>();
</script>

<template>
  <div v-if="gaps.length > 0" class="gaps" role="group" aria-label="This is not the whole build" tabindex="0">
    <TriangleAlert />
    <p><strong>This is not the whole build.</strong> {{ gaps.join(' ') }}</p>
  </div>
</template>

<style scoped>
.gaps {
  display: flex;
  flex: none;
  gap: 8px;
  max-height: 88px;
  padding: 6px 12px;
  overflow: auto;
  border-radius: 8px;
  color: var(--danger);
  background: var(--danger-soft);
  font-size: 12.5px;
  overflow-wrap: anywhere;
}
svg {
  margin-top: 1px;
}
strong {
  font-weight: 600;
}
</style>
