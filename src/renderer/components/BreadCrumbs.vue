<script setup lang="ts">
import { ChevronRight } from '@lucide/vue';

defineProps<{ label: string; names: readonly string[] }>();
const emit = defineEmits<{ pick: [index: number] }>();
</script>

<template>
  <nav class="crumbs" :aria-label="label">
    <template v-for="(name, at) in names" :key="at">
      <ChevronRight v-if="at > 0" class="muted" />
      <strong v-if="at === names.length - 1" class="clip" aria-current="location">{{ name }}</strong>
      <button v-else class="link clip" :title="name" @click="emit('pick', at)">{{ name }}</button>
    </template>
  </nav>
</template>

<style scoped>
.crumbs {
  display: flex;
  gap: 3px;
  align-items: center;
  min-width: 0;
  font-size: 12.5px;
}
strong {
  flex-shrink: 0;
  max-width: 50ch;
  font-weight: 600;
}
.link:first-child {
  flex: none;
}
</style>
