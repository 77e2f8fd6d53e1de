<script setup lang="ts">
import { ArrowDown, ArrowUp, Copy } from '@lucide/vue';
import { computed, useTemplateRef, watch } from 'vue';
import { sortSchema } from '../../shared/api';
import { plural, shorten } from '../../shared/quantities';
import { isSelected, selectionOf } from '../../shared/selection';
import { startsWithPath } from '../../shared/step-names';
import {
  type Column,
  formatCell,
  partialCoverage,
  quantityOf,
  type Row,
  type Sort,
} from '../../shared/tables';
import { isScoped } from '../names';
import { useOnScreen } from '../on-screen';
import { useFunctionMenu } from '../stores/function-menu';
import { useNavigation } from '../stores/navigation';
import { useNotices } from '../stores/notices';
import { handleKey } from '../use-keys';
import { usePlaced } from '../use-placed';
import { call } from '../workbench';
import CategorySwatch from './CategorySwatch.vue';
import EmptyState from './EmptyState.vue';
import FunctionName from './FunctionName.vue';
import LoadingState from './LoadingState.vue';
import { cellHint, columnHint, columnWidths, PATH_KEYS } from './table-cells';
import { useRowCursor } from './use-row-cursor';
import { type SessionQuery, useTablePages } from './use-table-pages';
import { useVisibleRows } from './use-visible-rows';

const ROW_HEIGHT = 30;

const props = defineProps<{
  query: SessionQuery;
  label: string;
  emptyTitle: string;
  emptyText?: string;
  /** What a click on a row does, beyond selecting what it is about. */
  openHint?: string;
  /** The keys of columns that the view explains elsewhere. */
  hidden?: readonly string[];
  /** For a view that marks a row of its own choosing, in place of the selection's. */
  isMarked?: (row: Row) => boolean;
  /** Leaves out the footer, where there is little room. */
  isCompact?: boolean;
}>();
const emit = defineEmits<{ open: [row: Row]; sorted: [column: Column | undefined] }>();
defineSlots<Record<string, (props: { row: Row }) => unknown>>();

const navigation = useNavigation();
const notices = useNotices();
const functionMenu = useFunctionMenu();

const sort = usePlaced<Sort | undefined>(
  () => `sort ${props.label} ${props.query.table}`,
  sortSchema,
  props.query.sort,
);
const sortedQuery = (): SessionQuery => ({ ...props.query, sort: sort.value });
const { first, isStale, error, rowAt, load } = useTablePages(sortedQuery);
const columns = computed(() => first.value?.columns.filter(({ key }) => !props.hidden?.includes(key)) ?? []);

const scroller = useTemplateRef('scroller');
useOnScreen(scroller, () => ({
  title: props.label,
  query: sortedQuery(),
  hidden: [...(props.hidden ?? [])],
}));
const { size, height, rows, reveal } = useVisibleRows(scroller, () => first.value?.rowCount ?? 0, ROW_HEIGHT);
const visible = computed(() => rows.value.map((place) => ({ ...place, row: rowAt(place.index) })));
watch([visible, first], () => load(visible.value.map(({ index }) => index)));
const { cursor, keys } = useRowCursor({ query: sortedQuery, first, rowAt, reveal });
watch([sort, () => props.query.filter], () => {
  cursor.value = 0;
  scroller.value?.scrollTo({ top: 0 });
});

function open(index: number): void {
  const row = rowAt(index);
  if (!row || isStale.value) return;
  cursor.value = index;
  const selection = selectionOf(row);
  if (selection) navigation.select(selection);
  emit('open', row);
}

const marked = (row?: Row): boolean =>
  row !== undefined && (props.isMarked?.(row) ?? isSelected(row, navigation.selected));
const onKey = (event: KeyboardEvent): void =>
  handleKey(event, [...keys, [['Enter', ' '], () => open(cursor.value)]]);

const sumText = computed(() => {
  const { sum, columns: all = [] } = first.value ?? {};
  const column = all.find(({ key }) => key === sum?.key);
  return column ? ` · ${column.label} ${formatCell(sum?.value, column)} in all` : '';
});

watch(first, (page) =>
  emit(
    'sorted',
    page?.columns.find(({ key }) => key === page.sort.key),
  ),
);

// A column that was just added, or else the sorted one, comes into view, also as the table gets narrower.
watch(
  () => [columns.value.map(({ key }) => key), first.value?.sort.key, size.width] as const,
  ([keys, sorted, width], [before, wasSorted, wasWide]) => {
    const added = before.length > 0 ? keys.find((key) => !before.includes(key)) : undefined;
    const heading =
      scroller.value?.querySelectorAll<HTMLElement>('[role=columnheader]')[
        keys.indexOf(added ?? sorted ?? '')
      ];
    if (!heading || !scroller.value || (!added && sorted === wasSorted && width === wasWide)) return;
    const beyond = heading.offsetLeft + heading.offsetWidth - scroller.value.clientWidth;
    if (beyond > scroller.value.scrollLeft) scroller.value.scrollLeft = beyond;
  },
  { flush: 'post' },
);

async function copy(): Promise<void> {
  const { text, rowCount, isWhole } = await call('copyTable', {
    ...sortedQuery(),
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
  <div class="table card" :class="{ compact: isCompact }" :aria-busy="isStale && first !== null">
    <EmptyState v-if="error" title="The table cannot be shown" :text="error" />
    <LoadingState v-else-if="!first" />
    <EmptyState
      v-else-if="first.rowCount === 0"
      :title="query.filter ? 'Nothing matches the filter' : emptyTitle"
      :text="query.filter ? undefined : emptyText"
    />
    <div
      v-show="!error && first?.rowCount"
      ref="scroller"
      class="scroller grow"
      role="table"
      :aria-label="label"
      :aria-rowcount="(first?.rowCount ?? 0) + 1"
      tabindex="0"
      @keydown.self="onKey"
      @contextmenu.self="functionMenu.open($event, rowAt(cursor))"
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
      <div class="body" role="rowgroup" :style="{ height: `${height}px` }">
        <div
          v-for="{ index, start, row } in visible"
          :key="index"
          class="line"
          :class="{ openable: row && (openHint || selectionOf(row)), cursor: index === cursor }"
          :aria-current="marked(row) || undefined"
          role="row"
          :aria-rowindex="index + 2"
          :style="{ ...grid, transform: `translateY(${start}px)` }"
          @click="open(index)"
          @contextmenu="functionMenu.open($event, row)"
        >
          <template v-if="row">
            <div
              v-for="column in columns"
              :key="column.key"
              role="cell"
              class="clip"
              :class="{
                mono: column.kind === 'code',
                path: PATH_KEYS.includes(column.key) && startsWithPath(String(row[column.key])),
                'numeric number': quantityOf(column),
                muted: row[column.key] === null,
                failed: row[column.key] === 'failed' && column.key === 'status',
              }"
              :style="barOf(row, column)"
              :title="cellHint(row, column)"
            >
              <CategorySwatch v-if="column.key === 'name' && row.category" :category="String(row.category)" />
              <slot :name="column.key" :row="row">
                <span v-if="partialCoverage(row, column)" class="partial"
                  >{{ row[column.coverageKey!] }}/{{ row.files }}</span
                >
                <FunctionName
                  v-if="isScoped(query.table, column.key) && row[column.key]"
                  :name="String(row[column.key])"
                />
                <bdi v-else>{{ shorten(formatCell(row[column.key], column), 300) }}</bdi></slot
              >
            </div>
          </template>
        </div>
      </div>
    </div>
    <footer v-if="!isCompact" class="row muted">
      <span class="grow count">{{ first ? plural(first.rowCount, 'row') + sumText : '' }}</span>
      <span class="clip">{{ openHint }}</span>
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
.compact .head button {
  height: 28px;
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
.body .line[aria-current] {
  background: var(--accent-soft);
}
.body .line[aria-current] > :first-child {
  box-shadow: inset 3px 0 var(--accent);
}
.scroller:focus-visible {
  outline: none;
}
.scroller:focus-visible .cursor::after {
  position: absolute;
  inset: 0;
  border: 2px solid var(--accent);
  content: '';
}
.count {
  min-width: max-content;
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
  margin-right: 7px;
}
footer {
  padding: 6px 12px;
  border-top: 1px solid var(--border);
  font-size: 12px;
}
</style>
