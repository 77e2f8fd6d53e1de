import { execSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { tablePage } from '../../../src/main/analysis/tables/tables';
import { TIME } from '../../support/builds';
import { readManifest, record, withSession } from '../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../support/folders';
import { CLANG, find, testWith } from '../../support/tools';

/** Records, and expects the project to be untouched and scratch to be gone. */
async function recordCleanly(root, args, options = {}) {
  const [before, TMPDIR] = [fingerprint(root), newFolder()];
  const result = await record(root, args, { ...options, env: { TMPDIR } });
  expect(fingerprint(root)).toEqual(before);
  expect(readdirSync(TMPDIR)).toEqual([]);
  return result;
}

describe.each(['gcc', CLANG])('with %s', (compiler) => {
  testWith(
    [compiler],
    'a database compiles as its build would, and no side file lands in the project',
    async () => {
      const sideFiles = '-MD -MF a.d -gsplit-dwarf -g --coverage -save-temps -fstack-usage';
      const root = makeProject(
        (path) => ({
          'a/util.c': '#include "x.h"\nstatic __attribute__((used)) int helper(void) { return X; }',
          'b/util.c': 'static __attribute__((used)) int helper(void) { return 2; }',
          'a b/x.h': '#define X 1',
          'build/flags.rsp': '-I "../a b" -Werror -Wall',
          'build/compile_commands.json': [
            {
              directory: `${path}/build`,
              file: '../a/util.c',
              command: `ccache ${compiler} @flags.rsp ${sideFiles} -c ../a/util.c -o a.o`,
            },
            {
              directory: `${path}/build`,
              file: '../a/util.c',
              command: `env A=1 ${compiler} @flags.rsp -O1 -c ../a/util.c -o fast.o`,
            },
            {
              directory: path,
              file: 'b/util.c',
              arguments: [compiler, '-Werror', 'a/util.c', 'b/util.c', '-lm', '-o', 'app'],
            },
          ],
        }),
        'Grøn bæk',
      );
      const { rows } = await recordCleanly(root, []);
      expect(
        await rows(
          "SELECT key FROM units JOIN stats USING (unit) WHERE function = 'helper' AND name = 'code.frame_bytes' ORDER BY key",
        ),
      ).toEqual(
        ['a/util.c -> build/a.o', 'a/util.c -> build/fast.o', 'b/util.c -> app'].map((key) => ({ key })),
      );
    },
  );

  testWith(
    [compiler, 'g++', 'cmake', 'make'],
    'a CMake project that writes to its sources is configured in scratch',
    async () => {
      const root = makeProject({
        'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
        project(demo C CXX)
        include(../shared.cmake)
        file(RENAME \${CMAKE_SOURCE_DIR}/old.h \${CMAKE_SOURCE_DIR}/old.h.included)
        file(WRITE \${CMAKE_SOURCE_DIR}/config.h "#define ANSWER \${ANSWER}")
        add_library(core a.c)
        add_library(extra b.cc c.cc)
        target_precompile_headers(extra PRIVATE common.h)
        target_compile_options(extra PRIVATE -Werror -Winvalid-pch)`,
        '../shared.cmake': 'set(ANSWER 42)',
        'old.h': '',
        'common.h': '#pragma once\nstruct Common { int x; };',
        'a.c':
          '#include "config.h"\n#ifndef NDEBUG\n#error not a release build\n#endif\nint a(void) { return ANSWER; }',
        'b.cc': 'int b(Common c) { return c.x; }',
        'c.cc': '#error left out',
      });
      const { rows } = await recordCleanly(root, [
        '--compiler',
        compiler,
        '--only',
        'a.c',
        '--only',
        'b.cc',
        ...TIME,
      ]);
      const units = await rows('SELECT file, target, start_us, wall_us, command FROM units ORDER BY file');
      expect(units.map(({ file, target }) => [file, target])).toEqual([
        ['(build)/CMakeFiles/extra.dir/cmake_pch.hxx.cxx', 'extra'],
        ['a.c', 'core'],
        ['b.cc', 'extra'],
      ]);
      expect(units[2].start_us).toBeGreaterThanOrEqual(units[0].start_us + units[0].wall_us);
      expect(units[2].command).toMatch(/products-0\/cmake_pch\.hxx/);
      expect(units[1].command).toContain(join(root, 'a.c'));
    },
  );
});

testWith(
  ['gcc', 'meson', 'ninja'],
  'a Meson project is configured in scratch, with its arguments',
  async () => {
    const root = makeProject({
      'meson.build': "project('demo', 'c')\nexecutable('app', 'main.c')",
      'main.c': 'int main(void) { return VALUE; }',
    });
    const { rows } = await recordCleanly(root, [
      '--compiler',
      'gcc',
      '--configure-args',
      '-Dc_args=-DVALUE=0 -Dbuildtype=debug',
      ...TIME,
    ]);
    expect(await rows('SELECT key, target FROM units')).toEqual([
      { key: 'main.c -> (build)/app.p/main.c.o', target: 'app' },
    ]);
  },
);

testWith(['gcc', 'cmake', 'make'], "a project that does not configure shows CMake's message", async () => {
  const root = makeProject({ 'CMakeLists.txt': 'project(x NONE)\nmessage(FATAL_ERROR "needs libfoo")' });
  expect((await recordCleanly(root, [], { status: 2 })).stderr).toContain('needs libfoo');
});

testWith(['gcc'], "a file that fails shows the compiler's message, and the rest go on", async () => {
  const sources = {
    'good.c': 'int good;',
    'bad.c': 'int bad = ;',
    'early.c': '#include "generated.h"',
    'other.c': '',
  };
  const database = Object.keys(sources).map((file) => ({
    directory: '.',
    file,
    command: `${file === 'other.c' ? 'no-such-cc' : 'gcc'} -c ${file}`,
  }));
  const { stderr, pairs, rows, session } = await recordCleanly(
    makeProject({ ...sources, 'compile_commands.json': database }),
    [],
    { status: 1, env: { LANGUAGE: 'de' } },
  );
  const messages = await pairs('SELECT file, message FROM units');
  expect(messages).toMatchObject({
    'good.c': null,
    'bad.c': expect.stringMatching(/bad\.c:1:11: error/),
    'early.c': expect.stringContaining('run the build once'),
    'other.c': expect.stringContaining('no-such-cc was not found'),
  });
  expect(messages['bad.c']).not.toContain('TOTAL');
  expect(stderr).toContain(messages['bad.c']);
  expect(readManifest(session)).toMatchObject({ state: 'complete', units: { planned: 4, ok: 1, failed: 3 } });
  expect(
    await rows("SELECT units_covered, units_total FROM stat_totals WHERE name = 'code.frame_bytes'"),
  ).toEqual([{ units_covered: 1, units_total: 4 }]);
});

testWith(['gcc'], 'several folders make one session', async () => {
  const [one, two] = ['one', 'two'].map((name) => makeProject({ 'a.c': 'int a;' }, name));
  const { rows } = await record(one, [two, '--compiler', 'gcc', ...TIME]);
  expect(await rows('SELECT project, file FROM units ORDER BY unit')).toEqual([
    { project: 'one', file: 'a.c' },
    { project: 'two', file: 'a.c' },
  ]);
});

testWith(
  [CLANG, 'g++', 'ccache'],
  'a unity file lists what it includes, through a warm ccache that poses as the compiler',
  async () => {
    const [disguise, CCACHE_DIR] = [newFolder(), newFolder()];
    symlinkSync(find('ccache'), join(disguise, CLANG));
    const command = `${disguise}/${CLANG} -c unity.cc`;
    // Each takes long enough to be kept as a span.
    const declarations = (name) =>
      Array.from({ length: 300 }, (_, at) => `int ${name}${at}(int);`).join('\n');
    const root = makeProject({
      'unity.cc': '#include "x.cpp"\n#include "y.tcc"\n#include "z.inc"',
      'x.cpp': `${declarations('x')}\nint f(int n) { return n; }`,
      'y.tcc': declarations('y'),
      'z.inc': declarations('z'),
      'compile_commands.json': [{ directory: '.', file: 'unity.cc', command }],
    });
    execSync(command, { cwd: root, env: { ...process.env, CCACHE_DIR } });
    const { rows, session } = await record(root, TIME, { env: { CCACHE_DIR } });
    expect(await rows("SELECT detail FROM spans WHERE category = 'include' ORDER BY 1")).toEqual(
      ['x.cpp', 'y.tcc', 'z.inc'].map((detail) => ({ detail })),
    );
    for (const filter of ['_Z1fi', 'f(int)']) {
      const page = await withSession(session, (reader) =>
        tablePage(reader, { table: 'functions', filter, offset: 0, limit: 9 }),
      );
      expect(page.rows).toMatchObject([{ function: 'f(int)' }]);
    }
  },
);

testWith([CLANG], 'a module map that only a build would write leads to recording the build', async () => {
  const database = [{ directory: '.', file: 'a.cc', command: `${CLANG} @a.o.modmap -c a.cc` }];
  const { stderr } = await record(makeProject({ 'a.cc': '', 'compile_commands.json': database }), TIME, {
    status: 1,
  });
  expect(stderr).toMatch(/run the build once.*record the build itself/);
});
