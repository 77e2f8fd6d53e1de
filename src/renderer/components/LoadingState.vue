<template>
  <p class="loading muted" aria-busy="true">Loading…</p>
</template>

<style scoped>
.loading {
  display: grid;
  place-content: center;
  height: 100%;
  min-height: 40px;
  /* Most answers come before this would be read, and it would only flicker. */
  animation: appear 0s 0.25s backwards;
}
@keyframes appear {
  from {
    visibility: hidden;
  }
}
</style>
