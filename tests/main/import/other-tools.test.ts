import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readNinjaLog } from '../../../src/main/formats/ninja-log';
import { simulate } from '../../support/builds';
import { describeSession, passlight } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';
import { read } from '../../support/imports';
import { CLANG, testWith } from '../../support/tools';

async function imported(...paths) {
  const session = join(newFolder(), 'session');
  const result = await passlight(['import', ...paths, '-o', session]);
  expect(result.status, result.stderr).toBe(0);
  return describeSession(session);
}

const msvcLines = (name) => [
  `${name}.cpp`,
  'Include Headers:',
  '\tCount: 2',
  '\t\tC:\\src\\big.h: 0.500000s',
  '\t\t\tC:\\Program Files\\VC\\vector: 0.300000s',
  '',
  '\tTop 1 (top-level only):',
  '\t\tC:\\src\\big.h: 0.500000s',
  '\tTotal: 0.500000s',
  'Class Definitions:',
  '\tCount: 2',
  '\t\tBig: 0.200000s',
  '\t\t\tstd::vector<int,std::allocator<int> >: 0.150000s',
  '\tTotal: 0.200000s',
  'Function Definitions:',
  '\tCount: 1',
  '\t\tBig::grow: 0.040000s',
  '\tTotal: 0.040000s',
  `time(C:\\Program Files (x86)\\VC\\c1xx.dll)=0.80000s < 100 - 900 > BB [C:\\src\\${name}.cpp]`,
  'Code Generation Summary',
  '\tAnomalistic Compile Times: 1',
  '\t\t?grow@Big@@QEAAXXZ: 0.100 sec, 869 instrs',
  '\tSerialized Initializer Count: 1',
  `time(C:\\Program Files (x86)\\VC\\c2.dll)=0.20000s < 900 - 1100 > BB [C:\\src\\${name}.cpp]`,
];

test("MSVC's reports are read from MSBuild's mixed lines, as PowerShell saves them", async () => {
  const [one, other] = [msvcLines('a'), msvcLines('b')];
  const log = join(newFolder(), 'build.log');
  writeFileSync(
    log,
    `\uFEFF${one.flatMap((line, at) => [`1>${line}`, `12>${other[at]}`]).join('\r\n')}`,
    'utf16le',
  );
  const { pairs, page } = await imported(log);
  expect(await pairs('SELECT file, wall_us FROM units')).toEqual({
    'C:/src/a.cpp': 1e6,
    'C:/src/b.cpp': 1e6,
  });
  expect((await page({ table: 'headers' })).rows).toMatchObject([
    { header: 'C:/src/big.h', total_us: 1e6, self_us: 400_000, share: 0.5 },
    { header: 'C:/Program Files/VC/vector', total_us: 600_000 },
  ]);
  expect((await page({ table: 'templateFamilies' })).rows).toMatchObject([
    { template: 'std::vector<…>', total_us: 300_000, count: 2 },
  ]);
  expect((await page({ table: 'functions' })).rows[0]).toMatchObject({
    function: 'Big::grow',
    total_us: 100_000,
  });
  expect(
    (await page({ table: 'passFunctions', of: { kind: 'pass', name: 'Class Definitions' } })).rows,
  ).toHaveLength(4);
});

test.each(['> ', '#12 3.456 ', '> > 2026-01-01T00:00:00.1Z '])(
  'a report reads the same with "%s" before each line',
  async (prefix) => {
    const rowsOf = async (start) =>
      (
        await read(
          msvcLines('a')
            .map((line) => start + line)
            .join('\n'),
        )
      ).unit.rows('unit_headers');
    expect(await rowsOf(prefix)).toEqual(await rowsOf(''));
  },
);

testWith(
  [CLANG],
  "each of Bazel's and CMake's actions is a unit, with clang's trace joined to it",
  async () => {
    const root = makeProject({ 'a.c': 'int a;\n', 'bin/lib/_objs/core/.keep': '' });
    const startMs = Date.now();
    execFileSync(CLANG, ['-ftime-trace', '-c', 'a.c', '-o', 'bin/lib/_objs/core/a.pic.o'], { cwd: root });
    const action = (name, ts) => ({
      cat: 'action processing',
      name,
      ph: 'X',
      ts,
      dur: 60e6,
      pid: 1,
      tid: 7,
      args: { target: '//lib:core' },
    });
    const traceEvents = [
      { cat: 'general information', name: 'Launch', ph: 'X', ts: -5, dur: 5 },
      action('Compiling lib/a.c', 10),
      action('Linking lib/tool', 61e6),
    ];
    writeFileSync(join(root, 'profile.json'), JSON.stringify({ otherData: { build_id: '1' }, traceEvents }));
    const sql =
      'SELECT file, kind, start_us, wall_us, unit IN (SELECT unit FROM spans) AS traced FROM units ORDER BY start_us';
    expect(await (await imported(join(root, 'profile.json'), join(root, 'bin'))).rows(sql)).toEqual([
      { file: 'lib/a.c', kind: 'compile', start_us: 0, wall_us: 60e6, traced: true },
      { file: 'lib/tool', kind: 'link', start_us: 61e6 - 10, wall_us: 60e6, traced: false },
    ]);

    const snippet = {
      role: 'compile',
      source: join(root, 'a.c'),
      outputs: ['lib/_objs/core/a.pic.o'],
      workingDir: join(root, 'bin'),
      timeStart: startMs,
      duration: 60_000,
    };
    writeFileSync(join(root, 'compile-1.json'), JSON.stringify(snippet));
    writeFileSync(
      join(root, 'trace.json'),
      JSON.stringify([
        { ph: 'X', args: snippet },
        { ph: 'X', args: { ...snippet, role: 'cmakeBuild' } },
      ]),
    );
    expect(await (await imported(join(root, 'compile-1.json'), join(root, 'trace.json'))).rows(sql)).toEqual([
      { file: 'a.c', kind: 'compile', start_us: 0, wall_us: 60e6, traced: true },
    ]);
  },
);

testWith(['cargo'], "Cargo's timings give a unit for each crate, once", async () => {
  const cwd = makeProject({
    'Cargo.toml': '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': 'pub fn f() {}',
  });
  execFileSync('cargo', ['build', '-q', '--offline', '--timings'], { cwd });
  const { rows, session } = await imported(join(cwd, 'target/cargo-timings'));
  expect(await rows('SELECT file, wall_us > 0 AS timed FROM units')).toEqual([
    { file: 'one 0.1.0', timed: true },
  ]);
  // Without the crates' order, a prediction can be less than half of the real time.
  expect(await simulate(session)).toMatchObject({ is_lower_bound: true });
  const line = {
    reason: 'timing-info',
    package_id: 'registry+x#two@1.2.0',
    target: { name: 'two' },
    mode: 'build',
    duration: 1.5,
  };
  expect((await read(JSON.stringify(line))).unit).toMatchObject({ name: 'two 1.2.0', wallUs: 1.5e6 });
});

test('steps that are logged a little late stay in their build, and a quick second build does not', () => {
  const sizes = (...steps) => {
    const rows = steps.map(
      ([start, end, run = 0], at) =>
        `${start}\t${end}\t${1_770_000_000_000 + run + end}000000\to${at}\tab${at}`,
    );
    return readNinjaLog(['# ninja log v5', ...rows], () => undefined).builds.map(({ length }) => length);
  };
  expect(sizes([0, 700], [700, 1502], [900, 1500], [0, 1100], [1502, 2000])).toEqual([5]);
  expect(sizes([0, 300], [0, 700], [0, 200, 800])).toEqual([2, 1]);
});

test('the two ends of an event merge their arguments, and nest as they were opened', async () => {
  const event = (ph, ts, rest) => ({ ph, ts, pid: 1, tid: 1, ...rest });
  const { unit } = await read(
    JSON.stringify([
      event('B', 0, { name: 'Outer', cat: 'mine,analysis', args: { function: 'old' } }),
      event('B', 0, { name: 'Inner' }),
      event('E', 9),
      event('E', 9, { args: { function: 'area' } }),
    ]),
  );
  expect(unit.rows('spans').toSorted((a, b) => a.depth - b.depth)).toMatchObject([
    { name: 'Outer', category: 'analysis' },
    { name: 'Inner' },
  ]);
  expect(unit.rows('functions')).toMatchObject([{ symbol: 'area' }]);
});

test("Swift's table of phases is skipped by name", async () => {
  const rule = `===${'-'.repeat(73)}===`;
  const table = [
    rule,
    '  Swift compilation',
    rule,
    '   ---Wall Time---  --- Name ---',
    '   0.5000 (100.0%)  Type checking',
    '   0.5000 (100.0%)  Total',
  ];
  expect(await read(table.join('\n'))).toMatchObject({
    units: [],
    skips: [expect.stringContaining('Swift')],
  });
});
