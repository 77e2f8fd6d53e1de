import { defineStore } from 'pinia';
import { ref } from 'vue';

const SUCCESS_SHOWN_MS = 6000;

interface Notice {
  kind: 'error' | 'success';
  text: string;
}

export const useNotices = defineStore('notices', () => {
  const current = ref<Notice | null>(null);
  let timer: number | undefined;

  function dismiss(): void {
    current.value = null;
  }

  /** An error stays until it is dismissed. */
  function show(kind: Notice['kind'], text: string): void {
    current.value = { kind, text };
    clearTimeout(timer);
    if (kind === 'success') timer = setTimeout(dismiss, SUCCESS_SHOWN_MS);
  }

  return { current, show, dismiss };
});
