import fc from 'fast-check';
import { expect, test } from 'vitest';
import { event, nestedEvents, rowsOf, sum } from '../../support/traces';

const named = (rows, name) => rows.filter((row) => row.name === name);

test('self times add up to the time covered, in the totals, the spans and the call paths alike', async () => {
  await fc.assert(
    fc.asyncProperty(nestedEvents, async (events) => {
      const rows = await rowsOf(events);
      const { dur } = events.at(-1);
      expect(sum(rows('pass_totals'), 'count')).toBe(events.length);
      expect(sum(rows('call_paths'), 'self_us')).toBe(dur);
      expect(sum(rows('spans'), 'self_us')).toBe(dur >= 50 ? dur : 0);
      expect(rows('spans')).toHaveLength(events.filter((item) => item.dur >= 50).length);
      for (const name of ['APass', 'BPass', 'CPass']) {
        expect(sum(named(rows('pass_totals'), name), 'self_us')).toBe(sum(named(events, name), 'self'));
      }
    }),
  );
});

test('a template that recurses counts its time once', async () => {
  const rows = await rowsOf([event('InstantiateClass', 5, 90, 'B'), event('InstantiateClass', 0, 100, 'A')]);
  expect(rows('pass_totals')).toMatchObject([
    { category: 'template', count: 2, self_us: 100, total_us: 100 },
  ]);
  expect(rows('spans').map(({ detail, self_us }) => [detail, self_us])).toEqual([
    ['B', 90],
    ['A', 10],
  ]);
});

test('an include that overlaps a declaration takes no time from it, and has one path', async () => {
  const rows = await rowsOf([
    event('Source', 100, 300, '../include/c.h'),
    event('ParseClass', 200, 201, 'A'),
    event('Frontend', 0, 500),
  ]);
  expect(rows('spans').map(({ name, depth, self_us, detail }) => [name, depth, self_us, detail])).toEqual([
    ['ParseClass', 1, 201, 'A'],
    ['Frontend', 0, 299, null],
    ['Source', 0, 300, 'include/c.h'],
  ]);
  expect(sum(rows('pass_totals'), 'self_us')).toBe(500);
});

test('two Frontend events make one front end', async () => {
  const rows = await rowsOf([event('Frontend', 0, 30_000), event('Frontend', 30_000, 10_000)]);
  expect(rows('unit_phases')).toMatchObject([{ phase: 'frontend', dur_us: 40_000 }]);
});

test('each pass is charged to the function that it worked on', async () => {
  const rows = await rowsOf([
    event('LICMPass', 10, 10, 'for.body'),
    event('FunctionToLoopPassAdaptor', 5, 20, 'f'),
    event('InlinerPass', 30, 7, '(g)'),
    event('InlinerPass', 40, 9, '(f, g)'),
    event('ModuleInlinerWrapperPass', 2, 47, '[module]'),
    event('GlobalOptPass', 50, 3, '/p/a.c'),
    event('GlobalDCEPass', 55, 3, '[module]'),
    event('TargetLibraryAnalysis', 60, 2, 'only_declared'),
    event('Optimizer', 0, 100),
    event('RunLoopPass', 111, 4, 'Loop Strength Reduction'),
    event('RunPass', 110, 6, 'Loop Pass Manager'),
    event('RunPass', 120, 30, 'Greedy Register Allocator'),
    event('OptFunction', 105, 50, 'f'),
    event('CodeGenPasses', 100, 60),
  ]);
  const times = rows('functions').map(({ symbol, optimizer_us, backend_us }) => [
    symbol,
    optimizer_us,
    backend_us,
  ]);
  expect(times.sort()).toEqual([
    ['f', 20, 50],
    ['g', 7, 0],
    ['only_declared', null, null],
  ]);
  expect(Object.fromEntries(rows('unit_passes').map(({ name, category }) => [name, category]))).toMatchObject(
    {
      'Greedy Register Allocator': 'pass',
      'Loop Strength Reduction': 'pass',
      'Loop Pass Manager': 'group',
      FunctionToLoopPassAdaptor: 'group',
      LICMPass: 'pass',
    },
  );
});

test("the pause in which the profiler grows its buffer is no function's time", async () => {
  // The vector holds 8,255 events before it grows for the sixth time.
  const analyses = Array.from({ length: 8256 }, (_, at) => event('LoopAnalysis', 10 + at, 1, 'other'));
  const rows = await rowsOf([
    ...analyses,
    event('SROAPass', 5, 8261 + 6000, 'tiny'),
    event('InstCombinePass', 14_270, 2000, 'next'),
    event('GVNPass', 16_270, 3700, 'large'),
    event('Optimizer', 0, 20_000),
  ]);
  expect(named(rows('pass_totals'), 'Trace buffer growth')).toMatchObject([
    { self_us: 8000, function_id: null, category: 'other' },
  ]);
  // The allocator's work after it has an end, so that a later pass keeps its time.
  expect(['InstCombinePass', 'GVNPass'].map((name) => named(rows('pass_totals'), name)[0].self_us)).toEqual([
    0, 3700,
  ]);
  expect(named(rows('pass_totals'), 'SROAPass')).toMatchObject([{ self_us: 5, total_us: 14_261 }]);
});

test('each thread has a buffer of its own, and so its own pauses', async () => {
  const analyses = (tid, count) =>
    Array.from({ length: count }, (_, at) => ({ ...event('LoopAnalysis', 10 + at, 1), tid }));
  const root = (tid) => ({ ...event('Optimizer', tid, 20_000), tid });
  const rows = await rowsOf([...analyses(1, 5000), root(1), ...analyses(2, 8256), root(2)]);
  expect(named(rows('pass_totals'), 'Trace buffer growth')).toMatchObject([{ thread: 1, self_us: 11_736 }]);
});
