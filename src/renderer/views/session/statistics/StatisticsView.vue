<script setup lang="ts">
import { X } from '@lucide/vue';
import { computed, shallowRef, watch } from 'vue';
import * as z from 'zod';
import { sortSchema } from '../../../../shared/api';
import { describeCounter, isCommonCounter, SPILLS_AND_FILLS } from '../../../../shared/counters';
import { isCoverageNote, usesC } from '../../../../shared/manifest';
import { type Column, quantityOf, type Row } from '../../../../shared/tables';
import DataTable from '../../../components/DataTable.vue';
import NoteList from '../../../components/NoteList.vue';
import SegmentedChoice from '../../../components/SegmentedChoice.vue';
import { useNavigation } from '../../../stores/navigation';
import { usePlaced } from '../../../use-placed';
import { useRequest } from '../../../use-request';
import DeepenBar from '../DeepenBar.vue';
import { coverageText, useTab, type ViewProps } from '../view-props';
import ColumnPicker from './ColumnPicker.vue';
import DistributionCard from './DistributionCard.vue';
import TotalsTable from './TotalsTable.vue';

const TABS = [
  { value: 'functionStats', label: 'By function', noun: 'function', hint: undefined },
  { value: 'fileStats', label: 'By file', noun: 'file', hint: 'Click a file for its functions' },
  { value: 'folderStats', label: 'By folder', noun: 'folder', hint: 'Click a folder for its files' },
  { value: 'statTotals', label: 'Total', noun: 'counter', hint: undefined },
] as const;

const DEFAULT_COLUMNS = [
  'code.instructions',
  'code.regs_saved',
  'code.frame_bytes',
  'code.spills',
  'code.fills',
  SPILLS_AND_FILLS,
  'opt.inlined',
];
const isFromRustc = (name: string): boolean => !('lacks' in (describeCounter(name).methods.rustc ?? {}));

const props = defineProps<ViewProps>();

const picked = usePlaced('counters', z.array(z.string()).nullable(), null);
const navigation = useNavigation();
const { data: counters } = useRequest('counters', () => ({ session: props.session }));
/** An import has whichever counters its files gave, so it opens on those. */
const imported = computed(() =>
  props.summary.manifest.imported ? counters.value?.filter(({ origins }) => origins.length > 0) : undefined,
);
const addressed = useTab(TABS);
const table = computed({
  get: () =>
    navigation.place.tab === '' &&
    imported.value?.every(({ name, byFunction }) => !byFunction || !isCommonCounter(name))
      ? 'statTotals'
      : addressed.value,
  set: (tab) => (addressed.value = tab),
});
const tab = computed(() => TABS.find(({ value }) => value === table.value) ?? TABS[0]);
const filter = usePlaced('counter filter', z.string(), '');
/** The file or folder that a click has narrowed the next finer table to. */
const within = usePlaced(
  'within',
  z
    .object({ table: z.string(), label: z.string(), unit: z.int().optional(), folder: z.string().optional() })
    .nullable(),
  null,
);
const narrowed = computed(() => (within.value?.table === table.value ? within.value : null));
const firstSort = usePlaced('counter sort', sortSchema.optional(), undefined);
const sortedColumn = shallowRef<Column>();

const offered = computed(() =>
  (counters.value ?? []).filter(({ byFunction }) => byFunction || table.value !== 'functionStats'),
);
const defaultColumns = computed(
  () =>
    imported.value
      ?.filter((counter) => offered.value.includes(counter))
      .filter(({ name }, _, all) => isCommonCounter(name) || !isCommonCounter(all[0]!.name))
      .slice(0, DEFAULT_COLUMNS.length)
      .map(({ name }) => name) ??
    DEFAULT_COLUMNS.filter((name) => usesC(props.summary.manifest) || isFromRustc(name)),
);
const chosen = computed({
  get: () => picked.value ?? defaultColumns.value,
  set: (names) => (picked.value = names),
});
const query = computed(() => ({
  session: props.session,
  table: table.value,
  filter: filter.value,
  counters: chosen.value,
  unit: narrowed.value?.unit,
  folder: narrowed.value?.folder,
}));
const shownColumn = computed(() =>
  chosen.value.includes(sortedColumn.value?.key ?? '') ? sortedColumn.value : undefined,
);

const manifest = computed(() => props.summary.manifest);
const notes = computed(() => manifest.value.notes.filter((note) => !isCoverageNote(note)));
const coverage = computed(() => ({
  counters: coverageText(props.summary, 'counters'),
  deep: coverageText(props.summary, 'statistics') ?? coverageText(props.summary, 'ir'),
}));
const isReplayed = computed(() => counters.value?.some(({ origins }) => origins.includes('replayed')));

// A filter on counters' names means nothing to files and functions, nor the other way round.
watch(
  () => table.value === 'statTotals',
  () => (filter.value = ''),
  { flush: 'sync' },
);

/** The next table opens sorted as this one was. */
function keepSort(column: Column | undefined): void {
  sortedColumn.value = column;
  if (column && quantityOf(column)) firstSort.value = { key: column.key, descending: true };
}

function openCounter(name: string): void {
  if (!chosen.value.includes(name)) chosen.value = [name, ...chosen.value];
  firstSort.value = { key: name, descending: true };
  within.value = null;
  table.value = 'fileStats';
}

function openRow(row: Row): void {
  if (table.value === 'functionStats') return;
  within.value =
    table.value === 'folderStats'
      ? { table: 'fileStats', label: String(row.folder), folder: String(row.folder) }
      : { table: 'functionStats', label: String(row.file), unit: Number(row.unit) };
  filter.value = '';
  table.value = table.value === 'folderStats' ? 'fileStats' : 'functionStats';
}
</script>

<template>
  <div class="statistics">
    <div class="row">
      <SegmentedChoice v-model="table" label="Grouping" :options="TABS" />
      <button v-if="narrowed" class="button within" title="Show all again" @click="within = null">
        <span class="mono clip">{{ narrowed.label }}</span> <X />
      </button>
      <span class="grow" />
      <input v-model="filter" type="search" placeholder="Filter" aria-label="Filter" />
      <ColumnPicker
        v-if="table !== 'statTotals'"
        v-model="chosen"
        :counters="offered"
        :manifest="manifest"
        @reset="picked = null"
      />
    </div>
    <DeepenBar
      v-if="coverage.counters || coverage.deep"
      :session="session"
      :action="manifest.imported ? null : 'Deepen…'"
    >
      <template v-if="coverage.counters">Counters were collected for {{ coverage.counters }}.</template>
      <template v-else
        >The deep level's counters cover {{ coverage.deep }}. They include
        {{ usesC(manifest) ? 'selects, removed checks and' : '' }} LLVM's statistics.</template
      >
    </DeepenBar>
    <NoteList
      :notes="
        isReplayed
          ? [
              {
                topic: 'counters',
                text: 'Replayed counters come from the embedded LLVM, in which NewGVN stood in for GVN.',
              },
              ...notes,
            ]
          : notes
      "
      :topics="['counters']"
    />
    <TotalsTable
      v-if="table === 'statTotals'"
      class="grow"
      :session="session"
      :manifest="manifest"
      :counters="counters ?? []"
      :filter="filter"
      @open="openCounter"
    />
    <template v-else>
      <DistributionCard
        v-if="shownColumn && table !== 'folderStats'"
        class="distribution"
        :query="query"
        :column="shownColumn"
        :noun="tab.noun"
      />
      <DataTable
        :key="table"
        class="grow"
        label="Statistics"
        :query="{ ...query, sort: firstSort }"
        :hidden="['source']"
        :empty-title="
          manifest.state === 'recording'
            ? 'Counters follow the timed compiles'
            : 'None of these counters was collected'
        "
        :open-hint="tab.hint"
        @open="openRow"
        @sorted="keepSort"
      />
    </template>
  </div>
</template>

<style scoped>
.statistics {
  gap: 10px;
}
.within {
  flex: 0 1 auto;
  min-width: 0;
}
@container view (height < 440px) {
  .distribution {
    display: none;
  }
}
.statistics > .row {
  flex-wrap: wrap;
}
</style>
