<script setup lang="ts">
import { CATEGORY_LABELS, FRAME_CATEGORIES, type FrameCategory } from '../../shared/vocabulary';
import CategorySwatch from './CategorySwatch.vue';

/** Only the categories that are drawn are listed. */
defineProps<{ of: readonly { category: FrameCategory }[] }>();
</script>

<template>
  <ul class="legend" aria-label="Legend">
    <li
      v-for="category in FRAME_CATEGORIES.filter((one) => of.some((item) => item.category === one))"
      :key="category"
    >
      <CategorySwatch :category="category" /> {{ CATEGORY_LABELS[category] }}
    </li>
  </ul>
</template>
