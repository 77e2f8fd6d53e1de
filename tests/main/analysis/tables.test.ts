import { expect, test } from 'vitest';
import { memorySeries } from '../../../src/main/analysis/summaries/memory';
import { tablePage } from '../../../src/main/analysis/tables/tables';
import { RowBatch } from '../../../src/main/session/row-batch';
import { flameSourceSchema } from '../../../src/shared/flames';
import { TABLE_IDS } from '../../../src/shared/tables';
import { withSession } from '../../support/cli';
import { STORED_SESSION } from '../../support/folders';
import { storeSession, unitRow } from '../../support/sessions';

const page = (request, session = STORED_SESSION) =>
  withSession(session, (reader) => tablePage(reader, { offset: 0, limit: 1000, ...request }));

const PASS = { of: { kind: 'pass', name: 'InstCombinePass' } };
const HEADER = { of: { kind: 'header', header: 'include/audio.h' } };
const RANGE = { of: { kind: 'range', fromUs: 0, toUs: 1e9, units: [] } };
const SUBJECTS = {
  passFunctions: PASS,
  passFiles: PASS,
  functionCopies: { of: { kind: 'function', unit: 1, symbol: 'mix_channels' } },
  includers: HEADER,
  includeChains: HEADER,
  headerFiles: HEADER,
  templateFiles: { of: { kind: 'template', template: 'Box<…>' } },
  rangePasses: RANGE,
  rangeFunctions: RANGE,
  rangeFiles: RANGE,
  frames: { flame: flameSourceSchema.parse({ layout: 'merged' }) },
};

const OF_ONE_SESSION = TABLE_IDS.filter((table) => table !== 'changes');

test.each(OF_ONE_SESSION)('%s sorts by every column, and is empty for an empty session', async (table) => {
  const query = { table, ...SUBJECTS[table] };
  await withSession(STORED_SESSION, async (reader) => {
    const { columns, rowCount } = await tablePage(reader, { ...query, offset: 0, limit: 1 });
    for (const { key } of columns) {
      const { rows } = await tablePage(reader, {
        ...query,
        sort: { key, descending: false },
        offset: 0,
        limit: 1000,
      });
      const values = rows.map((row) => row[key]).filter((value) => value !== null);
      expect(rows).toHaveLength(rowCount);
      expect(values).toEqual(values.toSorted((a, b) => (a < b ? -1 : Number(a > b))));
    }
  });
  expect(await page(query, await storeSession([]))).toMatchObject({ rows: [], rowCount: 0 });
});

test('pages of equal values neither repeat nor skip a row', async () => {
  const request = { table: 'passes', sort: { key: 'files', descending: true } };
  const pages = await Promise.all([0, 100, 200].map((offset) => page({ ...request, offset, limit: 100 })));
  expect(pages.flatMap(({ rows }) => rows)).toEqual((await page(request)).rows);
});

test('the slowest passes cover the optimiser and the back end, and no pass manager', async () => {
  const { rows } = await page({ table: 'passes' });
  expect(new Set(rows.map(({ phase }) => phase))).toEqual(new Set(['optimizer', 'backend']));
  expect(rows.filter(({ name }) => /PassManager|Pass Manager|Adaptor/.test(name))).toEqual([]);
});

test('functions, files and totals agree', async () => {
  const total = async (table) =>
    (await page({ table })).rows.reduce((sum, row) => sum + row['code.spills+fills'], 0);
  const [{ value }] = (await page({ table: 'statTotals', filter: 'spills+fills' })).rows;
  expect([await total('functionStats'), await total('fileStats'), value]).toEqual([243, 243, 243]);
});

test('a filter, a sort key and a counter are text, never SQL', async () => {
  const text = `'"; DROP VIEW units; --%`;
  expect((await page({ table: 'functions', filter: 'MIX_ch' })).rows).toMatchObject([
    { function: 'mix_channels' },
  ]);
  for (const filter of [text, 'm_x_ch', 'mix%ch', '%', 'mix\\_ch'])
    expect((await page({ table: 'functions', filter })).rowCount, filter).toBe(0);
  expect(
    await page({ table: 'fileStats', counters: [text, 'code.fills'], sort: { key: text, descending: true } }),
  ).toMatchObject({ rowCount: 2, sort: { key: 'code.fills' } });
});

test('one file compiled twice gives two rows that can be told apart', async () => {
  const session = await storeSession(
    [0, 1].map((unit) => unitRow(unit, { file: 'a.c', key: `a.c -> ${unit}.o` })),
  );
  expect((await page({ table: 'files' }, session)).rows.map(({ file }) => file)).toEqual([
    'a.c -> 0.o',
    'a.c -> 1.o',
  ]);
});

test("a lane's memory is its latest sample, and nothing once its compile has ended", async () => {
  const samples = new RowBatch();
  for (const [unit, at_us, rss_bytes] of [
    [0, 5000, 10],
    [0, 15_000, 20],
    [1, 25_000, 7],
  ])
    samples.add('memory', { unit, at_us, rss_bytes });
  const session = await storeSession([
    unitRow(0, { wall_us: 20_000 }),
    unitRow(1, { lane: 1, start_us: 20_000, wall_us: 20_000 }),
    samples.pack(),
  ]);
  const series = await withSession(session, (reader) => memorySeries(reader, null));
  expect(series.map(({ points }) => points.map(([, bytes]) => bytes))).toEqual([
    [0, 10, 20, 0, 0],
    [0, 0, 0, 7, 7],
  ]);
});
