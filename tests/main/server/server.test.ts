import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { serve } from '../../../src/main/server/server';
import { defaultSettings } from '../../../src/main/workbench/preferences';
import { Workbench } from '../../../src/main/workbench/workbench';
import { PLAIN_MEASURING } from '../../../src/shared/settings';
import { makeProject, newFolder, STORED_SESSION } from '../../support/folders';

let home, workbench, server;
beforeEach(async () => {
  vi.stubEnv('PASSLIGHT_HOME', (home = newFolder()));
  workbench = new Workbench();
  server = await serve(workbench, null, 0);
});
afterEach(async () => {
  server.close();
  await workbench.close();
  vi.unstubAllEnvs();
});

const send = (url, { body, ...options } = {}) =>
  new Promise((resolve, reject) => {
    request(url, options, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) }),
    )
      .on('error', reject)
      .end(body);
  });

const call = async (method, input = {}) =>
  JSON.parse(
    (await send(`${server.url}api/${method}`, { method: 'POST', body: JSON.stringify(input) })).body,
  );

test('listens on loopback, and answers nothing without its token', async () => {
  const { origin, hostname, pathname } = new URL(server.url);
  expect([hostname, pathname]).toEqual(['127.0.0.1', expect.stringMatching(/^\/[\da-f]{48}\/$/)]);
  for (const path of ['/', '/index.html', '/api/home', `/${'0'.repeat(48)}/`])
    expect((await send(origin + path)).status).toBe(403);
  const page = await send(server.url);
  expect([page.status, page.headers['content-security-policy']]).toEqual([
    200,
    expect.stringContaining("default-src 'none'"),
  ]);
});

test('a query stops when its page is closed', async () => {
  const run = vi.spyOn(workbench.sql, 'run');
  const sql = 'SELECT sum(a.range * b.range % 7) FROM range(50000) a, range(50000) b';
  const page = request(`${server.url}api/runSql`, { method: 'POST' }).on('error', () => undefined);
  page.end(JSON.stringify({ session: STORED_SESSION, sql, id: randomUUID() }));
  await vi.waitUntil(() => run.mock.results[0], 60_000);
  page.destroy();
  await expect(run.mock.results[0].value).rejects.toThrow('The query was cancelled.');
});

test('an export of a query stops when its download is closed', async () => {
  const run = vi.spyOn(workbench, 'exportReport');
  const sql = 'SELECT sum(a.range * b.range % 7) FROM range(50000) a, range(50000) b';
  const download = request(
    `${server.url}report?${new URLSearchParams({ session: STORED_SESSION, format: 'csv', sql })}`,
  );
  download.on('error', () => undefined).end();
  await vi.waitUntil(() => run.mock.results[0], 60_000);
  download.destroy();
  await expect(run.mock.results[0].value).rejects.toThrow('The query was cancelled.');
});

test('refuses another Host or Origin, even with the token', async () => {
  const status = async (headers) =>
    (await send(`${server.url}api/home`, { method: 'POST', body: '{}', headers })).status;
  expect(await status({ host: 'other.example' })).toBe(403);
  expect(await status({ origin: 'http://other.example' })).toBe(403);
  expect(await status({ origin: 'http://127.0.0.1:1' })).toBe(403);
  expect(await status({ origin: new URL(server.url).origin })).toBe(200);
});

test('validates every call', async () => {
  expect(await call('constructor')).toEqual({ error: 'No such call.' });
  expect(
    (await call('table', { session: STORED_SESSION, table: 'passes', offset: '0; DROP', limit: 1 })).error,
  ).toContain('offset');
  expect((await send(`${server.url}api/home`, { method: 'POST', body: '{' })).status).toBe(400);
});

test('sends a report as a download', async () => {
  const { headers, body } = await send(
    `${server.url}report?${new URLSearchParams({ session: STORED_SESSION, format: 'json' })}`,
  );
  expect(headers['content-disposition']).toContain('sample-report.json');
  expect(JSON.parse(body).files).toHaveLength(2);
});

test('the library lists, renames and deletes its own sessions, and no other folder', async () => {
  const [session, damaged, elsewhere] = [
    join(home, 'sessions', '2'),
    join(home, 'sessions', '1'),
    join(home, 'mine'),
  ];
  for (const copy of [session, damaged, elsewhere]) cpSync(STORED_SESSION, copy, { recursive: true });
  writeFileSync(join(damaged, 'session.json'), '{');
  await call('summary', { session });
  await call('editSession', { session, name: ' Before the fix ', userNotes: 'Slow.' });
  expect((await call('summary', { session })).value.manifest.name).toBe('Before the fix');
  expect((await call('home')).value.library).toMatchObject([
    { path: session, manifest: { userNotes: 'Slow.' } },
    { path: damaged, problem: expect.stringContaining('damaged') },
  ]);

  for (const target of [elsewhere, join(home, 'sessions', '..'), session, damaged])
    await call('deleteSession', { session: target });
  expect([readdirSync(join(home, 'sessions')), existsSync(elsewhere)]).toEqual([[], true]);
});

test('stored settings of format 1 are read, with a BOM too', async () => {
  const root = makeProject({ 'a.c': '' });
  const stored = readFileSync('tests/fixtures/settings-format-1.json', 'utf8').replace('/projects/lua', root);
  writeFileSync(join(home, 'settings.json'), `\ufeff${stored}`);
  expect((await call('startup')).value).toMatchObject({ theme: 'dark', warning: null });
  expect((await call('home')).value.recentProjects).toEqual([root]);
  expect((await call('openProject', { path: root })).value.settings).toEqual({
    ...JSON.parse(stored).projects[0].settings,
    tracesAgain: false,
    buildCommand: '',
    focus: '',
    ...PLAIN_MEASURING,
  });
});

test('settings that cannot be read are put aside, not overwritten', async () => {
  writeFileSync(join(home, 'settings.json'), '{"theme": ');
  const { warning } = (await call('startup')).value;
  expect(readFileSync(/kept as (.*)\.$/.exec(warning)[1], 'utf8')).toBe('{"theme": ');
  expect((await call('openProject', { path: makeProject({ 'a.c': '' }) })).value.settings).toEqual(
    defaultSettings(),
  );
});

test("the granularity that 0.1.0 stored unasked becomes today's default", async () => {
  const [root, stored] = [
    makeProject({ 'a.c': '' }),
    JSON.parse(readFileSync('tests/fixtures/settings-format-1.json', 'utf8')),
  ];
  stored.projects[0] = { root, settings: { ...stored.projects[0].settings, granularityUs: 0 } };
  writeFileSync(join(home, 'settings.json'), JSON.stringify(stored));
  expect((await call('openProject', { path: root })).value.settings).toMatchObject({
    granularityUs: 500,
    tracesAgain: true,
  });
});
