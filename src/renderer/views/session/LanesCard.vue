<script setup lang="ts">
import { computed } from 'vue';
import { isWrappedBuild } from '../../../shared/manifest';
import { formatCount, plural } from '../../../shared/quantities';
import { busyChart } from '../../charts/busy-chart';
import EChart from '../../charts/EChart.vue';
import { lanesChart, lanesChartHeight } from '../../charts/lanes-chart';
import TitledCard from '../../components/TitledCard.vue';
import { useAppearance } from '../../stores/appearance';
import { useNavigation } from '../../stores/navigation';
import { useRequest } from '../../use-request';
import type { ViewProps } from './view-props';

const props = defineProps<ViewProps>();
const emit = defineEmits<{ open: [unit: number | null | undefined] }>();

const appearance = useAppearance();
const navigation = useNavigation();
const { data: bars } = useRequest('lanes', () => ({ session: props.session }));
const { data: busy } = useRequest('busyLanes', () => ({ session: props.session }));
const barsChart = computed(() =>
  lanesChart(bars.value ?? [], props.summary.lanes, appearance.palette, {
    selected: navigation.unit ?? undefined,
  }),
);
const loadChart = computed(() =>
  busyChart(busy.value ?? { periodUs: 0, means: [] }, props.summary.lanes, appearance.palette),
);

const hint = computed(() => {
  const { manifest, lanes, compileUs, wallUs, elapsedUs } = props.summary;
  const shown = bars.value?.length ?? manifest.units.ok;
  const means = busy.value?.means ?? [];
  const mean = means.reduce((sum, part) => sum + part, 0) / means.length;
  const threads = Math.round((10 * ((compileUs ?? 0) - (wallUs ?? 0))) / (elapsedUs ?? Infinity)) / 10;
  return [
    ...(means.length > 0 ? [`${formatCount(Math.round(mean * 10) / 10)} of ${lanes} busy on average.`] : []),
    ...(means.length > 0 && threads > 0 ? [`Threads kept ${formatCount(threads)} more busy.`] : []),
    ...(shown < manifest.units.ok ? [`The ${plural(shown, 'longest unit')}.`] : []),
    manifest.imported
      ? ''
      : isWrappedBuild(manifest)
        ? ''
        : "The order is Passlight's, and not your build's.",
  ].join(' ');
});
</script>

<template>
  <TitledCard title="Job slots over time" :hint="hint">
    <EChart
      :option="barsChart"
      label="The compiles on each job slot"
      :style="{ flex: 'auto', height: `${lanesChartHeight(summary.lanes)}px` }"
      @pick="emit('open', bars?.[$event]?.unit)"
    />
    <EChart :option="loadChart" label="Busy job slots over time" class="load" />
  </TitledCard>
</template>

<style scoped>
.load {
  height: 76px;
}
</style>
