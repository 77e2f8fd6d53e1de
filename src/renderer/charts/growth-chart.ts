import type { EChartsOption, YAXisComponentOption } from 'echarts';
import { formatCount, formatDuration, formatQuantity, plural, shorten } from '../../shared/quantities';
import type { GrowthPlot } from '../../shared/results';
import { ownName } from '../../shared/function-names';
import { PLOT_AREA, tickLabel, tooltipContent, tooltipStyle } from './chart-style';
import type { Palette } from './palette';

const LABELLED_OUTLIERS = 3;
const LINE_STEPS = 24;

/** On two logarithmic axes, linear growth is a diagonal, and a superlinear function lies above it. */
export function growthChart({ expected, points }: GrowthPlot, palette: Palette): EChartsOption {
  const heightOf = ({ passUs, count }: GrowthPlot['points'][number]): number =>
    expected ? (passUs ?? 0) : count;
  const range = (values: number[]): { min: number; max: number } => ({
    min: Math.min(...values) / 1.4,
    max: Math.max(...values) * 1.6,
  });
  const sizes = range(points.map(({ size }) => size));
  const axis = (label: (value: number) => string): Omit<YAXisComponentOption, 'type' | 'mainType'> => ({
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: {
      color: palette.muted,
      fontSize: 10,
      showMinLabel: false,
      showMaxLabel: false,
      formatter: label,
    },
    splitLine: { showMinLine: false, showMaxLine: false, lineStyle: { color: palette.border } },
  });
  const line = Array.from({ length: LINE_STEPS + 1 }, (_, step) => {
    const size = sizes.min * (sizes.max / sizes.min) ** (step / LINE_STEPS);
    return [size, expected ? expected.fixedUs + expected.usPerInstruction * size : null];
  });

  return {
    grid: PLOT_AREA,
    xAxis: { ...axis(formatCount), type: 'log', ...sizes },
    yAxis: expected
      ? { ...axis((us) => tickLabel(formatDuration(us))), type: 'log', ...range(points.map(heightOf)) }
      : { ...axis(formatCount), type: 'value', splitNumber: 3, max: range(points.map(heightOf)).max * 0.75 },
    tooltip: {
      ...tooltipStyle(palette),
      formatter(item) {
        const point = points[[item].flat()[0]?.dataIndex ?? 0]!;
        const excess = formatQuantity(point.excess, 'ratio');
        return tooltipContent(shorten(point.function, 70), [
          point.file,
          `${plural(point.size, 'instruction')}, ${plural(point.count, 'iteration')}`,
          expected
            ? `${formatDuration(heightOf(point))}, ${excess} what its size predicts`
            : `${excess} the median`,
        ]);
      },
    },
    series: [
      {
        type: 'scatter',
        emphasis: { scale: 1.6 },
        labelLayout: { hideOverlap: true },
        progressive: 0,
        data: points.map((point, index) => ({
          value: [point.size, heightOf(point)],
          symbolSize: point.isOutlier ? 8 : 5,
          symbol: point.isOutlier ? 'diamond' : 'circle',
          itemStyle: point.isOutlier
            ? { color: palette.danger, opacity: 1 }
            : { color: palette.accent, opacity: 0.4 },
          label: {
            show: point.isOutlier && index < LABELLED_OUTLIERS,
            position: 'left',
            color: palette.text,
            fontSize: 10,
            // A formatter's text has markup in braces.
            formatter: () => shorten(ownName(point.function), 24).replace(/[{}|]/g, ''),
          },
        })),
      },
      {
        type: 'line',
        data: line,
        silent: true,
        showSymbol: false,
        color: palette.muted,
        lineStyle: { width: 1, type: 'dashed' },
      },
    ],
  } as EChartsOption;
}
