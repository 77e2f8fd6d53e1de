<script setup lang="ts">
import type { SqlAnswer } from '../../../../shared/results';

defineProps<{ answer: SqlAnswer }>();
</script>

<template>
  <div class="scroller" tabindex="0" role="region" aria-label="Result">
    <table class="mono">
      <thead>
        <tr>
          <th
            v-for="(name, at) in answer.columns"
            :key="name"
            :class="{ numeric: answer.rows.some((row) => typeof row[at] === 'number') }"
          >
            {{ name }}
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(row, index) in answer.rows" :key="index">
          <td
            v-for="(cell, at) in row"
            :key="at"
            class="clip"
            :class="{ numeric: typeof cell === 'number', muted: cell === null }"
            :title="typeof cell === 'string' ? cell : undefined"
          >
            {{ cell ?? 'NULL' }}
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.scroller {
  overflow: auto;
}
table {
  min-width: 100%;
  border-spacing: 0;
}
th,
td {
  max-width: 29vw;
  padding: 4px 12px;
  border-bottom: 1px solid var(--border);
  text-align: left;
}
th {
  position: sticky;
  top: 0;
  padding-block: 7px;
  background: var(--surface);
}
.numeric {
  text-align: right;
}
tbody tr:hover {
  background: var(--sunken);
}
</style>
