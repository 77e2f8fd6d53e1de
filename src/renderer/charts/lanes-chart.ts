import type { CustomSeriesRenderItem, EChartsOption } from 'echarts';
import { formatDuration } from '../../shared/quantities';
import type { LaneBar } from '../../shared/recording-status';
import { barLabel } from '../../shared/unit-names';
import type { UnitKind } from '../../shared/vocabulary';
import { timeAxis, tooltipContent, tooltipStyle } from './chart-style';
import { type Palette, textOn } from './palette';

const NARROWEST_LABELLED_BAR = 44;

const STATUS_LABELS: Record<LaneBar['status'], string> = {
  ok: 'Compiled',
  failed: 'Failed',
  cancelled: 'Cancelled',
  cached: 'Cached',
  running: 'Running',
  followUp: 'Counters or replay, untimed',
  thread: 'Another of its threads',
};

const DONE_LABELS: Record<UnitKind, string> = { compile: 'Compiled', link: 'Linked', other: 'Ran' };

/** Fixed, so that two charts with different labels line up. */
export const LANES_AREA = { left: 54, right: 12, top: 8, bottom: 22, outerBoundsMode: 'none' } as const;

export const lanesChartHeight = (lanes: number): number => Math.min(420, 34 + lanes * (lanes > 8 ? 20 : 34));

interface LaneMarks {
  selected?: number;
  /** The units of the critical path, beside which the others recede. */
  critical?: ReadonlySet<number | null>;
  /** The units from which a line leads to the selected one. */
  needs?: readonly number[];
}

export function lanesChart(
  bars: readonly LaneBar[],
  lanes: number,
  palette: Palette,
  { selected = -1, critical, needs = [] }: LaneMarks = {},
): EChartsOption {
  const resting = { fill: palette['border-strong'], text: palette.text };
  const marked = { fill: palette.categories.pass, text: textOn(palette, 'pass') };
  const colours = {
    ok: { fill: palette.categories.file, text: textOn(palette, 'file') },
    failed: { fill: palette.danger, text: palette.surface },
    running: { fill: palette.accent, text: palette.surface },
    cached: resting,
    cancelled: resting,
    followUp: resting,
    thread: resting,
  };

  const renderItem: CustomSeriesRenderItem = ({ dataIndex }, api) => {
    const bar = bars[dataIndex]!;
    const { unit, lane, startUs, wallUs, status } = bar;
    const [left = 0, middle = 0] = api.coord([startUs, lane]);
    const [right = 0] = api.coord([startUs + wallUs, lane]);
    const height = ((api.size?.([0, 1]) as number[])[1] ?? 0) * (status === 'thread' ? 0.24 : 0.76);
    const width = Math.max(1, right - left - 1);
    const isLabelled = width >= NARROWEST_LABELLED_BAR && height >= 12;
    const colour = critical ? (critical.has(unit) ? marked : resting) : colours[status];
    return {
      type: 'rect',
      shape: { x: left, y: middle - height / 2, width, height, r: 3 },
      style: {
        fill: colour.fill,
        ...(unit === selected && { stroke: palette.accent, lineWidth: status === 'thread' ? 1.5 : 3 }),
      },
      textConfig: { position: 'insideLeft', distance: 6 },
      textContent: {
        type: 'text',
        style: {
          text: isLabelled ? barLabel(bar) : '',
          fill: colour.text,
          font: `11px ${palette.font}`,
          width: width - 10,
          overflow: 'truncate',
          ellipsis: '…',
        },
      },
    };
  };

  const steps = bars.filter(({ status }) => status !== 'thread');
  const target = steps.find(({ unit }) => unit === selected);
  const lines = steps.flatMap(({ unit, startUs, wallUs, lane }) =>
    target && needs.includes(unit ?? -1)
      ? [
          [
            { coord: [Math.min(startUs + wallUs, target.startUs), lane] },
            { coord: [target.startUs, target.lane] },
          ] as [object, object],
        ]
      : [],
  );

  return {
    grid: LANES_AREA,
    xAxis: timeAxis(
      palette,
      bars.reduce((end, bar) => Math.max(end, bar.startUs + bar.wallUs), 1),
    ),
    yAxis: {
      type: 'category',
      inverse: true,
      data: Array.from({ length: lanes }, (_, lane) => `Slot ${lane + 1}`),
      axisLine: { show: false },
      axisTick: { show: false },
      axisLabel: { color: palette.muted },
    },
    tooltip: {
      ...tooltipStyle(palette),
      formatter(point) {
        const bar = bars[[point].flat()[0]?.dataIndex ?? -1];
        return bar
          ? tooltipContent(bar.file, [
              `${(bar.status === 'ok' && DONE_LABELS[bar.kind ?? 'compile']) || STATUS_LABELS[bar.status]}: ${formatDuration(bar.wallUs)}`,
            ])
          : '';
      },
    },
    series: [
      {
        type: 'custom',
        renderItem,
        progressive: 0,
        clip: true,
        markLine: {
          silent: true,
          symbol: 'circle',
          symbolSize: 6,
          label: { show: false },
          lineStyle: { type: 'solid', color: palette.accent, width: 1.5 },
          data: lines,
        },
        encode: { x: [0, 1], y: 2 },
        data: bars.map(({ startUs, wallUs, lane }) => [startUs, startUs + wallUs, lane]),
      },
    ],
  };
}
