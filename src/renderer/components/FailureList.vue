<script setup lang="ts">
import { plural } from '../../shared/quantities';
import type { Failure } from '../../shared/recording-status';
import TitledCard from './TitledCard.vue';

defineProps<{ failures: readonly Failure[]; count: number }>();
</script>

<template>
  <TitledCard
    v-if="count > 0"
    :title="`${plural(count, 'step')} failed`"
    :hint="count > failures.length ? `The first ${failures.length}` : ''"
  >
    <details v-for="({ file, message }, index) in failures" :key="index" :open="index === 0">
      <summary class="mono">{{ file }}</summary>
      <pre class="problem">{{ message }}</pre>
    </details>
  </TitledCard>
</template>

<style scoped>
summary {
  cursor: pointer;
}
pre {
  max-height: 220px;
  margin-top: 6px;
  overflow: auto;
}
</style>
