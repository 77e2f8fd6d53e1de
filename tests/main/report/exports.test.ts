import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import readExcelFile from 'read-excel-file/node';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { formatDuration } from '../../../src/shared/quantities';
import { RowBatch } from '../../../src/main/session/row-batch';
import { describeSession, passlight, readManifest } from '../../support/cli';
import { inChromium, sees } from '../../support/e2e';
import { BUILD_SESSION, newFolder, RELEASED_SESSIONS, STORED_SESSION } from '../../support/folders';
import { schemaErrors } from '../../support/schemas';
import { storeSession, storeTraces, unitRow } from '../../support/sessions';
import { once, testWith } from '../../support/tools';

const { rows, pairs } = describeSession(STORED_SESSION);
const TRAPS = ['=1+1', '<img src=x onerror=alert(1)>', '</script>a|b`c;d'];

async function exported(format, session = STORED_SESSION) {
  const file = join(newFolder(), `export.${format}`);
  const { status, stderr } = await passlight(['report', session, '--format', format, '-o', file]);
  expect(status, stderr).toBe(0);
  return { file, stderr, text: readFileSync(file, 'utf8') };
}

const event = (name, ts, dur, detail) => ({ ph: 'X', pid: 1, tid: 1, name, ts, dur, args: { detail } });
const trapped = once(() =>
  storeTraces([
    [
      ...TRAPS.map((name, at) => event('RunPass', at * 1000, 900, name)),
      event('OptFunction', 0, 3000, 'f'),
      event('CodeGenPasses', 0, 3001, ''),
    ],
  ]),
);

const atAddress = (url, work) =>
  inChromium({}, async (page) => {
    const problems = [];
    page.on('dialog', (dialog) => (problems.push(dialog.message()), dialog.dismiss()));
    page.on('pageerror', (error) => problems.push(error.message));
    page.on(
      'request',
      (request) => !/^(file|data|blob):/.test(request.url()) && problems.push(request.url()),
    );
    await page.goto(url);
    await work(page);
    expect(problems).toEqual([]);
  });

const selfTimes = () =>
  pairs(
    "SELECT name, sum(self_us) FROM pass_totals WHERE category <> 'include' GROUP BY name HAVING sum(self_us) > 0",
  );

test.each(['folder', 'deep', 'build', 'callgrind', 'perf'])(
  'the JSON report of the released session %s agrees with the published schema',
  async (name) => {
    const { text } = await exported('json', join(RELEASED_SESSIONS, name));
    expect(schemaErrors('report', JSON.parse(text))).toBeNull();
  },
);

test('folded stacks add up to the self time of each pass', async () => {
  const sums = {};
  for (const line of (await exported('folded')).text.trimEnd().split('\n')) {
    const [, leaf, us] = /([^;]*) (\d+)$/.exec(line);
    sums[leaf] = (sums[leaf] ?? 0) + Number(us);
  }
  expect(sums).toEqual(await selfTimes());
  expect((await exported('folded', await trapped())).text).toContain('</script>a|b`c,d 900\n');
});

test('a Chrome trace has every span, nested on its thread, and every sample of memory', async () => {
  const { traceEvents } = JSON.parse((await exported('chrome-trace', BUILD_SESSION)).text);
  const spans = traceEvents.filter(({ ph, cat }) => ph === 'X' && cat !== 'unit');
  const [expected] = await describeSession(BUILD_SESSION).rows(
    'SELECT count(*) AS count, sum(dur_us) AS us, (SELECT count(*) FROM memory) AS samples FROM spans WHERE start_us IS NOT NULL',
  );
  expect({
    count: spans.length,
    us: spans.reduce((sum, { dur }) => sum + dur, 0),
    samples: traceEvents.filter(({ ph }) => ph === 'C').length,
  }).toEqual(expected);
  const open = new Map();
  for (const { tid, ts, dur } of spans) {
    const ends = (open.get(tid) ?? []).filter((end) => end > ts);
    expect(ts + dur).toBeLessThanOrEqual(ends.at(-1) ?? Infinity);
    open.set(tid, [...ends, ts + dur]);
  }
});

testWith(
  ['trace_processor'],
  "Perfetto's trace processor reads every span and sample, with no error",
  async () => {
    const [{ file }, query] = [await exported('chrome-trace', BUILD_SESSION), join(newFolder(), 'query.sql')];
    writeFileSync(
      query,
      `SELECT count(*) AS count, sum(dur) / 1000 AS us, (SELECT count(*) FROM counter) AS samples,
       (SELECT count(*) FROM stats WHERE severity <> 'info' AND value > 0) AS errors FROM slice WHERE category <> 'unit'`,
    );
    const printed = execFileSync('trace_processor', ['-q', query, file], { stdio: 'pipe' });
    expect(parse(printed, { columns: true, cast: true, skip_empty_lines: true })).toEqual(
      await describeSession(BUILD_SESSION).rows(
        'SELECT count(*) AS count, sum(dur_us) AS us, (SELECT count(*) FROM memory) AS samples, 0 AS errors FROM spans WHERE start_us IS NOT NULL',
      ),
    );
  },
);

testWith(['chromium'], 'speedscope opens its export, and shows the same totals', async () => {
  const { file, text } = await exported('speedscope');
  const app = join(
    dirname(createRequire(import.meta.url).resolve('speedscope/package.json')),
    'dist/release/index.html',
  );
  const times = await selfTimes();
  const all = Object.values(times).reduce((a, b) => a + b);
  expect(JSON.parse(text).profiles).toMatchObject([
    { endValue: all },
    { type: 'evented' },
    { type: 'evented' },
  ]);
  await atAddress(pathToFileURL(app).href, async (page) => {
    await page.locator('input[type=file]').setInputFiles(file);
    await page.getByText('Sandwich').click();
    const [name, us] = Object.entries(times).sort((a, b) => b[1] - a[1])[0];
    await sees(page.getByRole('row').filter({ hasText: name }).first()).toContainText(
      `${(us / 1000).toFixed(2)}ms (${((us / all) * 100).toPrecision(2)}%)`,
    );
    await page.keyboard.press('n');
    await sees(page.getByText('(2/3)').first()).toBeVisible();
  });
});

testWith(
  ['chromium'],
  'the HTML report needs no network, sorts its tables, and zooms and searches its flame',
  async () => {
    const times = await selfTimes();
    await atAddress(pathToFileURL((await exported('html')).file).href, async (page) => {
      const passes = page.locator('section', { hasText: 'Slowest passes' });
      await sees(passes.getByRole('row').filter({ hasText: /^InstCombinePass/ })).toContainText(
        formatDuration(times.InstCombinePass),
      );
      await passes.getByRole('button', { name: 'Runs' }).click();
      const [{ name }] = await rows(
        "SELECT name FROM pass_totals WHERE category IN ('pass', 'analysis') GROUP BY name, phase ORDER BY sum(count) DESC LIMIT 1",
      );
      await sees(passes.getByRole('row').nth(1)).toContainText(name);

      const frame = page.locator('.flame').getByText('Optimizer', { exact: true });
      await frame.click();
      expect(await frame.evaluate(({ style }) => Number.parseFloat(style.width))).toBeCloseTo(100);
      await page.getByLabel('Search the flame').fill('instcombine');
      await sees(frame).toHaveClass(/faded/);
    });
    await atAddress(pathToFileURL((await exported('html', await trapped())).file).href, async (page) => {
      for (const name of TRAPS) await sees(page.locator('.flame').getByText(name)).toBeVisible();
      await sees(page.getByRole('cell', { name: TRAPS[1] })).toBeVisible();
      await sees(page.locator('img')).toHaveCount(0);
    });
  },
);

test('a workbook has the numbers as numbers, and names as text', async () => {
  const sheet = async (session) =>
    (await readExcelFile((await exported('xlsx', session)).file)).find((one) => one.sheet === 'passes').data;
  const [header, ...passes] = await sheet(STORED_SESSION);
  expect(passes.find(([name]) => name === 'InstCombinePass')[header.indexOf('Self time (µs)')]).toBe(
    (await selfTimes()).InstCombinePass,
  );
  expect(
    (await sheet(await trapped()))
      .slice(1)
      .map(([name]) => name)
      .sort(),
  ).toEqual(TRAPS.toSorted());
});

test('Markdown keeps names as code or escapes them', async () => {
  const session = await storeSession(
    [...TRAPS, 'a\\|b'].map((file, unit) => unitRow(unit, { file, status: unit === 1 ? 'failed' : 'ok' })),
  );
  const { text } = await exported('md', session);
  for (const written of [
    '| `=1+1` |',
    `| \`${TRAPS[1]}\` |`,
    '| `` </script>a\\|b`c;d `` |',
    '| a\\\\\\|b |',
    'Failed: \\<img src=x onerror=alert(1)\\>',
  ])
    expect(text).toContain(written);
});

test("the compilers' own forms of statistics have the session's totals", async () => {
  const totals = await pairs('SELECT name, value FROM stat_totals');
  const { text } = await exported('szstats');
  expect(text).toContain('|mix_channels|Inst Count  |487\n');
  expect(text).toContain(`|_FINAL_|Frame Bytes |${totals['code.frame_bytes']}\n`);
  expect(text.endsWith('|_FINAL_|Spills+Fills|243\n')).toBe(true);

  const batch = new RowBatch(0);
  for (const name of ['llvm.gvn.NumGVNInstr', 'opt.inlined'])
    batch.add('stats', { name, value: 7, origin: 'reported', merge: 'sum' });
  const partial = await storeSession([unitRow(0), unitRow(1), batch.pack()]);
  expect(await exported('llvm-stats', partial)).toMatchObject({
    text: '{\n\t"gvn.NumGVNInstr": 7\n}\n',
    stderr: expect.stringContaining('covers 1 of 2 files'),
  });
  expect((await exported('art-stats', partial)).text).toBe('OptStat#InlinedInvoke: 7\n');
});

test('a report has no table of files without a figure', async () => {
  const batch = new RowBatch(0);
  batch.add('stats', { name: 'memory.arena_bytes', value: 7, origin: 'reported', merge: 'max' });
  const { stdout } = await passlight(['report', await storeSession([unitRow(0), batch.pack()])]);
  expect(stdout.match(/^Statistics .*/gm)).toEqual(['Statistics in total']);
});

test('a format that the session cannot fill is refused, and the file that was there stays', async () => {
  const file = join(newFolder(), 'stats.json');
  writeFileSync(file, 'earlier');
  const result = await passlight(['report', STORED_SESSION, '--format=llvm-stats', '-o', file]);
  expect([result.status, result.stderr, readFileSync(file, 'utf8')]).toEqual([
    2,
    expect.stringContaining('deep level'),
    'earlier',
  ]);
});

test("a bundle opens elsewhere with the same report, once, and without the build's commands", async () => {
  const { file } = await exported('bundle', BUILD_SESSION);
  const env = { PASSLIGHT_HOME: newFolder() };
  for (const format of ['json', 'text'])
    expect((await passlight(['report', file, '--format', format], env)).stdout).toBe(
      (await exported(format, BUILD_SESSION)).text,
    );
  const sessions = readdirSync(join(env.PASSLIGHT_HOME, 'sessions'));
  expect(sessions).toHaveLength(1);
  const session = join(env.PASSLIGHT_HOME, 'sessions', sessions[0]);
  expect(readManifest(session).tables.commands).toBeUndefined();
  expect((await passlight(['record', session, '--focus=main', '--trust'], env)).stderr).toMatch(
    /A bundle leaves a build's commands out/,
  );
});

test('a bundle that is cut short or holds links and other paths is refused, and leaves nothing', async () => {
  const env = { PASSLIGHT_HOME: newFolder() };
  const { file: cut } = await exported('bundle');
  truncateSync(cut, 20_000);

  const [folder, odd] = [newFolder(), join(newFolder(), 'odd.passlight')];
  writeFileSync(
    join(folder, 'session.json'),
    JSON.stringify({ ...readManifest(STORED_SESSION), tables: { units: ['units.parquet'] } }),
  );
  symlinkSync(join(STORED_SESSION, 'units.parquet'), join(folder, 'units.parquet'));
  writeFileSync(join(folder, '..', 'outside.parquet'), '');
  await create({ file: odd, cwd: folder, preservePaths: true }, [
    'session.json',
    'units.parquet',
    '../outside.parquet',
  ]);

  for (const file of [cut, odd])
    expect(await passlight(['report', file], env)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`The bundle ${file} is damaged`),
    });
  expect(readdirSync(env.PASSLIGHT_HOME)).toEqual([]);
});
