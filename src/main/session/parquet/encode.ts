import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { type ColumnType, encodeColumn, MOST_ROWS } from '../../kernels/parquet-columns';
import type { StringPool } from '../../kernels/string-pool';
import type { ColumnTable, RowBatch } from '../row-batch';
import { columnsOf, type StoredTable } from '../schema';

// DuckDB and other writers take text as values, and would find again what the ids in a batch already say.
// For an import that alone takes longer than everything else together.

/** A Parquet file with some of a table's rows. */
export interface EncodedPart {
  table: StoredTable;
  bytes: Uint8Array;
}

type Metadata = Parameters<typeof writeMetadata>[1];
type ChunkFacts = NonNullable<Metadata['row_groups'][number]['columns'][number]['meta_data']>;
type PageHeader = Parameters<typeof writePageHeader>[1];

type Compress = (content: Uint8Array, level: number) => Uint8Array;

const MAGIC = Buffer.from('PAR1');
/** zstd's level 1 is no faster on names, and leaves them two or three times as large. Numbers gain little from a higher one. */
const LEVELS = { names: 2, indices: -1, numbers: -5 };

const PHYSICAL_TYPES = {
  INTEGER: 'INT32',
  BIGINT: 'INT64',
  DOUBLE: 'DOUBLE',
  VARCHAR: 'BYTE_ARRAY',
} as const;

/** One for the thread, so that it grows only once. */
const file = new ByteWriter();

/** Writes one column of a row group as one page, after its dictionary if it is text. */
function writeChunk(
  [name, type]: [string, ColumnType],
  cells: Float64Array,
  strings: StringPool,
  compress: Compress,
): ChunkFacts {
  const start = file.offset;
  const { encoding, count, least, most, page, dictionary } = encodeColumn(cells, type, strings);
  // Deltas are packed already.
  const codec = encoding === 'DELTA_BINARY_PACKED' ? 'UNCOMPRESSED' : 'ZSTD';
  let savedBytes = 0;
  const writePage = (
    content: Uint8Array,
    level: number,
    header: Pick<PageHeader, 'type'> & Partial<PageHeader>,
  ): void => {
    const packed = codec === 'ZSTD' ? compress(content, level) : content;
    writePageHeader(file, {
      ...header,
      uncompressed_page_size: content.length,
      compressed_page_size: packed.length,
    });
    file.appendBytes(packed);
    savedBytes += content.length - packed.length;
  };

  if (dictionary)
    writePage(dictionary.page, LEVELS.names, {
      type: 'DICTIONARY_PAGE',
      dictionary_page_header: { num_values: dictionary.count, encoding: 'PLAIN' },
    });
  const dataOffset = file.offset;
  const levelEncodings = { definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' } as const;
  writePage(page, dictionary ? LEVELS.indices : LEVELS.numbers, {
    type: 'DATA_PAGE',
    data_page_header: { num_values: cells.length, encoding, ...levelEncodings },
  });
  // Queries skip a row group by the range of its numbers.
  const range =
    count > 0 && type !== 'VARCHAR' && type !== 'DOUBLE' ? { min_value: least, max_value: most } : {};
  return {
    type: PHYSICAL_TYPES[type],
    encodings: [...new Set(['PLAIN', 'RLE', encoding] as const)],
    path_in_schema: [name],
    codec,
    num_values: BigInt(cells.length),
    total_compressed_size: BigInt(file.offset - start),
    total_uncompressed_size: BigInt(file.offset - start + savedBytes),
    dictionary_page_offset: dataOffset > start ? BigInt(start) : undefined,
    data_page_offset: BigInt(dataOffset),
    statistics: { null_count: BigInt(cells.length - count), ...range },
  };
}

function encodeTable(
  { table, rowCount, columns }: ColumnTable,
  strings: StringPool,
  compress: Compress,
): EncodedPart {
  const schema = columnsOf(table);
  file.offset = file.index = 0;
  file.appendBytes(MAGIC);
  const groupRows = Math.ceil(rowCount / Math.ceil(rowCount / MOST_ROWS));
  const groups: Metadata['row_groups'] = [];
  for (let first = 0; first < rowCount; first += groupRows) {
    const end = Math.min(rowCount, first + groupRows);
    const chunks = schema.map((column, index) =>
      writeChunk(column, columns[index]!.subarray(first, end), strings, compress),
    );
    groups.push({
      num_rows: BigInt(end - first),
      total_byte_size: chunks.reduce((sum, chunk) => sum + chunk.total_uncompressed_size, 0n),
      columns: chunks.map((meta_data) => ({ file_offset: 0n, meta_data })),
    });
  }
  const elements = schema.map(([name, type]): Metadata['schema'][number] => ({
    name,
    type: PHYSICAL_TYPES[type],
    repetition_type: 'OPTIONAL',
    converted_type: type === 'VARCHAR' ? 'UTF8' : undefined,
  }));
  writeMetadata(file, {
    version: 2,
    created_by: 'Passlight',
    schema: [{ name: table, num_children: schema.length }, ...elements],
    num_rows: BigInt(rowCount),
    row_groups: groups,
    metadata_length: 0,
  });
  file.appendBytes(MAGIC);
  return { table, bytes: new Uint8Array(file.getBuffer()) };
}

let compressor: Promise<Compress> | undefined;

/** Commands that only read do not wait for it. */
async function loadCompressor(): Promise<Compress> {
  const { compress, init } = await import('@bokuweb/zstd-wasm');
  await init();
  return compress;
}

/** Takes the rows out of the batch. */
export async function encodeParts(batch: RowBatch): Promise<EncodedPart[]> {
  const compress = await (compressor ??= loadCompressor());
  const parts = batch.tables.map((table) => encodeTable(table, batch.strings, compress));
  batch.clear();
  return parts;
}
