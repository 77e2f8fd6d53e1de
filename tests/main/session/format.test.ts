import { cpSync, truncateSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { describeSession, readManifest, withSession } from '../../support/cli';
import { newFolder, STORED_SESSION } from '../../support/folders';

const { rows } = describeSession(STORED_SESSION);

function copyOfSession() {
  const session = join(newFolder(), 'copy');
  cpSync(STORED_SESSION, session, { recursive: true });
  return session;
}

test('a stored session of format 1 opens whole', async () => {
  expect(
    await rows(`SELECT (SELECT count(*) FROM spans) AS spans, (SELECT sum(self_us) FROM spans) AS self_us,
      (SELECT sum(count) FROM pass_totals) AS events, (SELECT count(*) FROM stats) AS stats,
      (SELECT count(*) FROM iterations) AS iterations, (SELECT count(*) FROM memory) AS samples,
      (SELECT sum(wall_us) FROM units) AS wall_us, (SELECT max(peak_rss_bytes) FROM units) AS peak`),
  ).toEqual([
    {
      spans: 222,
      self_us: 168157,
      events: 1265,
      stats: 8,
      iterations: 2,
      samples: 19,
      wall_us: 222753,
      peak: 103317504,
    },
  ]);
});

test('a stored session of format 2 opens whole, with its overridden rule', async () => {
  const stored = describeSession(resolve('tests/fixtures/session-format-2'));
  expect(
    await stored.rows(`SELECT (SELECT count(*) FROM spans) AS spans, (SELECT count(*) FROM stats) AS stats,
      (SELECT max(count) FROM iterations) AS rounds, (SELECT count(*) FROM definitions) AS definitions,
      (SELECT count(*) FROM steps WHERE outcome = 'ok') AS steps, (SELECT count(*) FROM stored.inputs) AS inputs,
      (SELECT value FROM stat_totals WHERE name = 'code.frame_bytes' AND merge = 'max') AS frame`),
  ).toEqual([{ spans: 91, stats: 58, rounds: 32, definitions: 1, steps: 4, inputs: 28, frame: 152 }]);
});

test('the steps of a session of format 1 are told from its rows', async () => {
  expect(await rows('SELECT DISTINCT step, outcome FROM steps ORDER BY step')).toEqual([
    { step: 'counters', outcome: 'ok' },
    { step: 'ir', outcome: 'waiting' },
    { step: 'iterations', outcome: 'ok' },
    { step: 'statistics', outcome: 'waiting' },
  ]);
});

test.each(
  Object.entries({
    units:
      'unit key run project target file output host kind compiler command status lane start_us wall_us cpu_us peak_rss_bytes object_bytes instructions message',
    spans: 'unit thread depth category name function symbol detail start_us dur_us self_us memory_bytes',
    pass_totals: 'unit thread function symbol name count self_us total_us category phase',
    stats: 'unit function symbol name value origin',
    stat_totals: 'name value merge origin units_covered units_total',
    iterations: 'unit function symbol pass metric count origin',
    memory: 'unit at_us rss_bytes',
    compiler_functions: 'unit name self_cost total_cost cost_unit',
    definitions: 'unit symbol file line',
    steps: 'unit step outcome message',
    threads: 'unit thread name',
    memory_peaks: 'unit peak_rss_bytes untraced_peak_bytes at_us phase pass function symbol',
    pass_memory: 'unit name measure bytes',
  }),
)('the public view %s keeps its columns', async (view, columns) => {
  const names = (await rows(`DESCRIBE ${view}`)).map(({ column_name }) => column_name);
  expect(names.join(' ').slice(0, columns.length)).toBe(columns);
});

test.each([
  [{ formatVersion: 5 }, 'saved by a newer Passlight'],
  [{ state: 'odd' }, /damaged[^]*state/],
  [{ tables: { units: ['../elsewhere.parquet'] } }, /damaged[^]*tables/],
])('a manifest with %j is refused with the cause', async (change, cause) => {
  const session = copyOfSession();
  writeFileSync(join(session, 'session.json'), JSON.stringify({ ...readManifest(session), ...change }));
  await expect(describeSession(session).rows('FROM units')).rejects.toThrow(cause);
});

test('a damaged table is named', async () => {
  const session = copyOfSession();
  truncateSync(join(session, 'spans.parquet'), 100);
  await expect(describeSession(session).rows('FROM units')).rejects.toThrow(/table spans .* is damaged/);
});

test('a stored session of format 3, a recorded build with a threaded link, opens whole', async () => {
  const stored = describeSession(resolve('tests/fixtures/session-format-3'));
  expect(
    await stored.rows(`SELECT (SELECT list(kind ORDER BY unit) FROM units) AS kinds, (SELECT count(*) FROM spans) AS spans,
      (SELECT count(*) FROM threads WHERE name LIKE 'llvm-worker%') AS workers, (SELECT count(*) FROM pass_memory) AS passes,
      (SELECT count(phase) FROM memory_peaks) AS peaks,
      (SELECT value FROM stat_totals WHERE name = 'code.instructions') AS instructions`),
  ).toEqual([
    {
      kinds: ['compile', 'compile', 'link'],
      spans: 124,
      workers: 2,
      passes: 124,
      peaks: 3,
      instructions: 3,
    },
  ]);
  expect((await withSession(stored.session, (reader) => reader.originals())).calls.size).toBe(3);
});
