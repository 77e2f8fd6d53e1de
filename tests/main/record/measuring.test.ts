import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCallgrind } from '../../../src/main/formats/callgrind';
import { readPerfInstructions } from '../../../src/main/formats/perf-output';
import { projectHistory } from '../../../src/main/workbench/related-sessions';
import { describeSession, passlight, readManifest, record } from '../../support/cli';
import { makeProject, newFolder, SAMPLE } from '../../support/folders';
import { schemaErrors } from '../../support/schemas';
import { CLANG, testWith } from '../../support/tools';

const functions = (count) =>
  Array.from(
    { length: count },
    (_, at) => `int f${at}(int *p, int n) { int s = 0; while (n--) s += p[n] * ${at + 3}; return s; }\n`,
  ).join('');

const compareAsJson = async (...args) =>
  JSON.parse((await passlight(['compare', ...args, '--format=json'])).stdout);
const tableOf = ({ tables }, by, metric = null) =>
  tables.find((table) => table.by === by && table.metric === metric);

testWith(
  [CLANG],
  'an A/B recording of a suite interleaves every run, and names the passes and counters that moved',
  async () => {
    const other = makeProject({ 'a.c': functions(3) }, 'other');
    const options = [
      '--compiler',
      CLANG,
      '--flags=-O1',
      '--against-flags=-O2',
      '--repeat=3',
      '-j1',
      '--only',
      '{a,mixer}.c',
      '--only',
      'src/mixer.c',
    ];
    const { session: pair, stdout } = await record(SAMPLE, [other, ...options]);
    expect(stdout).toMatch(/3 runs a side, interleaved[^]*Flags: -O1 → -O2/);

    const sides = [];
    for (const side of ['base', 'new']) {
      const query = ['query', join(pair, side), 'SELECT file, run, start_us, wall_us FROM units', '--json'];
      sides.push(JSON.parse((await passlight(query)).stdout).map((row) => ({ ...row, side })));
    }
    const order = sides.flat().sort((a, b) => a.start_us - b.start_us);
    expect(order).toHaveLength(12);
    for (let at = 0; at < order.length; at += 2) {
      expect(order[at + 1]).toMatchObject({ file: order[at].file, run: order[at].run });
      expect(order[at + 1].side).not.toBe(order[at].side);
    }

    const result = await compareAsJson(pair);
    expect(schemaErrors('comparison', result)).toBeNull();
    expect(result).toMatchObject({ interleaved: true, geomean_by: 'project', units: { matched: 2 } });
    expect(tableOf(result, 'pass').one_sided.find(({ name }) => name === 'GVNPass')).toMatchObject({
      presence: 'added',
    });
    expect(result.totals[0].new).toBeCloseTo(sides[1].reduce((sum, row) => sum + row.wall_us, 0) / 3, 3);
    const total = async (side) =>
      (await describeSession(join(pair, side)).pairs('SELECT name, value FROM stat_totals'))[
        'code.instructions'
      ];
    expect(tableOf(result, 'counter').rows.find(({ name }) => name === 'code.instructions')).toMatchObject({
      base: await total('base'),
      new: await total('new'),
      verdict: 'higher',
    });
    expect((await passlight(['report', pair])).stderr).toMatch(/is an A\/B recording\. Give one side/);
  },
);

testWith(
  ['gcc', 'make', CLANG],
  'a build is repeated for each side after its prepare command, and not without one',
  async () => {
    const project = makeProject({ 'a.c': functions(1), Makefile: 'a.o: a.c\n\tgcc -O2 -c a.c\n' });
    const build = ['--repeat=2', '--against-compiler', CLANG, '--collect=time', '--granularity=0'];
    expect((await record(project, [...build, '--', 'make'], { status: 2 })).stderr).toMatch(
      /--prepare "make clean"/,
    );
    const { session, stderr } = await record(project, [...build, '--prepare', 'rm -f a.o', '--', 'make']);
    expect(stderr).toMatch(
      /1 unit measured on both sides\. 2 runs a side, interleaved[^]*Compiler: gcc .* → clang/,
    );
    expect(readManifest(join(session, 'new')).state).toBe('complete');
    const idle = await passlight([
      'record',
      project,
      '--repeat=2',
      '--collect=time',
      '--granularity=0',
      '--prepare',
      'test -e ran || rm a.o; touch ran',
      '--',
      'make',
    ]);
    expect(idle.stderr).toMatch(/Run 2 compiled nothing/);
  },
);

testWith(['gcc', 'make'], 'runs that built less than the first are in no total', async () => {
  const Makefile = 'all: a.o vendored.o\n';
  const project = makeProject({ 'a.c': functions(1), 'vendored.c': functions(1), Makefile });
  const build = ['--repeat=3', '--collect=time', '--prepare', 'rm -f a.o', '--', 'make', 'CC=gcc'];
  const { session, stderr, notes, rows } = await record(project, build);
  expect(stderr).toMatch(/Runs +3; only the first counts/);
  expect(notes()).toMatch(/does not clean all.*\(vendored\.c\)/);
  const [{ us }] = await rows('SELECT sum(cpu_us) AS us FROM runs.units WHERE run = 0');
  const { points } = JSON.parse((await passlight(['history', session, '--json'])).stdout);
  expect(points.find(({ path }) => path === session)).toMatchObject({ runs: 1, mean: us });
});

testWith(
  ['gcc', 'valgrind'],
  'a planted change of about 0.2% in instructions is found, and traced to its file',
  async () => {
    const project = makeProject({ 'a.c': functions(6), 'b.c': functions(6) });
    const measure = () =>
      record(project, ['--compiler=gcc', '--flags=-O0', '--instructions', '--collect=time']);
    const base = await measure();
    writeFileSync(
      join(project, 'b.c'),
      `${functions(6)}enum { ${Array.from({ length: 65 }, (_, at) => `planted${at}`).join()} };\n`,
    );
    const own = await measure();
    const result = await compareAsJson(base.session, own.session);
    const total = result.totals.find(({ metric }) => metric === 'instructions');
    expect(total.verdict).toBe('higher');
    expect(total.relative).toBeLessThan(0.004);
    expect(tableOf(result, 'file', 'instructions').rows).toMatchObject([
      { file: 'b.c', verdict: 'higher' },
      { file: 'a.c', verdict: 'within noise' },
    ]);

    if (readManifest(own.session).instructionSource === 'cachegrind')
      expect(own.stderr).toMatch(/Warning: .*cachegrind/);
    const valgrind = [
      '--tool=cachegrind',
      '--cache-sim=no',
      '--trace-children=yes',
      '--cachegrind-out-file=/dev/null',
    ];
    const { stderr } = spawnSync(
      'valgrind',
      [...valgrind, 'gcc', '-O0', '-c', 'a.c', '-o', join(newFolder(), 'a.o')],
      { cwd: project, encoding: 'utf8' },
    );
    const processes = [...stderr.matchAll(/I +refs: +([\d,]+)/g)].map(([, count]) =>
      Number(count.replaceAll(',', '')),
    );
    expect(processes).toHaveLength(3);
    const counts = await own.pairs('SELECT file, instructions FROM units');
    expect(counts['a.c'] / processes.reduce((a, b) => a + b)).toBeCloseTo(1, 1.5);
  },
);

testWith(
  ['clang-19', 'valgrind'],
  "callgrind finds DisableFramePointerElim in clang, with its callers' and callees' costs",
  async () => {
    const project = makeProject({ 'a.c': functions(4) });
    const options = [
      '--compiler=clang-19',
      '--flags=-O0 -g --target=aarch64-linux-gnu',
      '--collect=time',
      '--granularity=0',
    ];
    const { page, rows, session } = await record(project, [
      ...options,
      '--instructions',
      '--profile-compiler',
    ]);
    const [found] = (await page({ table: 'compilerFunctions', filter: 'DisableFramePointerElim' })).rows;
    expect(found.self_share).toBeGreaterThan(0);
    const sumOf = async (table) =>
      (await page({ table, symbol: found.name })).rows.reduce((sum, row) => sum + row.total_cost, 0);
    expect([await sumOf('compilerCallers'), (await sumOf('compilerCallees')) + found.self_cost]).toEqual([
      found.total_cost,
      found.total_cost,
    ]);

    const [{ ratio, unit }] = await rows(
      'SELECT sum(self_cost) / (SELECT instructions FROM units) AS ratio, min(cost_unit) AS unit FROM compiler_functions',
    );
    expect([ratio, unit]).toEqual([expect.closeTo(1, 1.5), 'instructions']);
    expect((await passlight(['report', session])).stdout).toMatch(/[\d.]+% is in code that has no symbol/);
    expect(tableOf(await compareAsJson(session, session), 'compilerFunction').rows[0]).toMatchObject({
      change: 0,
      verdict: 'within noise',
    });
  },
);

async function profileOf(functionCount, env) {
  const project = makeProject({ 'a.c': functions(functionCount) });
  const { rows } = await record(
    project,
    ['--compiler', CLANG, '--profile-compiler', '--collect=time', '--granularity=0'],
    {
      env,
    },
  );
  const [profile] = await rows(`
    SELECT min(cost_unit) AS unit, max(total_cost) <= sum(self_cost) AS isBounded, bool_or(name LIKE 'llvm::%') AS hasLlvm FROM compiler_functions`);
  return profile;
}

testWith(
  [CLANG, 'the right to sample with perf'],
  'without --instructions the compiler is sampled',
  async () => {
    expect(await profileOf(60)).toEqual({ unit: 'samples', isBounded: true, hasLlvm: true });
  },
);

testWith([CLANG, 'valgrind'], 'where perf is refused, callgrind profiles the compiler', async () => {
  const PATH = `${makeProject({ perf: '#!/bin/sh\nexit 1\n' })}:${process.env.PATH}`;
  expect(await profileOf(0, { PATH })).toEqual({ unit: 'instructions', isBounded: true, hasLlvm: true });
});

testWith(['gcc', 'git'], "a project's history has a point for each session, with its commit", async () => {
  const [project, sessions] = [makeProject({}, 'historic'), newFolder()];
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=', ...args], {
      cwd: project,
      encoding: 'utf8',
    }).trim();
  git('init', '-q');
  const expected = [];
  for (const count of [1, 2]) {
    writeFileSync(join(project, 'a.c'), functions(count));
    git('add', 'a.c');
    git('commit', '-qm', 'Add a function');
    const session = join(sessions, String(count));
    await passlight(['record', project, '--compiler=gcc', '--repeat=2', '-o', session]);
    const totals = await describeSession(session).pairs('SELECT name, value FROM stat_totals');
    expected.push({ gitCommit: git('rev-parse', 'HEAD'), mean: totals['code.instructions'], units: 1 });
  }
  expect(await projectHistory(join(sessions, '1'), 'code.instructions')).toMatchObject(expected);
  expect(await projectHistory(join(sessions, '1'), 'wall')).toMatchObject([{ runs: 2 }, { runs: 2 }]);
  expect(await projectHistory(join(sessions, '1'), 'instructions')).toEqual([]);
});

test("perf's count is taken only if the counter ran throughout", () => {
  const count = (...lines) => readPerfInstructions(['# started on a day', '', ...lines]);
  expect(count('1234;;instructions:u;500;100.00;;')).toBe(1234);
  expect(count('1000;;cpu_core/instructions:u/;5;75,00;;', '400;;cpu_atom/instructions:u/;5;25,00;;')).toBe(
    850,
  );
  expect(count('1234;;instructions:u;500;60.00;;')).toBeNull();
  expect(count('<not supported>;;instructions:u;0;100.00;;')).toBeNull();
});

test("callgrind's short names and calls are read", () => {
  const { functions: read, total } = readCallgrind([
    'events: Ir',
    'summary: 30',
    'ob=(1) /lib/a.so',
    'fn=(1) main',
    '5 10',
    'cfn=(2) leaf',
    'calls=4 9',
    '+1 20',
    'fn=(2)',
    '9 20',
    'totals: 30',
  ]);
  const [main, leaf] = read.values();
  expect([total, main.self, leaf.self, main.callees.get(leaf)]).toEqual([30, 10, 20, { cost: 20, calls: 4 }]);
});
