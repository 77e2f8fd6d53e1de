<script setup lang="ts">
import { computed } from 'vue';
import * as z from 'zod';
import {
  type Breakdown,
  BREAKDOWN_NAMES,
  type Comparison,
  isTime,
  leadingTime,
} from '../../../../shared/comparison';
import { flameSourceSchema } from '../../../../shared/flames';
import type { Row } from '../../../../shared/tables';
import { SIDES } from '../../../../shared/vocabulary';
import DataTable from '../../../components/DataTable.vue';
import SegmentedChoice from '../../../components/SegmentedChoice.vue';
import FlameChart from '../../../flame/FlameChart.vue';
import { useNavigation } from '../../../stores/navigation';
import { usePlaced } from '../../../use-placed';
import MetricPicker from './MetricPicker.vue';
import VerdictBadge from './VerdictBadge.vue';

const ORDER = [
  'file',
  'project',
  'target',
  'pass',
  'function',
  'header',
  'counter',
  'compilerFunction',
] as const;

const WIDTHS = [
  { value: 'new', label: 'As wide as the new side' },
  { value: 'base', label: 'As the base' },
] as const;

const props = defineProps<{ session: string; comparison: Comparison }>();

const navigation = useNavigation();
const base = props.comparison.sides.base.path;
const tabs = computed(() => [
  ...ORDER.filter((by) => props.comparison.breakdowns.includes(by)).map((by) => ({
    value: by,
    label: by === 'compilerFunction' ? 'Compiler' : BREAKDOWN_NAMES[by][1],
  })),
  ...(props.comparison.breakdowns.includes('pass') ? [{ value: 'flame' as const, label: 'Flame' }] : []),
]);
const tab = computed({
  get: (): Breakdown | 'flame' =>
    tabs.value.find(({ value }) => value === navigation.place.tab)?.value ?? 'file',
  set: (chosen) => navigation.show({ tab: chosen }),
});

/** Null where the breakdown has one measure only. */
const ofUnits = computed(() => {
  const all = props.comparison.totals.map(({ metric }) => metric);
  if (tab.value === 'function') return props.comparison.breakdowns.includes('pass') ? ['wall'] : [];
  return ['file', 'project', 'target'].includes(tab.value) ? all : null;
});
const metric = computed(() => {
  const offered = [...(ofUnits.value ?? []), ...props.comparison.counters];
  const chosen = navigation.place.metric || leadingTime(props.comparison);
  return offered.find((one) => one === chosen) ?? offered[0] ?? 'wall';
});

const query = computed(() => ({
  session: props.session,
  base: base,
  table: 'changes' as const,
  by: tab.value === 'flame' ? undefined : tab.value,
  metric: ofUnits.value ? metric.value : undefined,
  geomeanBy: props.comparison.geomeanBy,
}));

/** One run gives a time no margin. */
const hidden = computed(() => {
  const isTimed = ofUnits.value ? isTime(metric.value) : tab.value === 'pass' || tab.value === 'header';
  return isTimed && SIDES.some((side) => props.comparison.sides[side].runs === 1) ? ['relative_margin'] : [];
});

const widthsOf = usePlaced('widths', z.enum(SIDES), 'new');
const focus = usePlaced('difference focus', z.array(z.string()), []);
const flame = computed(() => ({
  ...flameSourceSchema.parse({ layout: 'merged', base: base, widthsOf: widthsOf.value }),
  session: props.session,
  search: navigation.filter,
  focus: focus.value,
}));

function open({ name }: Row): void {
  if (tab.value === 'counter') navigation.show({ tab: 'file', metric: String(name) });
}
</script>

<template>
  <div class="row">
    <SegmentedChoice v-model="tab" label="Changes by" :options="tabs" />
    <MetricPicker v-if="ofUnits" :metric="metric" :of-units="ofUnits" :counters="comparison.counters" />
    <SegmentedChoice v-if="tab === 'flame'" v-model="widthsOf" label="Widths" :options="WIDTHS" />
    <span class="grow" />
    <input v-model="navigation.filter" type="search" placeholder="Filter" aria-label="Filter" />
  </div>
  <FlameChart
    v-if="tab === 'flame'"
    :key="`${widthsOf} ${focus}`"
    class="grow"
    label="Differential flame"
    :source="flame"
    @focus="focus = $event"
  />
  <DataTable
    v-else
    :key="tab"
    class="grow"
    label="Changes"
    :query="{ ...query, filter: navigation.filter }"
    :hidden="hidden"
    empty-title="Nothing of this kind was measured on both sides"
    :open-hint="tab === 'counter' ? 'Click a counter for its files' : undefined"
    @open="open"
  >
    <template #listed_as="{ row }"
      ><span :class="{ badge: row.listed_as }">{{ row.listed_as }}</span></template
    >
    <template #verdict="{ row }"
      ><VerdictBadge
        :verdict="row.verdict"
        :reason="row.reason"
        :metric="tab === 'counter' ? row.name : query.metric"
    /></template>
  </DataTable>
</template>
