<script setup lang="ts">
import type { Manifest } from '../../shared/manifest';
import { formatCount, shorten } from '../../shared/quantities';

defineProps<{ manifest: Manifest }>();

const STATE_LABELS = {
  recording: 'Recording',
  cancelled: 'Cancelled',
  interrupted: 'Interrupted',
  partial: 'Partial',
};
</script>

<template>
  <span v-for="{ label } in manifest.compilers" :key="label" class="badge">{{ label }}</span>
  <span v-if="manifest.side" class="badge accent">{{ manifest.side === 'base' ? 'Base' : 'New' }}</span>
  <span
    v-if="manifest.options.repeat > 1"
    class="badge"
    title="Compare and History use them all. Other views show the median one."
    >{{ manifest.options.repeat }} runs</span
  >
  <span v-if="manifest.options.focus" class="badge accent" :title="manifest.options.focus"
    >Focus on {{ shorten(manifest.options.focus, 28) }}</span
  >
  <span v-if="manifest.options.only.length > 0" class="badge" :title="manifest.options.only.join(', ')"
    >Only {{ shorten(manifest.options.only.join(', '), 28) }}</span
  >
  <span v-if="manifest.options.shard" class="badge"
    >Shard {{ manifest.options.shard.index }} of {{ manifest.options.shard.count }}</span
  >
  <span
    v-if="manifest.state !== 'complete'"
    class="badge"
    :class="manifest.state === 'recording' ? 'accent' : 'warning'"
  >
    {{ STATE_LABELS[manifest.state] }}
  </span>
  <span v-if="manifest.units.failed > 0" class="badge danger"
    >{{ formatCount(manifest.units.failed) }} failed</span
  >
</template>
