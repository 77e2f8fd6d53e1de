import { shiftTimes } from '../kernels/event-columns';
import { type StringList, StringPool, textsIn } from '../kernels/string-pool';
import { columnsOf, type STORED_TABLES, type StoredRow, type StoredTable, TIME_COLUMNS } from './schema';

/** Rows by column, in the schema's order. Every cell is a double: NaN is NULL, and text is the id of a string. */
export interface ColumnTable {
  table: StoredTable;
  rowCount: number;
  columns: Float64Array[];
}

/** The same with its strings, so that it can cross threads by plain copies. */
export type PackedTable = ColumnTable & { strings: StringList };

type Columns<T extends StoredTable> = Record<keyof (typeof STORED_TABLES)[T], Float64Array>;

/** Cells by the name of their column. One that is left out is NULL. */
export type SomeColumns = Partial<Record<string, ArrayLike<number>>>;

/** The number that a unit is to have, and the time from which its rows are to count. */
export interface UnitPlace {
  unit: number;
  zeroUs: number;
}

function endOfRun(cells: Float64Array, first: number, rowCount: number): number {
  let end = first + 1;
  while (end < rowCount && cells[end] === cells[first]) end++;
  return end;
}

class TableDraft implements ColumnTable {
  rowCount = 0;
  columns: Float64Array[];

  constructor(readonly table: StoredTable) {
    this.columns = columnsOf(table).map(() => new Float64Array(8));
  }

  /** Adds rows whose cells are not yet set, and gives the first. */
  grow(count: number): number {
    const first = this.rowCount;
    if ((this.rowCount += count) > this.columns[0]!.length) {
      this.columns = this.columns.map((column) => {
        const larger = new Float64Array(Math.max(this.rowCount, 2 * column.length));
        larger.set(column.subarray(0, first));
        return larger;
      });
    }
    return first;
  }

  column(name: string): Float64Array | undefined {
    return this.columns[columnsOf(this.table).findIndex(([own]) => own === name)];
  }

  keep(isKept: (row: number) => boolean): void {
    const kept = Array.from({ length: this.rowCount }, (_, row) => row).filter(isKept);
    for (const column of this.columns) kept.forEach((from, to) => (column[to] = column[from]!));
    this.rowCount = kept.length;
  }
}

/** Gathers rows for any of the stored tables, with one pool for their text. */
export class RowBatch {
  private pool: StringPool | undefined;
  private readonly drafts = new Map<StoredTable, TableDraft>();

  /** `unit` is for every row that names none. */
  constructor(public unit = NaN) {}

  get strings(): StringPool {
    return (this.pool ??= new StringPool());
  }

  get tables(): ColumnTable[] {
    return [...this.drafts.values()].filter(({ rowCount }) => rowCount > 0);
  }

  add<T extends StoredTable>(table: T, row: StoredRow<T>): void {
    const draft = this.draftOf(table);
    const at = draft.grow(1);
    const schema = columnsOf(table);
    for (let index = 0; index < schema.length; index++) {
      const name = schema[index]![0];
      const value = (row as Record<string, string | number | null | undefined>)[name];
      draft.columns[index]![at] =
        typeof value === 'string' ? this.strings.idOf(value) : (value ?? (name === 'unit' ? this.unit : NaN));
    }
  }

  /** Adds rows many times faster than `add` does. */
  addColumns(table: StoredTable, columns: SomeColumns, count: number): void {
    const draft = this.draftOf(table);
    const first = draft.grow(count);
    const schema = columnsOf(table);
    for (let index = 0; index < schema.length; index++) {
      const name = schema[index]![0];
      const cells = columns[name];
      if (cells) draft.columns[index]!.set(cells, first);
      else draft.columns[index]!.fill(name === 'unit' ? this.unit : NaN, first, first + count);
    }
  }

  /** The rows from `first` on, to read or change before any more are added. */
  columnsFrom<T extends StoredTable>(table: T, first: number): Columns<T> {
    const { columns, rowCount } = this.draftOf(table);
    const named = columnsOf(table).map(([name], index) => [name, columns[index]!.subarray(first, rowCount)]);
    return Object.fromEntries(named) as Columns<T>;
  }

  rowCountOf(table: StoredTable): number {
    return this.draftOf(table).rowCount;
  }

  addPacked(tables: readonly PackedTable[]): void {
    const lists = new Set(tables.map(({ strings }) => strings));
    const idsByList = new Map([...lists].map((list) => [list, this.strings.internList(list)]));
    for (const { table, rowCount, columns, strings } of tables) {
      const ids = idsByList.get(strings)!;
      const draft = this.draftOf(table);
      const first = draft.grow(rowCount);
      columnsOf(table).forEach(([, type], index) => {
        const [from, to] = [columns[index]!, draft.columns[index]!];
        if (type !== 'VARCHAR') return to.set(from, first);
        for (let row = 0; row < rowCount; row++) to[first + row] = from[row]! >= 0 ? ids[from[row]!]! : NaN;
      });
    }
  }

  /** Takes the rows out of the batch. */
  pack(): PackedTable[] {
    const strings = this.strings.list();
    const packed = this.tables.map(({ table, rowCount, columns }) => ({
      table,
      rowCount,
      columns: columns.map((column) => column.slice(0, rowCount)),
      strings,
    }));
    this.clear();
    return packed;
  }

  /** Moves each unit to the place that has its number for an index. One that has none loses its rows. */
  relocate(places: readonly (UnitPlace | null)[]): void {
    for (const draft of this.drafts.values()) {
      const units = draft.column('unit')!;
      if (places.includes(null)) draft.keep((row) => places[units[row]!] !== null);
      const times = TIME_COLUMNS.map((name) => draft.column(name)).find(Boolean);
      for (let first = 0, end; first < draft.rowCount; first = end) {
        const { unit, zeroUs } = places[units[first]!]!;
        end = endOfRun(units, first, draft.rowCount);
        units.fill(unit, first, end);
        if (times) shiftTimes(times.subarray(first, end), zeroUs);
      }
    }
  }

  /** Keeps the columns' memory, which costs more to get from the system than to fill. */
  clear(): void {
    this.pool?.release();
    this.pool = undefined;
    for (const draft of this.drafts.values()) draft.rowCount = 0;
  }

  private draftOf(table: StoredTable): TableDraft {
    let draft = this.drafts.get(table);
    if (!draft) this.drafts.set(table, (draft = new TableDraft(table)));
    return draft;
  }
}

export function unpack<T extends StoredTable>(tables: readonly PackedTable[], table: T): StoredRow<T>[] {
  const packed = tables.find((one) => one.table === table);
  if (!packed) return [];
  const textOf = textsIn(packed.strings);
  return Array.from({ length: packed.rowCount }, (_, row) => {
    const fields = columnsOf(table).map(([name, type], index) => {
      const value = packed.columns[index]![row]!;
      return [name, Number.isNaN(value) ? null : type === 'VARCHAR' ? textOf(value) : value];
    });
    return Object.fromEntries(fields) as StoredRow<T>;
  });
}
