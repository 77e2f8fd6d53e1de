import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { OpenSessions } from '../../../src/main/workbench/open-sessions';
import { SqlConsole } from '../../../src/main/workbench/sql-console';
import { SQL_EXAMPLES } from '../../../src/renderer/views/session/sql/examples';
import { passlight } from '../../support/cli';
import { fingerprint, makeProject, newFolder, STORED_SESSION } from '../../support/folders';
import { collectGarbage } from '../../support/garbage';

const session = join(newFolder(), 'session');
cpSync(STORED_SESSION, session, { recursive: true });
const sqlConsole = new SqlConsole(new OpenSessions());
const run = (sql, id = randomUUID()) => sqlConsole.run(id, session, sql, new AbortController().signal);

test('every example runs, on the oldest format too', async () => {
  for (const { sql } of SQL_EXAMPLES) expect((await run(sql)).columns.length).toBeGreaterThan(2);
});

test('a long result is cut, and says so', async () => {
  expect(await run('FROM range(1000)')).toMatchObject({ isWhole: true });
  const { rows, isWhole } = await run('SELECT range, [range] AS list FROM range(10000000000)');
  expect([rows.length, rows[7], isWhole]).toEqual([1000, [7, '[7]'], false]);
});

test('a query that would never end is cancelled, at once or later, and the next one runs', async () => {
  for (const afterMs of [0, 300]) {
    const id = randomUUID();
    const endless = run('SELECT sum(a.range * b.range % 7) FROM range(10000000) a, range(10000000) b', id);
    setTimeout(() => sqlConsole.cancel(id), afterMs);
    await expect(endless).rejects.toThrow('The query was cancelled.');
  }
  expect((await run('SELECT 1')).rows).toEqual([[1]]);
});

/** It does end, so that a lost cancellation fails a test and does not hang it. */
const LONG = 'SELECT sum(a.range * b.range % 7) FROM range(50000) a, range(50000) b';

test.each([LONG, `EXPLAIN ANALYZE ${LONG}`])('a collection of garbage does not wait for %s', async (sql) => {
  const id = randomUUID();
  const long = run(sql, id).catch((error) => error.message);
  for (let round = 0; round < 3; round++) await sleep(100).then(collectGarbage);
  await sleep(10);
  sqlConsole.cancel(id);
  expect(await long).toBe('The query was cancelled.');
});

test('closing waits until its queries have stopped, since they would hold up the exit', async () => {
  let ending = 'running';
  run(LONG).catch((error) => (ending = error.message));
  await sleep(200);
  await sqlConsole.close();
  await sleep(0);
  expect(ending).toBe('The query was cancelled.');
});

test('a query writes nothing, and reads no file outside the session', async () => {
  const outside = join(makeProject({ 'a.csv': 'a\n1' }), 'a.csv');
  const before = fingerprint(session);
  for (const sql of [
    `FROM read_text('${outside}')`,
    `FROM glob('${session}/../*')`,
    `COPY units TO '${session}/units.csv'`,
    'DROP VIEW units',
    'SELECT 1; DROP VIEW units',
    'INSTALL httpfs',
    `FROM enable_logging(storage = 'file', storage_path = '${session}/log.csv', storage_buffer_size = 1)`,
    `FROM query('FROM enable_logging(storage = ''file'', storage_path = ''${session}/log.csv'')')`,
    `FROM enable_profiling(format = 'json', save_location = '${session}/session.json')`,
  ])
    await expect(run(sql), sql).rejects.toThrow();
  await run('FROM units');
  expect(fingerprint(session)).toEqual(before);
});

test('PIVOT and EXPLAIN read, and a comment alone is an empty query', async () => {
  const ask = (sql) => passlight(['query', STORED_SESSION, sql]);
  expect((await ask('PIVOT (SELECT status, unit FROM units) ON status USING count(unit);')).stdout).toMatch(
    /^ *ok\n/,
  );
  expect((await ask('EXPLAIN FROM units')).status).toBe(0);
  for (const sql of [' -- hi', ';']) expect((await ask(sql)).stderr).toContain('The query is empty.');
  for (const sql of ['EXPLAIN ANALYZE DROP VIEW units', 'DROP VIEW units; SELECT 1'])
    expect((await ask(sql)).stderr).toContain('read-only');
});
