import { computed, type ComputedRef, type Ref, type ShallowRef, shallowRef, watch } from 'vue';
import type { Input } from '../../shared/api';
import type { FlameSlice, FlameSource, Range } from '../../shared/flames';
import { useRequest } from '../use-request';
import { call } from '../workbench';
import { lengthOf } from './viewport';

export type SessionFlame = FlameSource & { session: string };
type Lanes = Input<'flame'>['lanes'];

const WHOLE_FLAME_PIXELS = 2000;

/** A fetch takes in a screen's width on each side, so that short pans need no other. */
const WIDTHS_FETCHED = 3;
const MOST_MAGNIFICATION = 1.4;

interface FlameData {
  whole: ShallowRef<FlameSlice | null>;
  slice: ComputedRef<FlameSlice | null>;
  error: Ref<string | null>;
  /** Fetches what the view lacks. */
  sharpen: (width: number, lanes: Lanes) => Promise<void>;
}

/** Holds a coarse copy of the whole flame, and a fine one of the part in view. A null range is the whole. */
export function useFlameData(source: () => SessionFlame, range: Readonly<Ref<Range | null>>): FlameData {
  const { data: whole, error } = useRequest('flame', () => ({
    ...source(),
    range: null,
    pixels: WHOLE_FLAME_PIXELS,
  }));
  const detail = shallowRef<{ of: FlameSlice; range: Range; lanes: Lanes; slice: FlameSlice } | null>(null);
  watch(range, (wanted) => wanted === null && (detail.value = null));
  let view = { width: 0, lanes: undefined as Lanes };

  function isSharp(wanted: Range): boolean {
    const fetched = detail.value;
    if (fetched?.of !== whole.value || fetched.range.from > wanted.from || fetched.range.to < wanted.to)
      return false;
    const hasLanes =
      !fetched.lanes ||
      !view.lanes ||
      (fetched.lanes.first <= view.lanes.first && fetched.lanes.last >= view.lanes.last);
    return hasLanes && lengthOf(fetched.range) / WIDTHS_FETCHED <= lengthOf(wanted) * MOST_MAGNIFICATION;
  }

  // One request at a time: a fast zoom then skips the ranges that it has already left.
  let isFetching = false;
  async function sharpen(width: number, lanes: Lanes): Promise<void> {
    view = { width, lanes };
    if (isFetching || width === 0) return;
    isFetching = true;
    try {
      while (whole.value && range.value && !isSharp(range.value)) {
        const [of, margin] = [whole.value, lengthOf(range.value)];
        const asked = {
          range: { from: range.value.from - margin, to: range.value.to + margin },
          lanes: view.lanes && { first: view.lanes.first - 1, last: view.lanes.last + 1 },
        };
        const slice = await call('flame', {
          ...source(),
          ...asked,
          pixels: Math.ceil(view.width * WIDTHS_FETCHED),
        });
        detail.value = range.value && { of, ...asked, slice };
      }
    } finally {
      isFetching = false;
    }
  }

  return {
    whole,
    slice: computed(() => (range.value && detail.value?.slice) ?? whole.value),
    error,
    sharpen,
  };
}
