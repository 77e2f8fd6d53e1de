import { Block, heap, kernels } from './module';
import type { StringPool } from './string-pool';

const COLUMN_TYPES = ['INTEGER', 'BIGINT', 'DOUBLE', 'VARCHAR'] as const;
const ENCODINGS = ['PLAIN', 'DELTA_BINARY_PACKED', 'RLE_DICTIONARY'] as const;

export type ColumnType = (typeof COLUMN_TYPES)[number];

export const MOST_ROWS = 1 << 17;

/** Its pages are not yet compressed, and are good until a kernel is next called. */
export interface EncodedColumn {
  encoding: (typeof ENCODINGS)[number];
  /** Of the cells that are not NULL. */
  count: number;
  least: number;
  most: number;
  page: Uint8Array;
  dictionary: { count: number; page: Uint8Array } | null;
}

const input = new Block();

/** Takes up to `MOST_ROWS` cells, in which NaN is NULL and text is an id in `strings`. */
export function encodeColumn(cells: Float64Array, type: ColumnType, strings: StringPool): EncodedColumn {
  const address = kernels.encodeColumn(
    strings.address,
    input.put(cells),
    cells.length,
    COLUMN_TYPES.indexOf(type),
  );
  const [encoding, count, least, most, distinct, ...places] = new Float64Array(
    heap().buffer,
    address >>> 0,
    9,
  );
  const pageAt = (index: number): Uint8Array =>
    new Uint8Array(heap().buffer, places[index], places[index + 1]);
  return {
    encoding: ENCODINGS[encoding!]!,
    count: count!,
    least: least!,
    most: most!,
    page: pageAt(0),
    dictionary: distinct ? { count: distinct, page: pageAt(2) } : null,
  };
}
