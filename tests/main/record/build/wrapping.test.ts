import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, vi } from 'vitest';
import { MAIN, recordAndCompare, recordBuild, runs, TIME, TWICE, unitsOf } from '../../../support/builds';
import { describeSession, passlight, readManifest, start } from '../../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../../support/folders';
import { isAlive } from '../../../support/hanging-project';
import { CLANG, find, GCCS, majorOf, OLDEST_CLANG, testWith } from '../../../support/tools';

const NEWEST_GCC = GCCS.toSorted((a, b) => majorOf(b) - majorOf(a))[0];
const CROSS_GCC = 'aarch64-linux-gnu-gcc';
const PROGRAM = { 'm.c': MAIN, 't.c': TWICE };

const timedFiles = ({ pairs }) =>
  pairs(
    "SELECT file, list(DISTINCT function ORDER BY function) FROM pass_totals JOIN units USING (unit) WHERE function IN ('main', 'twice', 'helper') GROUP BY file",
  );

describe.each([...new Set(['gcc-12', NEWEST_GCC, OLDEST_CLANG, CLANG])])('%s', (compiler) => {
  testWith(
    [compiler, 'make'],
    'make builds the same bytes with -g, prints the same, and gets nothing more',
    async () => {
      const helper = 'static __attribute__((used)) int helper(void) { return X; }';
      const root = makeProject(
        {
          ...PROGRAM,
          'a/util.c': `#include "made.h"\n${helper}\n#warning careful`,
          'b/util.c': `#include "x.h"\n${helper}`,
          'a b/x.h': '#define X 2',
          'flags.rsp': '-I "a b" -Werror -Wall',
          'empty.S': '.section .note.GNU-stack,"",@progbits',
          Makefile: `CC = ${find(compiler)} -g -O2 -MD
app: m.o t.o a/util.o b/util.o fast.o empty.o ; $(CC) -o app m.o t.o a/util.o b/util.o empty.o
made.h: ; echo '#define X 1' > made.h
a/util.o: a/util.c made.h ; $(CC) -I. -c a/util.c -o $@
b/util.o: ; env A=1 $(CC) @flags.rsp -c b/util.c -o $@
fast.o: ; $(CC) @flags.rsp -O1 -c b/util.c -o $@`,
        },
        'Grøn bæk',
      );
      const recorded = await recordAndCompare(root, 'make');
      expect(recorded.plain.stderr).toContain('careful');
      expect(runs(root, 'app')).toBe('42');
      expect(await unitsOf(recorded)).toEqual([
        ...[
          'a/util.c -> a/util.o',
          'b/util.c -> b/util.o',
          'b/util.c -> fast.o',
          'm.c -> m.o',
          't.c -> t.o',
        ].map((key) => `compile ${key}`),
        'link app -> app',
        'other empty.S -> empty.o',
        'other made.h -> made.h',
      ]);
      expect(
        await recorded.rows(
          "SELECT units_covered, units_total FROM stat_totals WHERE name = 'code.instructions'",
        ),
      ).toEqual([{ units_covered: 5, units_total: 5 }]);
      // No module is taken for a function, although its name has no folder.
      expect(await recorded.rows("FROM pass_totals WHERE function LIKE '%.c'")).toEqual([]);
    },
  );

  testWith([compiler], 'one command that compiles two files and links gives three units', async () => {
    const root = makeProject(PROGRAM);
    const recorded = await recordAndCompare(root, `${compiler} -O2 m.c t.c -o app`, TIME);
    expect(await unitsOf(recorded)).toEqual(['compile m.c -> app', 'compile t.c -> app', 'link app -> app']);
    expect(
      await recorded.rows('FROM units WHERE NOT coalesce(cpu_us > 0 AND peak_rss_bytes > 0, false)'),
    ).toEqual([]);
    expect(
      await recorded.pairs('SELECT file, count(*) > 0 FROM spans JOIN units USING (unit) GROUP BY 1'),
    ).toEqual({ 'm.c': true, 't.c': true });
  });
});

testWith(
  [CROSS_GCC],
  'a cross gcc without plugin headers builds as it does plainly, and has its timers from scratch',
  async () => {
    // gcc hides the timers that round to 0, and for one small function that can be all of them.
    const many = Array.from({ length: 100 }, (_, at) => TWICE.replace('twice', `twice${at}`)).join('');
    const root = makeProject({ 't.c': `${many}#warning careful` });
    const recorded = await recordAndCompare(root, `${CROSS_GCC} -O2 -g -c t.c; echo after >&2`, TIME);
    expect(recorded.stderr).not.toContain('TOTAL');
    expect(await recorded.rows('SELECT DISTINCT start_us FROM spans')).toEqual([{ start_us: null }]);
    expect(recorded.notes()).toMatch(/plugin-dev-aarch64/);
  },
);

testWith(['gcc'], "a failed build keeps its status, and the session has the compiler's message", async () => {
  const root = makeProject({ 't.c': TWICE, 'bad.c': 'int f( {' });
  const recorded = await recordAndCompare(root, 'gcc -c t.c; gcc -c bad.c || exit 7', TIME);
  expect(recorded.status).toBe(7);
  expect(await unitsOf(recorded)).toEqual(['compile bad.c -> bad.o failed', 'compile t.c -> t.o']);
  expect((await recorded.rows("SELECT message FROM units WHERE status = 'failed'"))[0].message).toMatch(
    /bad\.c:1:\d+: error/,
  );
  expect(recorded.notes()).toContain('ended with status 7');
});

describe('with a compiler that waits', () => {
  /** The compiler blocks on opening a named pipe. */
  async function startWaiting(script) {
    const root = makeProject({ 't.c': TWICE, 'waits.c': '#include "pipe.h"' });
    execFileSync('mkfifo', [join(root, 'pipe.h')]);
    const session = join(newFolder(), 'session');
    const run = start([
      'record',
      root,
      '-o',
      session,
      ...TIME,
      '--',
      'sh',
      '-c',
      `${CLANG} -c t.c; ${script}`,
    ]);
    const isCompiler = (pid) => {
      const read = (file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
      try {
        return /waits\.c.*-ftime-trace/.test(read('cmdline')) && read('environ').includes(root);
      } catch {
        // Any process may end while it is read.
        return false;
      }
    };
    const compiler = await vi.waitUntil(() => readdirSync('/proc').find(isCompiler), 60_000);
    return { ...run, compiler: Number(compiler), ...describeSession(session) };
  }

  testWith(
    [CLANG],
    'a signal passes through Passlight, the build and the wrapper to the compiler, and back',
    async () => {
      const run = await startWaiting(
        `${CLANG} -c waits.c & trap 'kill $!; wait $!; echo ended $?; exit 9' TERM; wait`,
      );
      run.child.kill('SIGTERM');
      expect(await run.done).toMatchObject({ status: 9, stdout: 'ended 143\n' });
      expect(isAlive(run.compiler)).toBe(false);
      expect(await unitsOf(run)).toEqual(['compile t.c -> t.o', 'compile waits.c -> waits.o cancelled']);
      expect(readManifest(run.session).state).toBe('cancelled');
    },
  );

  testWith([CLANG], 'a compiler that is killed looks killed to the build', async () => {
    const run = await startWaiting(`exec ${CLANG} -c waits.c`);
    process.kill(run.compiler, 'SIGKILL');
    expect((await run.done).status).toBe(137);
    expect(await run.rows("SELECT message FROM units WHERE status = 'failed'")).toEqual([
      { message: expect.stringContaining('SIGKILL') },
    ]);
  });
});

testWith(
  [CLANG, 'cmake', 'ninja'],
  "CMake's probes are no units, and its precompiled header is one",
  async () => {
    const root = makeProject({
      ...PROGRAM,
      'common.h': '#pragma once\nstruct Common { int x; };',
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
      project(demo C)
      include(CheckIncludeFile)
      check_include_file(no_such_header.h HAS_IT)
      add_executable(app m.c t.c)
      target_precompile_headers(app PRIVATE common.h)`,
    });
    const recorded = await recordBuild(root, `CC=${CLANG} cmake -G Ninja -B build && cmake --build build`);
    expect(await recorded.pairs('SELECT file, target FROM units')).toEqual({
      'cmake -G Ninja -B build': null,
      'build/CMakeFiles/app.dir/cmake_pch.h.c': 'app',
      'm.c': 'app',
      't.c': 'app',
      'build/app': 'app',
    });
    expect(await recorded.rows("FROM steps WHERE step = 'counters' AND outcome = 'ok'")).toHaveLength(2);
    expect(recorded.notes()).not.toContain('not recorded');
    expect(runs(root, 'build/app')).toBe('42');

    const before = fingerprint(recorded.session);
    const again = await passlight([
      'record',
      root,
      '-o',
      recorded.session,
      '--force',
      '--',
      'ninja',
      '-C',
      'build',
    ]);
    expect(again).toMatchObject({ status: 0, stderr: expect.stringMatching(/up to date, clean it first/) });
    expect(fingerprint(recorded.session)).toEqual(before);
  },
);

testWith(
  ['gcc', 'meson', 'ninja'],
  'meson compile is recorded, without the checks of its set-up',
  async () => {
    const root = makeProject({
      ...PROGRAM,
      'meson.build':
        "project('demo', 'c')\nmeson.get_compiler('c').has_function('puts')\nexecutable('app', 'm.c', 't.c')",
    });
    const recorded = await recordBuild(root, 'meson setup build && meson compile -C build', TIME, {
      env: { CC: 'gcc' },
    });
    expect(await recorded.pairs("SELECT file, kind FROM units WHERE kind <> 'other'")).toEqual({
      'm.c': 'compile',
      't.c': 'compile',
      'build/app': 'link',
    });
  },
);

testWith(['gcc', CLANG], 'questions, preprocessing and configure probes pass through untouched', async () => {
  const root = makeProject({ 't.c': TWICE, 'conftest.c': 'int main(void) { return 0; }' });
  const asks = [
    '--version',
    '-dumpmachine',
    '-E t.c',
    '-MM t.c',
    'conftest.c -o conftest',
    '-x c -S -o - - <t.c',
    '-c t.c -o /dev/null',
  ];
  const script = ['gcc', CLANG].flatMap((compiler) => asks.map((ask) => `${compiler} ${ask}`));
  const recorded = await recordAndCompare(root, [...script, 'gcc -c t.c'].join('\n'), TIME);
  expect(await unitsOf(recorded)).toEqual(['compile t.c -> t.o']);
});

testWith(['gcc'], 'a compiler that ran unseen is pointed out, with what to do', async () => {
  const root = makeProject(PROGRAM);
  const unseen = "perl -e '%ENV = (PATH => $ENV{PATH}); exec @ARGV' gcc -c m.c";
  const recorded = await recordBuild(root, `gcc -c t.c && cp t.o copy.o && ${unseen}`, TIME);
  expect(recorded.notes()).toMatch(/not recorded.*clears its environment.*compile_commands\.json.*\(m\.o\)/);
  expect((await recordBuild(root, unseen)).stderr).toContain('wrote objects, but no compiler was seen');
});

testWith([CLANG, 'ccache', 'sccache'], 'with warm caches the compiler really runs, once', async () => {
  const root = makeProject({ ...PROGRAM, 'u.c': 'int helper(void) { return 1; }' });
  const [disguise, caches] = [newFolder(), newFolder()];
  execFileSync('ln', ['-s', find('ccache'), join(disguise, CLANG)]);
  const script = `ccache ${CLANG} -O2 -c m.c && sccache ${CLANG} -O2 -c t.c && PATH=${disguise}:$PATH ${CLANG} -O2 -c u.c`;
  const env = {
    CCACHE_DIR: caches,
    SCCACHE_DIR: caches,
    SCCACHE_SERVER_PORT: String(20_000 + (process.pid % 10_000)),
  };
  const plainly = (command) =>
    execFileSync('sh', ['-c', command], { cwd: root, env: { ...process.env, ...env } });
  try {
    plainly(script);
    const recorded = await recordBuild(root, script, TIME, { env });
    expect(await unitsOf(recorded)).toEqual([
      'compile m.c -> m.o',
      'compile t.c -> t.o',
      'compile u.c -> u.o',
    ]);
    expect(await timedFiles(recorded)).toEqual({
      'm.c': ['main', 'twice'],
      't.c': ['twice'],
      'u.c': ['helper'],
    });
  } finally {
    plainly('sccache --stop-server || true');
  }
});

testWith([CLANG], 'a trace that the build asks for is read, and left where it is', async () => {
  const root = makeProject(PROGRAM);
  const recorded = await recordBuild(root, `${CLANG} -O2 -ftime-trace -c t.c`, TIME);
  expect(JSON.parse(readFileSync(join(root, 't.json'), 'utf8')).traceEvents.length).toBeGreaterThan(0);
  expect(recorded.notes()).toContain('Events under 500 µs were not traced');
});

testWith(['gcc', CLANG], '--compiler, --flags and --only apply to a build too', async () => {
  const root = makeProject({ 'm.c': MAIN, 't.c': 'int twice(int n) { return FACTOR * n; }' });
  const args = ['--compiler', CLANG, '--flags', '-DFACTOR=3', '--only', 't.c', ...TIME];
  const recorded = await recordBuild(root, 'gcc -c m.c && gcc -c t.c && gcc m.o t.o -o app', args);
  expect(await recorded.pairs('SELECT file, compiler FROM units')).toEqual({
    't.c': expect.stringMatching(/^clang/),
  });
  expect(runs(root, 'app')).toBe('63');
});

testWith(
  [CLANG],
  'a recorded build is deepened without running it again, while its sources are unchanged',
  async () => {
    const root = makeProject({ 'm.c': MAIN });
    const recorded = await recordBuild(
      root,
      `echo '${TWICE}' > made.c && ${CLANG} -O2 -c m.c && ${CLANG} -O2 -c made.c`,
      TIME,
    );
    appendFileSync(join(root, 'm.c'), '\n');
    const before = fingerprint(root);
    const { status, stderr } = await passlight(['deepen', recorded.session]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('m.c has changed')]);
    expect(
      await recorded.rows("SELECT DISTINCT function FROM stats WHERE name = 'code.instructions'"),
    ).toEqual([{ function: 'twice' }]);
    expect(fingerprint(root)).toEqual(before);
  },
);

testWith(
  [OLDEST_CLANG, 'gcc-12'],
  "a build's side files are its own, and a compile in several steps says that it has no timers",
  async () => {
    const flags = '-g -MD -gsplit-dwarf -save-temps -fstack-usage -Werror';
    const recorded = await recordAndCompare(
      makeProject(PROGRAM),
      `gcc-12 ${flags} -c t.c && ${OLDEST_CLANG} ${flags} -c m.c`,
    );
    expect(recorded.notes()).toMatch(/With -save-temps .*\(m\.c\)/);
    expect(await recorded.rows('SELECT DISTINCT file FROM spans JOIN units USING (unit)')).toEqual([
      { file: 't.c' },
    ]);
  },
);
