<script setup lang="ts">
import { computed, ref } from 'vue';
import type { Row } from '../../../shared/tables';
import DataTable from '../../components/DataTable.vue';
import NoteList from '../../components/NoteList.vue';
import SegmentedChoice from '../../components/SegmentedChoice.vue';
import { useNavigation } from '../../stores/navigation';
import { useTab, type ViewProps } from './view-props';

const TABS = [
  { value: 'files', label: 'Files' },
  { value: 'passes', label: 'Passes' },
  { value: 'frontend', label: 'Front end' },
  { value: 'functions', label: 'Functions' },
] as const;

defineProps<ViewProps>();

const navigation = useNavigation();
const table = useTab(TABS);
const filter = ref('');
const hasFiles = computed(() => table.value === 'files' || table.value === 'functions');

function open({ unit }: Row): void {
  if (hasFiles.value) navigation.show({ view: 'flame', unit: Number(unit) });
}
</script>

<template>
  <div>
    <div class="row">
      <SegmentedChoice v-model="table" label="Table" :options="TABS" />
      <span class="grow" />
      <input v-model="filter" type="search" placeholder="Filter" aria-label="Filter" />
    </div>
    <NoteList :notes="summary.manifest.notes" :topics="[table === 'functions' ? 'functions' : 'timers']" />
    <DataTable
      :key="table"
      class="grow"
      label="Time"
      :query="{ session, table, filter }"
      empty-title="Nothing of this kind was timed"
      :open-hint="hasFiles ? 'Click a row for the flame of its file' : undefined"
      @open="open"
    />
  </div>
</template>
