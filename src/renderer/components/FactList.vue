<script setup lang="ts">
import { formatQuantity } from '../../shared/quantities';
import type { Fact } from '../../shared/results';

defineProps<{ facts: readonly Fact[] }>();
</script>

<template>
  <dl>
    <div v-for="{ label, value, quantity } in facts" :key="label">
      <dt class="muted">{{ label }}</dt>
      <dd class="number">{{ formatQuantity(value, quantity) }}</dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  display: flex;
  flex: none;
  flex-wrap: wrap;
  gap: 2px 14px;
  font-size: 12.5px;
  white-space: nowrap;
}
div {
  display: flex;
  gap: 5px;
}
dd {
  font-weight: 600;
}
</style>
