import { type DuckDBConnection, StatementType } from '@duckdb/node-api';
import { UserError } from '../../shared/errors';

export const COMMENT = /--.*|\/\*[^]*?\*\//g;
const EXPLAIN = /^(?:\s|--.*|\/\*[^]*?\*\/)*EXPLAIN(?:\s+ANALY[SZ]E)?\b/i;

/** Throws unless the text is one query, or EXPLAIN of one. */
export async function refuseUnlessReading(connection: DuckDBConnection, sql: string): Promise<void> {
  const refusal = new UserError('A session is read-only: give one SELECT statement.');
  const [explaining = ''] = EXPLAIN.exec(sql) ?? [];
  const query = sql.slice(explaining.length);
  const statements = await connection.extractStatements(query);
  if (statements.count !== 1) throw refusal;
  const statement = await statements.prepare(0);
  const type = statement.statementType;
  // Left to the garbage collector, this would wait on the main thread for the connection's running query.
  statement.destroySync();
  // DuckDB turns a PIVOT into several statements, which first find its columns. Only a query can be a subquery.
  if (type === StatementType.MULTI)
    await connection
      .extractStatements(`FROM (${query.replace(/;\s*$/, '')}\n)`)
      .catch(() => Promise.reject(refusal));
  else if (type !== StatementType.SELECT) throw refusal;
}
