<script setup lang="ts">
import { computed } from 'vue';
import { usesGcc } from '../../../shared/manifest';
import EChart from '../../charts/EChart.vue';
import { memoryChart } from '../../charts/memory-chart';
import DataTable from '../../components/DataTable.vue';
import EmptyState from '../../components/EmptyState.vue';
import NoteList from '../../components/NoteList.vue';
import SegmentedChoice from '../../components/SegmentedChoice.vue';
import TitledCard from '../../components/TitledCard.vue';
import UnitPicker from '../../components/UnitPicker.vue';
import { useAppearance } from '../../stores/appearance';
import { useNavigation } from '../../stores/navigation';
import { useRequest } from '../../use-request';
import { useChosenUnit, useTab, type ViewProps } from './view-props';

const TABS = [
  { value: 'peaks', label: 'Peak by file' },
  { value: 'heap', label: "gcc's heap by pass" },
] as const;

const props = defineProps<ViewProps>();

const appearance = useAppearance();
const navigation = useNavigation();
const table = useTab(TABS);
const unit = useChosenUnit(props.session);
const { data: series, error } = useRequest('memory', () => ({
  session: props.session,
  unit: navigation.unit,
}));
const chart = computed(() =>
  memoryChart(series.value ?? [], unit.value?.peakBytes ?? null, appearance.palette),
);
</script>

<template>
  <div>
    <div class="row">
      <UnitPicker :session="session" :chosen="unit" />
      <span class="grow" />
      <SegmentedChoice v-if="usesGcc(summary.manifest)" v-model="table" label="Table" :options="TABS" />
    </div>
    <NoteList :notes="summary.manifest.notes" :topics="['memory']" />
    <TitledCard
      class="plot"
      title="Memory over time"
      :hint="`${unit ? 'From the start of the compile' : 'All lanes, stacked'}; sampled every 10 ms`"
    >
      <EmptyState
        v-if="error || series?.length === 0"
        title="No samples"
        :text="error ?? 'Memory was not measured, or the compile ended before its first sample.'"
      />
      <EChart v-else class="grow" :option="chart" label="Memory over time" />
    </TitledCard>
    <DataTable
      :key="table"
      class="grow"
      label="Memory"
      :query="{ session, table }"
      empty-title="No memory was measured"
      :open-hint="table === 'peaks' ? 'Click a file to chart it' : undefined"
      @open="table === 'peaks' && (navigation.unit = Number($event.unit))"
    />
  </div>
</template>

<style scoped>
.plot {
  flex: none;
  height: 46%;
}
</style>
