<script setup lang="ts" generic="T extends string">
import type { Component } from 'vue';

defineProps<{
  label: string;
  /** An option with an icon shows only that. `unavailable` is the reason that it cannot be chosen. */
  options: readonly { value: T; label: string; icon?: Component; unavailable?: string }[];
}>();
const chosen = defineModel<T>({ required: true });
</script>

<template>
  <div class="segments" role="group" :aria-label="label">
    <button
      v-for="option in options"
      :key="option.value"
      type="button"
      :aria-pressed="option.value === chosen"
      :aria-label="option.label"
      :title="option.unavailable ?? (option.icon && option.label)"
      :disabled="option.unavailable !== undefined"
      @click="chosen = option.value"
    >
      <component :is="option.icon" v-if="option.icon" />
      <template v-else>{{ option.label }}</template>
    </button>
  </div>
</template>

<style scoped>
.segments {
  display: inline-flex;
  flex: none;
  height: 32px;
  padding: 2px;
  border: 1px solid var(--border);
  border-radius: 8px;
  background: var(--sunken);
}
button {
  display: grid;
  flex: 1 0 auto;
  place-items: center;
  padding: 0 12px;
  border-radius: 6px;
  color: var(--muted);
  font-weight: 550;
  white-space: nowrap;
}
button[aria-pressed='true'] {
  color: var(--text);
  background: var(--surface);
  box-shadow: 0 0 0 1px var(--border-strong);
}
</style>
