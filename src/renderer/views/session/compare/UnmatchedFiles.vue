<script setup lang="ts">
import { computed } from 'vue';
import { CHANGE_PART_LABELS, type Comparison, nameSome } from '../../../../shared/comparison';

/** The table of files has them all. */
const MOST_NAMED = 4;

const props = defineProps<{ files: Comparison['files'] }>();

const parts = computed(() => (['added', 'removed'] as const).filter((part) => props.files[part].length > 0));
</script>

<template>
  <section v-if="parts.length > 0" aria-label="Added and removed files">
    <template v-for="part in parts" :key="part">
      <strong>{{ CHANGE_PART_LABELS[part] }}</strong>
      <p class="mono muted">{{ nameSome(files[part], MOST_NAMED) }}</p>
    </template>
  </section>
</template>

<style scoped>
section {
  display: grid;
  flex: none;
  grid-template-columns: max-content minmax(0, 1fr);
  gap: 2px 12px;
  align-items: baseline;
  padding: 0 15px;
  font-size: 12px;
  overflow-wrap: anywhere;
}
strong {
  font-weight: 600;
}
</style>
