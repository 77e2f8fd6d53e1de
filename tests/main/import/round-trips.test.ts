import { readFileSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { describeSession, passlight } from '../../support/cli';
import { BUILD_SESSION, DEEP_SESSION, makeProject, newFolder, STORED_SESSION } from '../../support/folders';
import { imported } from '../../support/imports';
import * as logs from '../../support/logs';

async function exported(session, format, name = 'export') {
  const file = join(newFolder(), name);
  const { status, stderr } = await passlight(['report', session, '--format', format, '-o', file]);
  expect(status, stderr).toBe(0);
  return file;
}

async function expectSameRows(first, second, sql) {
  const [before, after] = await Promise.all([first, second].map((one) => describeSession(one).rows(sql)));
  expect(before.length, sql).toBeGreaterThan(0);
  expect(after, sql).toEqual(before);
}

const totalsLike = (pattern) =>
  `SELECT name, sum(value) AS value, min(merge) AS merge FROM stat_totals WHERE regexp_matches(name, '${pattern}') GROUP BY name ORDER BY name`;

test.each([
  ['szstats', STORED_SESSION, '^code[.]'],
  ['llvm-stats', DEEP_SESSION, '^llvm[.]'],
  ['art-stats', DEEP_SESSION, '^opt[.]'],
])('%s comes back with its totals, and exports as the same lines', async (format, session, counters) => {
  const file = await exported(session, format);
  const again = (await imported([file])).session;
  await expectSameRows(session, again, totalsLike(counters));
  const lines = (path) => readFileSync(path, 'utf8').split('\n').sort();
  expect(lines(await exported(again, format))).toEqual(lines(file));
});

test("an ART log's own counters come back", async () => {
  const { session } = await imported([makeProject({ 'dex2oat.log': logs.ART })]);
  const again = await imported([await exported(session, 'art-stats')]);
  await expectSameRows(session, again.session, totalsLike('^(art|opt)[.]'));
});

test.each([STORED_SESSION, BUILD_SESSION])(
  'a Chrome trace comes back with every span and sample (%#)',
  async (session) => {
    const again = (await imported([await exported(session, 'chrome-trace')])).session;
    const fromStart = (column) => `${column} - (SELECT min(start_us) FROM units) AS at_us`;
    for (const sql of [
      `SELECT wall_us, ${fromStart('start_us')} FROM units ORDER BY ALL`,
      `SELECT depth, category, name, function, symbol, detail, dur_us, self_us, ${fromStart('start_us')} FROM spans WHERE start_us IS NOT NULL ORDER BY ALL`,
      `SELECT rss_bytes, ${fromStart('memory.at_us')} FROM memory ORDER BY ALL`,
    ])
      await expectSameRows(session, again, sql);
  },
);

test('bundles import as their sessions, and one that is cut short is named', async () => {
  const file = await exported(BUILD_SESSION, 'bundle', 'shard.passlight');
  const { session } = await imported([dirname(file)]);
  for (const view of ['spans', 'pass_totals', 'stats', 'iterations', 'memory'])
    await expectSameRows(BUILD_SESSION, session, `FROM ${view} ORDER BY ALL`);

  const cut = await exported(DEEP_SESSION, 'bundle', 'cut.passlight');
  truncateSync(cut, 20_000);
  const both = await imported([file, cut], 1);
  expect(both.stderr).toMatch(/cut\.passlight is damaged/);
  await expectSameRows(BUILD_SESSION, both.session, 'SELECT file, wall_us FROM units ORDER BY ALL');
});
