import { computed, type ComputedRef, type Ref, shallowRef, watch } from 'vue';
import type { Input } from '../../shared/api';
import type { FlameSlice } from '../../shared/results';
import { useRequest } from '../use-request';
import { call } from '../workbench';
import { lengthOf, type Range } from './viewport';

export type FlameSource = Pick<Input<'flame'>, 'session' | 'layout' | 'unit' | 'symbol'>;

const WHOLE_FLAME_PIXELS = 2000;

/** A fetch takes in a screen's width on each side, so that short pans need no other. */
const WIDTHS_FETCHED = 3;
const MOST_MAGNIFICATION = 1.4;

interface FlameData {
  slice: ComputedRef<FlameSlice | null>;
  error: Ref<string | null>;
}

/** Holds a coarse copy of the whole flame, and a fine one of the part in view. A null range is the whole. */
export function useFlameData(source: FlameSource, range: Ref<Range | null>, width: () => number): FlameData {
  const { data: whole, error } = useRequest('flame', () => ({
    ...source,
    range: null,
    pixels: WHOLE_FLAME_PIXELS,
  }));
  const detail = shallowRef<{ of: FlameSlice; range: Range; slice: FlameSlice } | null>(null);

  const covering = computed(() => {
    const [fetched, wanted] = [detail.value, range.value];
    const covers =
      fetched?.of === whole.value &&
      wanted &&
      fetched.range.fromUs <= wanted.fromUs &&
      fetched.range.toUs >= wanted.toUs;
    return covers ? fetched : null;
  });

  const isSharp = (wanted: Range): boolean =>
    covering.value !== null &&
    lengthOf(covering.value.range) / WIDTHS_FETCHED <= lengthOf(wanted) * MOST_MAGNIFICATION;

  // One request at a time: a fast zoom then skips the ranges that it has already left.
  let isFetching = false;
  async function sharpen(): Promise<void> {
    if (isFetching) return;
    isFetching = true;
    try {
      while (whole.value && range.value && !isSharp(range.value)) {
        const [of, margin] = [whole.value, lengthOf(range.value)];
        const wider = { fromUs: range.value.fromUs - margin, toUs: range.value.toUs + margin };
        const pixels = Math.max(1, Math.round(width() * WIDTHS_FETCHED));
        detail.value = { of, range: wider, slice: await call('flame', { ...source, range: wider, pixels }) };
      }
    } finally {
      isFetching = false;
    }
  }
  watch([range, whole], sharpen);

  return { slice: computed(() => covering.value?.slice ?? whole.value), error };
}
