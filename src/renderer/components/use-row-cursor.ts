import { type Ref, ref, watch } from 'vue';
import { isSelected, subjectIn } from '../../shared/selection';
import type { Row, TablePage } from '../../shared/tables';
import { useNavigation } from '../stores/navigation';
import type { KeyBindings } from '../use-keys';
import { call } from '../workbench';
import type { SessionQuery } from './use-table-pages';

const PAGE_STEP = 15;

interface Table {
  query: () => SessionQuery;
  first: Readonly<Ref<TablePage | null>>;
  rowAt: (index: number) => Row | undefined;
  reveal: (index: number) => void;
}

/** The row that keys act on. It follows the selection, wherever that was made. */
export function useRowCursor({ query, first, rowAt, reveal }: Table): {
  cursor: Ref<number>;
  keys: KeyBindings;
} {
  const navigation = useNavigation();
  const cursor = ref(0);

  function moveTo(index: number): void {
    cursor.value = Math.max(0, Math.min(index, (first.value?.rowCount ?? 0) - 1));
    reveal(cursor.value);
  }

  async function follow(): Promise<void> {
    const { selected } = navigation;
    const [sample, atCursor] = [rowAt(0), rowAt(cursor.value)];
    const subject = sample && subjectIn(sample, selected);
    if (!subject) return;
    if (atCursor && isSelected(atCursor, selected)) return moveTo(cursor.value);
    const near = first.value?.rows.findIndex((row) => isSelected(row, selected)) ?? -1;
    const index = near >= 0 ? near : await call('locateRow', { ...query(), subject });
    if (index !== null && selected === navigation.selected) moveTo(index);
  }
  // A new sort or filter starts at the top, so only the first rows and a new selection are followed.
  watch(
    [() => first.value !== null, () => navigation.selected],
    () => requestAnimationFrame(() => void follow().catch(() => undefined)),
    { flush: 'post' },
  );

  const by = (rows: number) => (): void => moveTo(cursor.value + rows);
  return {
    cursor,
    keys: [
      [['Down'], by(1)],
      [['Up'], by(-1)],
      [['PageDown'], by(PAGE_STEP)],
      [['PageUp'], by(-PAGE_STEP)],
      [['Home'], by(-Infinity)],
      [['End'], by(Infinity)],
    ],
  };
}
