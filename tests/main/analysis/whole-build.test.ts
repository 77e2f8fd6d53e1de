import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jobsThatFit } from '../../../src/shared/memory-budget';
import { busyLanes } from '../../../src/main/analysis/build/concurrency';
import { memoryBudget, peakInUse } from '../../../src/main/analysis/build/memory-budget';
import { simulate } from '../../../src/main/analysis/build/simulate';
import { tablePage } from '../../../src/main/analysis/tables/tables';
import { RowBatch } from '../../../src/main/session/row-batch';
import { withSession } from '../../support/cli';
import { storeSession, unitRow } from '../../support/sessions';

/** Each unit has one sample for each microsecond that it runs. */
const builds = fc.array(
  fc.record({
    start: fc.nat(30),
    samples: fc.array(fc.integer({ min: 1, max: 99 }), { minLength: 1, maxLength: 12 }),
  }),
  { minLength: 1, maxLength: 7 },
);

function store(units) {
  const batch = new RowBatch();
  units.forEach(({ start, samples }, unit) =>
    samples.forEach((rss_bytes, at) => batch.add('memory', { unit, at_us: start + at, rss_bytes })),
  );
  const rows = units.flatMap(({ start, samples, peak }, unit) =>
    unitRow(unit, {
      start_us: start,
      wall_us: samples.length || 1,
      peak_rss_bytes: peak ?? Math.max(...samples),
    }),
  );
  return storeSession([[...rows, ...batch.pack()]]);
}

test("the memory in use includes a unit's peak that fell between its samples", async () => {
  const units = [
    { start: 0, samples: [10, 50, 50, 20], peak: 80 },
    { start: 2, samples: [5] },
    { start: 2, samples: [], peak: 100 },
  ];
  expect(await withSession(await store(units), peakInUse)).toEqual({ atUs: 2, bytes: 185 });
});

test('the time after a change to an incremental crate is said to be from clean', async () => {
  const commands = ['rustc -C incremental=cache', 'rustc -O'];
  const session = await storeSession([commands.flatMap((command, unit) => unitRow(unit, { command }))]);
  const caveatAfter = async (file) =>
    (await withSession(session, (reader) => simulate(reader, { touched: [file] }))).caveat;
  expect(await caveatAfter('file0.c')).toContain('incrementally');
  expect(await caveatAfter('file1.c')).not.toContain('incrementally');
});

test('busy job slots, hold-ups and the peak of memory are what counting each microsecond gives', async () => {
  await fc.assert(
    fc.asyncProperty(builds, async (units) => {
      const instants = Array.from({ length: 45 }, (_, us) =>
        units.flatMap(({ start, samples }, unit) =>
          samples[us - start] ? { unit, bytes: samples[us - start] } : [],
        ),
      );
      const lanes = Math.max(...instants.map((running) => running.length));
      const inUse = instants.map((running) => running.reduce((sum, { bytes }) => sum + bytes, 0));
      const atUs = inUse.indexOf(Math.max(...inUse));

      await withSession(await store(units), async (reader) => {
        expect(await peakInUse(reader)).toEqual({ atUs, bytes: inUse[atUs] });
        expect((await memoryBudget(reader)).atPeak).toMatchObject(
          instants[atUs].toSorted((a, b) => b.bytes - a.bytes),
        );
        const { periodUs, means } = await busyLanes(reader);
        expect(means.reduce((sum, mean) => sum + mean * periodUs, 0)).toBeCloseTo(instants.flat().length);
        expect(Math.max(...means)).toBeCloseTo(lanes);

        const { rows } = await tablePage(reader, { table: 'holdUps', offset: 0, limit: 10 });
        units.forEach((_, unit) => {
          const own = instants.filter((running) => running.some((one) => one.unit === unit));
          const idleUs = own.reduce((sum, { length }) => sum + (lanes - length) / length, 0);
          const row = rows.find((candidate) => candidate.unit === unit);
          expect(Math.abs((row?.idle_us ?? 0) - idleUs)).toBeLessThan(0.51);
          if (row) expect(row.alone_us).toBe(own.filter(({ length }) => length === 1).length);
        });
      });
    }),
    { numRuns: 12 },
  );
});

test.each([
  [799, 0],
  [800, 1],
  [1299, 1],
  [1300, 2],
  [9999, 3],
])('%d bytes hold %d of the jobs that peak at 800, 500 and 100', (bytes, jobs) => {
  expect(jobsThatFit([800, 500, 100], bytes)).toBe(jobs);
});

test.each([
  ['clang', 'Largest arena', 'Arena'],
  ['gcc', 'Most allocated', 'Allocated'],
])("%s's arena is shown as a peak only if it is one", async (family, label, heading) => {
  const batch = new RowBatch(0);
  batch.add('stats', { name: 'memory.arena_bytes', value: 7, origin: 'reported', merge: 'max' });
  const session = await storeSession([[...unitRow(0, { family }), ...batch.pack()]]);
  await withSession(session, async (reader) => {
    reader.manifest.compilers[0].family = family;
    expect((await memoryBudget(reader)).arena).toEqual({ label, bytes: 7, file: 'file0.c' });
    const { columns } = await tablePage(reader, { table: 'peaks', offset: 0, limit: 1 });
    expect(columns.find(({ key }) => key === 'arena_bytes').label).toBe(heading);
  });
});
