<script setup lang="ts">
import { computed } from 'vue';
import { RULER_HEIGHT, type View } from './rows';

const LINE_HEIGHT = 14;

const props = defineProps<{ view: View }>();

/** A name stays in sight while its track scrolls by. One with no room is left out. */
const names = computed(() => {
  const { rows, scrollTop, height } = props.view;
  let free = -Infinity;
  return [...rows.tracks.values()].flatMap(({ id, name, top, rows: count, rowHeight, holdsUnits }) => {
    const [first, last] = [top - scrollTop, top + count * rowHeight - scrollTop];
    const y =
      Math.min(Math.max(0, first), last - LINE_HEIGHT) +
      (first >= 0 ? Math.max(0, (rowHeight - LINE_HEIGHT) / 2) : 0);
    const at = holdsUnits ? first + (rowHeight - LINE_HEIGHT) / 2 : y;
    if (last <= 0 || first >= height || at < free || (!holdsUnits && last - first < LINE_HEIGHT)) return [];
    free = at + LINE_HEIGHT - 2;
    return { id, name, holdsUnits, y: Math.round(at) };
  });
});
</script>

<template>
  <ul aria-label="Tracks" :style="{ marginTop: `${RULER_HEIGHT}px` }">
    <li
      v-for="{ id, name, holdsUnits, y } in names"
      :key="id"
      class="clip"
      :class="{ muted: !holdsUnits }"
      :title="name"
      :style="{ top: `${y}px` }"
    >
      {{ name }}
    </li>
  </ul>
</template>

<style scoped>
ul {
  position: relative;
  overflow: hidden;
  font-size: 11px;
  font-weight: 600;
  line-height: 14px;
}
li {
  position: absolute;
  inset-inline: 2px 6px;
}
.muted {
  padding-left: 6px;
  font-weight: 500;
}
</style>
