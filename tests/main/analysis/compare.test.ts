import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergedFlame } from '../../../src/main/analysis/flames/merged';
import { flameSourceSchema } from '../../../src/shared/flames';
import { passlight, readManifest } from '../../support/cli';
import { around, compared, sessionOf, totalOf } from '../../support/comparisons';
import { STORED_SESSION } from '../../support/folders';

test('totals cover the matched, added and removed units, and one that failed is in neither', () =>
  compared(
    sessionOf({ 'a.c': { walls: [1000] }, 'b.c': { walls: [9000] }, 'gone.c': { walls: [70] }, 'bad.c': {} }),
    sessionOf({
      'bad.c': { status: 'failed' },
      'b.c': { walls: [9000] },
      'a.c': { walls: [4000] },
      'fresh.c': { walls: [500] },
    }),
    async ({ comparison, rows }) => {
      expect(comparison.units).toEqual({ matched: 2, added: 1, removed: 1, unmeasured: 1 });
      const wall = totalOf(comparison, 'wall');
      expect(wall).toMatchObject({
        base: 10_070,
        new: 13_500,
        units: 4,
        parts: {
          matched: { units: 2, base: 10_000, new: 13_000, change: 3000 },
          added: { units: 1, base: null, new: 500, change: 500 },
          removed: { units: 1, base: 70, new: null, change: -70 },
          unmeasured: { units: 1, base: 1000, new: null, change: null },
        },
        gaps: ['The new side has 1 unit that failed: bad.c.'],
        verdict: null,
        margin: null,
      });
      expect(wall.geomean).toBeCloseTo(1, 9);
      expect(wall.reason).toMatch(/One run a side/);
      expect(await rows({ by: 'file' })).toMatchObject([
        { file: 'a.c', unit: 2, change: 3000 },
        { file: 'fresh.c', presence: 'added', change: 500 },
        { file: 'gone.c', presence: 'removed', change: -70, unit: null },
        { file: 'b.c', change: 0 },
      ]);
      expect(comparison.files).toEqual({ added: ['fresh.c'], removed: ['gone.c'], unmeasured: ['bad.c'] });
    },
  ));

test('two checkouts match by path, whatever their folders and outputs are called', () =>
  compared(
    sessionOf({ 'a.c': { project: 'old', key: 'a.c -> build/a.o', object_bytes: 100 } }),
    sessionOf({ 'a.c': { project: 'new', key: 'a.c -> out/a.o', object_bytes: 90 } }),
    async ({ comparison }) =>
      expect(totalOf(comparison, 'object_bytes')).toMatchObject({ change: -10, verdict: 'lower' }),
  ));

test("a suite's geometric mean is over its projects, and a project that only one side has is among them", () => {
  const projects = ['p', 'q', 'r'].map((name) => ({ name, root: '/', kind: 'loose', gitCommit: null }));
  const suite = (a, b, c, more) =>
    sessionOf(
      {
        a: { walls: [a], target: 't' },
        b: { walls: [b], target: 'u' },
        c: { walls: [c], project: 'q' },
        ...more,
      },
      { projects },
    );
  return compared(
    suite(100, 300, 10),
    suite(700, 900, 10, { d: { project: 'r' } }),
    async ({ comparison, rows }) => {
      expect(totalOf(comparison, 'wall')).toMatchObject({ geomean_parts: 2, geomean: expect.closeTo(1, 9) });
      expect(await rows({ by: 'project' })).toMatchObject([
        { name: 'p', relative: 3 },
        { name: 'r', presence: 'added', change: 1000 },
        { name: 'q', relative: 0 },
      ]);
      expect((await rows({ by: 'target' })).map(({ name }) => name)).toEqual([
        'r: (no target)',
        'p: u',
        'p: t',
        'q: (no target)',
      ]);
    },
  );
});

test('every run counts: passes and the differential flame have their means, and a verdict', async () => {
  const file = (grown, more) => ({
    'a.c': { walls: around(1e6), passes: { Grown: around(grown), Same: around(5e5), ...more } },
  });
  const base = await sessionOf(file(1e5));
  await compared(base, sessionOf(file(2e5, { Fresh: around(1e4) })), async ({ rows, comparison, reader }) => {
    expect(totalOf(comparison, 'wall').verdict).toBe('within noise');
    expect(await rows({ by: 'pass' })).toMatchObject([
      { name: 'Grown', base: 1e5, new: 2e5, verdict: 'slower' },
      { name: 'Fresh', presence: 'added', change: 1e4, verdict: 'slower' },
      { name: 'Same', verdict: 'within noise' },
    ]);
    const { frames } = await mergedFlame(reader, {
      ...flameSourceSchema.parse({ layout: 'merged', base }),
      range: null,
      pixels: 1000,
    });
    expect(frames.map(({ name, size, otherSize }) => [name, size, otherSize])).toEqual([
      ['Same', 5e5, 5e5],
      ['Grown', 2e5, 1e5],
      ['Fresh', 1e4, 0],
    ]);
  });
});

test('a small change has a verdict if the runs were interleaved, and none if they could have drifted apart', async () => {
  const verdict = (sides) =>
    compared(
      sessionOf({ 'a.c': { walls: around(1e6) } }, sides ? { side: 'base' } : {}),
      sessionOf({ 'a.c': { walls: around(1.02e6) } }, sides ? { side: 'new' } : {}),
      async ({ comparison }) => totalOf(comparison, 'wall').verdict,
    );
  expect([await verdict(true), await verdict(false)]).toEqual(['slower', 'within noise']);
});

test('the part of a run that an interruption left is not used', () =>
  compared(
    sessionOf({ a: { walls: [10, 10, 10] }, b: { walls: [20, 20, 20] } }),
    sessionOf({ a: { walls: [10, 10, 99] }, b: { walls: [20, 20] } }, { state: 'cancelled' }),
    async ({ comparison }) =>
      expect([comparison.sides.new.runs, totalOf(comparison, 'wall').new]).toEqual([2, 30]),
  ));

test('counters merge by their rule, and a unit that one side did not count leaves no verdict', () =>
  compared(
    sessionOf({
      a: { stats: { 'code.spills': 4, 'code.fills': 1, 'memory.arena_bytes': 50, 'llvm.x.Gone': 3 } },
      b: { stats: { 'code.spills': 100, 'memory.arena_bytes': 70 }, steps: { statistics: 'waiting' } },
    }),
    sessionOf({
      a: { stats: { 'code.spills': 5, 'code.fills': 1, 'memory.arena_bytes': 80, 'llvm.x.Fresh': 2 } },
      b: { stats: { 'memory.arena_bytes': 60, 'llvm.x.Fresh': 900 } },
    }),
    async ({ rows }) => {
      const counters = Object.fromEntries(
        (await rows({ by: 'counter' })).map((row) => [row.name, [row.base, row.new, row.units, row.verdict]]),
      );
      expect(counters).toEqual({
        'code.spills': [4, 5, 1, null],
        'code.fills': [1, 1, 1, 'unchanged'],
        'code.spills+fills': [5, 6, 1, null],
        'memory.arena_bytes': [70, 80, 2, 'higher'],
        'llvm.x.Gone': [3, 0, 1, null],
        'llvm.x.Fresh': [0, 2, 1, null],
      });
      expect(await rows({ by: 'function', metric: 'llvm.x.Gone' })).toMatchObject([
        { function: 'f', file: 'a', change: -3 },
      ]);
    },
  ));

test('a difference in host, level or options is shown', () =>
  compared(
    sessionOf({ a: { command: 'cc -O2 -I/old/include -g a.c' } }),
    sessionOf(
      { a: { command: 'cc -O3 -I/new/include -g a.c' } },
      { host: { ...readManifest(STORED_SESSION).host, name: 'other' }, options: { level: 'deep' } },
    ),
    async ({ comparison }) =>
      expect(comparison.differences).toMatchObject([
        { what: 'Host', new: expect.stringMatching(/^other /) },
        { what: 'Level', base: 'stats', new: 'deep' },
        { what: 'Options of 1 unit', base: '-O2', new: '-O3' },
      ]),
  ));

test('--fail-over exits with 1 on a real rise, and with 2 where there can be no verdict', async () => {
  const side = (us, instructions, more = {}, instructionSource = 'cachegrind') =>
    sessionOf(
      { a: { walls: around(us), instructions, stats: { 'code.spills': us / 1e4 }, ...more } },
      { instructionSource },
    );
  const [base, slower, nearly] = [
    await side(1e6, 1e9),
    await side(1.2e6, 1.002e9),
    await side(1.001e6, 1.00009e9),
  ];
  const foreign = await side(2e6, 2e9, { compiler: 'gcc 12', walls: [2e6] }, 'hardware');
  const cases = [
    [slower, ['wall=10'], 1, /wall is over its limit of 10%: \+20\.0%/],
    [slower, [' WALL = 25 %', 'instructions=0.3'], 0, /^$/],
    [slower, ['instructions=.1'], 1, /instructions is over/],
    [slower, ['code.spills=0', 'peak_rss=5'], 1, /No verdict on peak_rss/],
    [nearly, ['wall=0', 'instructions=0'], 0, /^$/],
    [foreign, ['wall=5'], 2, /One run a side/],
    [foreign, ['instructions=5'], 2, /one side has cachegrind, and the other hardware counters/],
    [foreign, ['code.spills=5'], 2, /Different compiler families/],
    [slower, ['speed=5'], 2, /The metric is one of wall, cpu/],
    [slower, ['wall'], 2, /Give a metric and a percentage/],
  ];
  for (const [own, limits, status, message] of cases) {
    const result = await passlight(['compare', base, own, ...limits.map((limit) => `--fail-over=${limit}`)]);
    expect([limits, result.status]).toEqual([limits, status]);
    expect(result.stderr).toMatch(message);
  }
});

test('a side with nothing measured exits with 2, and a session of an older format compares', async () => {
  const result = await passlight([
    'compare',
    STORED_SESSION,
    await sessionOf({ 'other.c': { status: 'failed' } }),
  ]);
  expect([result.status, result.stderr]).toEqual([
    2,
    expect.stringMatching(/^Nothing was measured on both sides\..* The new side has 1 unit that failed/),
  ]);
  const file = join(await sessionOf({}), '..', 'comment.md');
  expect((await passlight(['compare', STORED_SESSION, STORED_SESSION, '-o', file])).status).toBe(0);
  expect(readFileSync(file, 'utf8')).toMatch(/\| Object size \|.*\| 0% \| unchanged \|/);
});
