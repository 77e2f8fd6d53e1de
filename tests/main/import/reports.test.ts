import { describe, expect, test } from 'vitest';
import { read } from '../../support/imports';
import * as logs from '../../support/logs';
import { sum } from '../../support/traces';

const { AREA, INIT, szstats } = logs;

describe('ART', () => {
  test('a run has its counters under both names, also when they follow its closing line', async () => {
    const { units, unit, damage } = await read(logs.ART);
    expect([units.length, damage]).toEqual([1, []]);
    expect(unit).toMatchObject({ name: 'shop.apk', wallUs: 830_500, cpuUs: 1_200_000, peakBytes: null });
    expect(unit.counters()).toMatchObject({
      'art.InlinedInvoke': 5e9,
      'opt.inlined': 5e9,
      'opt.devirtualized': 4,
      'opt.checks_removed': 5,
      'opt.simplified': 11,
      'opt.intrinsics': 6,
      'opt.invariants_moved': 7,
      'opt.selects': 8,
      'memory.arena_bytes': 9_961_472,
      'dex2oat.threads': 2,
      'dex2oat.methods_compiled': 2,
    });
    expect(unit.counters(AREA)).toMatchObject({
      'dex2oat.method_arena_bytes': 9_500_000,
      'dex2oat.arena.Instruction': 7_000_000,
      'dex2oat.arena_stack.SsaLiveness': 2_500_000,
    });
    expect(unit.counters('void shop.Big.run()')).toEqual({ 'dex2oat.slow_verification_us': 130_500 });
  });

  test("interleaved threads keep their methods, whose time is not added to the run's timer for it", async () => {
    const { unit } = await read(logs.ART);
    expect(unit.functions()).toEqual({ [AREA]: 2250, [INIT]: 80 });
    expect(unit.timers()).toMatchObject({
      builder: [1540, 1540],
      dead_code_elimination: [500, 500],
      'dex2oat Compile': [10_000, 710_000],
      'Compile Dex File Quick': [null, 500_000],
    });
    expect(unit.pathTo('Verify Dex File')).toEqual(['dex2oat', 'dex2oat Compile', 'Verify Dex File']);
    expect(unit.rows('spans').every(({ start_us }) => start_us === null)).toBe(true);
  });

  test.each([
    (tid) => `2024-11-02 09:15:00.250 700-${tid}/? I/dex2oat: `,
    (tid) => `2024-11-02 09:15:00.250   700-${tid}   dex2oat64      pid-700        I  `,
    (tid) => `dex2oatd I 700 ${tid} art/dex2oat/dex2oat.cc:1406] `,
    (tid) => `dex2oat I 11-02 09:15:00 700 ${tid} dex2oat.cc:2808] `,
    (tid) => `\tLine 41: 11-02 09:15:00.250 700 ${tid} W 4       : `,
    (tid) => `11-02 09:15:00.250  root   700 ${tid} I dex2oat32: `,
  ])('the prefix does not matter: %#', async (prefix) => {
    const [plain, prefixed] = await Promise.all(
      [logs.ART, logs.ART_MESSAGES.map(([tid, message]) => prefix(tid) + message).join('\n')].map(read),
    );
    expect(prefixed.units).toHaveLength(1);
    for (const table of ['stats', 'spans', 'call_paths'])
      expect(prefixed.unit.rows(table)).toEqual(plain.unit.rows(table));
  });

  test('processes stay apart, and a pid that is used again is another run', async () => {
    const { units } = await read(
      [
        'I/dex2oat (  10): Compilation of void a.B.took(int) took 150ms',
        'I/dex2oat (  20): dex2oat took 2s (threads: 1)',
        'I/dex2oat (  10): dex2oat took 1s(3s cpu) (threads: 4) arena alloc=2KB',
        'I/dex2oat (  10): dex2oat took 500ms (threads: 4)',
      ].join('\n'),
    );
    expect(units.map(({ wallUs, cpuUs }) => [wallUs, cpuUs])).toEqual([
      [1e6, 3e6],
      [2e6, null],
      [5e5, null],
    ]);
    expect(units[0].functions()).toEqual({ 'void a.B.took(int)': 150_000 });
    expect(units[0].rows('unit_passes')).toEqual([]);
  });

  test("an app's own timers are no compilation", async () => {
    const { units, skips } = await read(
      'I/art (9): GC logger [Exclusive time] [Total time]\nI/art (9):   2ms Mark\nI/art (9): GC logger: end, 2ms\n' +
        'W/com.app (9): Verification of void a.B.f() took 200ms',
    );
    expect([units, skips]).toEqual([[], [expect.stringContaining('no compilation')]]);
  });

  test('a tree that lost its indentation is not counted twice', async () => {
    const rows = [
      'compiler [Exclusive time] [Total time]',
      '1ms/5ms Outer',
      '4ms Inner',
      'compiler: end, 5ms',
    ];
    const { unit } = await read(rows.join('\n'));
    expect(unit.timers()).toEqual({ dex2oat: [0, 5000], Outer: [1000, 1000], Inner: [4000, 4000] });
  });
});

describe('Subzero', () => {
  test('functions have the common counters, and figures of the whole process are not added', async () => {
    const { units, unit, damage } = await read(logs.SUBZERO);
    expect([units.length, damage]).toEqual([1, []]);
    expect(unit.counters('sort(int*)')).toMatchObject({
      'code.instructions': 120,
      'code.frame_bytes': 64,
      'code.spills': 5,
      'subzero.Spills': 5,
      'code.fills': 9,
      'subzero.IR Instructions': 50,
    });
    expect(unit.counters()).toEqual({
      'subzero.Memory Usage': 9 * 2 ** 20,
      'subzero.CPool Sizes.f32': 1,
      'subzero.CPool Sizes.i32': 6,
      'memory.arena_bytes': 2 * 2 ** 20,
    });
  });

  test('cumulative, flat and per-function timers describe one second', async () => {
    const { unit } = await read(logs.SUBZERO);
    expect(unit.wallUs).toBe(1e6);
    expect(unit.timers()).toMatchObject({ liveness: [300_000, 300_000], regAlloc: [500_000, 600_000] });
    for (const table of ['spans', 'pass_totals', 'unit_passes'])
      expect(sum(unit.rows(table), 'self_us')).toBe(1e6);
    expect(unit.functions()).toEqual({ 'sort(int*)': 700_000, 'tail.part.0': 200_000 });
  });

  test('a focus is a part of the whole, not an addition to it', async () => {
    const focus = 'f - Flat times:\n    0.100000 (99.0%): [  1] regAlloc\nNumber of timer updates: 2\n';
    const { unit } = await read(focus + logs.SUBZERO_TIMERS);
    const ofPass = unit.rows('pass_totals').filter(({ name }) => name === 'regAlloc');
    expect(ofPass.map(({ self_us }) => self_us)).toEqual([100_000, 400_000]);
    expect(sum(unit.rows('unit_passes'), 'self_us')).toBe(1e6);
    expect([unit.wallUs, unit.notes]).toEqual([null, expect.stringContaining('resets')]);
  });

  const spills = ({ rows }) =>
    rows('stats').flatMap((row) =>
      row.name === 'code.spills' ? [[row.function, row.symbol, row.value]] : [],
    );

  test('running totals are never added, and namesakes and names with bars stay rows of their own', async () => {
    const { unit } = await read(
      szstats('operator|', [1, 0, 2, 0]) +
        szstats('_TOTAL_', [1, 0, 2, 0]) +
        szstats('f', [1, 0, 3, 0]) +
        szstats('f', [1, 0, 4, 0]) +
        '|g|Inst Count  |1\n' +
        szstats('_FINAL_', [4, 0, 9, 0]),
    );
    expect(spills(unit)).toEqual([
      ['operator|', 'operator|', 2],
      ['f', 'f', 3],
      ['f', 'f #2', 4],
    ]);
    expect(unit.counters('g')).toEqual({ 'subzero.Inst Count': 1, 'code.instructions': 1 });
  });

  test('the total holds where functions are missing, and each _FINAL_ ends a run', async () => {
    const final = szstats('_FINAL_', [9, 0, 9, 0]);
    const { units } = await read(szstats('f', [1, 0, 3, 0]) + final + final);
    expect(units.map(spills)).toEqual([
      [
        ['f', 'f', 3],
        ['(outside any function)', null, 6],
      ],
      [[null, null, 9]],
    ]);
  });
});

describe('LLVM', () => {
  const rules = ({ rows }) => Object.fromEntries(rows('stats').map(({ name, merge }) => [name, merge]));

  test('the text of -stats has maxima, common names and a hotspot', async () => {
    const { unit } = await read(logs.LLVM_STATS);
    expect(unit.counters()).toMatchObject({
      'llvm.gvn.Number of loads deleted - at last': 4,
      'code.instructions': 90,
      'frame.probed_fixed': 2,
      'opt.simplified': 12,
    });
    expect(rules(unit)).toMatchObject({
      'llvm.sroa.MaxUsesPerAllocaPartition': 'max',
      'opt.simplified': 'sum',
    });
    expect(unit.rows('iterations')).toMatchObject([
      { function: null, metric: 'NumGVNMaxIterations', count: 17 },
    ]);
  });

  test.each(['prologepilog', 'prolog-epilog'])('frame bytes come from the group %s', async (group) => {
    const { unit } = await read(
      `${logs.LLVM_STATS.trimEnd()}\n 56 ${group} - Number of bytes used for stack in all functions\n`,
    );
    expect(unit.counters()).toMatchObject({ 'code.frame_bytes': 56 });
  });

  test('JSON keeps repeated keys, parts timers from counters, and may stand twice among other text', async () => {
    const { units } = await read(
      `warning: {\n${logs.LLVM_STATS_JSON}make: done\n${logs.LLVM_STATS_JSON.replaceAll('\n', '')}`,
    );
    expect(units).toHaveLength(2);
    for (const unit of units) {
      expect(unit.counters()).toMatchObject({
        'llvm.sccp.NumInstRemoved': 7,
        'frame.probed_fixed': 3,
        'frame.probed_dynamic': 1,
      });
      expect(unit.timers()).toEqual({ 'Proxy<A, B::C>Pass': [1000, 1000], greedy: [2500, 2500] });
    }
  });

  test('a release build is named as the cause, and other JSON is no statistics', async () => {
    for (const text of ['{\n\n}\n', 'Statistics are disabled.  Build with asserts'])
      expect((await read(text)).skips).toEqual([expect.stringContaining('built without statistics')]);
    expect(await read('{\n "editor.tabSize": 4\n}')).toMatchObject({ units: [], damage: [], skips: [] });
  });

  test("overlapping tables and rows have no self time, so a compile's timers add up to it", async () => {
    const { units } = await read(logs.LLVM_TIMERS + logs.LLVM_STATS + logs.LLVM_TIMERS);
    expect(units.map(({ wallUs }) => wallUs)).toEqual([100_000, 100_000]);
    const [, unit] = units;
    expect(sum(unit.rows('unit_passes'), 'self_us')).toBe(100_000);
    expect(unit.phases()).toEqual({ frontend: 30_000, optimizer_and_backend: 70_000 });
    expect(unit.timers()).toMatchObject({
      ModuleInlinerWrapperPass: [null, 30_000],
      LoopAnalysis: [null, 4000],
      Evict: [null, 2000],
      'Machine Sink': [6000, 6000],
    });
  });

  test('remarks give 0 only for a pass that is in the record', async () => {
    const { unit } = await read(logs.REMARKS);
    expect(unit.counters('f(int)')).toEqual({
      'opt.inlined': 1,
      'code.spills': 4,
      'code.fills': 2,
      'code.frame_bytes': 48,
    });
    expect(unit.counters('g')).toEqual({
      'opt.inlined': 0,
      'code.spills': 0,
      'code.fills': 0,
      'code.frame_bytes': 8,
    });
  });
});

describe('gcc', () => {
  test.each(Object.entries(logs.GCC_LAYOUTS))('the time report of gcc %s', async (version, report) => {
    const { unit } = await read(report);
    expect([unit.wallUs, unit.cpuUs]).toEqual([700_000, version === '15' ? null : 600_000]);
    expect(unit.rows('unit_passes')).toMatchObject([
      { name: 'parser (global)', self_us: 400_000, memory_bytes: 2 ** 21 },
    ]);
    expect([unit.phases(), unit.counters()]).toEqual([
      { frontend: 400_000 },
      { 'memory.arena_bytes': 3 * 2 ** 20 },
    ]);
  });

  test("a build's log has a unit for each report, named by Ninja's line above it", async () => {
    const log = `[1/3] Building C object a.o\n${logs.GCC_LAYOUTS[12]}[2/3] Linking app\n${logs.GCC_LAYOUTS[12]}`;
    const { units } = await read(log.replace(/^/gm, '2025-01-02T03:04:05.678Z \x1b[1m'));
    expect(units.map(({ name, wallUs }) => [name, wallUs])).toEqual([
      ['a.o', 700_000],
      [null, 700_000],
    ]);
  });

  test('reports that ran into each other are left out, and the others kept', async () => {
    const report = logs.GCC_LAYOUTS[12];
    const lines = report.split('\n');
    const { units, damage } = await read(
      [report, ...lines.slice(0, 2), report, ...lines.slice(2)].join('\n'),
    );
    expect([units.length, damage]).toEqual([1, [expect.stringMatching(/^line 7: .*mixed up/)]]);
  });

  test('statistics add up over the runs of a pass, and histograms are iteration counts', async () => {
    const { unit } = await read(logs.GCC_STATISTICS);
    expect(unit.counters('mix')).toEqual({
      'gcc.ccp.Statements folded': 3,
      'gcc.fre.Eliminated': 5,
      'opt.simplified': 8,
    });
    expect(unit.rows('iterations').map(({ count }) => count)).toEqual([13, 2.8]);
    expect((await read('44 fre "Eliminated" 21\n')).unit.counters()).toMatchObject({
      'gcc.fre.Eliminated': 21,
    });
  });

  test('stack usage keeps names with colons, and namesakes', async () => {
    const { unit } = await read(logs.STACK_USAGE);
    expect(unit.rows('stats').map((row) => [row.function, row.value])).toEqual([
      ['int ns::f(int, char)', 48],
      ['D::~D()', 8],
      ['D::~D()', 16],
    ]);
    expect(unit.rows('definitions')[0]).toMatchObject({ file: 'C:\\src\\a.cc', line: 3 });
  });
});

describe('rustc', () => {
  test.each([logs.RUSTC, logs.RUSTC_JSON])(
    'inner, parallel and unknown passes are not added: %#',
    async (log) => {
      const { unit } = await read(log);
      expect(unit).toMatchObject({ wallUs: 900_000, peakBytes: 120e6 });
      expect(sum(unit.rows('unit_passes'), 'self_us')).toBe(900_000);
      expect(unit.pathTo('run_linker')).toEqual(['total', 'link', 'link_crate', 'link_binary', 'run_linker']);
      expect(unit.timers()).toMatchObject({
        macro_expand_crate: [10_000, 210_000],
        LLVM_passes: [null, 500_000],
        some_future_pass: [null, 200_000],
      });
    },
  );

  test('crates in turn are units, and crates at once have totals alone', async () => {
    expect((await read(logs.RUSTC + logs.RUSTC)).units).toHaveLength(2);
    const { units, unit } = await read(logs.RUSTC.replace(/.*\n/g, '$&$&'));
    expect([units.length, unit.wallUs, unit.timers().link]).toEqual([1, 1_800_000, [null, 240_000]]);
  });

  test('the oldest layout nests by indentation', async () => {
    const { unit } = await read(
      '  time: 0.300; rss: 9MB\trunning linker\ntime: 0.500; rss: 9MB\tall linking\n',
    );
    expect(unit.timers()).toEqual({
      'all linking': [200_000, 500_000],
      'running linker': [300_000, 300_000],
    });
  });
});

describe("any compiler's trace", () => {
  test('each process is a unit with passes, counters, maxima, iteration counts and memory', async () => {
    const { units, unit } = await read(logs.GENERIC_TRACE);
    expect(units.map(({ name, wallUs, timeline }) => [name, timeline.startUs, wallUs])).toEqual([
      ['shapes.zz', 1000, 1000],
      ['main.zz', 1500, 800],
    ]);
    expect(unit.timers()).toEqual({ Optimise: [0, 600], Fold: [600, 600], Emit: [20, 20] });
    expect(unit.rows('functions')).toMatchObject([
      { function: 'area(Shape)', symbol: 'zz_area', optimizer_us: 600, whole_us: null },
      { function: 'main', optimizer_us: null, whole_us: 20 },
    ]);
    expect([unit.counters('area(Shape)'), unit.counters()]).toEqual([
      { 'code.spills': 7 },
      { 'zz.depth': 7, 'zz.nodes': 40 },
    ]);
    expect(unit.rows('iterations')).toMatchObject([
      { function: 'area(Shape)', metric: 'Fold rounds', pass: 'Fold', count: 12 },
    ]);
    expect(unit.rows('memory').map(({ at_us, rss_bytes }) => [at_us, rss_bytes])).toEqual([
      [200, 4e6],
      [500, 9e6],
    ]);
  });

  test('a bare list may lack its bracket, but an event that never ends is damage', async () => {
    const list = `[\n${logs.GENERIC_EVENTS.map((event) => `${JSON.stringify(event)},\n`).join('')}`;
    expect((await read(list)).unit.timers()).toEqual((await read(logs.GENERIC_TRACE)).unit.timers());
    expect(await read(list.replace(/.*"E".*\n/, ''))).toMatchObject({
      units: [],
      damage: [expect.stringContaining('inside an event')],
    });
  });
});

test('one file can hold every format', async () => {
  const { CLANG_TRACE, GENERIC_TRACE, ...texts } = logs.REPORTS;
  const { units, damage } = await read(
    [CLANG_TRACE, GENERIC_TRACE, ...Object.values(texts)].join('\nmake: other output\n'),
  );
  expect(damage).toEqual([]);
  expect(new Set(units.flatMap(({ formats }) => formats)).size).toBe(11);
});

test.each([
  ['ART', 'compiler: end', /^line 22: .*ART's timings/],
  ['SUBZERO', '|_FINAL_', /^line 1: .*_FINAL_/],
  ['LLVM_TIMERS', '  Total', /^line 2: .*Total/],
  ['LLVM_STATS_JSON', '\t"sccp', /^line 1: .*closing brace/],
  ['REMARKS', '...', /^line 1: .*closing dots/],
  ['GCC_12', ' TOTAL', /^line 1: .*TOTAL/],
  ['CLANG_TRACE', '"Optimizer"', /cut off at byte \d+/],
])('%s that is cut short is named with its place', async (format, before, problem) => {
  const whole = logs.REPORTS[format];
  expect((await read(whole.slice(0, whole.indexOf(before)))).damage).toContainEqual(
    expect.stringMatching(problem),
  );
});

test.each([
  ['SUBZERO', '0.600000 60.0%', '0.600000 ??'],
  ['SUBZERO', '|120', '|12o'],
  ['LLVM_TIMERS', '0.0200 (', '0,0200 ('],
  ['GCC_15', '0.20 (', '0,20 ('],
  ['STACK_USAGE', '\t48', '\tn/a'],
  ['RUSTC', '120MB', '120 M'],
])('a garbled row of %s is named, not passed over', async (format, from, to) => {
  const text = logs.REPORTS[format].replace(from, to);
  const line = text.slice(0, text.indexOf(to)).split('\n').length;
  expect((await read(text)).damage).toContainEqual(expect.stringMatching(`^line ${line}: .*left out`));
});
