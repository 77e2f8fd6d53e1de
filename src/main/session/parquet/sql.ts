import { type DuckDBConnection, quotedString } from '@duckdb/node-api';

const WRITE_OPTIONS =
  'FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION v2, WRITE_BLOOM_FILTER false, USE_TMP_FILE false';

/** DuckDB takes paths as globs, so a folder named `a[1]` has to be escaped. */
export const literalPath = (path: string): string => quotedString(path.replace(/[[*?]/g, '[$&]'));

export const parquetSource = (files: readonly string[]): string =>
  `read_parquet([${files.map(literalPath).join(', ')}], hive_partitioning = false)`;

/** A file that is there already keeps its mode. */
export async function copyToParquet(connection: DuckDBConnection, sql: string, file: string): Promise<void> {
  await connection.run(`COPY (${sql}) TO ${quotedString(file)} (${WRITE_OPTIONS})`);
}
