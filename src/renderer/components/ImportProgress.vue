<script setup lang="ts">
import { onUnmounted, shallowRef } from 'vue';
import { formatCount } from '../../shared/quantities';
import type { ImportStatus } from '../../shared/results';
import { call } from '../workbench';

const POLL_MS = 300;

const status = shallowRef<ImportStatus>({ done: 0, total: 0 });
const timer = setInterval(() => void call('importStatus', {}).then((now) => (status.value = now)), POLL_MS);
onUnmounted(() => clearInterval(timer));
</script>

<template>
  <div class="row">
    <template v-if="status.total > 1">
      <p role="status">Reading {{ formatCount(status.total) }} files</p>
      <progress aria-label="Files read" :value="status.done" :max="status.total" />
    </template>
    <p v-else role="status">Reading…</p>
    <button class="button" @click="call('cancelImport', {})">Cancel</button>
  </div>
</template>
