import { defineStore } from 'pinia';
import { computed, ref, shallowRef, watch } from 'vue';
import type { FlameOptions } from '../../shared/flames';
import type { Destination } from '../../shared/results';
import { type Selection, unitOf } from '../../shared/selection';
import { call, desktop, unwrap } from '../workbench';
import { type Place, readPlace, writePlace } from './place';

export const IN_PLACE = { inPlace: true };

/** The place lives in the address, so that a reload, back and forward keep it. */
export const useNavigation = defineStore('navigation', () => {
  const address = ref(location.hash.slice(1));
  const place = computed(() => readPlace(address.value));
  /** Stays the same object while it means the same, so that moving about does not count as selecting again. */
  const selected = shallowRef(place.value.selected);
  watch(
    () => JSON.stringify(place.value.selected),
    () => (selected.value = place.value.selected),
    { flush: 'sync' },
  );
  const isBrowsingFolders = ref(false);
  /** Only a session that was recorded with a focus has that view. */
  const hasFocus = ref(false);
  addEventListener('popstate', () => (address.value = location.hash.slice(1)));

  watch(address, () => {
    const { page, path } = place.value;
    // A session that cannot be read says so on its page.
    if (page === 'session')
      call('rememberPlace', { session: path, place: address.value }).catch(() => undefined);
  });

  /** Typing and zooming go `inPlace`, so that Back skips them. */
  function go(to: Partial<Place>, { inPlace = false } = {}): void {
    const next = writePlace(readPlace(writePlace(to)));
    if (next === address.value) return;
    history[inPlace ? 'replaceState' : 'pushState'](null, '', `#${next}`);
    address.value = next;
  }

  /** Moves within the open session. */
  function show(change: Partial<Place>, how?: { inPlace: boolean }): void {
    const moves = change.view !== undefined && change.view !== place.value.view;
    const changesTab = moves || (change.tab ?? place.value.tab) !== place.value.tab;
    go(
      {
        ...place.value,
        ...(moves && { tab: '' }),
        ...(changesTab && { filter: '', range: null }),
        ...change,
      },
      how,
    );
  }

  const select = (selection: Selection | null): void => show({ selected: selection });

  /** Other options make another flame, in which the old range and focus mean nothing. */
  function showFlame(options: Partial<FlameOptions>, change: Partial<Place> = {}): void {
    show({ view: 'flame', range: null, ...change, flame: { ...place.value.flame, focus: [], ...options } });
  }

  function arrive({ kind, path, base, place: last = '' }: Destination, how?: { inPlace: boolean }): void {
    go({ ...(base ? { view: 'compare', base } : readPlace(last)), page: kind, path }, how);
  }

  const open = async (path: string): Promise<void> => arrive(await call('identify', { path }));

  async function chooseFolder(): Promise<void> {
    isBrowsingFolders.value = !desktop;
    const [path] = desktop ? unwrap(await desktop.choosePaths('folder')) : [];
    if (path !== undefined) await open(path);
  }

  /** The selected file, or the selected function's. */
  const unit = computed({
    get: () => unitOf(selected.value),
    set: (chosen) => select(chosen === null ? null : { kind: 'file', unit: chosen }),
  });
  const filter = computed({ get: () => place.value.filter, set: (text) => show({ filter: text }, IN_PLACE) });

  return {
    place,
    selected,
    unit,
    filter,
    isBrowsingFolders,
    hasFocus,
    go,
    show,
    select,
    showFlame,
    arrive,
    open,
    chooseFolder,
  };
});
