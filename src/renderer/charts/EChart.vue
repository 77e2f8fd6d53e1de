<script setup lang="ts">
import type { EChartsOption } from 'echarts';
import { BarChart, CustomChart, LineChart, ScatterChart, TreemapChart } from 'echarts/charts';
import { GridComponent, MarkLineComponent, TooltipComponent } from 'echarts/components';
import { type ECharts, init, use } from 'echarts/core';
import { LabelLayout } from 'echarts/features';
import { CanvasRenderer } from 'echarts/renderers';
import { onBeforeUnmount, useTemplateRef, watch } from 'vue';
import { useAppearance } from '../stores/appearance';
import { useSize } from '../use-size';

use([
  BarChart,
  CustomChart,
  LineChart,
  ScatterChart,
  TreemapChart,
  LabelLayout,
  GridComponent,
  MarkLineComponent,
  TooltipComponent,
  CanvasRenderer,
]);

const props = defineProps<{ option: EChartsOption; label: string }>();
const emit = defineEmits<{
  pick: [dataIndex: number, data: unknown];
  menu: [dataIndex: number, event: MouseEvent];
}>();

const appearance = useAppearance();
const element = useTemplateRef('element');
const size = useSize(element);
let chart: ECharts | undefined;

watch([() => props.option, size], ([option]) => {
  if (!element.value || size.width === 0) return;
  if (!chart) {
    chart = init(element.value);
    chart.on('click', ({ dataIndex, data }) => emit('pick', dataIndex, data));
    chart.on('contextmenu', ({ dataIndex, event }) => emit('menu', dataIndex, event?.event as MouseEvent));
  }
  chart.resize();
  const textStyle = { fontFamily: appearance.palette.font, fontSize: 11 };
  chart.setOption({ animation: false, textStyle, ...option }, { notMerge: true });
});
onBeforeUnmount(() => chart?.dispose());
</script>

<template>
  <div ref="element" class="chart" role="img" :aria-label="label" />
</template>

<style scoped>
.chart {
  min-width: 0;
  overflow: hidden;
}
</style>
