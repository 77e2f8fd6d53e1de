<script setup lang="ts">
import { ArrowDown, ArrowUp, Copy } from '@lucide/vue';
import { computed, ref, useTemplateRef, watch } from 'vue';
import { plural, shorten } from '../../shared/quantities';
import {
  type Column,
  formatCell,
  partialCoverage,
  quantityOf,
  type Row,
  type Sort,
} from '../../shared/tables';
import { useFunctionMenu } from '../stores/function-menu';
import { useNotices } from '../stores/notices';
import { call } from '../workbench';
import EmptyState from './EmptyState.vue';
import FunctionName from './FunctionName.vue';
import { cellHint, columnHint, columnWidths } from './table-cells';
import { type SessionQuery, useTablePages } from './use-table-pages';
import { useVisibleRows } from './use-visible-rows';

const ROW_HEIGHT = 30;

const props = defineProps<{
  query: SessionQuery;
  label: string;
  emptyTitle: string;
  /** What a click on a row does. Without it, rows are not clickable. */
  openHint?: string;
  /** The keys of columns that the view explains elsewhere. */
  hidden?: readonly string[];
  isSelected?: (row: Row) => boolean;
}>();
const emit = defineEmits<{ open: [row: Row]; sorted: [column: Column | undefined] }>();
defineSlots<Record<string, (props: { row: Row }) => unknown>>();

const notices = useNotices();
const functionMenu = useFunctionMenu();

const sort = ref<Sort | undefined>(props.query.sort);
const { first, error, rowAt, load } = useTablePages(() => ({ ...props.query, sort: sort.value }));
const columns = computed(() => first.value?.columns.filter(({ key }) => !props.hidden?.includes(key)) ?? []);

const scroller = useTemplateRef('scroller');
const { height, rows } = useVisibleRows(scroller, () => first.value?.rowCount ?? 0, ROW_HEIGHT);
const visible = computed(() => rows.value.map((place) => ({ ...place, row: rowAt(place.index) })));
watch([visible, first], () => load(visible.value.map(({ index }) => index)));
watch([sort, () => props.query.filter], () => scroller.value?.scrollTo({ top: 0 }));

watch(first, (page) =>
  emit(
    'sorted',
    page?.columns.find(({ key }) => key === page.sort.key),
  ),
);

async function copy(): Promise<void> {
  const { text, rowCount, isWhole } = await call('copyTable', {
    ...props.query,
    sort: sort.value,
    hidden: [...(props.hidden ?? [])],
  });
  await navigator.clipboard.writeText(text);
  notices.show(
    'success',
    isWhole
      ? `Copied ${plural(rowCount, 'row')}`
      : `Copied the first ${plural(rowCount, 'row')}. Export has them all.`,
  );
}

const grid = computed(() => ({ gridTemplateColumns: columnWidths(columns.value) }));

function sortBy(column: Column): void {
  const current = first.value?.sort;
  sort.value = {
    key: column.key,
    descending: current?.key === column.key ? !current.descending : quantityOf(column) !== null,
  };
}

const directionOf = ({ key }: Column): 'ascending' | 'descending' | undefined =>
  first.value?.sort.key !== key ? undefined : first.value.sort.descending ? 'descending' : 'ascending';

/** A column sorted largest first gets bars, as its first row gives their scale. */
function barOf(row: Row, column: Column): Record<string, string> | undefined {
  const [value, largest] = [row[column.key], first.value?.rows[0]?.[column.key]];
  if (
    directionOf(column) !== 'descending' ||
    typeof value !== 'number' ||
    typeof largest !== 'number' ||
    largest <= 0
  )
    return;
  return { '--bar': `${(value / largest) * 100}%` };
}
</script>

<template>
  <div class="table card">
    <EmptyState v-if="error" title="The table cannot be shown" :text="error" />
    <div
      v-show="!error"
      ref="scroller"
      class="scroller grow"
      role="table"
      :aria-label="label"
      :aria-rowcount="(first?.rowCount ?? 0) + 1"
    >
      <div class="head line" role="row" :style="grid">
        <div v-for="column in columns" :key="column.key" role="columnheader" :aria-sort="directionOf(column)">
          <button
            :class="{ numeric: quantityOf(column) }"
            :title="columnHint(column)"
            @click="sortBy(column)"
          >
            <span class="clip">{{ column.label }}</span>
            <component :is="first?.sort.descending ? ArrowDown : ArrowUp" v-if="directionOf(column)" />
          </button>
        </div>
      </div>
      <EmptyState
        v-if="first?.rowCount === 0"
        class="none"
        :title="query.filter ? 'Nothing matches the filter' : emptyTitle"
      />
      <div class="body" role="rowgroup" :style="{ height: `${height}px` }">
        <div
          v-for="{ index, start, row } in visible"
          :key="index"
          class="line"
          :class="{ openable: openHint, selected: row && isSelected?.(row) }"
          role="row"
          :aria-rowindex="index + 2"
          :tabindex="openHint ? 0 : undefined"
          :style="{ ...grid, transform: `translateY(${start}px)` }"
          @click="row && emit('open', row)"
          @contextmenu="functionMenu.open($event, row)"
          @keydown.enter="row && emit('open', row)"
        >
          <template v-if="row">
            <div
              v-for="column in columns"
              :key="column.key"
              role="cell"
              class="clip"
              :class="{
                mono: column.kind === 'code',
                path: column.key === 'file' || column.key === 'source',
                'numeric number': quantityOf(column),
                muted: row[column.key] === null,
                failed: row[column.key] === 'failed' && column.key === 'status',
              }"
              :style="barOf(row, column)"
              :title="cellHint(row, column)"
            >
              <span
                v-if="column.key === 'kind'"
                class="swatch"
                :style="{ background: `var(--category-${row.category})` }"
              />
              <slot :name="column.key" :row="row">
                <span v-if="partialCoverage(row, column)" class="partial"
                  >{{ row[column.coverageKey!] }}/{{ row.files }}</span
                >
                <FunctionName v-if="column.key === 'function' && row.function" :name="String(row.function)" />
                <bdi v-else>{{ shorten(formatCell(row[column.key], column), 300) }}</bdi></slot
              >
            </div>
          </template>
        </div>
      </div>
    </div>
    <footer class="row muted">
      <span class="grow">{{ first ? plural(first.rowCount, 'row') : 'Loading…' }}</span>
      <span>{{ openHint }}</span>
      <button
        class="link row copy"
        title="Copy these rows, for a spreadsheet"
        :disabled="!first?.rowCount"
        @click="copy"
      >
        <Copy /> Copy
      </button>
    </footer>
  </div>
</template>

<style scoped>
.table {
  display: flex;
  flex-direction: column;
  overflow: hidden;
}
.scroller {
  overflow: auto;
}
.line {
  display: grid;
  width: 100%;
  min-width: min-content;
  background: var(--surface);
}
.head {
  position: sticky;
  top: 0;
  z-index: 1;
  border-bottom: 1px solid var(--border);
  background: var(--surface);
}
.head button {
  display: flex;
  gap: 3px;
  align-items: center;
  width: 100%;
  height: 36px;
  padding: 0 12px;
  color: var(--muted);
  font-size: 12px;
  font-weight: 600;
}
.head button.numeric {
  flex-direction: row-reverse;
  padding-left: 4px;
}
.head button:hover,
.head [aria-sort] button {
  color: var(--text);
}
.head svg {
  width: 13px;
}
.body {
  position: relative;
  overflow-y: clip;
}
.body .line {
  position: absolute;
  /* In a very long table every row moves on every scroll, which must not repaint it. */
  will-change: transform;
  height: 30px;
  line-height: 29px;
  border-bottom: 1px solid color-mix(in srgb, var(--border) 55%, transparent);
}
.body .line:hover {
  background: var(--sunken);
}
.body .line.selected {
  background: var(--accent-soft);
}
/* The name stays in view while a wide table scrolls. */
.line > :first-child {
  position: sticky;
  left: 0;
  background-color: inherit;
}
.partial {
  margin-right: 6px;
  color: var(--warning);
  font-size: 11px;
}
.copy {
  gap: 5px;
  margin-left: 8px;
}
.copy svg {
  width: 13px;
}
.openable {
  cursor: pointer;
}
[role='cell'] {
  padding: 0 12px;
}
[role='cell'].numeric {
  text-align: right;
  background: linear-gradient(var(--accent-soft) 0 0) right center / var(--bar, 0) 22px no-repeat;
}
.failed {
  color: var(--danger);
}
.swatch {
  margin-right: 4px;
}
.none {
  height: 70%;
}
footer {
  padding: 6px 12px;
  border-top: 1px solid var(--border);
  font-size: 12px;
}
</style>
