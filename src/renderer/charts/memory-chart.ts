import type { EChartsOption } from 'echarts';
import { formatBytes, formatDuration } from '../../shared/quantities';
import type { MemorySeries } from '../../shared/flames';
import { PLOT_AREA, tickLabel, timeAxis, tooltipContent, tooltipStyle } from './chart-style';
import type { Palette } from './palette';

const LANES_IN_TOOLTIP = 12;

/** The series share their instants, and are stacked. `peakBytes` draws the exact peak, which samples can miss. */
export function memoryChart(
  series: readonly MemorySeries[],
  peakBytes: number | null,
  palette: Palette,
): EChartsOption {
  const instants = series[0]?.points.map(([atUs]) => atUs) ?? [];
  const totalAt = (index: number): number =>
    series.reduce((sum, { points }) => sum + (points[index]?.[1] ?? 0), 0);
  const highest = Math.max(1, peakBytes ?? 0, ...instants.map((_, index) => totalAt(index)));
  // Ticks at powers of two, since the labels are in binary units.
  const interval = 2 ** Math.ceil(Math.log2(highest / 6));

  return {
    grid: PLOT_AREA,
    xAxis: timeAxis(palette, instants.at(-1) ?? 1),
    yAxis: {
      type: 'value',
      interval,
      max: Math.ceil((highest * 1.08) / interval) * interval,
      axisLine: { show: false },
      axisTick: { show: false },
      axisLabel: {
        color: palette.muted,
        formatter: (bytes: number) => (bytes === 0 ? '0' : tickLabel(formatBytes(bytes))),
      },
      splitLine: { lineStyle: { color: palette.border } },
    },
    tooltip: {
      ...tooltipStyle(palette),
      trigger: 'axis',
      formatter(points) {
        const index = [points].flat()[0]?.dataIndex ?? 0;
        const lanes = series.length > 1 && series.length <= LANES_IN_TOOLTIP ? series : [];
        return tooltipContent(
          `${formatBytes(totalAt(index))} at ${formatDuration(instants[index] ?? 0)}`,
          lanes.map(({ name, points: own }) => `${name}: ${formatBytes(own[index]?.[1] ?? 0)}`),
        );
      },
    },
    series: series.map(({ name, points }, index) => ({
      type: 'line',
      name,
      // ECharts stacks only along a category axis, so each line is the running total, drawn behind the last.
      data: points.map(([atUs], at) => [
        atUs,
        series.slice(0, index + 1).reduce((sum, lane) => sum + (lane.points[at]?.[1] ?? 0), 0),
      ]),
      z: series.length - index + 2,
      showSymbol: false,
      color: palette.accent,
      lineStyle: { width: index === series.length - 1 ? 1.5 : 0.75 },
      areaStyle: { opacity: 0.45 / Math.max(2, series.length) },
      emphasis: { disabled: true },
      markLine:
        peakBytes === null
          ? undefined
          : {
              silent: true,
              symbol: 'none',
              lineStyle: { color: palette.muted },
              label: {
                position: 'insideStartTop',
                color: palette.muted,
                formatter: `Peak ${formatBytes(peakBytes)}`,
              },
              data: [{ yAxis: peakBytes }],
            },
    })),
  };
}
