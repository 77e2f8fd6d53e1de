<script setup lang="ts">
import type { RecordingPreview } from '../../shared/results';

defineProps<{ steps: RecordingPreview['steps'] }>();
</script>

<template>
  <ol class="steps">
    <li v-for="{ title, commands } in steps" :key="title">
      {{ title }}
      <pre v-for="command in commands" :key="command">{{ command }}</pre>
    </li>
  </ol>
</template>

<style scoped>
.steps {
  display: grid;
  gap: 8px;
  padding-left: 20px;
  list-style: decimal;
}
pre {
  max-height: 110px;
  margin-top: 5px;
  padding: 7px 10px;
  overflow: auto;
  border-radius: 6px;
  background: var(--sunken);
  font-size: 11.5px;
  word-break: break-all;
}
</style>
