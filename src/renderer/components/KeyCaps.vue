<script setup lang="ts">
import { keyLabels } from '../use-keys';

defineProps<{ keys: string }>();
</script>

<template>
  <span class="caps"
    ><kbd v-for="label in keyLabels(keys)" :key="label">{{ label }}</kbd></span
  >
</template>

<style scoped>
.caps {
  display: inline-flex;
  gap: 3px;
}
</style>
