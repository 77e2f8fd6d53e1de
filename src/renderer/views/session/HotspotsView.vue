<script setup lang="ts">
import { computed, ref } from 'vue';
import { ITERATION_METRICS } from '../../../shared/iteration-metrics';
import { formatCount, plural } from '../../../shared/quantities';
import DataTable from '../../components/DataTable.vue';
import NoteList from '../../components/NoteList.vue';
import { useNavigation } from '../../stores/navigation';
import type { ViewProps } from './view-props';

const props = defineProps<ViewProps>();

const navigation = useNavigation();
const filter = ref('');
const notes = computed(() => {
  const { iterationMetrics, manifest } = props.summary;
  const meanings: Record<string, string> = ITERATION_METRICS;
  const metrics = iterationMetrics.map(({ metric, files }) => ({
    topic: 'iterations' as const,
    text: `${metric}, from ${formatCount(files)} of ${plural(manifest.units.ok, 'file')}. ${meanings[metric] ?? ''}`,
  }));
  return [...metrics, ...manifest.notes];
});
</script>

<template>
  <div>
    <div class="row">
      <h2 class="grow">Functions on which an analysis needed most rounds to converge</h2>
      <input v-model="filter" type="search" placeholder="Filter" aria-label="Filter" />
    </div>
    <NoteList :notes="notes" :topics="['iterations']" />
    <DataTable
      class="grow"
      label="Hotspots"
      :hidden="summary.iterationMetrics.length > 1 ? [] : ['metric']"
      :query="{ session, table: 'hotspots', filter }"
      :empty-title="
        summary.manifest.state === 'recording'
          ? 'Iteration counts follow the timed compiles'
          : 'No iteration counts were collected'
      "
      open-hint="Click a row for the flame of its file"
      @open="navigation.show({ view: 'flame', unit: Number($event.unit) })"
    />
  </div>
</template>
