<script setup lang="ts">
import { isBetter, isWorse } from '../../../../shared/comparison';
import type { Cell } from '../../../../shared/tables';

defineProps<{ verdict?: Cell; reason?: Cell }>();
</script>

<template>
  <span
    class="badge"
    :class="{ danger: isWorse(verdict), success: isBetter(verdict) }"
    :title="reason?.toString()"
    >{{ verdict ?? 'no verdict' }}</span
  >
</template>
