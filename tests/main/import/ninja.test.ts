import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readNinjaLog } from '../../../src/main/formats/ninja-log';
import { passlight, readManifest } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';
import { imported } from '../../support/imports';
import { BUILD_EPOCH_MS, clangTrace, GCC_LAYOUTS, NINJA, ninjaLog, REMARKS } from '../../support/logs';
import { testWith } from '../../support/tools';

function outputsOf(log) {
  const { compacted, builds } = readNinjaLog(log.split('\n'), () => undefined);
  return [compacted, ...builds].map((steps) => steps.map(({ outputs }) => outputs.join('+')).join(' '));
}

test.each([5, 6, 7])('in version %i, builds are told apart even where end times keep rising', (version) => {
  const rows = [
    [0, 50, 'a.o'],
    [0, 50, 'a.d'],
    [50, 90, 'app'],
    [0, 500, 'b.o', 60_000],
    [0, 20, 'a.o', 90_000],
  ];
  expect(outputsOf(ninjaLog(rows, version))).toEqual(['', 'a.o+a.d app', 'b.o', 'a.o']);
});

test('compacted rows are no timeline, but a build after them is', () => {
  const rows = [
    [5, 90, 'b.o', 9000],
    [0, 50, 'a.o'],
    [0, 30, 'a.o', 60_000],
    [30, 40, 'app', 60_000],
  ];
  expect(outputsOf(ninjaLog(rows))).toEqual(['b.o a.o', 'a.o app']);
});

test('another version is refused by its number', () => {
  expect(() => outputsOf('# ninja log v8\n')).toThrow('version 8');
});

test('the builds that CMake ran while it configured are no part of its folder', async () => {
  const probe = ninjaLog([[0, 30, 'boo']]);
  const build = makeProject({
    '.ninja_log': NINJA,
    'CMakeFiles/_CMakeLTOTest-C/bin/.ninja_log': probe,
    'CMakeFiles/3.25.1/CompilerIdC/CMakeCCompilerId.json': clangTrace(),
    '_deps/fmt-subbuild/.ninja_log': probe,
  });
  const { rows } = await imported([build]);
  expect(await rows('SELECT count(*) AS units, max(start_us + wall_us) AS us FROM units')).toEqual([
    { units: 4, us: 1_000_000 },
  ]);
});

test('a build that a step ran is counted once, and another build in the folder is read', async () => {
  const inner = ninjaLog([[0, 30, 'boo.o']]);
  const build = makeProject({
    '.ninja_log': ninjaLog([[0, 50, 'dep-stamp']]),
    'build.ninja': 'rule run\n  command = cd /old/b/ext/dep-build && cmake --build .\nbuild dep-stamp: run\n',
    'ext/dep-build/.ninja_log': inner,
    'other/.ninja_log': inner,
  });
  const { pairs, notes } = await imported([build]);
  expect(await pairs('SELECT output, wall_us FROM units')).toEqual({
    'dep-stamp': 50_000,
    'other/boo.o': 30_000,
  });
  expect(notes()).toMatch(/Skipped: a build that one of Ninja's steps ran.*\(ext\/dep-build\)/);
});

test('the files beside an object join its step, on the clock of the build, unless they are left over', async () => {
  const beginning = (ms) => ({ beginningOfTime: (BUILD_EPOCH_MS + ms) * 1000 });
  const build = makeProject({
    '.ninja_log': NINJA,
    'CMakeFiles/app.dir/src/a.c.json': clangTrace(beginning(130)),
    'CMakeFiles/app.dir/src/a.c.opt.yaml': REMARKS,
    'CMakeFiles/app.dir/src/a.c.su': 'a.c:3:_Z1fi\t48\tstatic\na.c:4:g\t8\tstatic\n',
    'CMakeFiles/app.dir/b two.c.json': clangTrace(beginning(-3_600_000)),
  });
  const { rows, pairs, notes, session } = await imported([join(build, '.ninja_log')]);
  expect(
    await rows('SELECT file, target, kind, lane, start_us, wall_us FROM units ORDER BY start_us, wall_us'),
  ).toEqual([
    { file: 'gen.h', target: null, kind: 'other', lane: 0, start_us: 0, wall_us: 100_000 },
    { file: 'b two.c', target: 'app', kind: 'compile', lane: 0, start_us: 100_000, wall_us: 300_000 },
    { file: 'src/a.c', target: 'app', kind: 'compile', lane: 1, start_us: 100_000, wall_us: 800_000 },
    { file: 'libapp.so', target: null, kind: 'link', lane: 0, start_us: 900_000, wall_us: 100_000 },
  ]);
  expect(
    await pairs(
      "SELECT file, spans.start_us FROM spans JOIN units USING (unit) WHERE name = 'ExecuteCompiler'",
    ),
  ).toEqual({ 'src/a.c': 130_000 });
  expect(await pairs("SELECT name, value FROM stat_totals WHERE name = 'code.frame_bytes'")).toEqual({
    'code.frame_bytes': 56,
  });
  expect(notes()).toMatch(/left over .*b two\.c\.json/);
  expect(readManifest(session).imported.sharesClock).toBe(true);
});

test("an import's history is in wall time, since a log has no CPU time", async () => {
  const builds = [50, 70].map((ms) => makeProject({ '.ninja_log': ninjaLog([[0, ms, 'a.o']]) }, 'charted'));
  const folder = newFolder();
  for (const [at, build] of builds.entries()) await passlight(['import', build, '-o', join(folder, `${at}`)]);
  const { stdout } = await passlight(['history', join(folder, '1'), '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    metric: 'wall',
    points: [
      { mean: 50_000, series: `in ${builds[0]}` },
      { mean: 70_000, series: `in ${builds[1]}` },
    ],
  });
});

test("an output counts once, with its latest time and the report in the build's output", async () => {
  const build = makeProject({
    '.ninja_log': ninjaLog([
      [0, 50, 'b.o'],
      [0, 900, 'a.o'],
      [0, 750, 'a.o', 60_000],
    ]),
    'build.log': `[1/1] Building C object a.o\n${GCC_LAYOUTS[12]}`,
  });
  const { rows, stderr } = await imported([build]);
  expect(await rows('SELECT file, compiler, start_us, wall_us FROM units ORDER BY file')).toEqual([
    { file: 'a.o', compiler: 'gcc', start_us: 0, wall_us: 750_000 },
    { file: 'b.o', compiler: null, start_us: null, wall_us: 50_000 },
  ]);
  expect(stderr).toContain('holds 2 builds');
  expect(stderr).not.toContain('Elapsed');
});

testWith(
  ['clang-19', 'ld.lld-19', 'ninja'],
  "a real build has clang's and lld's traces inside their steps",
  async () => {
    const build = makeProject({
      'a.c': 'int f(int n) { return n * 3; }',
      'build.ninja': [
        `rule cc\n  command = clang-19 -O2 -fPIC -ftime-trace -ftime-trace-granularity=0 -c $in -o $out`,
        `rule ld\n  command = clang-19 -shared -fuse-ld=lld -Wl,--time-trace $in -o $out`,
        'build a.o: cc a.c\nbuild a: ld a.o\n',
      ].join('\n'),
    });
    execFileSync('ninja', { cwd: build });
    const { rows, pairs, stderr } = await imported([build]);
    expect(stderr).toContain('Read: Ninja log (.ninja_log, build.ninja)');
    expect(stderr).not.toMatch(/Skipped.*ninja/);
    expect(
      await rows(`
      SELECT file, kind, compiler, bool_and(s.start_us >= u.start_us AND s.start_us + dur_us <= u.start_us + wall_us + 2000) AS inside
      FROM units u JOIN spans s USING (unit) GROUP BY ALL ORDER BY kind`),
    ).toEqual([
      { file: 'a.o', kind: 'compile', compiler: 'clang', inside: true },
      { file: 'a', kind: 'link', compiler: 'lld', inside: true },
    ]);
    const { traceEvents } = JSON.parse(readFileSync(join(build, 'a.json'), 'utf8'));
    const { count } = traceEvents.find(({ name }) => name === 'Total InstCombinePass').args;
    expect(
      await pairs("SELECT function, sum(count) FROM pass_totals WHERE name = 'InstCombinePass' GROUP BY ALL"),
    ).toEqual({ f: count });
  },
);
