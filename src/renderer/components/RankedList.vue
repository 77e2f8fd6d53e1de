<script setup lang="ts">
import { computed } from 'vue';
import { shorten } from '../../shared/quantities';
import { isSelected } from '../../shared/selection';
import { startsWithPath } from '../../shared/step-names';
import { formatCell, type Row, type TableId } from '../../shared/tables';
import { fileName } from '../../shared/unit-names';
import { isScoped } from '../names';
import { useFunctionMenu } from '../stores/function-menu';
import { useNavigation } from '../stores/navigation';
import { useRequest } from '../use-request';
import EmptyState from './EmptyState.vue';
import FunctionName from './FunctionName.vue';
import LoadingState from './LoadingState.vue';
import TitledCard from './TitledCard.vue';

const ROWS = 7;

const props = defineProps<{
  title: string;
  hint?: string;
  session: string;
  table: TableId;
  withOnPath?: boolean;
  nameKey: string;
  valueKey: string;
  /** Why the list may be empty. */
  absence?: string;
  emptyTitle?: string;
  rows?: number;
  /** Colours the bars of rows that have no category. */
  category?: string;
}>();
const emit = defineEmits<{ open: [row: Row]; more: [] }>();

const functionMenu = useFunctionMenu();
const navigation = useNavigation();
const { data: page, error } = useRequest('table', () => ({
  session: props.session,
  table: props.table,
  withOnPath: props.withOnPath,
  sort: { key: props.valueKey, descending: true },
  offset: 0,
  limit: props.rows ?? ROWS,
}));

const items = computed(() => {
  const column = page.value?.columns.find(({ key }) => key === props.valueKey);
  const rows = page.value?.rows.filter((row) => row[props.valueKey] !== null) ?? [];
  const largest = Number(rows[0]?.[props.valueKey]) || 1;
  return rows.map((row) => ({
    row,
    name: shorten(String(row[props.nameKey]), 500),
    // Every program has a `main`.
    place:
      props.nameKey === 'function' && rows.some((other) => other !== row && other.function === row.function)
        ? fileName(String(row.file))
        : undefined,
    value: column ? formatCell(row[props.valueKey], column) : '',
    bar: {
      width: `${(Number(row[props.valueKey]) / largest) * 100}%`,
      // A pass has the colour of its phase, as in the legend above it.
      background: row.phase
        ? `var(--phase-${row.phase})`
        : `var(--category-${row.category ?? props.category ?? props.nameKey})`,
    },
  }));
});
</script>

<template>
  <TitledCard :title="title" :hint="hint">
    <template #actions>
      <button v-if="items.length > 0" class="link" :aria-label="`${title}: see all`" @click="emit('more')">
        See all
      </button>
    </template>
    <EmptyState
      v-if="error || (page && items.length === 0)"
      :title="error ? 'The list cannot be shown' : (emptyTitle ?? 'Not measured')"
      :text="error ?? absence"
    />
    <LoadingState v-else-if="!page" />
    <ol v-else>
      <li v-for="({ row, name, place, value, bar }, index) in items" :key="index">
        <button
          :title="name"
          :aria-current="isSelected(row, navigation.selected) || undefined"
          @click="emit('open', row)"
          @contextmenu="functionMenu.open($event, row)"
        >
          <span class="mono clip" :class="{ path: nameKey === 'file' && startsWithPath(name) }"
            ><FunctionName v-if="isScoped(table, nameKey)" :name="name" /><bdi v-else>{{ name }}</bdi
            ><bdi v-if="place" class="muted"> in {{ place }}</bdi></span
          >
          <span class="number">{{ value }}</span>
          <span class="track"><span class="bar" :style="bar" /></span>
        </button>
      </li>
    </ol>
  </TitledCard>
</template>

<style scoped>
ol {
  margin: -2px -8px 0;
}
li button {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  gap: 2px 12px;
  align-items: baseline;
  width: 100%;
  padding: 3px 8px 5px;
  border-radius: 6px;
}
li button:hover {
  background: var(--sunken);
}
li button[aria-current] {
  background: var(--accent-soft);
}
.track {
  grid-column: 1 / -1;
  height: 3px;
  border-radius: 2px;
  background: var(--sunken);
}
.bar {
  display: block;
  height: 100%;
  border-radius: 2px;
}
</style>
