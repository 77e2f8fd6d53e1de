import { compileFunction } from 'node:vm';
import { memoise } from '../platform/memoise';
import { columnsOf, type StoredRow, type StoredTable } from './schema';

/** Rows as doubles, one row after another: NaN is NULL, and text is an index into `strings`. */
export interface PackedTable {
  table: StoredTable;
  rowCount: number;
  cells: Float64Array<ArrayBuffer>;
  strings: string[];
}

/** The same by column, as DuckDB takes them. Text is an index into all of `texts`, laid end to end. */
export type ColumnTable = Pick<PackedTable, 'table' | 'rowCount'> & {
  columns: Float64Array<ArrayBuffer>[];
  texts: string[][];
};

type AnyRow = Record<string, string | number | null | undefined>;
type WriteRow = (row: AnyRow, unit: number, cells: Float64Array, at: number, draft: TableDraft) => void;

/** Each table gets code of its own, made from the schema alone. One loop over any table's columns is five times slower. */
const writerOf = memoise((table): WriteRow => {
  const statements = columnsOf(table as StoredTable).map(([name, type], index) => {
    const cell =
      type === 'VARCHAR'
        ? `draft.indexOf(row.${name})`
        : `row.${name} ?? ${name === 'unit' ? 'unit' : 'NaN'}`;
    return `cells[at + ${index}] = ${cell};`;
  });
  return compileFunction(statements.join(''), ['row', 'unit', 'cells', 'at', 'draft']) as WriteRow;
});

class TableDraft {
  readonly strings = new Map<string, number>();
  readonly width: number;
  cells = new Float64Array(256);
  length = 0;
  private readonly write: WriteRow;

  constructor(table: StoredTable) {
    this.width = columnsOf(table).length;
    this.write = writerOf(table);
  }

  add(row: AnyRow, unit: number): void {
    if (this.length + this.width > this.cells.length) {
      const larger = new Float64Array(this.cells.length * 4);
      larger.set(this.cells);
      this.cells = larger;
    }
    this.write(row, unit, this.cells, this.length, this);
    this.length += this.width;
  }

  indexOf(text: string | null | undefined): number {
    if (typeof text !== 'string') return NaN;
    let index = this.strings.get(text);
    if (index === undefined) this.strings.set(text, (index = this.strings.size));
    return index;
  }
}

/** Gathers rows in a form that crosses threads and enters DuckDB by plain copies. */
export class RowBatch {
  private readonly drafts = new Map<StoredTable, TableDraft>();

  /** `unit` is for every row that names none. */
  constructor(private readonly unit = NaN) {}

  add<T extends StoredTable>(table: T, row: StoredRow<T>): void {
    let draft = this.drafts.get(table);
    if (!draft) this.drafts.set(table, (draft = new TableDraft(table)));
    draft.add(row, this.unit);
  }

  pack(): PackedTable[] {
    return [...this.drafts].map(([table, { width, cells, length, strings }]) => ({
      table,
      rowCount: length / width,
      cells: cells.slice(0, length),
      strings: [...strings.keys()],
    }));
  }
}

export function unpack<T extends StoredTable>(tables: readonly PackedTable[], table: T): StoredRow<T>[] {
  const { rowCount = 0, cells = [], strings = [] } = tables.find((packed) => packed.table === table) ?? {};
  const columns = columnsOf(table);
  return Array.from({ length: rowCount }, (_, row) => {
    const fields = columns.map(([name, type], index) => {
      const value = cells[row * columns.length + index]!;
      return [name, Number.isNaN(value) ? null : type === 'VARCHAR' ? strings[value] : value];
    });
    return Object.fromEntries(fields) as StoredRow<T>;
  });
}

/** Adds an amount to the columns of these names, in place. NULL stays NULL. */
export function shiftColumns(tables: readonly PackedTable[], amounts: Partial<Record<string, number>>): void {
  for (const { table, cells } of tables) {
    columnsOf(table).forEach(([name], index, { length }) => {
      const amount = amounts[name];
      if (amount) for (let cell = index; cell < cells.length; cell += length) cells[cell]! += amount;
    });
  }
}

function copyColumn(
  to: Float64Array,
  firstRow: number,
  from: Float64Array,
  at: number,
  width: number,
  shift: number,
): void {
  for (let row = firstRow, cell = at; cell < from.length; row++, cell += width) to[row] = from[cell]! + shift;
}

/** One table for each kind among these, with their rows in order. */
export function joinPacked(tables: readonly PackedTable[]): ColumnTable[] {
  return [...new Set(tables.map(({ table }) => table))].map((table) => {
    const parts = tables.filter((part) => part.table === table);
    const rowCount = parts.reduce((sum, part) => sum + part.rowCount, 0);
    const isText = columnsOf(table).map(([, type]) => type === 'VARCHAR');
    const columns = isText.map(() => new Float64Array(rowCount));
    let [firstRow, firstText] = [0, 0];
    for (const part of parts) {
      columns.forEach((column, at) =>
        copyColumn(column, firstRow, part.cells, at, columns.length, isText[at] ? firstText : 0),
      );
      firstRow += part.rowCount;
      firstText += part.strings.length;
    }
    return { table, rowCount, columns, texts: parts.map(({ strings }) => strings) };
  });
}
