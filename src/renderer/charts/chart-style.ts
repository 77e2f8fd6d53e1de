import type { TooltipComponentOption, XAXisComponentOption } from 'echarts';
import { formatDuration } from '../../shared/quantities';
import type { Palette } from './palette';

/** ECharts takes a string as HTML, and names are full of angle brackets, so tooltips are built as elements. */
export function tooltipContent(title: string, lines: readonly string[]): HTMLElement {
  const content = document.createElement('div');
  content.append(Object.assign(document.createElement('strong'), { textContent: title }));
  for (const line of lines)
    content.append(Object.assign(document.createElement('div'), { textContent: line }));
  return content;
}

export const tooltipStyle = (palette: Palette): TooltipComponentOption => ({
  confine: true,
  transitionDuration: 0,
  backgroundColor: palette.surface,
  borderColor: palette.border,
  textStyle: { color: palette.text, fontFamily: palette.font, fontSize: 12 },
});

/** Drops the zeros that a round tick does not need: 2 s, not 2.00 s. */
export const tickLabel = (formatted: string): string => formatted.replace(/\.0+ |(\.\d*[1-9])0+ /, '$1 ');

export const timeAxis = (palette: Palette, maxUs: number): XAXisComponentOption => ({
  type: 'value',
  min: 0,
  max: maxUs,
  axisLine: { show: false },
  axisTick: { show: false },
  axisLabel: {
    color: palette.muted,
    showMaxLabel: false,
    formatter: (us: number) => (us === 0 ? '0' : tickLabel(formatDuration(us))),
  },
  splitLine: { lineStyle: { color: palette.border } },
});

/** The margin below is for descenders, which reach past the box that ECharts gives a label. */
export const PLOT_AREA = { left: 4, right: 12, top: 8, bottom: 3, outerBoundsMode: 'same' } as const;
