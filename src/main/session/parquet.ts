import { randomBytes } from 'node:crypto';
import { DOUBLE, type DuckDBConnection, DuckDBDataChunk, quotedString } from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';
import type { ColumnTable } from './row-batch';
import { columnsOf } from './schema';

const ROWS_PER_CHUNK = 2048;
const WRITE_OPTIONS = 'FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION v2, WRITE_BLOOM_FILTER false';

/** No name holds it, since none can know it. */
const SEPARATOR = `\x1f${randomBytes(6).toString('hex')}`;

/** DuckDB takes paths as globs, so a folder named `a[1]` has to be escaped. */
export const literalPath = (path: string): string => quotedString(path.replace(/[[*?]/g, '[$&]'));

export const parquetSource = (files: readonly string[]): string =>
  `read_parquet([${files.map(literalPath).join(', ')}], hive_partitioning = false)`;

export async function writeParquet(
  connection: DuckDBConnection,
  packed: ColumnTable,
  file: string,
): Promise<void> {
  const columns = columnsOf(packed.table);
  await connection.run(
    `CREATE OR REPLACE TABLE staged (${columns.map(([name]) => `"${name}" DOUBLE`).join()})`,
  );
  await stage(connection, packed);
  const decoded = columns.map(([name, type]) => {
    const known = `nullif("${name}", 'nan'::DOUBLE)`;
    if (type === 'DOUBLE') return `${known} AS "${name}"`;
    // NaN is no integer, so the cast alone gives NULL. That plans faster, but words an error for each row.
    const whole = `try_cast(${packed.rowCount > ROWS_PER_CHUNK ? known : `"${name}"`} AS ${type === 'VARCHAR' ? 'BIGINT' : type})`;
    return `${type === 'VARCHAR' ? `strings[${whole} + 1]` : whole} AS "${name}"`;
  });
  await stageTexts(connection, packed.texts);
  const strings = `(SELECT list(text) AS strings FROM (SELECT unnest(string_split(joined, '${SEPARATOR}')) AS text FROM texts))`;
  await copyToParquet(connection, `SELECT ${decoded.join()} FROM staged, ${strings}`, file);
}

export async function copyToParquet(connection: DuckDBConnection, sql: string, file: string): Promise<void> {
  await connection.run(`COPY (${sql}) TO ${quotedString(file)} (${WRITE_OPTIONS})`);
}

export const joinParquet = (
  connection: DuckDBConnection,
  parts: readonly string[],
  file: string,
): Promise<void> => copyToParquet(connection, `FROM ${parquetSource(parts)}`, file);

async function stage(connection: DuckDBConnection, { columns, rowCount }: ColumnTable): Promise<void> {
  const appender = await connection.createAppender('staged');
  const chunk = DuckDBDataChunk.create(columns.map(() => DOUBLE));
  for (let first = 0; first < rowCount; first += ROWS_PER_CHUNK) {
    chunk.rowCount = Math.min(ROWS_PER_CHUNK, rowCount - first);
    columns.forEach((column, index) => {
      const { buffer, byteOffset, byteLength } = column.subarray(first, first + ROWS_PER_CHUNK);
      const vector = duckdb.data_chunk_get_vector(chunk.chunk, index);
      duckdb.copy_data_to_vector(vector, 0, buffer, byteOffset, byteLength);
    });
    appender.appendDataChunk(chunk);
  }
  appender.closeSync();
}

/** Each list crosses into DuckDB as one string. As a parameter, a list would be copied for every 2,048 rows. */
async function stageTexts(connection: DuckDBConnection, texts: ColumnTable['texts']): Promise<void> {
  await connection.run('CREATE OR REPLACE TABLE texts (joined VARCHAR)');
  const appender = await connection.createAppender('texts');
  for (const list of texts) {
    for (let first = 0; first < list.length; first += ROWS_PER_CHUNK) {
      appender.appendVarchar(list.slice(first, first + ROWS_PER_CHUNK).join(SEPARATOR));
      appender.endRow();
    }
  }
  appender.closeSync();
}
