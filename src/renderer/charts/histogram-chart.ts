import type { EChartsOption } from 'echarts';
import { formatCount, plural } from '../../shared/quantities';
import type { Distribution } from '../../shared/results';
import { PLOT_AREA, tooltipContent, tooltipStyle } from './chart-style';
import type { Palette } from './palette';

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

function rangeText({ from, below }: Distribution['bins'][number], isWhole: boolean): string {
  if (!isWhole) return `${formatCount(from)} to under ${formatCount(below)}`;
  return below - from === 1 ? formatCount(from) : `${formatCount(from)} to ${formatCount(below - 1)}`;
}

/** The tail is what matters and holds few rows, so heights are logarithmic. `noun` names a row. */
export function histogramChart(
  { bins, isWhole }: Distribution,
  noun: string,
  labelsThatFit: number,
  palette: Palette,
): EChartsOption {
  // Above narrow bars only one digit fits, and a number that is cut reads as another.
  const countLabel = (count: number): string =>
    count > 0 && (count < 10 || bins.length <= labelsThatFit) ? compact.format(count) : '';
  return {
    grid: { ...PLOT_AREA, left: 6, right: 6, top: 14 },
    xAxis: {
      type: 'category',
      data: bins.map(({ from }) => compact.format(from)),
      axisTick: { show: false },
      axisLine: { lineStyle: { color: palette['border-strong'] } },
      axisLabel: { color: palette.muted, fontSize: 10, margin: 5 },
    },
    yAxis: { type: 'value', show: false, max: 'dataMax' },
    tooltip: {
      ...tooltipStyle(palette),
      confine: false,
      appendTo: 'body',
      trigger: 'axis',
      axisPointer: { type: 'shadow' },
      formatter(points) {
        const bin = bins[[points].flat()[0]?.dataIndex ?? 0]!;
        return tooltipContent(rangeText(bin, isWhole), [plural(bin.count, noun)]);
      },
    },
    series: {
      type: 'bar',
      data: bins.map(({ count }) => Math.log1p(count)),
      color: palette.accent,
      barCategoryGap: '14%',
      barMaxWidth: 44,
      itemStyle: { borderRadius: [2, 2, 0, 0], opacity: 0.8 },
      emphasis: { disabled: true },
      labelLayout: { hideOverlap: true },
      label: {
        show: true,
        position: 'top',
        distance: 2,
        fontSize: 10,
        color: palette.muted,
        formatter: ({ dataIndex }) => countLabel(bins[dataIndex]?.count ?? 0),
      },
    },
  };
}
