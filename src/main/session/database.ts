import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { spillPath } from '../platform/scratch';

export type Connect = () => Promise<DuckDBConnection>;

/** An empty DuckDB that downloads nothing. It is made at the first connection. */
export class Database {
  private instance: Promise<DuckDBInstance> | undefined;
  private connecting: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  readonly connect: Connect = async () => {
    if (this.isClosed) throw new Error('The database is closed.');
    this.instance ??= DuckDBInstance.create(':memory:', {
      // Left alone it would spill into the working directory.
      temp_directory: spillPath() ?? '',
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
    });
    const connection = this.instance.then((instance) => instance.connect());
    this.connecting = Promise.allSettled([this.connecting, connection]).then(() => undefined);
    return connection;
  };

  /** Open connections keep the database alive. One that is still being made would crash the process, so this waits for it. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.connecting;
    (await this.instance?.catch(() => undefined))?.closeSync();
  }
}

/** The database is closed with all of its connections once the work ends. */
export async function withDatabase<T>(work: (connect: Connect) => Promise<T>): Promise<T> {
  const database = new Database();
  const connections: DuckDBConnection[] = [];
  try {
    return await work(async () => {
      const connection = await database.connect();
      connections.push(connection);
      return connection;
    });
  } finally {
    await database.close();
    for (const connection of connections) connection.closeSync();
  }
}
