import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';

/** A copy of the stored session with these counters for `count` made-up functions, in place of its own. */
export async function storeManyFunctions(count, counters) {
  const session = mkdtempSync(join(process.env.PASSLIGHT_TEST_ROOT ?? tmpdir(), 'many-functions-'));
  cpSync(join(import.meta.dirname, '../fixtures/session-format-3/folder'), session, { recursive: true });
  const database = await DuckDBInstance.create();
  await (
    await database.connect()
  ).run(`
    COPY (
      SELECT (n % 2)::INTEGER AS unit, 'project::module_' || n // 500 || '::function_' || n || '(int)' AS function,
        '_ZN7project8function' || n || 'Ei' AS symbol, name, floor(1e4 / (1 + hash(n, name) % 5000))::DOUBLE AS value,
        'derived' AS origin, 'sum' AS merge
      FROM range(${count}) functions(n), unnest(${JSON.stringify(counters).replaceAll('"', "'")}) counters(name)
    ) TO '${join(session, 'stats.parquet')}' (COMPRESSION zstd)`);
  database.closeSync();
  return session;
}
