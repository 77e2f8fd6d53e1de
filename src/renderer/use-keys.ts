import { onScopeDispose } from 'vue';

/** Keys as Electron spells accelerators, or `KeyW` for a key by its position. An action that gives false declines. */
export type KeyBindings = [keys: string[], action: (event: KeyboardEvent) => unknown][];

const isMac = (): boolean => navigator.platform.startsWith('Mac');

export const keyLabels = (keys: string): string[] =>
  keys.replace('CmdOrCtrl', isMac() ? '⌘' : 'Ctrl').split(/\+(?=.)/);

function matches(event: KeyboardEvent, keys: string): boolean {
  const parts = keys.split(/\+(?=.)/);
  const key = parts.at(-1)!;
  if (
    parts.includes('CmdOrCtrl') !== (event.ctrlKey || event.metaKey) ||
    parts.includes('Alt') !== event.altKey
  )
    return false;
  // Layouts differ on whether a sign or a digit takes Shift.
  if (/^[a-z]/i.test(key) && parts.includes('Shift') !== event.shiftKey) return false;
  return [event.code, event.code.replace('Digit', ''), event.key.replace('Arrow', '')].some(
    (name) => name.toLowerCase() === key.toLowerCase(),
  );
}

/** Runs the first binding that takes the key. */
export function handleKey(event: KeyboardEvent, bindings: KeyBindings): void {
  if (event.defaultPrevented) return;
  if (bindings.some(([keys, action]) => keys.some((one) => matches(event, one)) && action(event) !== false))
    event.preventDefault();
}

function isTyping(event: KeyboardEvent): boolean {
  const [target] = event.composedPath();
  return (
    target instanceof HTMLElement &&
    (target.isContentEditable || target.matches('input:not([type=checkbox]), textarea, select'))
  );
}

/** Keys that work wherever the focus is, unless a dialog is open or they would type into a field. */
export function useKeys(bindings: KeyBindings): void {
  const listen = (event: KeyboardEvent): void => {
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
    if (document.querySelector('dialog[open], [role=menu]')) return;
    if (!isPlain || !(isTyping(event) || document.querySelector(':popover-open'))) handleKey(event, bindings);
  };
  addEventListener('keydown', listen);
  onScopeDispose(() => removeEventListener('keydown', listen));
}
