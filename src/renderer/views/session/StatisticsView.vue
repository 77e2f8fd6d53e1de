<script setup lang="ts">
import { ref, watch } from 'vue';
import type { Row } from '../../../shared/tables';
import DataTable from '../../components/DataTable.vue';
import NoteList from '../../components/NoteList.vue';
import SegmentedChoice from '../../components/SegmentedChoice.vue';
import { useTab, type ViewProps } from './view-props';

const TABS = [
  { value: 'functionStats', label: 'By function' },
  { value: 'fileStats', label: 'By file' },
  { value: 'statTotals', label: 'Total' },
] as const;

const OPEN_HINTS = {
  functionStats: undefined,
  fileStats: 'Click a file for its functions',
  statTotals: 'Click a counter to see it by file',
};

defineProps<ViewProps>();

const table = useTab(TABS);
const filter = ref('');
const counter = ref<string>();
// A filter on counters' names means nothing to files and functions, nor the other way round.
watch(
  () => table.value === 'statTotals',
  () => (filter.value = ''),
  { flush: 'sync' },
);

function open(row: Row): void {
  if (table.value === 'statTotals') {
    counter.value = String(row.name);
    table.value = 'fileStats';
  } else if (table.value === 'fileStats') {
    filter.value = String(row.file);
    table.value = 'functionStats';
  }
}
</script>

<template>
  <div>
    <div class="row">
      <SegmentedChoice v-model="table" label="Grouping" :options="TABS" />
      <span class="grow" />
      <input v-model="filter" type="search" placeholder="Filter" aria-label="Filter" />
    </div>
    <NoteList :notes="summary.manifest.notes" :topics="['counters']" />
    <DataTable
      :key="table"
      class="grow"
      label="Statistics"
      :query="{ session, table, filter, counter }"
      :empty-title="
        summary.manifest.state === 'recording'
          ? 'Counters follow the timed compiles'
          : 'No counters were collected'
      "
      :open-hint="OPEN_HINTS[table]"
      @open="open"
    />
  </div>
</template>
