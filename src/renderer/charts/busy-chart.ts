import type { EChartsOption } from 'echarts';
import { formatCount, formatDuration } from '../../shared/quantities';
import type { BusyLanes } from '../../shared/results';
import { timeAxis, tooltipContent, tooltipStyle } from './chart-style';
import { LANES_AREA } from './lanes-chart';
import type { Palette } from './palette';

/** It lies under the chart of lanes, and has the same axis. */
export function busyChart({ periodUs, means }: BusyLanes, lanes: number, palette: Palette): EChartsOption {
  return {
    grid: LANES_AREA,
    xAxis: timeAxis(palette, periodUs * means.length),
    yAxis: {
      type: 'value',
      max: lanes,
      interval: lanes % 2 === 0 ? lanes / 2 : lanes,
      axisLine: { show: false },
      axisTick: { show: false },
      axisLabel: {
        color: palette.muted,
        formatter: (count: number) => (count === lanes ? `${count} busy` : String(count)),
      },
      splitLine: { lineStyle: { color: palette.border } },
    },
    tooltip: {
      ...tooltipStyle(palette),
      trigger: 'axis',
      formatter(points) {
        const at = Math.min(means.length - 1, [points].flat()[0]?.dataIndex ?? 0);
        return tooltipContent(`${formatCount(means[at] ?? 0)} of ${lanes} busy`, [
          `at ${formatDuration(at * periodUs)}`,
        ]);
      },
    },
    series: [
      {
        type: 'line',
        step: 'end',
        data: [...means, ...means.slice(-1)].map((mean, at) => [at * periodUs, mean]),
        showSymbol: false,
        color: palette.accent,
        lineStyle: { width: 1 },
        areaStyle: { opacity: 0.22 },
        emphasis: { disabled: true },
      },
    ],
  };
}
