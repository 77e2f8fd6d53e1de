import type { Frame } from '../../shared/results';

export const ROW_HEIGHT = 20;
export const RULER_HEIGHT = 24;

/** Times are whole microseconds, so there is nothing to see below this. */
const NARROWEST_VIEW_US = 20;

export interface Range {
  fromUs: number;
  toUs: number;
}

/** What the canvas shows. Lengths are CSS pixels. */
export interface View extends Range {
  width: number;
  height: number;
  scrollTop: number;
}

export const lengthOf = ({ fromUs, toUs }: Range): number => toUs - fromUs;

export function keepWithin(range: Range, extentUs: number): Range {
  const length = Math.min(extentUs, Math.max(NARROWEST_VIEW_US, lengthOf(range)));
  const fromUs = Math.max(0, Math.min(range.fromUs, extentUs - length));
  return { fromUs, toUs: fromUs + length };
}

/** Scales the range so that the time at `anchor`, from 0 at the left to 1 at the right, stays in place. */
export function zoom(range: Range, factor: number, anchor: number, extentUs: number): Range {
  const length = Math.max(NARROWEST_VIEW_US, lengthOf(range) * factor);
  const fromUs = range.fromUs + (lengthOf(range) - length) * anchor;
  return keepWithin({ fromUs, toUs: fromUs + length }, extentUs);
}

export function pan(range: Range, widths: number, extentUs: number): Range {
  const shiftUs = lengthOf(range) * widths;
  return keepWithin({ fromUs: range.fromUs + shiftUs, toUs: range.toUs + shiftUs }, extentUs);
}

export const xOf = (view: View, us: number): number => ((us - view.fromUs) / lengthOf(view)) * view.width;
export const yOf = (view: View, row: number): number => RULER_HEIGHT + row * ROW_HEIGHT - view.scrollTop;

/** Every frame is drawn at least a pixel wide, so it can be hit over that pixel. */
export function frameAt(frames: readonly Frame[], view: View, x: number, y: number): Frame | null {
  if (y < RULER_HEIGHT) return null;
  const row = Math.floor((y - yOf(view, 0)) / ROW_HEIGHT);
  const isHit = (frame: Frame): boolean => {
    const left = xOf(view, frame.startUs);
    return frame.row === row && x >= left && x < Math.max(left + 1, xOf(view, frame.startUs + frame.durUs));
  };
  return frames.find((frame) => !frame.bundled && isHit(frame)) ?? frames.find(isHit) ?? null;
}

/** Round times, 1, 2 or 5 times a power of ten apart, about `spacing` pixels from each other. */
export function rulerTicks(view: View, spacing: number): { ticks: number[]; stepUs: number } {
  const roughUs = Math.max(1, (lengthOf(view) / view.width) * spacing);
  const decade = 10 ** Math.floor(Math.log10(roughUs));
  const stepUs = decade * ([1, 2, 5].find((multiple) => multiple * decade >= roughUs) ?? 10);
  const ticks: number[] = [];
  for (let us = Math.ceil(view.fromUs / stepUs) * stepUs; us <= view.toUs; us += stepUs) ticks.push(us);
  return { ticks, stepUs };
}
