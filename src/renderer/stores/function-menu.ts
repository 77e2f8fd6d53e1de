import { defineStore } from 'pinia';
import { shallowRef } from 'vue';

export interface MenuTarget {
  symbol: string;
  name: string;
  x: number;
  y: number;
}

/** The menu that a right-click opens on a function, in any table or chart of a session. */
export const useFunctionMenu = defineStore('function-menu', () => {
  const target = shallowRef<MenuTarget | null>(null);

  /** Does nothing for a subject that is no function. */
  function open(event: MouseEvent, subject?: { symbol?: unknown; function?: unknown } | null): void {
    if (typeof subject?.symbol !== 'string' || typeof subject.function !== 'string') return;
    event.preventDefault();
    target.value = { symbol: subject.symbol, name: subject.function, x: event.clientX, y: event.clientY };
  }

  return { target, open };
});
