import { computed, type ComputedRef, type WritableComputedRef } from 'vue';
import { formatBytes, formatCount, plural } from '../../../shared/quantities';
import type { SessionSummary, UnitDetails } from '../../../shared/results';
import { useNavigation } from '../../stores/navigation';
import { useRequest } from '../../use-request';

export interface ViewProps {
  session: string;
  summary: SessionSummary;
}

/** Such as "5 of 34 files", or null if no file lacks the step. */
export function coverageText({ steps }: SessionSummary, wanted: string): string | null {
  const { done = 0, files = 0 } = steps.find(({ step }) => step === wanted) ?? {};
  return done < files ? `${formatCount(done)} of ${plural(files, 'file')}` : null;
}

export const peakText = ({ peakBytes, peakPlace }: UnitDetails): string | undefined =>
  peakBytes === null ? undefined : `Peak ${formatBytes(peakBytes)}${peakPlace ? `, in ${peakPlace}` : ''}`;

/** A view's tab, kept in the address. The first is the default. */
export function useTab<T extends string>(
  tabs: readonly [{ value: T }, ...{ value: T }[]],
): WritableComputedRef<T> {
  const navigation = useNavigation();
  return computed({
    get: () => (tabs.find(({ value }) => value === navigation.place.tab) ?? tabs[0]).value,
    set: (tab) => navigation.show({ tab }),
  });
}

/** A file's details. It is null while they load, so that a view never shows another file's. */
export function useUnit(session: string, unit: () => number | null): ComputedRef<UnitDetails | null> {
  const { data } = useRequest('unit', () => (unit() === null ? null : { session, unit: unit()! }));
  return computed(() => (data.value?.unit === unit() ? data.value : null));
}
