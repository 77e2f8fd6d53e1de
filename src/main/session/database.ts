import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';

/** An empty DuckDB that downloads nothing. Left alone it would spill into the working directory. */
export const createDatabase = (options: Record<string, string> = {}): Promise<DuckDBInstance> =>
  DuckDBInstance.create(':memory:', {
    temp_directory: join(tmpdir(), `passlight-spill-${randomUUID()}`),
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    ...options,
  });
