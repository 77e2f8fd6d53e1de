import fc from 'fast-check';
import { expect, test } from 'vitest';
import { distribution } from '../../../src/main/analysis/summaries/distribution';
import { growthPlot } from '../../../src/main/analysis/summaries/growth-plot';
import { tablePage } from '../../../src/main/analysis/tables/tables';
import { copyTable } from '../../../src/main/report/clipboard';
import { RowBatch } from '../../../src/main/session/row-batch';
import { UnitRows } from '../../../src/main/session/unit-rows';
import { describeSession, passlight, withSession } from '../../support/cli';
import { storeSession, unitRow } from '../../support/sessions';

const RULES = {
  'code.spills': 'sum',
  'memory.arena_bytes': 'max',
  'llvm.newgvn.NumGVNMaxIterations': 'max',
  'llvm.sroa.MaxUsesPerAllocaPartition': 'max',
  'llvm.licm.NumMinMaxHoisted': 'sum',
};

/** One commit for a unit, from its `[counter, function or null, value]`. */
async function unitWith(unit, file, counters) {
  const rows = new UnitRows(unit);
  for (const [name, symbol, value] of counters) rows.addCounter(name, symbol, value, 'reported');
  return [...unitRow(unit, { file, project: 'p' }), ...(await rows.pack(async (symbols) => symbols))];
}

const rowsOf = async (reader, query) => (await tablePage(reader, { offset: 0, limit: 1000, ...query })).rows;

test('files, folders and the total follow each rule, in whatever order the files finish', async () => {
  const values = fc.array(fc.nat(2 ** 40), { minLength: 1, maxLength: 3 });
  const file = fc.record({
    folder: fc.constantFrom('a', 'a/b', 'ab'),
    order: fc.nat(),
    counters: fc.record(Object.fromEntries(Object.keys(RULES).map((name) => [name, values])), {
      requiredKeys: [],
    }),
  });
  const merge = (name, files) => {
    const all = files.flatMap(({ counters }) => counters[name] ?? []);
    return all.length === 0
      ? undefined
      : RULES[name] === 'max'
        ? Math.max(...all)
        : all.reduce((a, b) => a + b);
  };
  await fc.assert(
    fc.asyncProperty(fc.array(file, { minLength: 1, maxLength: 8 }), async (files) => {
      const finished = [...files.entries()].sort(([, a], [, b]) => a.order - b.order);
      const commits = finished.map(([unit, { folder, counters }]) =>
        unitWith(
          unit,
          `${folder}/${unit}.c`,
          Object.entries(counters).flatMap(([name, list]) => list.map((value, n) => [name, `f${n}`, value])),
        ),
      );
      await withSession(await storeSession(await Promise.all(commits)), async (reader) => {
        const totals = await reader.all('FROM stat_totals');
        const [byFile, byFolder] = await Promise.all(
          ['fileStats', 'folderStats'].map((table) =>
            rowsOf(reader, { table, counters: Object.keys(RULES) }),
          ),
        );
        for (const [name, rule] of Object.entries(RULES)) {
          const total = totals.find((row) => row.name === name);
          expect(total && [total.value, total.merge]).toEqual(total && [merge(name, files), rule]);
          expect(total === undefined).toBe(merge(name, files) === undefined);
          for (const row of byFile) expect(row[name] ?? 0).toBe(merge(name, [files[row.unit]]) ?? 0);
          for (const row of byFolder) {
            const inside = files.filter(
              ({ folder }) => row.folder === '.' || `${folder}/`.startsWith(`${row.folder}/`),
            );
            expect([row.files, row[name] ?? 0]).toEqual([inside.length, merge(name, inside) ?? 0]);
          }
        }
      });
    }),
    { numRuns: 15 },
  );
});

const mixedSession = async () =>
  storeSession([
    await unitWith(0, 'src/a.c', [
      ['code.spills', '=f', 3],
      ['code.spills', 'g', 4],
      ['llvm.x.Widest', null, 5],
      ['llvm.x.Rare', null, 1],
    ]),
    await unitWith(1, 'src/b.c', [['llvm.x.Widest', null, 7]]),
    await unitWith(2, 'c.c', [['code.spills', 'h', 0]]),
  ]);

test("a statistic that LLVM left out is 0 where it reported others, and a folder's total says what it covers", async () => {
  await withSession(await mixedSession(), async (reader) => {
    const counters = ['llvm.x.Rare', 'code.spills'];
    const byFile = await rowsOf(reader, { table: 'fileStats', counters });
    expect(byFile.map((row) => [row.file, row['llvm.x.Rare'], row['code.spills']])).toEqual([
      ['src/a.c', 1, 7],
      ['src/b.c', 0, null],
      ['c.c', null, 0],
    ]);
    expect(
      (await rowsOf(reader, { table: 'fileStats', counters, folder: 'src' })).map(({ unit }) => unit),
    ).toEqual([0, 1]);
    expect((await copyTable(reader, { table: 'folderStats', counters: ['code.spills'] }, [])).text).toBe(
      'Folder\tFiles\tSpills\tPartial totals\n.\t3\t7\tSpills: 2 of 3 files\nsrc\t2\t7\tSpills: 1 of 2 files\n',
    );
    expect(
      (await copyTable(reader, { table: 'functionStats', counters, unit: 0 }, ['source', 'file'])).text,
    ).toBe("Function\tSpills\ng\t4\n'=f\t3\n");
  });
});

test('a rule can be overridden, switched off and put back, for the views and the tables alike', async () => {
  const session = await mixedSession();
  const widest = async (rule) => {
    const { status, stdout } = await passlight(['merge', session, `llvm.x.Widest = ${rule}`]);
    const [total] = await describeSession(session).rows("FROM stat_totals WHERE name = 'llvm.x.Widest'");
    const [folder] = await withSession(session, (reader) =>
      rowsOf(reader, { table: 'folderStats', counters: ['llvm.x.Widest'] }),
    );
    return [status, stdout, total?.value, folder['llvm.x.Widest']];
  };
  expect(await widest('MAX')).toEqual([0, 'llvm.x.Widest  max\n', 7, 7]);
  expect(await widest('none')).toEqual([0, 'llvm.x.Widest  none\n', undefined, null]);
  expect(await widest('default')).toEqual([0, '', 12, 12]);
  expect(await widest('mean')).toEqual([2, '', 12, 12]);
  expect(await passlight(['merge', session, 'llvm.x.Typo=max'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no counter named'),
  });
});

test('every value lies in exactly one bin of its distribution', async () => {
  const lists = fc.oneof(
    ...[fc.nat(30), fc.nat(1e6), fc.nat(200).map((n) => n / 10)].map((value) =>
      fc.array(value, { minLength: 1 }),
    ),
  );
  await fc.assert(
    fc.asyncProperty(lists, async (values) => {
      const session = await storeSession([
        await unitWith(
          0,
          'a.c',
          values.map((value, n) => ['code.spills', `f${n}`, value]),
        ),
      ]);
      const { bins, count, max } = await withSession(session, (reader) =>
        distribution(reader, { table: 'functionStats' }, 'code.spills'),
      );
      expect([count, max]).toEqual([values.length, Math.max(...values)]);
      expect(bins.map((bin) => bin.count)).toEqual(
        bins.map(({ from, below }) => values.filter((value) => value >= from && value < below).length),
      );
      expect(bins.reduce((sum, bin) => sum + bin.count, 0)).toBe(values.length);
    }),
    { numRuns: 12 },
  );
});

test("a superlinear function stands out, and one that only met the trace buffer's pause does not", async () => {
  const batch = new RowBatch();
  const add = (id, symbol, size, us, count) => {
    batch.add('functions', { unit: 0, function_id: id, symbol });
    batch.add('pass_totals', { unit: 0, function_id: id, name: 'GVNPass', total_us: us });
    batch.add('stats', { unit: 0, symbol, name: 'code.instructions', value: size });
    batch.add('iterations', {
      unit: 0,
      symbol,
      function: symbol,
      pass: 'NewGVN',
      metric: 'NumGVNMaxIterations',
      count,
    });
  };
  for (let n = 1; n <= 20; n++) add(n, `linear${n}`, n * 100, n * 1000, 2);
  add(21, 'quadratic', 1500, 150_000, 9);
  add(22, 'paused', 100, 101_000, 2);
  batch.add('spans', { unit: 0, thread: 0, function_id: 22, name: 'GVNPass', start_us: 0, dur_us: 101_000 });
  batch.add('spans', { unit: 0, thread: 0, name: 'Trace buffer growth', start_us: 500, dur_us: 100_000 });

  await withSession(await storeSession([unitRow(0), batch.pack()]), async (reader) => {
    const { expected, points } = await growthPlot(reader, 'NumGVNMaxIterations');
    expect(expected).toEqual({ fixedUs: 0, usPerInstruction: 10 });
    expect(points.filter(({ isOutlier }) => isOutlier)).toMatchObject([{ symbol: 'quadratic', excess: 10 }]);
    expect(await rowsOf(reader, { table: 'hotspots', worstOfEachFile: true })).toMatchObject([
      { function: 'quadratic', rank: 1, times_median: 4.5, size: 1500, pass_us: 150_000 },
    ]);
  });
});
