import type { Range } from '../../shared/flames';

/** Times are whole microseconds, so there is nothing to see below this. */
const NARROWEST_VIEW = 20;

/** What a canvas shows of the axis. Lengths are CSS pixels. */
export interface Axis extends Range {
  width: number;
}

export const lengthOf = ({ from, to }: Range): number => to - from;

export function keepWithin(range: Range, extent: number): Range {
  const length = Math.min(extent, Math.max(NARROWEST_VIEW, lengthOf(range)));
  const from = Math.max(0, Math.min(range.from, extent - length));
  return { from, to: from + length };
}

/** Scales the range so that the point at `anchor`, from 0 at the left to 1 at the right, stays in place. */
export function zoom(range: Range, factor: number, anchor: number, extent: number): Range {
  const length = Math.max(NARROWEST_VIEW, lengthOf(range) * factor);
  const from = range.from + (lengthOf(range) - length) * anchor;
  return keepWithin({ from, to: from + length }, extent);
}

export function pan(range: Range, widths: number, extent: number): Range {
  const shift = lengthOf(range) * widths;
  return keepWithin({ from: range.from + shift, to: range.to + shift }, extent);
}

export const xOf = (axis: Axis, value: number): number => ((value - axis.from) / lengthOf(axis)) * axis.width;
export const valueAt = (axis: Axis, x: number): number =>
  axis.from + (Math.max(0, Math.min(axis.width, x)) / axis.width) * lengthOf(axis);

export const between = (a: number, b: number): Range => ({ from: Math.min(a, b), to: Math.max(a, b) });

const UNITS = {
  us: { base: 1000, names: ['µs', 'ms', 's'] },
  bytes: { base: 1024, names: ['B', 'KiB', 'MiB', 'GiB'] },
  large: { base: 1000, names: ['', 'k', 'M', 'G', 'T'] },
};

/** Round values, 1, 2 or 5 times a power of ten of their unit apart, about `spacing` pixels from each other. */
export function rulerTicks(
  axis: Axis,
  spacing: number,
  quantity: keyof typeof UNITS,
): { value: number; label: string }[] {
  const { base, names } = UNITS[quantity];
  const power = Math.max(0, Math.min(names.length - 1, Math.floor(Math.log(axis.to) / Math.log(base))));
  const unit = base ** power;
  const rough = Math.max(1, (lengthOf(axis) / axis.width) * spacing) / unit;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((multiple) => multiple * decade >= rough) ?? 10);
  // Labels keep as many decimals as it takes to tell neighbours apart.
  const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  const ticks: { value: number; label: string }[] = [];
  for (let at = Math.ceil(axis.from / unit / step); at * step * unit <= axis.to; at++)
    ticks.push({
      value: at * step * unit,
      label: at === 0 ? '0' : `${(at * step).toFixed(decimals)} ${names[power]}`,
    });
  return ticks;
}
