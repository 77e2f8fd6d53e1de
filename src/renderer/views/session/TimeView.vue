<script setup lang="ts">
import { computed, ref, watch } from 'vue';
import type { Row } from '../../../shared/tables';
import DataTable from '../../components/DataTable.vue';
import NoteList from '../../components/NoteList.vue';
import SegmentedChoice from '../../components/SegmentedChoice.vue';
import UnitPicker from '../../components/UnitPicker.vue';
import { useNavigation } from '../../stores/navigation';
import { useChosenUnit, useTab, type ViewProps } from './view-props';

const TABS = [
  { value: 'files', label: 'Files' },
  { value: 'passes', label: 'Passes' },
  { value: 'frontend', label: 'Front end' },
  { value: 'functions', label: 'Functions' },
  { value: 'timers', label: 'All timers' },
  { value: 'holdUps', label: 'Hold-ups' },
] as const;

const RANKINGS = [
  { value: 'flat', label: 'Flat' },
  { value: 'cumulative', label: 'Cumulative' },
] as const;

const props = defineProps<ViewProps>();

const navigation = useNavigation();
const table = useTab(TABS);
const filter = ref('');
const hasFiles = computed(() => ['files', 'functions', 'holdUps'].includes(table.value));

const unit = useChosenUnit(props.session);
const thread = ref<number | undefined>();
const ranking = ref<(typeof RANKINGS)[number]['value']>('flat');
watch(
  () => navigation.unit,
  () => (thread.value = undefined),
);
const narrowing = computed(() =>
  table.value === 'timers'
    ? {
        unit: navigation.unit ?? undefined,
        thread: thread.value,
        isCumulative: ranking.value === 'cumulative',
      }
    : {},
);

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
    <div v-if="table === 'timers'" class="row">
      <UnitPicker :session="session" :chosen="unit" />
      <select v-if="unit?.threads.length" v-model="thread" aria-label="Thread">
        <option :value="undefined">All {{ unit.threads.length }} threads, merged</option>
        <option v-for="one in unit.threads" :key="one.thread" :value="one.thread">{{ one.name }}</option>
      </select>
      <SegmentedChoice v-model="ranking" label="Rank by" :options="RANKINGS" />
    </div>
    <NoteList :notes="summary.manifest.notes" :topics="[table === 'functions' ? 'functions' : 'timers']" />
    <DataTable
      :key="`${table} ${ranking}`"
      class="grow"
      label="Time"
      :query="{ session, table, filter, ...narrowing }"
      :empty-title="
        table === 'holdUps' ? 'No lane sat idle while another worked' : 'Nothing of this kind was timed'
      "
      :open-hint="hasFiles ? 'Click a row for the flame of its file' : undefined"
      @open="open"
    />
  </div>
</template>
