import { defineStore } from 'pinia';
import { computed, ref } from 'vue';
import type { Panels } from '../../shared/settings';
import { call } from '../workbench';
import { useNavigation } from './navigation';

const FIRST_SHARES = { details: 0.42, source: 0.52, sandwich: 0.42, sql: 0.3, calls: 0.4 };
export type PanelName = keyof typeof FIRST_SHARES;

/** These need their height, and show the selection themselves. */
const FOLDED_AT_FIRST = ['memory', 'sql', 'focus', 'sandwich', 'folders', 'compiler', 'compare', 'history'];

export const usePanels = defineStore('panels', () => {
  const navigation = useNavigation();
  const saved = ref<Panels>({});

  const shareOf = (name: PanelName): number => saved.value[name] ?? FIRST_SHARES[name];
  const resize = (name: PanelName, share: number): void =>
    void (saved.value[name] = Math.max(0.15, Math.min(0.85, share)));
  const save = (): Promise<null> => call('setPanels', { panels: saved.value });

  const here = computed(() => {
    const { view, tab } = navigation.place;
    return FOLDED_AT_FIRST.includes(tab) ? tab : view;
  });
  const areDetailsFolded = computed(
    () => (saved.value[`folded ${here.value}`] ?? Number(FOLDED_AT_FIRST.includes(here.value))) === 1,
  );

  function foldDetails(): Promise<null> {
    saved.value[`folded ${here.value}`] = Number(!areDetailsFolded.value);
    return save();
  }

  return { saved, areDetailsFolded, shareOf, resize, save, foldDetails };
});
