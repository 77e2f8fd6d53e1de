import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { BASELINE_WASM, passlight, readManifest, record, runReproducer } from '../../support/cli';
import { CASES, fingerprint, makeProject, newFolder } from '../../support/folders';
import { CLANG, find, testWith } from '../../support/tools';

const ITERATIONS = readFileSync(join(CASES, 'iterations.c'), 'utf8');
const loop = (name) =>
  `#include "get.h"\nint ${name}(int n) { int s = 0; while (n--) s += get(n) + STEP; return s; }`;
const SEVEN_FILES = {
  'get.h': 'int get(int);\n#define STEP 1\n',
  'lib/iterations.c': ITERATIONS,
  ...Object.fromEntries([...'abcdef'].map((name) => [`${name}.c`, loop(name)])),
};

const EVERYTHING = `
  SELECT file, function, name, value, origin FROM stats JOIN units USING (unit) WHERE name <> 'memory.arena_bytes' UNION ALL
  SELECT file, function, metric, count, origin FROM iterations JOIN units USING (unit) ORDER BY ALL`;
const doneSteps = ({ pairs }) =>
  pairs("SELECT step, count(*) FILTER (outcome = 'ok') FROM steps GROUP BY step");

async function deepen({ session }, args = [], status = 0) {
  const result = await passlight(['deepen', session, ...args]);
  expect(result.status, result.stderr).toBe(status);
  return result;
}

const wrapperOf = (script) => join(makeProject({ clang: `#!/bin/sh\n${script}\n` }), 'clang');

testWith([CLANG], 'deepening file by file at -j1 gives what a deep recording gives at -j8', async () => {
  const root = makeProject(SEVEN_FILES);
  const before = fingerprint(root);
  const deep = await record(root, ['--compiler', CLANG, '--collect', 'deep', '-j', '8']);
  expect(
    await deep.pairs(
      "SELECT name, value || ' ' || merge || ' ' || origin FROM stat_totals WHERE units_covered = 7",
    ),
  ).toMatchObject({
    'llvm.newgvn.NumGVNMaxIterations': '25.0 max replayed',

    'llvm.newgvn.NumGVNPhisAllSame': expect.stringContaining('sum replayed'),
    'llvm.sroa.MaxPartitionsPerAlloca': '1.0 max replayed',
  });

  const session = await record(root, ['--compiler', CLANG, '-j', '1']);
  const times = await session.rows('FROM units ORDER BY unit');
  expect(await doneSteps(session)).toEqual({
    trace: 7,
    includes: 7,
    counters: 7,
    ir: 0,
    iterations: 5,
    statistics: 0,
    memory: 0,
  });
  expect(session.notes()).toContain('NewGVN examined 5 of 7 files');
  expect(await session.rows("FROM stats WHERE name LIKE 'llvm.%'")).toEqual([]);

  await deepen(session, ['--only', 'lib', '-j', '1']);
  expect(await doneSteps(session)).toMatchObject({ ir: 1, statistics: 1 });
  expect(session.notes()).toContain('covers 1 of 7 files');
  await deepen(session, ['-j', '1']);
  expect(await session.rows(EVERYTHING)).toEqual(await deep.rows(EVERYTHING));
  expect(await session.rows('FROM stat_totals ORDER BY ALL')).toEqual(
    await deep.rows('FROM stat_totals ORDER BY ALL'),
  );
  expect(session.notes()).not.toContain('deepen');
  expect(readManifest(session.session)).toMatchObject({ state: 'complete', options: { level: 'deep' } });
  expect(readdirSync(session.session).sort()).toEqual(
    [...Object.values(readManifest(session.session).tables).flat(), 'session.json'].sort(),
  );

  expect((await deepen(session)).stderr).toContain('already have all');
  expect(await session.rows('FROM units ORDER BY unit')).toEqual(times);
  expect(fingerprint(root)).toEqual(before);
});

testWith(
  [CLANG],
  'a file whose source or header has changed is refused by name, and the rest are deepened',
  async () => {
    const root = makeProject({
      'get.h': SEVEN_FILES['get.h'],
      'a.c': loop('a'),
      'same.c': 'int same;',
      'edited.c': 'int edited;',
    });
    const session = await record(root, ['--compiler', CLANG, '--flags', '-O1']);
    appendFileSync(join(root, 'get.h'), '#define MORE\n');
    appendFileSync(join(root, 'edited.c'), 'int more;\n');
    writeFileSync(join(root, 'same.c'), 'int same;');

    const before = fingerprint(session.session);
    expect((await deepen(session, ['--only', 'a.c'], 2)).stderr).toContain(
      'get.h has changed since the recording',
    );
    expect((await deepen(session, ['--only', 'nothing.c'], 2)).stderr).toContain('No file');
    expect(fingerprint(session.session)).toEqual(before);
    expect((await deepen(session, [], 1)).stderr).toContain('edited.c has changed');
    expect(
      await session.pairs(
        "SELECT file, outcome FROM steps JOIN units USING (unit) WHERE step = 'statistics'",
      ),
    ).toEqual({
      'a.c': 'waiting',
      'edited.c': 'waiting',
      'same.c': 'ok',
    });
  },
);

testWith(
  ['gcc'],
  'a session of the time level gains its counters, unless its commands have changed',
  async () => {
    const database = (directory, flag) => [
      { directory, file: 'a.c', command: `gcc ${flag} -c a.c` },
      ...['b.c', 'c.c'].map((file) => ({ directory, file, command: `gcc -O2 -c ${file}` })),
    ];
    const root = makeProject((directory) => ({
      ...{ 'a.c': ITERATIONS, 'b.c': ITERATIONS, 'c.c': ITERATIONS },
      'compile_commands.json': database(directory, '-O2'),
    }));
    const session = await record(root, ['--collect', 'time']);
    writeFileSync(join(root, 'compile_commands.json'), JSON.stringify(database(root, '-O3')));
    appendFileSync(join(root, 'c.c'), 'int more;');
    expect((await deepen(session, [], 1)).stderr).toMatch(
      /command has changed[^]*c\.c has changed|c\.c has changed[^]*command has changed/,
    );
    expect(
      await session.pairs('SELECT file, max(count) FROM iterations JOIN units USING (unit) GROUP BY file'),
    ).toEqual({ 'b.c': 13 });
  },
);

testWith(
  [CLANG, 'cmake', 'make'],
  'a CMake project is configured again, with its generated and precompiled headers',
  async () => {
    const root = makeProject({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(p C)\nconfigure_file(where.h.in where.h)
      add_library(p a.c)\ntarget_include_directories(p PRIVATE \${CMAKE_BINARY_DIR})\ntarget_precompile_headers(p PRIVATE get.h)`,
      'where.h.in': '#define WHERE "@CMAKE_BINARY_DIR@"\n',
      'get.h': '#pragma once\nint get(int);\n#define STEP 1\n',
      'a.c': `#include "where.h"\n${loop('a')}`,
    });
    const session = await record(root, ['--compiler', CLANG]);
    await deepen(session);
    expect(await doneSteps(session)).toEqual({
      trace: 2,
      includes: 1,
      counters: 1,
      ir: 1,
      iterations: 1,
      statistics: 1,
      memory: 1,
    });
    expect(await session.rows("SELECT file, line FROM definitions WHERE symbol = 'a'")).toEqual([
      { file: 'a.c', line: 3 },
    ]);
  },
);

testWith(
  [CLANG],
  'a replay that aborts or passes its limit is reported for its file, and the rest go on',
  async () => {
    // Inlining doubles the calls forty times, which no machine finishes.
    const doubling = Array.from(
      { length: 40 },
      (_, n) => `__attribute__((always_inline)) void f${n + 1}(void) { f${n}(); f${n}(); }`,
    ).join('\n');
    const root = makeProject({
      'slow.c': `void f0(void);\nvoid slow(void) { f0(); }\n#ifdef REPLAYED\n${doubling}\n#endif`,
      'broken.c': 'int broken(void) { return 1; }',
      'iterations.c': ITERATIONS,
    });
    const compiler = wrapperOf(
      `case "$*" in *unit.bc) set -- -DREPLAYED "$@";; esac\n${find(CLANG)} "$@" || exit\nfor last; do :; done\ncase "$*" in *broken.c*unit.bc) truncate -s 100 "$last";; esac`,
    );
    const session = await record(root, ['--compiler', compiler, '--collect', 'deep', '--replay-limit', '1']);
    const outcomes = () =>
      session.pairs(
        "SELECT file, coalesce(steps.message, outcome) FROM steps JOIN units USING (unit) WHERE step = 'statistics'",
      );
    expect((await outcomes())['slow.c']).toContain('passed its limit of 1 s');
    expect(session.notes()).toMatch(/passed its limit of 1 s.*slow\.c/);

    await deepen(session, ['--only', 'broken.c', '--only', 'iterations.c']);
    expect(await outcomes()).toMatchObject({
      'broken.c': expect.stringContaining('error'),
      'iterations.c': 'ok',
    });
    expect(await doneSteps(session)).toMatchObject({ counters: 3, ir: 3, statistics: 1 });
  },
);

testWith([CLANG], 'a replay that runs out of memory is reported for its file', async () => {
  // Folding the constructor spells the array out, which does not fit in WebAssembly's 4 GiB.
  const huge = `static char table[3000000000u]; char get(unsigned n) { return table[n]; }
    #ifdef REPLAYED
    __attribute__((constructor)) static void fill(void) { table[5] = 1; }
    #endif`;
  const compiler = wrapperOf(
    `case "$*" in *unit.bc) set -- -DREPLAYED "$@";; esac\nexec ${find(CLANG)} "$@"`,
  );
  const session = await record(makeProject({ 'huge.c': huge, 'iterations.c': ITERATIONS }), [
    '--compiler',
    compiler,
    '-j',
    '1',
  ]);
  expect(session.notes()).toContain('out of memory (huge.c)');
  expect(await session.rows('SELECT max(count) AS most FROM iterations')).toEqual([{ most: 25 }]);
});

test('an LLVM that counts statistics is found by trying it, reports its own, and is not replayed', async () => {
  // The embedded clang, run as a program, is a real LLVM with statistics.
  const compiler = wrapperOf(
    `exec '${process.execPath}' ${BASELINE_WASM} '${resolve('out/main/passlight.js')}' clang "$@"`,
  );
  const session = await record(makeProject({ 'iterations.c': ITERATIONS }), [
    '--compiler',
    compiler,
    '--collect=deep',
    '--granularity=0',
  ]);
  expect(readManifest(session.session).compilers).toMatchObject([
    { family: 'clang', countsStatistics: true },
  ]);
  expect(
    await session.rows('SELECT origin FROM stats UNION SELECT origin FROM iterations ORDER BY 1'),
  ).toEqual([{ origin: 'derived' }, { origin: 'reported' }]);
  const totals = await session.pairs('SELECT name, value FROM stat_totals');
  expect(totals['llvm.asm-printer.EmittedInsts']).toBe(totals['code.instructions']);
  expect(await session.pairs("SELECT function, count FROM iterations WHERE pass = 'NewGVN'")).toEqual({
    chain: 25,
  });

  const folder = join(newFolder(), 'case');
  await passlight(['reproducer', session.session, '-o', folder]);
  expect(runReproducer(folder)).toBe('25\n');
});

testWith([CLANG], 'a file with a coroutine is replayed', async () => {
  const root = makeProject({
    'a.cc': `#include <coroutine>
struct Task { struct promise_type {
  Task get_return_object() { return {}; }
  std::suspend_never initial_suspend() { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void return_void() {}
  void unhandled_exception() {}
}; };
Task wait() { co_await std::suspend_always{}; }
int sum(int *p, int n) { int s = 0; while (n--) s += *p++; return s; }
`,
  });
  const { rows } = await record(root, ['--compiler', CLANG, '--flags', '-std=c++20 -O2']);
  expect(
    await rows(
      "SELECT count > 1 AS loops FROM iterations WHERE symbol = '_Z3sumPii' AND origin = 'replayed'",
    ),
  ).toEqual([{ loops: true }]);
});

testWith(
  [CLANG],
  'a session that had every event at the time level has the runs of the inliner',
  async () => {
    const args = ['--compiler', CLANG, '--flags=-O2', '--collect=time', '--granularity=0'];
    const { pairs } = await record(makeProject({ 'a.c': 'int f(int n) { return n; }' }), args);
    expect(await pairs('SELECT pass, count FROM iterations')).toEqual({ Inliner: 1 });
  },
);
