<script setup lang="ts">
import { computed, ref } from 'vue';
import { CATEGORIES, CATEGORY_LABELS } from '../../../shared/vocabulary';
import EmptyState from '../../components/EmptyState.vue';
import NoteList from '../../components/NoteList.vue';
import SegmentedChoice from '../../components/SegmentedChoice.vue';
import UnitPicker from '../../components/UnitPicker.vue';
import FlameChart from '../../flame/FlameChart.vue';
import { useNavigation } from '../../stores/navigation';
import { peakText, useChosenUnit, useTab, type ViewProps } from './view-props';

const LAYOUTS = [
  { value: 'timeline', label: 'Time order' },
  { value: 'merged', label: 'Merged' },
] as const;

const props = defineProps<ViewProps>();

const navigation = useNavigation();
const search = ref('');
const tab = useTab(LAYOUTS);
const unit = useChosenUnit(props.session);

const noTimeline = computed(() => {
  if (!unit.value) return 'Choose a file to see it in time order';
  return unit.value.hasTimeline ? undefined : 'This unit has no timeline';
});
const layouts = computed(() => [{ ...LAYOUTS[0], unavailable: noTimeline.value }, LAYOUTS[1]]);
const source = computed(() => ({
  session: props.session,
  unit: navigation.unit,
  layout: noTimeline.value ? LAYOUTS[1].value : tab.value,
}));
</script>

<template>
  <div>
    <div class="row">
      <UnitPicker :session="session" :chosen="unit" />
      <SegmentedChoice
        label="Layout"
        :options="layouts"
        :model-value="source.layout"
        @update:model-value="tab = $event"
      />
      <span class="grow" />
      <input v-model="search" type="search" placeholder="Highlight frames" aria-label="Highlight frames" />
    </div>
    <NoteList :notes="summary.manifest.notes" :topics="['timers']" />
    <div v-if="unit && unit.status !== 'ok'" class="card grow failed">
      <EmptyState
        :title="`This ${unit.kind === 'link' ? 'link' : 'compile'} ${unit.status === 'failed' ? 'failed' : 'was cancelled'}, so it has no flame`"
      >
        <pre v-if="unit.message" class="problem">{{ unit.message }}</pre>
      </EmptyState>
    </div>
    <FlameChart
      v-else-if="unit || navigation.unit === null"
      :key="`${source.unit} ${source.layout}`"
      class="grow"
      :source="source"
      :search="search"
      :memory-caption="unit ? peakText(unit) : undefined"
    />
    <div v-else class="card grow" />
    <ul class="legend">
      <li v-for="category in CATEGORIES" :key="category">
        <span class="swatch" :style="{ background: `var(--category-${category})` }" />
        {{ CATEGORY_LABELS[category] }}
      </li>
    </ul>
  </div>
</template>

<style scoped>
.failed pre {
  max-height: 50vh;
  overflow: auto;
  text-align: left;
}
</style>
