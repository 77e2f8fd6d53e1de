import { columnsOf, type StoredRow, type StoredTable } from './schema';

/** Rows as columns of doubles: NaN is NULL, and text is an index into `strings`. */
export interface PackedTable {
  table: StoredTable;
  rowCount: number;
  columns: Float64Array<ArrayBuffer>[];
  strings: string[];
}

function intern(strings: Map<string, number>, text: string): number {
  let index = strings.get(text);
  if (index === undefined) strings.set(text, (index = strings.size));
  return index;
}

class TableDraft {
  readonly names: string[];
  readonly strings = new Map<string, number>();
  columns: Float64Array<ArrayBuffer>[];
  rowCount = 0;

  constructor(table: StoredTable) {
    this.names = columnsOf(table).map(([name]) => name);
    this.columns = this.names.map(() => new Float64Array(64));
  }

  add(row: Record<string, string | number | null | undefined>): void {
    if (this.rowCount === this.columns[0]!.length) this.grow();
    for (let index = 0; index < this.names.length; index++) {
      const value = row[this.names[index]!] ?? NaN;
      this.columns[index]![this.rowCount] = typeof value === 'string' ? intern(this.strings, value) : value;
    }
    this.rowCount++;
  }

  private grow(): void {
    this.columns = this.columns.map((column) => {
      const larger = new Float64Array(column.length * 2);
      larger.set(column);
      return larger;
    });
  }
}

/** Gathers rows in a form that crosses threads and enters DuckDB by plain copies. */
export class RowBatch {
  private readonly drafts = new Map<StoredTable, TableDraft>();

  add<T extends StoredTable>(table: T, row: StoredRow<T>): void {
    let draft = this.drafts.get(table);
    if (!draft) this.drafts.set(table, (draft = new TableDraft(table)));
    draft.add(row);
  }

  pack(): PackedTable[] {
    return [...this.drafts].map(([table, { rowCount, columns, strings }]) => ({
      table,
      rowCount,
      columns: columns.map((column) => column.slice(0, rowCount)),
      strings: [...strings.keys()],
    }));
  }
}

export function unpack<T extends StoredTable>(tables: readonly PackedTable[], table: T): StoredRow<T>[] {
  const { rowCount = 0, columns = [], strings = [] } = tables.find((packed) => packed.table === table) ?? {};
  return Array.from({ length: rowCount }, (_, row) => {
    const cells = columnsOf(table).map(([name, type], index) => {
      const value = columns[index]![row]!;
      return [name, Number.isNaN(value) ? null : type === 'VARCHAR' ? strings[value] : value];
    });
    return Object.fromEntries(cells) as StoredRow<T>;
  });
}

/** One table for each kind among these, with their rows in order. */
export function joinPacked(tables: readonly PackedTable[]): PackedTable[] {
  return [...new Set(tables.map(({ table }) => table))].map((table) => {
    const parts = tables.filter((part) => part.table === table);
    const rowCount = parts.reduce((sum, part) => sum + part.rowCount, 0);
    const strings = new Map<string, number>();
    const indexes = parts.map((part) => part.strings.map((text) => intern(strings, text)));
    const columns = columnsOf(table).map(([, type], at) => {
      const column = new Float64Array(rowCount);
      let row = 0;
      parts.forEach((part, index) => {
        const values = part.columns[at]!;
        column.set(
          type === 'VARCHAR'
            ? values.map((value) => (Number.isNaN(value) ? NaN : indexes[index]![value]!))
            : values,
          row,
        );
        row += part.rowCount;
      });
      return column;
    });
    return { table, rowCount, columns, strings: [...strings.keys()] };
  });
}
