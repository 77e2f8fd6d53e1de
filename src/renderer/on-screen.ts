import { onScopeDispose, type Ref } from 'vue';
import type { ShownTable } from '../shared/api';

interface Entry {
  element: Readonly<Ref<HTMLElement | null>>;
  describe: () => ShownTable;
}

const entries = new Set<Entry>();

/** Makes a table or a flame known to the export of the current view, for as long as its component lives. */
export function useOnScreen(element: Entry['element'], describe: Entry['describe']): void {
  const entry = { element, describe };
  entries.add(entry);
  onScopeDispose(() => entries.delete(entry));
}

/** The largest table or flame of the session's view. The details panel is no part of it. */
export function shownInView(): ShownTable | null {
  const areaOf = ({ element: { value } }: Entry): number =>
    value?.closest('.view') ? value.clientWidth * value.clientHeight : 0;
  const [largest] = [...entries].filter((entry) => areaOf(entry) > 0).sort((a, b) => areaOf(b) - areaOf(a));
  return largest?.describe() ?? null;
}
