<script setup lang="ts">
import { computed } from 'vue';
import { toneOf } from '../../../../shared/comparison';
import type { Cell } from '../../../../shared/tables';

const props = defineProps<{ verdict?: Cell; reason?: Cell; metric?: Cell }>();

const tone = computed(() => toneOf(props.verdict, props.metric));
</script>

<template>
  <span
    class="badge"
    :class="{ danger: tone === 'worse', success: tone === 'better' }"
    :title="reason?.toString()"
    >{{ verdict ?? 'no verdict' }}</span
  >
</template>
