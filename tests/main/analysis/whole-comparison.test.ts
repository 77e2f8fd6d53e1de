import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changeText, partText } from '../../../src/shared/comparison';
import { flameSourceSchema } from '../../../src/shared/flames';
import { DEFAULT_TRACING } from '../../../src/shared/settings';
import { UNIDENTIFIED_HEADER } from '../../../src/shared/tables';
import { totalChange } from '../../../src/main/analysis/compare/comparison';
import { differentialStacks } from '../../../src/main/analysis/compare/differential-stacks';
import { historyPoint } from '../../../src/main/analysis/compare/history';
import { inSeries } from '../../../src/main/analysis/compare/history-series';
import { checkLimit } from '../../../src/main/analysis/compare/limits';
import { mergedFlame } from '../../../src/main/analysis/flames/merged';
import { SessionReader } from '../../../src/main/session/session-reader';
import { projectHistory } from '../../../src/main/workbench/related-sessions';
import { passlight, readManifest, record, withSession } from '../../support/cli';
import { around, compared, sessionOf, totalOf } from '../../support/comparisons';
import { makeProject, newFolder, STORED_SESSION } from '../../support/folders';
import { schemaErrors } from '../../support/schemas';
import { GCCS, once, testWith } from '../../support/tools';
import { sum } from '../../support/traces';

async function gate(base, own, metric = 'object_bytes') {
  const reader = await SessionReader.open(await own, await base);
  const result = await checkLimit(reader, { metric, percent: 5 });
  return { ...result, total: await totalChange(reader, metric).finally(() => reader.close()) };
}

const sized = (object_bytes, more) => ({ object_bytes, ...more });
const WHOLE = { a: sized(100), b: sized(100) };
const wholeSession = once(() => sessionOf(WHOLE));
const note = (text, more) => ({ notes: [{ topic: 'project', text, ...more }] });
const releasedNote = (text) => ({ formatVersion: 3, ...note(text) });

test("a build's other steps may come and go, and lack memory or CPU time, without costing the verdict", async () => {
  const projects = [{ name: 'p', root: '/p', kind: 'build', gitCommit: null }];
  const build = (us) =>
    sessionOf(
      {
        a: { walls: around(us), cpu_us: us, peak_rss_bytes: 1000 },
        libtool: { kind: 'other', walls: [10, 10], cpu_us: null, peak_rss_bytes: null },
      },
      { projects },
    );
  await compared(build(2e6), build(1e6), async ({ comparison }) => {
    const verdicts = ['wall', 'cpu', 'peak_rss'].map((metric) => totalOf(comparison, metric).verdict);
    expect(verdicts).toEqual(['faster', 'faster', 'within noise']);
  });
});

test("a build's other steps are in the totals, and not in the geometric mean", async () => {
  const projects = [{ name: 'p', root: '/p', kind: 'build', gitCommit: null }];
  const build = (us) =>
    sessionOf({ a: { walls: [us] }, mkdir: { kind: 'other', walls: [10] } }, { projects });
  await compared(build(100), build(400), async ({ comparison }) => {
    expect(totalOf(comparison, 'wall')).toMatchObject({
      new: 410,
      geomean: expect.closeTo(3),
      geomean_parts: 1,
    });
  });
});

test('a link in another build folder is matched, and units that differ alike are one difference', () => {
  const build = (folder, level) =>
    sessionOf({
      a: { command: `cc -O${level} -DA ${level > 1 ? '-MD -Qunused-arguments' : ''}` },
      b: { command: `cc -O${level}` },
      [`${folder}/app`]: { kind: 'link' },
    });
  return compared(build('old', 1), build('new', 2), async ({ comparison }) => {
    expect(comparison.units).toMatchObject({ matched: 3, added: 0, removed: 0 });
    expect(comparison.differences).toEqual([{ what: 'Options of 2 units', base: '-O1', new: '-O2' }]);
  });
});

test("what lies in another build folder or among another compiler's headers is matched, and no namesake is", async () => {
  const build = (folder, own, library, clock) => {
    const compile = (file, name, more) => ({
      file,
      output: folder + name,
      key: `${file} -> ${folder}${name}`,
      ...more,
    });
    const headers = {
      [`${folder}gen/g.h`]: 10,
      [`${own}/config.h`]: 20,
      [`${library}/regex`]: 30,
      [`/ci/${own}/project/util.h`]: 50,
      [`/usr/include/${clock}`]: 40,
    };
    return sessionOf({
      static: compile('a.c', 'static/a.o', { headers }),
      shared: compile('a.c', 'shared/a.o'),
      generated: compile(`${folder}gen/n.c`, 'n.o'),
      own: compile(`${own}/util.c`, `${own}-util.o`),
    });
  };
  for (const folder of ['', 'debug/', '/tmp/out/'])
    await compared(
      build(folder, 'old', '/usr/include/c++/12', 'time.h'),
      build('b/release/', 'new', '/opt/gcc/lib/gcc/x86_64-linux-gnu/16/include/c++', 'sys/time.h'),
      async ({ comparison, rows }) => {
        expect(comparison.units, folder).toMatchObject({ matched: 3, added: 1, removed: 1 });
        const both = (await rows({ by: 'header' })).filter(({ presence }) => presence === 'both');
        expect(both.map(({ header }) => header).sort()).toEqual([
          '/ci/new/project/util.h',
          '/opt/gcc/lib/gcc/x86_64-linux-gnu/16/include/c++/regex',
          'b/release/gen/g.h',
        ]);
      },
    );
});

test('a pass and a function are matched though two compilers spell them differently', () => {
  const build = (pass, symbol, us) =>
    sessionOf({
      a: { passes: { [pass]: [us], [`Own${us}`]: [5] }, stats: { 'code.instructions': us }, symbol },
    });
  const base = build('PassManager<llvm::Loop, llvm::LoopAnalysisManager>', '_Z1fILb1EEvv', 100);
  const name = 'PassManager<Loop, AnalysisManager<Loop>>';
  return compared(base, build(name, '_Z1fITnbLb1EEvv', 300), async ({ reader, rows }) => {
    expect(await rows({ by: 'pass' })).toMatchObject([{ name, base: 100, new: 300 }, {}, {}]);
    expect(await rows({ by: 'function', metric: 'code.instructions' })).toMatchObject([
      { symbol: '_Z1fITnbLb1EEvv', base: 100, new: 300 },
    ]);
    const stacks = (await differentialStacks(reader, [], 'new')).filter(
      ({ path }) => path.label.name === name,
    );
    expect(stacks.map(({ self, otherSelf }) => [self, otherSelf])).toEqual([
      [300, 0],
      [0, 100],
    ]);
  });
});

test('a timer that a coarse trace has only now and then is no change', () => {
  const side = (passes) =>
    sessionOf(
      { a: { walls: around(1e6), passes: { Steady: around(1e5), ...passes } } },
      {
        compilers: [{ family: 'clang', label: 'clang 19', version: '19', target: '', path: '' }],
        options: { level: 'time', granularityUs: 500 },
      },
    );
  const own = side({ Flickers: [0, 9000, 0, 0, 0], Borderline: around(510), New: around(9000) });
  return compared(side({}), own, async ({ rows }) => {
    const changed = (await rows({ by: 'pass' })).filter(({ verdict }) => verdict === 'slower');
    expect(changed.map(({ name }) => name)).toEqual(['New']);
  });
});

test("in a suite, each project's header is a row of its own, and a system header is one for all", () => {
  const projects = ['p', 'q'].map((name) => ({ name, root: `/${name}`, kind: 'loose', gitCommit: null }));
  const headers = { 'config.h': 10, '/usr/include/stdio.h': 30 };
  const suite = sessionOf({ a: { project: 'p', headers }, b: { project: 'q', headers } }, { projects });
  return compared(suite, suite, async ({ rows }) => {
    expect(
      Object.fromEntries((await rows({ by: 'header' })).map(({ header, base }) => [header, base])),
    ).toEqual({ 'p: config.h': 10, 'q: config.h': 10, '/usr/include/stdio.h': 60 });
  });
});

test('projects that were each recorded in a folder called build have a history each', async () => {
  const folder = newFolder();
  for (const [name, sourceFolder] of Object.entries({ a: '/old/one', b: '/new/one', c: '/two' })) {
    const projects = [
      { name: 'build', root: `${sourceFolder}/build`, sourceFolder, kind: 'build', gitCommit: null },
    ];
    cpSync(await sessionOf(WHOLE, { projects }), join(folder, name), { recursive: true });
  }
  const points = await projectHistory(join(folder, 'a'), 'object_bytes');
  expect(points.map(({ path }) => basename(path)).sort()).toEqual(['a', 'b']);
});

test("a crate is matched across versions and shown by its name, with its options and Rust's functions", () => {
  const build = (version, level, hash) =>
    sessionOf({
      [`/registry/grid-${version}/src/lib.rs`]: {
        label: `grid ${version}`,
        scope: 'dependency',
        command: `rustc -C opt-level=${level} -C metadata=${hash} --cfg v${level}`,
        stats: { 'code.instructions': 10 * level },
        symbol: `_ZN4grid1f17h${hash.repeat(16)}E`,
      },
    });
  return compared(build('1.0.0', 1, 'a'), build('1.1.0-rc.1', 3, 'b'), async ({ comparison, rows }) => {
    expect(await rows({ by: 'function', metric: 'code.instructions' })).toMatchObject([
      { file: 'grid 1.1.0-rc.1', symbol: expect.stringContaining('bbbb'), base: 10, new: 30 },
    ]);
    expect(comparison.differences).toEqual([
      { what: 'Options of 1 unit', base: '--cfg=v1 -Copt-level=1', new: '--cfg=v3 -Copt-level=3' },
    ]);
  });
});

test("a method matches across Rust's two forms of symbol", () => {
  const build = (symbol, count) => sessionOf({ 'lib.rs': { symbol, stats: { 'code.instructions': count } } });
  const [legacy, v0] = [
    build(`_ZN4grid1S1f17h${'a'.repeat(16)}E`, 10),
    build('_RNvMCsh1CNzWPj1pb_4gridNtB2_1S1f', 30),
  ];
  return compared(legacy, v0, async ({ rows }) => {
    expect(await rows({ by: 'function', metric: 'code.instructions' })).toMatchObject([
      { base: 10, new: 30 },
    ]);
  });
});

test("the counters of a link with LTO are not shown as removed where the other side's compiles have them", () => {
  const stats = { 'code.instructions': 100 };
  const withLto = sessionOf({ a: {}, 'app-lto': { kind: 'link', stats } });
  return compared(withLto, sessionOf({ a: { stats }, app: { kind: 'link' } }), async ({ rows }) => {
    expect(await rows({ by: 'counter' })).toEqual([]);
  });
});

test("gcc's arena may differ by what two runs of one compile do", async () => {
  const compilers = [{ family: 'gcc', label: 'gcc 12', version: '12.2.0', target: '', path: '' }];
  const using = (bytes) =>
    sessionOf({ a: { compiler: 'gcc 12', stats: { 'memory.arena_bytes': bytes } } }, { compilers });
  const verdictAt = async (bytes) =>
    (await gate(using(79_292_480), using(bytes), 'memory.arena_bytes')).total.verdict;
  expect([await verdictAt(79_293_248), await verdictAt(79_400_000)]).toEqual(['within noise', 'higher']);
});

test.each([
  ['failed', { b: { status: 'failed' } }, {}, /1 unit that failed: b\./],
  [
    'failed once',
    { a: sized(90, { walls: [1, 1] }), b: sized(1, { walls: [1, 1], statuses: ['ok', 'failed'] }) },
    {},
    /failed: b/,
  ],
  ['missed a run', { a: sized(90, { walls: [1, 1] }), b: sized(1) }, {}, /in some of its runs: b/],
  ['was cancelled', { b: { status: 'cancelled' } }, {}, /cut short: b/],
  ['is interrupted', { b: sized(100) }, { state: 'interrupted' }, /was interrupted/],
  ['is partial', {}, { state: 'partial' }, /It is partial/],
  ['has fewer than planned', {}, { units: { planned: 2, ok: 1, failed: 0, wallUs: 1 } }, /1 of the 2 units/],
  ['has a flagged note', {}, note('Lost.', { missesUnits: true }), /may lack units\. Lost\./],
  [
    'ended badly',
    {},
    releasedNote('The build ended with status 2, so this may be only a part of it.'),
    /status 2/,
  ],
  [
    'ran unseen',
    {},
    releasedNote('Some objects were written by programs that were not recorded. A'),
    /not recorded/,
  ],
  [
    'was unread',
    {},
    releasedNote("A compiler's call could not be read, and ran unrecorded: x"),
    /not be read/,
  ],
  [
    'was resumed',
    {},
    releasedNote('What the build finished in the last seconds before it was stopped is missing, unless'),
    /last seconds/,
  ],
  ['has --only', {}, { options: { only: ['a'] } }, /with only a\./],
  ['excludes a file', {}, { options: { excluded: ['b'] } }, /without 1 file/],
  ['is a focus', {}, { options: { focus: 'f' } }, /focus on f/],
  ['was incremental', {}, { upToDate: ['b.o'] }, /found up to date: b/],
  ['lacks the metric', { b: {} }, {}, /no object size for 1 unit: b/],
])('a side that %s neither passes nor reads as a gain', async (_, files, manifest, cause) => {
  const [whole, lacking] = [wholeSession(), sessionOf({ a: sized(90), ...files }, manifest)];
  for (const sides of [
    [whole, lacking],
    [lacking, whole],
  ]) {
    const { outcome, text, total } = await gate(...sides);
    expect([outcome, total.verdict, changeText(total)]).toEqual(['undecided', null, 'unknown']);
    expect(text).toMatch(cause);
    expect([total.parts.added.units, total.parts.removed.units]).toEqual([0, 0]);
  }
});

test('a side with a failed unit fails the gate only where the rest outweighs the whole base', async () => {
  const withFailure = (bytes) =>
    gate(wholeSession(), sessionOf({ a: sized(bytes), b: { status: 'failed' } }));
  expect(await withFailure(150)).toMatchObject({ outcome: 'undecided', total: { verdict: null } });
  expect(await withFailure(205)).toMatchObject({ outcome: 'undecided', total: { verdict: 'higher' } });
  expect(await withFailure(300)).toMatchObject({
    outcome: 'failed',
    text: expect.stringMatching(/≥ \+50\.0%, higher.*failed: b\./),
  });
});

test('the same choice of files on both sides, and objects that neither compiled, leave a verdict', async () => {
  const manifest = { options: { only: ['a'], excluded: ['z'] }, upToDate: ['vendored.o'] };
  const { outcome } = await gate(sessionOf(WHOLE, manifest), sessionOf({ a: sized(100) }, manifest));
  expect(outcome).toBe('passed');
});

test('only the units to which a metric applies must have it', async () => {
  const counted = {
    instructions: 1e9,
    cpu_us: 5,
    stats: { 'code.spills': 2 },
    steps: { counters: 'ok', memory: 'waiting' },
  };
  const cases = [
    ['instructions', { kind: 'link' }, /does not fail/],
    [
      'instructions',
      { kind: 'link', steps: { counters: 'waiting' } },
      /No verdict.*no count of instructions/,
    ],
    ['instructions', {}, /No verdict.*no count of instructions for 1 unit: fresh/],
    ['cpu', { kind: 'link' }, /No verdict.*no CPU time for 1 unit: fresh/],
    ['code.spills', {}, /does not fail/],
    ['code.spills', { steps: { includes: 'ok' } }, /does not fail/],
    ['code.spills', { steps: { counters: 'failed' } }, /No verdict.*where counting failed: fresh/],
    ['code.spills', { steps: { counters: 'waiting' } }, /No verdict.*until it is deepened: fresh/],
    ['code.spills', { steps: { counters: 'ok' } }, /No verdict.*no code\.spills for 1 unit: fresh/],
    ['code.spills', counted, /is over its limit of 5%: \+100%/],
    ['code.spills', { ...counted, compiler: 'gcc 12' }, /No verdict.*Different compiler families/],
  ];
  const base = sessionOf({ a: counted });
  for (const [metric, fresh, expected] of cases)
    expect((await gate(base, sessionOf({ a: counted, fresh }), metric)).text).toMatch(expected);
});

test.each([
  ['compile', 'higher', {}],
  ['link', 'within noise', { kind: 'link' }],
  ['crate', 'within noise', { compiler: 'rustc 1.95' }],
])('a two-thousandth more instructions in a %s is %s', async (_, verdict, unit) => {
  const counted = (instructions) => sessionOf({ a: { ...unit, instructions } });
  expect((await gate(counted(1e9), counted(1.0005e9), 'instructions')).total.verdict).toBe(verdict);
});

test("another checkout's path, or a larger environment, is no change in instructions", async () => {
  const counted = (instructions, root = '/p') =>
    sessionOf({ a: { instructions } }, { projects: [{ ...readManifest(STORED_SESSION).projects[0], root }] });
  for (const sides of [
    [counted(1e9), counted(1.0005e9, '/base')],
    [counted(40e6), counted(40.05e6)],
  ])
    expect((await gate(...sides, 'instructions')).total.verdict).toBe('within noise');
});

test.each([
  [150, 120, 'within noise'],
  [150, 82, 'higher'],
  [150, null, 'higher'],
])('a peak of 100 with 80 mapped, then of %s with %s, is %s', (peak_rss_bytes, mapped_bytes, verdict) =>
  compared(
    sessionOf({ a: { peak_rss_bytes: 100, mapped_bytes: 80 } }),
    sessionOf({ a: { peak_rss_bytes, mapped_bytes } }),
    async ({ comparison }) => expect(totalOf(comparison, 'peak_rss').verdict).toBe(verdict),
  ),
);

test('the parts of a peak are peaks, and no change', () =>
  compared(
    sessionOf({ a: { peak_rss_bytes: 100 }, gone: { peak_rss_bytes: 400 } }),
    sessionOf({ a: { peak_rss_bytes: 200 }, fresh: { peak_rss_bytes: 300 } }),
    async ({ comparison }) => {
      const peak = totalOf(comparison, 'peak_rss');
      expect(peak).toMatchObject({
        base: 400,
        new: 300,
        verdict: 'lower',
        parts: { matched: { change: null } },
      });
      expect(['matched', 'added', 'removed'].map((part) => partText(peak, part))).toEqual([
        '100 B → 200 B',
        'max 300 B',
        'max 400 B',
      ]);
    },
  ));

test("a failed unit withholds the verdict of its own target and of every pass, and no other file's", () => {
  const file = (target, us, more) => ({ target, walls: around(us), passes: { P: around(us) }, ...more });
  return compared(
    sessionOf({ a: file('t', 9e5), b: file('t', 9e5), c: file('u', 9e5) }),
    sessionOf({ a: file('t', 1e5), b: file('t', 1, { status: 'failed' }), c: file('u', 2e5) }),
    async ({ rows }) => {
      const verdicts = async (by) => (await rows({ by })).map(({ verdict }) => verdict);
      expect(await verdicts('target')).toEqual([null, 'faster']);
      expect(await verdicts('pass')).toEqual([null]);
      expect(await verdicts('file')).toEqual(['faster', 'faster']);
    },
  );
});

test('a unit whose headers are not identified is in no row of headers, and a note says so', () => {
  const parsing = (headers) => ({ walls: [9], passes: { P: [9] }, headers });
  return compared(
    sessionOf({ a: parsing({ 'x.h': 5 }), b: parsing({ 'x.h': 2 }) }),
    sessionOf({
      a: parsing({ [UNIDENTIFIED_HEADER]: 5 }),
      b: parsing({ 'x.h': 2 }),
      c: parsing({ 'y.h': 3 }),
    }),
    async ({ comparison, rows }) => {
      expect(await rows({ by: 'header' })).toMatchObject([
        { header: 'y.h', presence: 'added', change: 3 },
        { header: 'x.h', base: 2, new: 2 },
      ]);
      expect(comparison.omissions).toEqual(['The new side has no full list of headers for 1 unit: a.']);
    },
  );
});

const someFiles = fc.dictionary(
  fc.constantFrom('a', 'b', 'c', 'd'),
  fc
    .tuple(fc.integer({ min: 1, max: 999 }), fc.constantFrom('t', 'u'), fc.constantFrom('P', 'Q'))
    .map(([us, target, pass]) => ({
      walls: [us],
      target,
      passes: { [pass]: [us] },
      stats: { 'code.spills': us },
    })),
  { minKeys: 1 },
);

test("the parts, every breakdown and the flame add up to the totals, which are the sides' own", () =>
  fc.assert(
    fc.asyncProperty(someFiles, someFiles, async (olds, news) => {
      const [before, after] = [olds, news].map((files) =>
        sum(
          Object.values(files).map(({ stats }) => stats),
          'code.spills',
        ),
      );
      const base = await sessionOf(olds);
      await compared(base, sessionOf(news), async ({ comparison, rows, reader }) => {
        for (const total of [totalOf(comparison, 'wall'), await totalChange(reader, 'code.spills')])
          expect([total.base, total.new, sum(Object.values(total.parts), 'change')]).toEqual([
            before,
            after,
            after - before,
          ]);
        for (const by of ['file', 'target', 'project', 'pass']) {
          const all = await rows({ by });
          expect([by, sum(all, 'base'), sum(all, 'new')]).toEqual([by, before, after]);
          for (const row of by === 'file' ? [] : all)
            expect(row.matched_change + row.added_change + row.removed_change).toBe(row.change);
        }
        const extentOf = async (widthsOf) =>
          (
            await mergedFlame(reader, {
              ...flameSourceSchema.parse({ layout: 'merged', base, widthsOf }),
              range: null,
              pixels: 100,
            })
          ).extent;
        expect([await extentOf('base'), await extentOf('new')]).toEqual([before, after]);
      });
    }),
    { numRuns: 4 },
  ));

test('a point of the history says what its session lacks', async () => {
  const gapsOf = async (files, manifest) =>
    (
      await withSession(await sessionOf({ a: { cpu_us: 1 }, ...files }, manifest), (reader) =>
        historyPoint(reader, 'cpu'),
      )
    ).gaps;
  expect(await gapsOf({})).toEqual([]);
  expect(await gapsOf({ b: { status: 'failed' }, c: {} }, { upToDate: ['d.o'] })).toEqual([
    '1 unit failed.',
    'Its build found 1 object up to date.',
    'It has no CPU time for 1 unit.',
  ]);
});

test.each([
  ['cpu', { buildCommand: 'make -j8' }, '-O2', ['', '']],
  ['cpu', { buildCommand: 'make -j 8 tests' }, '-O2', ['make', 'make tests']],
  ['cpu', {}, '-O2 -O0', ['-O2', '-O0']],
  ['cpu', {}, '-g -Wl,-O2', ['-O2', '']],
  ['cpu', {}, '-C opt-level=3', ['-O2', '-O3']],
  ['cpu', { granularityUs: 0 }, '-O2', ['', 'granularity 0 µs']],
  ['object_bytes', { granularityUs: 0 }, '-O2', ['', '']],
  ['cpu', { isBusy: true }, '-O2', ['', '']],
  ['wall', { isBusy: true }, '-O2', ['', 'busy']],
])(
  'in a history of %s, a second session with %j and %s gives the lines %j',
  async (metric, own, flag, lines) => {
    const usual = { ...readManifest(STORED_SESSION).options, ...DEFAULT_TRACING, flags: '', only: [] };
    const pointOf = async ({ isBusy, ...options }, flags) => {
      const session = await sessionOf(
        { a: { cpu_us: 1, object_bytes: 1, command: `cc ${flags} -c a.c` } },
        {
          compilers: [],
          options: { ...usual, buildCommand: 'make', ...options },
          ...note('A note.', { saysBusy: isBusy }),
        },
      );
      return withSession(session, (reader) => historyPoint(reader, metric));
    };
    const points = inSeries([await pointOf({}, '-O2'), await pointOf(own, flag)]);
    expect(points.map(({ series }) => series)).toEqual(lines);
  },
);

test("a history tells rustc's releases apart, and takes the level of the workspace's own crates", async () => {
  const pointOf = async (version, flags) => {
    const session = await sessionOf(
      {
        app: { cpu_us: 1, command: `rustc ${flags}` },
        script: { cpu_us: 1, command: 'rustc', target: 'build_script_build' },
        syn: { cpu_us: 1, command: 'rustc', scope: 'dependency' },
      },
      { compilers: [{ ...readManifest(STORED_SESSION).compilers[0], family: 'rustc', version }] },
    );
    return withSession(session, (reader) => historyPoint(reader, 'cpu'));
  };
  const points = inSeries([await pointOf('1.85.1', ''), await pointOf('1.95.0', '-C opt-level=3')]);
  expect(points.map(({ series }) => series)).toEqual([
    expect.stringMatching(/^rustc 1\.85\b/),
    expect.stringMatching(/^rustc 1\.95,.* -O3$/),
  ]);
});

testWith([GCCS[0]], 'a real build with a file added, renamed or broken, or joined into one', async () => {
  const small = (name) => `int ${name}(int x) { return x + 1; }\n`;
  const table = 'const char table[50000] = { 1 };\n';
  const take = async (files, status = 0) =>
    (await record(makeProject(files), ['--compiler', GCCS[0], '--collect=time'], { status })).session;
  const base = await take({ 'one.c': small('one'), 'two.c': small('two') });
  const against = async (session, format) =>
    passlight(['compare', base, await session, '--fail-over=object_bytes=10', `--format=${format}`]);

  const renamed = await against(take({ 'one.c': small('one'), 'second.c': small('two') + table }), 'md');
  expect(renamed.status).toBe(1);
  expect(renamed.stdout.split('<details>')[0]).toMatch(
    /\| Object size \| 0 B \| \+\d+\.\d KiB \| −[^]*Added:\*\* second\.c\n.*Removed:\*\* two\.c/,
  );

  const broken = await against(take({ 'one.c': small('one'), 'two.c': 'int two(' }, 1), 'text');
  expect([broken.status, broken.stderr]).toEqual([2, expect.stringContaining('1 unit that failed: two.c')]);
  expect(broken.stdout).toMatch(/Object size .* unknown/);

  const joined = await against(take({ 'all.c': small('one') + small('two') }), 'json');
  const report = JSON.parse(joined.stdout);
  expect([joined.status, report.units]).toEqual([0, { matched: 0, added: 1, removed: 2, unmeasured: 0 }]);
  expect(totalOf(report, 'object_bytes').verdict).toBe('lower');
  expect(schemaErrors('comparison', report)).toBeNull();
});

test('waiting for a core on one side makes no pass or header slower', async () => {
  const side = (times, notes) =>
    sessionOf(
      {
        'a.c': {
          walls: around(1e6 * times),
          cpu_us: 1e6 + times,
          passes: { GVN: around(4e5 * times) },
          headers: { 'a.h': 2e5 * times },
        },
      },
      { notes },
    );
  const base = await side(1, []);
  const own = await side(4, [{ topic: 'timers', text: 'Busy.', saysBusy: true }]);
  await compared(base, own, async ({ reader, rows, comparison }) => {
    expect(await rows({ by: 'pass' })).toMatchObject([
      { new: expect.closeTo(4e5, -2), verdict: 'within noise' },
    ]);
    expect((await rows({ by: 'header' }))[0].relative).toBeCloseTo(0);
    const source = flameSourceSchema.parse({ layout: 'merged', base, widthsOf: 'new' });
    expect((await mergedFlame(reader, { ...source, range: null, pixels: 100 })).extent / 4e5).toBeCloseTo(1);
    expect(totalOf(comparison, 'wall').relative).toBeCloseTo(3);
  });
  const { stdout } = await passlight(['compare', base, own]);
  expect(stdout).toMatch(/Files: CPU time.*Files: Wall time.*On the new side the compiles waited/s);
});
