<script setup lang="ts">
import { computed } from 'vue';
import { isBetter, isWorse } from '../../../../shared/comparison';
import type { Cell } from '../../../../shared/tables';

const props = defineProps<{ verdict?: Cell; reason?: Cell; metric?: Cell }>();

/** More calls inlined, say, is neither good nor bad. */
const isCost = computed(() => /^([^.]*$|(code|memory|iterations)\.)/.test(String(props.metric ?? '')));
</script>

<template>
  <span
    class="badge"
    :class="{ danger: isCost && isWorse(verdict), success: isCost && isBetter(verdict) }"
    :title="reason?.toString()"
    >{{ verdict ?? 'no verdict' }}</span
  >
</template>
