<script setup lang="ts">
import { computed } from 'vue';
import { RULER_HEIGHT, type View, yOf } from './rows';

const LINE_HEIGHT = 14;

const props = defineProps<{ view: View }>();

/** A name stays in sight while its track scrolls by. One with no room is left out. */
const names = computed(() => {
  const { rows, height } = props.view;
  let free = -Infinity;
  return [...rows.tracks.values()].flatMap((track) => {
    const { id, name, rowHeight, holdsUnits } = track;
    const [first = 0, last = 0] = [0, track.rows].map(
      (depth) => yOf(props.view, track, depth) - RULER_HEIGHT,
    );
    const centred = first + (holdsUnits ? rowHeight - LINE_HEIGHT : Math.max(0, rowHeight - LINE_HEIGHT)) / 2;
    const y = holdsUnits ? centred : Math.max(centred, free, 0);
    if (last <= 0 || first >= height || (holdsUnits ? y < free - 4 : y + LINE_HEIGHT > last + 2)) return [];
    free = y + LINE_HEIGHT + 2;
    return { id, name, holdsUnits, y: Math.round(y) };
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
