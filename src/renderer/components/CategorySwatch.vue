<script setup lang="ts">
defineProps<{ category: string }>();
</script>

<template>
  <span class="swatch" :style="{ background: `var(--category-${category})` }" />
</template>
