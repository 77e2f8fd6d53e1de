import type { EChartsOption } from 'echarts';
import type { HistoryPoint } from '../../shared/comparison';
import { formatQuantity, plural, type Quantity } from '../../shared/quantities';
import { formatDate } from '../names';
import { PLOT_AREA, tickLabel, tooltipContent, tooltipStyle } from './chart-style';
import type { Palette } from './palette';

const SERIES_CATEGORIES = ['frontend', 'pass', 'include', 'template', 'analysis', 'group'] as const;

/** Each way of measuring, with its colour. */
export const historySeries = (
  points: readonly HistoryPoint[],
  palette: Palette,
): [name: string, colour: string][] =>
  [...new Set(points.map(({ series }) => series))].map((name, at) => [
    name,
    palette.categories[SERIES_CATEGORIES[at % SERIES_CATEGORIES.length]!],
  ]);

export const runsText = ({ runs, least, most }: HistoryPoint, quantity: Quantity): string =>
  runs > 1
    ? `${runs} runs, ${formatQuantity(least, quantity)} to ${formatQuantity(most, quantity)}`
    : 'one run';

/** A line joins only sessions that were measured alike. A whisker spans a session's runs. */
export function historyChart(
  points: readonly HistoryPoint[],
  quantity: Quantity,
  openSession: string,
  palette: Palette,
): EChartsOption {
  return {
    grid: { ...PLOT_AREA, top: 14 },
    xAxis: {
      type: 'category',
      data: points.map((point) => point.gitCommit?.slice(0, 7) ?? formatDate(point.startedAt)),
      axisTick: { show: false },
      axisLine: { lineStyle: { color: palette['border-strong'] } },
      axisLabel: { color: palette.muted },
    },
    yAxis: {
      type: 'value',
      scale: true,
      axisLabel: {
        color: palette.muted,
        formatter: (value: number) => tickLabel(formatQuantity(value, quantity)),
      },
      splitLine: { lineStyle: { color: palette.border } },
    },
    tooltip: {
      ...tooltipStyle(palette),
      trigger: 'axis',
      formatter(hits) {
        const point = points[[hits].flat()[0]?.dataIndex ?? 0]!;
        return tooltipContent(formatQuantity(point.mean, quantity), [
          `${plural(point.units, 'unit')}, ${runsText(point, quantity)}`,
          `${point.name}, ${point.series}`,
          formatDate(point.startedAt),
          point.gitCommit ?? 'No git commit',
        ]);
      },
    },
    series: historySeries(points, palette).flatMap(([name, colour]) => {
      const own = <T>(value: (point: HistoryPoint) => T): (T | null)[] =>
        points.map((point) => (point.series === name ? value(point) : null));
      const whiskers = points.flatMap(({ series, least, most }, at) =>
        series === name && most > least
          ? [[{ coord: [at, least] }, { coord: [at, most] }] as [object, object]]
          : [],
      );
      return [
        {
          type: 'line' as const,
          color: colour,
          connectNulls: true,
          symbol: 'circle',
          showAllSymbol: true,
          data: own((point) => ({ value: point.mean, symbolSize: point.path === openSession ? 14 : 8 })),
          markLine: {
            silent: true,
            symbol: 'none',
            label: { show: false },
            lineStyle: { type: 'solid' as const, width: 2 },
            data: whiskers,
          },
        },
        // Unseen, so that the axis has room for the whiskers.
        ...(['least', 'most'] as const).map((end) => ({
          type: 'scatter' as const,
          symbolSize: 0,
          silent: true,
          data: own((point) => point[end]),
        })),
      ];
    }),
  };
}
