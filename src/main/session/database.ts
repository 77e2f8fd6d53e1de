import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { spillPath } from '../platform/scratch';

/** An empty DuckDB that downloads nothing. Left alone it would spill into the working directory. */
export const createDatabase = (): Promise<DuckDBInstance> =>
  DuckDBInstance.create(':memory:', {
    temp_directory: spillPath() ?? '',
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
  });

export type Connect = () => Promise<DuckDBConnection>;

/** The database is made at the first connection, and closed with all of them once the work ends. */
export async function withDatabase<T>(work: (connect: Connect) => Promise<T>): Promise<T> {
  let database: Promise<DuckDBInstance> | undefined;
  const connections: DuckDBConnection[] = [];
  try {
    return await work(async () => {
      const connection = await (await (database ??= createDatabase())).connect();
      connections.push(connection);
      return connection;
    });
  } finally {
    for (const connection of connections) connection.closeSync();
    (await database)?.closeSync();
  }
}
