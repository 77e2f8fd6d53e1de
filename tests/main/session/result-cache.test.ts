import { expect, test } from 'vitest';
import { ResultCache } from '../../../src/main/session/result-cache';

test('a result is computed once, and is not dropped while it is computed', async () => {
  const statements = [];
  let finish;
  const cache = new ResultCache((sql) => {
    statements.push(sql);
    return sql.endsWith('slow') ? new Promise((done) => (finish = done)) : Promise.resolve();
  });
  const slow = [cache.tableOf('slow'), cache.tableOf('slow')];
  const quick = [];
  for (let at = 0; at < 50; at++) quick.push(await cache.tableOf(`quick ${at}`));
  finish();

  const [name, again] = await Promise.all(slow);
  expect([again, await cache.tableOf('slow')]).toEqual([name, name]);
  expect(statements.filter((sql) => sql.endsWith('slow'))).toHaveLength(1);
  expect(statements).toContain(`DROP TABLE ${quick[0]}`);
  expect(statements).not.toContain(`DROP TABLE ${name}`);
});

test('a query that failed is tried again', async () => {
  let tries = 0;
  const cache = new ResultCache(() => (tries++ === 0 ? Promise.reject(new Error('no')) : Promise.resolve()));
  await expect(cache.tableOf('query')).rejects.toThrow('no');
  await expect(cache.tableOf('query')).resolves.toMatch(/^stored\./);
});
