import { computed, type Ref, type WritableComputedRef } from 'vue';
import type { RecordSettings } from '../../../shared/settings';

interface SettingsEditor {
  change: (changes: Partial<RecordSettings>) => void;
  field: <K extends keyof RecordSettings>(key: K) => WritableComputedRef<RecordSettings[K]>;
  /** Holds what was typed to a whole number from 1 to `most`, and shows that in the input. */
  setCount: (key: 'jobs' | 'repeat', most: number, event: Event) => void;
}

/** Each change replaces the settings whole, so that a form's model tells its page. */
export function useSettings(settings: Ref<RecordSettings>): SettingsEditor {
  function change(changes: Partial<RecordSettings>): void {
    settings.value = { ...settings.value, ...changes };
  }

  return {
    change,
    field: (key) => computed({ get: () => settings.value[key], set: (value) => change({ [key]: value }) }),
    setCount(key, most, event) {
      const input = event.target as HTMLInputElement;
      const count = Math.min(most, Math.max(1, Math.round(Number(input.value))));
      input.value = String(count);
      change({ [key]: count });
    },
  };
}
