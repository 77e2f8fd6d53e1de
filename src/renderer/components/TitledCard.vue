<script setup lang="ts">
defineProps<{ title: string; hint?: string }>();
</script>

<template>
  <section class="card titled" :aria-label="title">
    <header class="row">
      <h2>{{ title }}</h2>
      <span class="muted clip grow">{{ hint }}</span>
      <slot name="actions" />
    </header>
    <slot />
  </section>
</template>

<style scoped>
.titled {
  display: flex;
  flex-direction: column;
  gap: 10px;
  padding: 13px 16px;
}
h2 {
  white-space: nowrap;
}
header .muted {
  font-size: 12px;
}
</style>
