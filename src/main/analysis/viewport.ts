import type { Input } from '../../shared/api';
import type { FlameSlice } from '../../shared/results';

export type FlameRequest = Omit<Input<'flame'>, 'session' | 'layout'>;

/** Frames narrower than this are bundled with their neighbours. */
const NARROWEST_FRAME_PIXELS = 2;

/** Enough for any tooltip. The session keeps names whole. */
export const LONGEST_NAME = 2000;

export interface Viewport {
  fromUs: number;
  toUs: number;
  narrowestUs: number;
}

export function viewportOf({ range, pixels }: FlameRequest, extentUs: number): Viewport {
  const { fromUs, toUs } = range ?? { fromUs: 0, toUs: extentUs };
  return { fromUs, toUs, narrowestUs: Math.max(1, ((toUs - fromUs) / pixels) * NARROWEST_FRAME_PIXELS) };
}

export const EMPTY_SLICE: FlameSlice = {
  extentUs: 0,
  originUs: 0,
  memory: [],
  memoryMeasure: 'allocated',
  tracks: [],
  rowCount: 0,
  frames: [],
};
