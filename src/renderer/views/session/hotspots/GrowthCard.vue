<script setup lang="ts">
import { computed } from 'vue';
import { describeMetric } from '../../../../shared/iteration-metrics';
import { formatCount } from '../../../../shared/quantities';
import type { GrowthPlot } from '../../../../shared/results';
import EChart from '../../../charts/EChart.vue';
import { growthChart } from '../../../charts/growth-chart';
import EmptyState from '../../../components/EmptyState.vue';
import { useAppearance } from '../../../stores/appearance';
import { useFunctionMenu } from '../../../stores/function-menu';
import { useRequest } from '../../../use-request';

const props = defineProps<{ session: string; metric: string }>();
const emit = defineEmits<{ pick: [point: GrowthPlot['points'][number]] }>();

const appearance = useAppearance();
const functionMenu = useFunctionMenu();
const { data: plot } = useRequest('growthPlot', () => ({ session: props.session, metric: props.metric }));
const chart = computed(() =>
  plot.value?.points.length ? growthChart(plot.value, appearance.palette) : null,
);
const caption = computed(() => {
  const { expected, points = [], total = 0 } = plot.value ?? {};
  const marked = expected
    ? 'The line is linear growth; ◆ is 3× that or more, and at least 1 ms.'
    : 'No function was timed; ◆ is 5× the median or more.';
  return total > points.length
    ? `${marked} ${formatCount(points.length)} of ${formatCount(total)} shown.`
    : marked;
});
</script>

<template>
  <section class="card" aria-label="Growth with size">
    <strong class="clip"
      >{{ describeMetric(metric).label }}: {{ plot?.expected ? 'time' : 'iterations' }} against
      instructions</strong
    >
    <template v-if="chart">
      <span class="muted clip">{{ caption }}</span>
      <EChart
        class="grow"
        :option="chart"
        label="Each function by its size"
        @menu="(index, event) => functionMenu.open(event, plot?.points[index])"
        @pick="emit('pick', plot!.points[$event]!)"
      />
    </template>
    <EmptyState v-else-if="plot" title="No sizes" text="None of these functions has counted code." />
  </section>
</template>

<style scoped>
section {
  display: flex;
  flex-direction: column;
  padding: 8px 12px 6px;
  font-size: 12px;
}
strong {
  font-weight: 600;
}
span {
  font-size: 11.5px;
}
</style>
