import { DuckDBInstance } from '@duckdb/node-api';
import { spillPath } from '../platform/scratch';

/** An empty DuckDB that downloads nothing. Left alone it would spill into the working directory. */
export const createDatabase = (options: Record<string, string> = {}): Promise<DuckDBInstance> =>
  DuckDBInstance.create(':memory:', {
    temp_directory: spillPath(),
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    ...options,
  });
