import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatDuration } from '../../../src/shared/quantities';
import { findings } from '../../../src/main/analysis/findings/findings';
import { groupsOf, pchSaving, unitySavingUs } from '../../../src/main/analysis/savings';
import { RowBatch } from '../../../src/main/session/row-batch';
import { simulate } from '../../support/builds';
import { recordBuild, TIME } from '../../support/builds';
import { describeSession, passlight, readManifest, record, withSession } from '../../support/cli';
import { CASES, makeProject } from '../../support/folders';
import { storeSession, storeTraces, unitRow } from '../../support/sessions';
import { CLANG, once, testWith } from '../../support/tools';
import { event } from '../../support/traces';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const body = (steps) =>
  `{ ${times(steps, (at) => `if (p[${at}] > n) n += g(p[${at + 1}] * n);`).join('\n')} return n; }`;
const functions = (prefix, count, steps) =>
  `int g(int);\n${times(count, (at) => `int ${prefix}${at}(int *p, int n) ${body(steps)}`).join('\n')}\n`;
const files = (count, text, extension = 'c') =>
  Object.fromEntries(times(count, (at) => [`f${at}.${extension}`, text(at)]));

async function recordAndFind(sources, args = ['--collect', 'time', '--granularity=0']) {
  const session = await record(makeProject(sources), ['--compiler', CLANG, '-j', '2', ...args]);
  const found = async () =>
    Object.fromEntries((await withSession(session.session, findings)).map((one) => [one.kind, one]));
  return { ...session, found };
}

/** Each file has far more work than the compiler's start, which a unity build would save. */
const even = once(() =>
  recordAndFind(
    {
      'small.h': 'template <class T> T same(T t) { return t; }\ninline int one() { return 1; }',
      ...files(
        6,
        (at) =>
          `#include "small.h"\n${functions(`f${at}_`, 110, 3)} int use${at}(int n) { return same(n) + one(); }`,
        'cc',
      ),
    },
    [],
  ),
);

testWith(
  [CLANG],
  'a project of even files, with a small header, template and inline function, has no finding',
  async () => {
    expect(await (await even()).found()).toEqual({});
  },
);

testWith(
  [CLANG, 'cmake'],
  'a header that files of many targets parse, with what precompiling would save',
  async () => {
    const header = times(9000, (at) => `struct s${at} { int a, b; }; int h${at}(struct s${at} *);`).join(
      '\n',
    );
    const { found, rows } = await recordAndFind({
      'big.h': header,
      'CMakeLists.txt': `project(p C)\n${times(5, (at) => `add_library(f${at} f${at}.c)\n`).join('')}`,

      ...files(5, (at) => `#include "big.h"\nint f${at}(void) { return 1; }`),
    });
    const [{ saved }] = await rows(
      `SELECT sum(dur_us) - avg(dur_us) * 1.85 - (SELECT avg(us) FROM (
         SELECT greatest(0, min(least(wall_us, cpu_us)) - sum(dur_us)) AS us FROM stored.units JOIN stored.unit_phases USING (unit) GROUP BY unit)) AS saved
       FROM spans WHERE detail = 'big.h'`,
    );
    expect((await found()).header).toMatchObject({
      title: 'big.h is parsed again in each of 5 files',
      evidence: expect.stringContaining(`an estimated ${formatDuration(saved)}`),
      experiment: 'pch',
      link: { view: 'time', tab: 'headers', selected: { kind: 'header', header: 'big.h' } },
    });
  },
);

testWith(
  [CLANG],
  'a source that is compiled twice is named as that, and is no case for a unity build',
  async () => {
    const root = makeProject(files(3, (at) => functions(`f${at}_`, 40, 8)));
    const build = `for n in 0 1 2; do ${CLANG} -O2 -c f$n.c && ${CLANG} -O2 -fPIC -c f$n.c -o pic$n.o; done`;
    const { session, rows } = await recordBuild(root, build, TIME);
    const [{ us }] = await rows(
      'SELECT sum(us) AS us FROM (SELECT min(wall_us) AS us FROM units GROUP BY file)',
    );
    const found = await withSession(session, findings);
    expect(found.find(({ kind }) => kind === 'sources')).toMatchObject({
      title: '3 sources are compiled more than once',
      evidence: expect.stringContaining(`The repeats take ${formatDuration(us)}`),
    });
    expect(found.filter(({ kind }) => kind === 'copies')).toEqual([]);
    const groups = await withSession(session, (reader) => groupsOf(reader, 'target'));
    expect(groups.map(({ units }) => units.length)).toEqual([3, 3]);
  },
);

testWith([CLANG], 'files whose macros differ share no group, however those are quoted', async () => {
  const root = makeProject(files(4, (at) => `int f${at}(void) { return 1; }`));
  const build = `for n in 0 1 2 3; do ${CLANG} -DSIDE=\\"$((n / 3))\\" -DKBUILD_BASENAME=\\"f$n\\" -c f$n.c; done`;
  const { session } = await recordBuild(root, build, TIME);
  for (const by of ['target', 'flags']) {
    const groups = await withSession(session, (reader) => groupsOf(reader, by));
    expect(groups.map(({ units }) => units.length)).toEqual([3]);
  }
});

testWith([CLANG], 'loose sources that each have a main share no batch', async () => {
  const main = 'int main(void) { return 0; }\n';
  const root = makeProject({
    'a.c': functions('a', 1, 1),
    'b.c': functions('b', 1, 1),
    'p.c': main,
    'q.c': main,
  });
  const { session } = await record(root, ['--compiler', CLANG, ...TIME]);
  const groups = await withSession(session, (reader) => groupsOf(reader, 'target'));
  expect(groups.map(({ units }) => units.length)).toEqual([2]);
});

/** Findings need 50 ms, and a tail 0.5 s. The cases are large enough to leave room on a fast machine. */
const lopsided = once(() =>
  recordAndFind({
    ...files(3, (at) => functions(`f${at}_`, 5, 1)),
    'z.c': functions('huge', 1, 3000) + functions('many', 30, 8),
  }),
);

testWith(
  [CLANG],
  'a function that takes much of the code generation, in a file that takes much of the build',
  async () => {
    const { function: heavy, file } = await (await lopsided()).found();
    expect(heavy).toMatchObject({
      title: expect.stringMatching(/^huge0 takes [\d.]+% of the compile time/),
      link: { selected: { symbol: 'huge0' } },
    });
    expect(file.title).toMatch(/^z\.c takes/);
  },
);

testWith([CLANG], 'a long tail with an idle job slot', async () => {
  expect((await (await lopsided()).found()).tail).toMatchObject({
    title: 'The build ends in a long tail, waiting for z.c',
    evidence: expect.stringContaining('Even if it starts first, 1 of 2 job slots sit idle'),
  });
});

testWith(
  ['gcc', 'make'],
  'a build that fails has no tail, and its report says first that it failed',
  async () => {
    const root = makeProject({
      'a.c': 'int a;',
      Makefile: 'all: slow a.o absent.o\nslow: ; sleep 1.2; touch $@\n',
    });
    const { session } = await recordBuild(root, ['make', '-j2'], TIME, { status: 2 });
    expect((await withSession(session, findings)).map(({ kind }) => kind)).not.toContain('tail');
    expect((await passlight(['report', session])).stdout).toMatch(
      /\nNot the whole build\n- The build ended with status 2[^]*\nSlowest files/,
    );
  },
);

test.each([
  [8e6, true],
  [13e6, false],
])("a job slot that runs the last unit's threads is not idle (%d µs of CPU time)", async (cpu_us, isTail) => {
  const session = await storeSession([
    [...unitRow(0, { lane: 0, wall_us: 8e6, cpu_us }), ...unitRow(1, { lane: 1, wall_us: 2e6, cpu_us: 2e6 })],
  ]);
  const manifest = readManifest(session);
  const projects = [{ ...manifest.projects[0], kind: 'build' }];
  writeFileSync(join(session, 'session.json'), JSON.stringify({ ...manifest, projects }));
  expect((await withSession(session, findings)).some(({ kind }) => kind === 'tail')).toBe(isTail);
});

test.each(['build', 'loose'])('job slots beyond the cores are of no use (%s)', async (kind) => {
  const units = times(8, (unit) =>
    unitRow(unit, { lane: unit, wall_us: unit < 2 ? 8e6 : 4e6, cpu_us: unit < 2 ? 5e6 : 1e6 }),
  );
  const session = await storeSession([units.flat()]);
  const manifest = readManifest(session);
  const seenWith = async (cores) => {
    const notes = [{ topic: 'timers', text: 'Busy.', saysBusy: true }];
    const projects = [{ ...manifest.projects[0], kind }];
    writeFileSync(
      join(session, 'session.json'),
      JSON.stringify({ ...manifest, notes, projects, host: { ...manifest.host, cores } }),
    );
    const kinds = (await withSession(session, findings)).map(({ kind }) => kind);
    return [kinds.includes('tail'), (await simulate(session)).jobs];
  };
  expect([await seenWith(8), await seenWith(2)]).toEqual([
    [true, 8],
    [false, 2],
  ]);
});

test('on a busy machine a generator loses its wait for a core, and a download keeps its own', async () => {
  const session = await storeSession([
    [
      ...unitRow(0, { wall_us: 3e6, cpu_us: 1e6 }),
      ...unitRow(1, { kind: 'other', wall_us: 4e6, cpu_us: 1e6 }),
      ...unitRow(2, { kind: 'other', wall_us: 5e6, cpu_us: 0 }),
    ],
  ]);
  const notes = [{ topic: 'timers', text: 'Busy.', saysBusy: true }];
  writeFileSync(join(session, 'session.json'), JSON.stringify({ ...readManifest(session), notes }));
  expect((await simulate(session, '-j1')).units.map(({ wall_us }) => wall_us)).toEqual([1e6, 1e6, 4.96e6]);
  const { rows } = await describeSession(session).page({ table: 'slack' });
  expect(rows.map(({ wall_us }) => wall_us)).toEqual([4.96e6, 1e6, 1e6]);
});

testWith([CLANG], 'a file near the memory of a machine that has little', async () => {
  const { session, found, rows } = await lopsided();
  expect(await found()).not.toHaveProperty('memory');
  const manifest = readManifest(session);
  const [{ peak }] = await rows("SELECT peak_rss_bytes AS peak FROM units WHERE file = 'z.c'");
  writeFileSync(
    join(session, 'session.json'),
    JSON.stringify({ ...manifest, host: { ...manifest.host, memoryBytes: peak * 1.25 } }),
  );
  expect((await found()).memory.title).toBe("z.c needs 80.0% of the machine's memory");
});

testWith([CLANG], 'an iteration count that costs no time is no finding', async () => {
  const { found, rows } = await recordAndFind(
    { 'a.c': readFileSync(join(CASES, 'iterations.c'), 'utf8') + functions('f', 9, 1) },
    [],
  );
  expect(await rows("SELECT max(count) AS most FROM iterations WHERE function = 'chain'")).toEqual([
    { most: 25 },
  ]);
  expect((await found()).iterations).toBeUndefined();
});

testWith([CLANG], 'a costly template, and an inline function that every file optimises again', async () => {
  const header = `int g(int);\ninline __attribute__((noinline)) int big(int *p, int n) ${body(300)}
template <int A, int B> struct Tree { enum { size = Tree<A - 1, 2 * B>::size + Tree<A - 1, 2 * B + 1>::size }; };
template <int B> struct Tree<0, B> { enum { size = 1 }; };`;
  const { found } = await recordAndFind({
    'a.h': header,
    ...files(4, (at) => `#include "a.h"\nint f${at}(int *p) { return big(p, Tree<10, 1>::size); }`, 'cc'),
  });
  const { template, copies } = await found();
  expect(template).toMatchObject({
    title: expect.stringContaining('Instantiating Tree<…>'),
    evidence: expect.stringContaining('8,188 instantiations in 4 files'),
  });
  expect(copies.evidence).toContain('big has most, with 4 copies');
});

test('a function that is slow only in the optimiser is a finding', async () => {
  const names = ['slow', ...times(20, (at) => `f${at}`)];
  const session = await storeTraces([
    [
      event('GVNPass', 0, 800_000, 'slow'),
      event('ModuleToFunctionPassAdaptor', 0, 900_000, '[module]'),
      event('Optimizer', 0, 900_000),
      ...names.map((name, at) => event('OptFunction', 900_000 + at * 1000, 1000, name)),
      event('OptModule', 900_000, 100_000, 'file0.c'),
      event('CodeGenPasses', 900_000, 100_000),
      event('ExecuteCompiler', 0, 1e6),
    ],
  ]);
  expect((await withSession(session, findings)).find(({ kind }) => kind === 'function')).toMatchObject({
    title: 'slow takes 80.1% of the compile time',
    evidence: '1.00 ms in the back end and 800 ms in the optimiser, in file0.c.',
  });
});

/** Of a compile of 1 s, in which the optimiser runs these passes for 900 ms. */
async function functionFindingOf(passes) {
  const session = await storeTraces([
    [
      ...passes,
      event('ModuleToFunctionPassAdaptor', 0, 900_000, '[module]'),
      event('Optimizer', 0, 900_000),
      event('ExecuteCompiler', 0, 1e6),
    ],
  ]);
  return (await withSession(session, findings)).find(({ kind }) => kind === 'function');
}

test("a function counts with its clones, and a file's initialisers get advice of their own", async () => {
  const init = '_GLOBAL__sub_I_table';
  const found = await functionFindingOf([
    event('GVNPass', 0, 300_000, init),
    event('GVNPass', 300_000, 200_000, `${init}.constprop.0`),
    event('GVNPass', 500_000, 380_000, 'other'),
    ...times(20, (at) => event('GVNPass', 880_000 + at * 1000, 1000, `f${at}`)),
  ]);
  expect(found).toMatchObject({
    title: `${init} takes 50.0% of the compile time`,
    evidence: '500 ms in the optimiser, in file0.c, with the clones that the compiler made of it.',
    advice: expect.stringContaining('constexpr'),
  });
});

test('a function that LTO leaves without time in the back end is a finding', async () => {
  const found = await functionFindingOf([
    event('GVNPass', 0, 800_000, 'slow'),
    ...times(20, (at) => event('GVNPass', 800_000 + at * 1000, 1000, `f${at}`)),
  ]);
  expect(found).toMatchObject({
    title: 'slow takes 80.0% of the compile time',
    evidence: '800 ms in the optimiser, in file0.c.',
  });
});

test.each([
  ['', 'cc', /^Use a faster linker/, 'link'],
  ['', '/opt/lld/bin/cc -o mold', /^Use a faster linker/, 'link'],
  ['', 'cc -fuse-ld=bfd -fuse-ld=lld-19', /^Give the linker less/, 'link'],
  ['', '/usr/bin/ld.lld-19', /^Give the linker less/, 'link'],
  ['', 'cc -B/usr/libexec/mold', /^Give the linker less/, 'link'],
  ['', 'cc -flto=auto', /LTO for releases\.$/, undefined],
  ['-flto', 'cc', /-flto=thin/, undefined],
  ['-flto -fno-lto', 'cc -flto-partition=one -fno-lto', /^Use a faster linker/, 'link'],
])('slow links after compiles with "%s", by the command "%s"', async (compile, own, advice, experiment) => {
  const link = (unit, file, wall_us) => unitRow(unit, { kind: 'link', file, command: `${own} a.o`, wall_us });
  const units = [
    unitRow(0, { command: `cc ${compile} a.c`, wall_us: 1e6 }),
    link(1, 'app', 8e6),
    link(2, 'tool', 1e6),
  ];
  const found = await withSession(await storeSession([units.flat()]), findings);
  expect(found.map(({ kind }) => kind)).not.toContain('file');
  const links = found.find(({ kind }) => kind === 'links');
  expect(links).toMatchObject({
    title: '2 links take 90.0% of the compile time',
    evidence: 'They take 9.00 s. The longest is of app, at 8.00 s.',
    advice: expect.stringMatching(advice),
  });
  expect(links.experiment).toBe(experiment);
});

test.each([
  [{ kind: 'other' }, 'The build waits 5.00 s for the step that makes app', /^Make that step faster/],
  [{ kind: 'compile' }, 'The build waits for file0.c, then app', /Split its longest step/],
  [{ scope: 'dependency' }, 'The build waits for file0.c, then app', /Turn off the features/],
  [{ output: 'p.h.gch' }, 'The build waits for file0.c, then app', /^No file that uses this precompiled/],
  [{ in_command: 1 }, 'The build waits for file0.c, then app', /^One command compiles/],
])('a chain whose longest step is %j', async ({ in_command, ...facts }, title, advice) => {
  const edges = new RowBatch();
  edges.add('edges', { unit: 1, needs: 0, file: 'file0.o', in_command });
  const last = { file: 'app', output: 'app', ...facts, start_us: 1e6, wall_us: 5e6 };
  const session = await storeSession([
    [...unitRow(0, { wall_us: 1e6 }), ...unitRow(1, last), ...edges.pack()],
  ]);
  expect((await withSession(session, findings)).find((one) => one.kind === 'chain')).toMatchObject({
    title,
    advice: expect.stringMatching(advice),
  });
});

test("a script's work before and after its compile is one wait", async () => {
  const script = { kind: 'other', file: 'api.xml', output: 'api.xml', command: 'scan.py' };
  const found = await findingsOfSteps([0, 2, undefined, script], [2, 0.1, 0], [2.1, 3, 1, script]);
  expect(found.chain.title).toBe('The build waits 5.00 s for the step that makes api.xml');
});

test.each([
  ['aarch64-linux-gnu-gfortran-12', /^Passlight sees only the time and memory/],
  ['distcc', /^These are compiles on other machines/],
  ['bash', /^Make it faster/],
])('the advice suits %s, if many steps run it', async (program, advice) => {
  const steps = times(3, (unit) =>
    unitRow(unit, { kind: 'other', command: `${program} -x ${unit}`, wall_us: 1e6 }),
  );
  const found = await withSession(await storeSession([steps.flat()]), findings);
  expect(found.find(({ kind }) => kind === 'program').advice).toMatch(advice);
});

test.each([
  [null, 'The build compiles one file after another'],
  ['module.pcm', 'The build waits for file0.c, then file1.c, then file2.c'],
])('a chain of six compiles, through the file %s', async (file, title) => {
  const edges = new RowBatch();
  times(5, (needs) => edges.add('edges', { unit: needs + 1, needs, file }));
  const units = times(6, (unit) => unitRow(unit, { start_us: unit * 9e6, wall_us: unit ? 1e6 - unit : 9e6 }));
  const found = await withSession(await storeSession([[...units.flat(), ...edges.pack()]]), findings);
  expect(found.find(({ kind }) => kind === 'chain').title).toBe(title);
});

/** Each step is its start and its time in seconds, the step that it needs, and further facts. */
async function findingsOfSteps(...steps) {
  const edges = new RowBatch();
  const rows = steps.flatMap(([start, time, needs, facts], unit) => {
    if (needs !== undefined) edges.add('edges', { unit, needs, file: 'file' });
    return unitRow(unit, { start_us: start * 1e6, wall_us: time * 1e6, ...facts });
  });
  const found = await withSession(await storeSession([[...rows, ...edges.pack()]]), findings);
  return Object.fromEntries(found.map((one) => [one.kind, one]));
}

test('a link that the build waits for is one finding', async () => {
  const link = { kind: 'link', file: 'app', output: 'app' };
  const slow = await findingsOfSteps([0, 1], [1, 5, 0, link]);
  expect(Object.keys(slow)).toEqual(['links']);
  const minor = await findingsOfSteps([0, 10], [0, 10], [10, 3, 1, link]);
  const fast = await findingsOfSteps([0, 10], [0, 10], [10, 3, 1, { ...link, command: 'mold a.o' }]);
  expect(fast.chain.advice).toMatch(/^Give the linker less/);
  expect(minor.chain).toMatchObject({
    title: 'The build waits 3.00 s for the step that links app',
    advice: expect.stringMatching(/faster linker/),
  });
});

test('a long file that waited for a job is to be listed first', async () => {
  const { chain } = await findingsOfSteps([0, 2], [0, 2], [2, 3], [5, 0.1, 2]);
  expect(chain.advice).toMatch(/^file2\.c could start 2\.00 s sooner\./);
});

test('a step that is named after its command keeps that name in a chain', async () => {
  const { chain } = await findingsOfSteps(
    [0, 1, undefined, { kind: 'other', file: 'cmake -B out/a' }],
    [1, 2, 0, { file: 'src/a.c' }],
  );
  expect(chain.title).toBe('The build waits for cmake -B out/a, then a.c');
});

test('jobs that wait for a step that started late do not wait for the critical path', async () => {
  const edges = new RowBatch();
  edges.add('edges', { unit: 2, needs: 0, file: 'file0.o' });
  const rows = [
    [0, 4e6, 0],
    [0, 4e6, 1],
    [4e6, 1e5, 0],
    [4e6, 3.9e6, 1],
  ].flatMap(([start_us, wall_us, lane], unit) => unitRow(unit, { start_us, wall_us, lane }));
  const found = await withSession(await storeSession([[...rows, ...edges.pack()]]), findings);
  expect(found.map(({ kind }) => kind)).not.toContain('chain');
});

test.each([
  ['clang', 0, undefined, 15_800],
  ['gcc', 0, undefined, 11_200],
  ['gcc', 0, ['/big.h'], 5600],
  ['gcc', 1000, ['/big.h'], 100],
  ['gcc', 4000, undefined, 0],
])(
  'with %s, which takes %i µs to start, precompiling %j of two headers with ten parses of 1,000 µs saves %i',
  async (family, startUs, precompiled, us) => {
    const [units, batch] = [times(10, (unit) => unit), new RowBatch()];
    for (const unit of units) {
      for (const path of ['/big.h', '/other.h'])
        batch.add('unit_headers', { unit, path, self_us: 1000, total_us: 1000 });
      batch.add('unit_phases', { unit, phase: 'frontend', dur_us: 2000 });
    }
    const session = await storeSession([
      [...units.flatMap((unit) => unitRow(unit, { family, wall_us: 2000 + startUs })), ...batch.pack()],
    ]);
    const saving = await withSession(session, (reader) => pchSaving(reader, [{ units, us: 0, precompiled }]));
    expect(saving.us).toBeCloseTo(us);
  },
);

test.each([
  [
    [800_000, 800_000],
    'big.h takes 40.0% of the compile time',
    '1.60 s in 2 files, with all that it includes.',
  ],
  [[400_000, 400_000], undefined, undefined],
  [[1_600_000], undefined, undefined],
])('a header with parses of %j µs in compiles of 2 s is named as: %s', async (parses, title, evidence) => {
  const session = await storeTraces(
    parses.map((us) => [event('Source', 0, us, '/p/big.h'), event('Frontend', 0, 2_000_000)]),
  );
  const header = (await withSession(session, findings)).find(({ kind }) => kind === 'header');
  expect([header?.title, header?.evidence]).toEqual([title, evidence]);
});

test('a unity build saves the copies of a function, and nothing for its callers or its namesakes', async () => {
  const [units, batch] = [times(4, (unit) => unit), new RowBatch()];
  for (const unit of units)
    [
      ['inlined', 'shared.h', 10],
      ['namesake', `f${unit}.c`, 100],
      // clang's trace names a function where it is only declared.
      ['called', unit === 0 && 'f0.c', unit === 0 ? 1000 : null],
      ['_Z6calledv', null, unit === 0 ? 1000 : null],
    ].forEach(([symbol, file, us], function_id) => {
      batch.add('functions', { unit, function_id, symbol, optimizer_us: us, backend_us: us });
      if (file) batch.add('definitions', { unit, symbol, file, line: 1 });
    });
  const session = await storeSession([[...units.flatMap((unit) => unitRow(unit)), ...batch.pack()]]);
  expect(await withSession(session, (reader) => unitySavingUs(reader, [{ units, us: 0, batches: 1 }]))).toBe(
    3 * 20,
  );
});

/** Each crate takes 1 s, half of it in LLVM. */
async function findingsOfCrates(crates) {
  const batch = new RowBatch();
  const units = crates.flatMap(({ generics = [], ltoUs, needs = [], ...facts }, unit) => {
    for (const other of needs) batch.add('edges', { unit, needs: other, file: `deps/lib${other}.rlib` });
    if (ltoUs)
      batch.add('unit_passes', {
        unit,
        name: 'LLVM_fatlto',
        category: 'other',
        count: 1,
        self_us: 0,
        total_us: ltoUs,
      });
    for (const phase of ['frontend', 'backend']) batch.add('unit_phases', { unit, phase, dur_us: 500_000 });
    for (const [name, count, size] of generics) batch.add('generics', { unit, name, count, size });
    return unitRow(unit, { family: 'rustc', scope: 'dependency', wall_us: 1e6, ...facts });
  });
  const session = await storeSession([[...units, ...batch.pack()]]);
  const manifest = readManifest(session);
  manifest.compilers[0].family = 'rustc';
  writeFileSync(join(session, 'session.json'), JSON.stringify(manifest));
  return Object.fromEntries((await withSession(session, findings)).map((one) => [one.kind, one]));
}

test.each([
  ['parse', /^Move the part/],
  ['std::vec::Vec::<T>::push', /^Each type that your code/],
])('a heavy generic, %s, is one that the workspace compiles', async (name, advice) => {
  const { generic } = await findingsOfCrates([
    { package: 'dep 1.0.0', generics: [['std::iter::Iterator::fold', 100, 1000]] },
    {
      package: 'app 1.0.0',
      scope: 'workspace',
      generics: [
        [name, 10, 400],
        ['main', 1, 600],
      ],
    },
  ]);
  expect(generic).toMatchObject({
    title: `The workspace compiles ${name} 10 times`,
    evidence: expect.stringContaining("180 ms, 18.0% of the workspace's compile time"),
    advice: expect.stringMatching(advice),
  });
});

test("fat LTO is a finding, and its time is not that of the program's own generics", async () => {
  const found = await findingsOfCrates([
    { package: 'dep 1.0.0' },
    { package: 'app 1.0.0', scope: 'workspace', ltoUs: 500_000, generics: [['parse', 10, 400]] },
  ]);
  expect(found.lto.title).toBe('Fat LTO takes 25.0% of the compile time');
  expect(found.generic).toBeUndefined();
});

test("nor is thin LTO's time that of the program's own generics", async () => {
  const app = { scope: 'workspace', command: 'rustc -C lto=thin', generics: [['parse', 10, 400]] };
  expect((await findingsOfCrates([{ package: 'app 1.0.0', ...app }])).generic).toBeUndefined();
});

test('a crate that is built in two versions costs the faster one', async () => {
  const { versions } = await findingsOfCrates([
    { package: 'syn 1.0.0' },
    { package: 'syn 2.0.0', wall_us: 3e6 },
  ]);
  expect(versions).toMatchObject({
    title: 'syn is built in versions 1.0.0 and 2.0.0',
    evidence: 'With one version, 1.00 s or more would go, 25.0% of the compile time.',
  });
});

test('the cost of a dependency is stated only where every crate is known to be needed', async () => {
  const crates = [
    { package: 'leaf 1.0.0' },
    {
      package: 'big 1.0.0',
      needs: [0],
      command: `rustc --extern leaf=deps/lib0.rmeta ${['default', ...'abcde'].map((name) => `--cfg 'feature="${name}"'`).join(' ')}`,
    },
    {
      package: 'app 1.0.0',
      scope: 'workspace',
      wall_us: 2e6,
      needs: [0, 1],
      command: 'rustc --extern big=deps/lib1.rlib',
    },
  ];
  expect((await findingsOfCrates(crates)).dependency).toMatchObject({
    title: 'Depending on big 1.0.0 costs 50.0% of the compile time',
    evidence:
      'It takes 2.00 s of compile time in each clean build, with 1 package that only it needs: leaf 1.0.0.',
    advice: expect.stringMatching(/^It has 5 features on/),
  });
  expect((await findingsOfCrates([...crates, { package: 'stray 1.0.0' }])).dependency).toBeUndefined();
});

test.each([
  [
    1e6,
    'Depending on big 1.0.0 costs 90.0%',
    'with extra 1.0.0, which needs it, and 1 package that only they need: leaf 1.0.0.',
  ],
  [10e6, 'Depending on extra 1.0.0 costs 52.6%', '10.0 s of compile time in each clean build.'],
])(
  'a dependency that another of %i µs needs is named with that, if it is most of the cost',
  async (wall_us, title, evidence) => {
    const { dependency } = await findingsOfCrates([
      { package: 'leaf 1.0.0' },
      { package: 'big 1.0.0', wall_us: 7e6, needs: [0], command: 'rustc --extern leaf=deps/lib0.rmeta' },
      { package: 'extra 1.0.0', wall_us, needs: [1], command: 'rustc --extern big=deps/lib1.rmeta' },
      {
        package: 'app 1.0.0',
        scope: 'workspace',
        needs: [0, 1, 2],
        command: 'rustc --extern big=deps/lib1.rlib --extern extra=deps/lib2.rlib',
      },
    ]);
    expect(dependency.title).toContain(title);
    expect(dependency.evidence).toContain(evidence);
  },
);
