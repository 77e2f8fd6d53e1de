import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifestSchema } from '../../../src/shared/manifest';
import { RowBatch } from '../../../src/main/session/row-batch';
import { SessionWriter } from '../../../src/main/session/session-writer';
import { describeSession, passlight, readManifest } from '../../support/cli';
import { newFolder, STORED_SESSION } from '../../support/folders';
import { storeSession, unitRow } from '../../support/sessions';

function timers(unit, us, prefix = '') {
  const batch = new RowBatch(unit);
  const pass = { name: 'GVNPass', category: 'pass', phase: 'optimizer', count: 1, self_us: us, total_us: us };
  batch.add(`${prefix}unit_passes`, pass);
  batch.add(`${prefix}unit_phases`, { phase: 'optimizer', dur_us: us });
  batch.add(`${prefix}spans`, { ...pass, thread: 0, depth: 0, start_us: 0, dur_us: us });
  return batch.pack();
}

async function sessionOf(units, change) {
  const rows = units.flatMap(({ passUs, ...fields }, unit) => [
    ...unitRow(unit, { project: 'p', ...fields }),
    ...timers(unit, passUs),
  ]);
  const session = await storeSession([rows]);
  const manifest = readManifest(session);
  change(manifest);
  writeFileSync(join(session, 'session.json'), JSON.stringify(manifest));
  return describeSession(session);
}

test('a repeated recording shows its median run, whole, with the spread of all', async () => {
  const runs = [[5000, 900], [100, 300], [200, 100], [150, 450], [900]];
  const units = runs.flatMap((times, run) =>
    times.map((ms, at) => ({
      run,
      key: `${at}.c`,
      file: `${at}.c`,
      lane: at,
      start_us: run * 1e7,
      wall_us: ms * 1000,
      cpu_us: ms * 900,
      passUs: ms * 500,
    })),
  );
  const { session, page, pairs } = await sessionOf(units, ({ options }) => (options.repeat = 5));
  expect((await page({ table: 'files' })).rows).toMatchObject([
    { unit: 1, wall_us: 300_000, optimizer_us: 150_000, median_wall_us: 375_000, spread_wall_us: 800_000 },
    { unit: 0, wall_us: 100_000, optimizer_us: 50_000, median_wall_us: 200_000, spread_wall_us: 4_900_000 },
  ]);
  expect(await pairs('SELECT unit, dur_us FROM spans')).toEqual({ 0: 50_000, 1: 150_000 });
  const { stdout } = await passlight(['report', session]);
  expect(stdout).toMatch(/^Compile time +400 ms \(300 ms to 5\.90 s\)/m);
  expect(stdout).toMatch(/^Elapsed +300 ms \(200 ms to 5\.00 s\)/m);
  const everyRun = await passlight(['query', session, 'SELECT count(*) AS count FROM units', '--json']);
  expect(JSON.parse(everyRun.stdout)).toEqual([{ count: 9 }]);
});

test('on a busy machine totals and shares are in CPU time, and SQL stays on the clock', async () => {
  const units = [
    { wall_us: 600e6, cpu_us: 6e6, passUs: 300e6 },
    { wall_us: 20e6, cpu_us: 18e6, passUs: 10e6 },
  ];
  const { session, page } = await sessionOf(units, ({ notes }) =>
    notes.push({ topic: 'timers', text: 'Busy.', saysBusy: true }),
  );
  expect((await page({ table: 'files' })).rows).toMatchObject([
    { unit: 1, share: 0.75, optimizer_us: 9e6 },
    { unit: 0, share: 0.25, optimizer_us: 3e6, wall_us: 600e6 },
  ]);
  expect((await page({ table: 'passes' })).rows).toMatchObject([{ self_us: 12e6, share: 0.5 }]);
  const { stdout } = await passlight(['report', session]);
  expect(stdout).toMatch(/^CPU time +24\.0 s\n +Optimiser +12\.0 s/m);
  expect(stdout).not.toContain('Compile time');
  const spans = await passlight(['query', session, 'SELECT sum(dur_us) AS us FROM spans', '--json']);
  expect(JSON.parse(spans.stdout)).toEqual([{ us: 310e6 }]);
});

test("a second trace replaces a unit's first, while it is recorded and afterwards", async () => {
  const folder = join(newFolder(), 'session');
  const manifest = { ...manifestSchema.parse(readManifest(STORED_SESSION)), notes: [], tables: {} };
  const writer = await SessionWriter.create(folder, manifest, false);
  await writer.commit(
    [0, 1].flatMap((unit) => [...unitRow(unit, { granularity_us: 500 }), ...timers(unit, 700)]),
  );
  await writer.commit(timers(1, 650, 'retraced_'));
  await writer.write();
  const { rows } = describeSession(folder);
  const shown = () =>
    rows('SELECT unit, dur_us, granularity_us FROM spans JOIN stored.units USING (unit) ORDER BY unit');
  const expected = [
    { unit: 0, dur_us: 700, granularity_us: 500 },
    { unit: 1, dur_us: 650, granularity_us: 0 },
  ];
  expect(await shown()).toEqual(expected);
  await writer.finish('complete');
  expect(await shown()).toEqual(expected);
  expect(readdirSync(folder).filter((file) => file.startsWith('retraced'))).toEqual([]);
});

test("a unit's threads count in the compile time, so that no part exceeds it", async () => {
  const { session, page } = await sessionOf(
    [
      { file: 'a.c', key: 'a.c', start_us: 0, wall_us: 1e6, cpu_us: 4e6, passUs: 3e6 },
      { file: 'b.c', key: 'b.c', start_us: 0, wall_us: 2e6, cpu_us: 1e6, passUs: 0 },
    ],
    () => {},
  );
  expect((await page({ table: 'passes' })).rows).toMatchObject([{ self_us: 3e6, share: 0.5 }]);
  expect((await page({ table: 'files' })).rows.map(({ share }) => share)).toEqual([2 / 6, 4 / 6]);
  expect((await passlight(['report', session])).stdout).toMatch(
    /Compile time +6.00 s over all threads\n +Optimiser +3.00 s\n +The rest +3.00 s/,
  );
  expect(JSON.parse((await passlight(['report', session, '--format=json'])).stdout).summary.wall_us).toBe(
    3e6,
  );
});
