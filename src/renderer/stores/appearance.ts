import { defineStore } from 'pinia';
import { ref, shallowRef, watchEffect } from 'vue';
import type { Theme } from '../../shared/settings';
import { type Palette, readPalette } from '../charts/palette';
import { call } from '../workbench';

export const useAppearance = defineStore('appearance', () => {
  const theme = ref<Theme>('system');
  const darkSystem = matchMedia('(prefers-color-scheme: dark)');
  const systemIsDark = ref(darkSystem.matches);
  darkSystem.addEventListener('change', () => (systemIsDark.value = darkSystem.matches));

  const palette = shallowRef<Palette>(readPalette());
  watchEffect(() => {
    const isDark = theme.value === 'system' ? systemIsDark.value : theme.value === 'dark';
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    palette.value = readPalette();
  });

  async function choose(chosen: Theme): Promise<void> {
    theme.value = chosen;
    await call('setTheme', { theme: chosen });
  }

  return { theme, palette, choose };
});
