import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { readOutlines } from '../../../src/main/formats/outline';
import { cmakeLanguage } from '../../../src/main/investigate/improve/builders/cmake';
import { batchesIn, combine } from '../../../src/main/investigate/improve/changes';
import { clashBetween } from '../../../src/main/investigate/improve/clashes';
import { configurationOf, configuresAlike } from '../../../src/main/investigate/improve/configuration';
import { batchesFor } from '../../../src/main/investigate/improve/experiments/batching';
import { pch } from '../../../src/main/investigate/improve/experiments/pch';
import { unity } from '../../../src/main/investigate/improve/experiments/unity';
import { editedFiles, patchOf, writeFiles } from '../../../src/main/investigate/improve/patch';
import { Sandbox } from '../../../src/main/investigate/improve/sandbox';
import { Survey } from '../../../src/main/investigate/improve/survey';
import { createProcessMeter } from '../../../src/main/platform/linux/process-meter';
import { withSession } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';
import { storeSession, unitRow } from '../../support/sessions';
import { testWith } from '../../support/tools';

async function surveyed(files, driver) {
  const root = makeProject(files);
  const meter = await createProcessMeter(['cc']);
  const compiles = Object.keys(files)
    .filter((file) => !file.endsWith('.h'))
    .map((file) => ({
      language: file.endsWith('.c') ? 'c' : 'c++',
      command: { driver, options: [], env: {}, directory: root, source: join(root, file) },
    }));
  onTestFinished(() => meter.close());
  const sandbox = new Sandbox(root, newFolder(), meter, new AbortController().signal);
  const survey = await new Survey(root, sandbox).addAll(compiles, 1);
  return { survey, sandbox, root, units: [...survey.units.values()] };
}

const GUARDED = '#ifndef S_H\n#define S_H\n';

const SPLITTING = {
  builder: { canSplit: true },
  reader: { manifest: { host: { memoryBytes: 1e6 } } },
  sandbox: { checkpoint() {} },
};

const CASES = {
  'an overload in an unnamed namespace': [
    'pick',
    'namespace { int pick(int) { return 1; } }',
    'static int pick(double) { return 2; }\nint b() { return pick(1); }',
  ],
  'an overload with external linkage': [
    'pick',
    'int pick(int) { return 1; }',
    'int pick(double);\nint b() { return pick(1); }',
  ],
  'a name that hides an outer one': [
    'limit',
    'namespace n { const int limit = 1; }',
    'const int limit = 2;\nnamespace n { int b() { return limit; } }',
  ],
  'a macro that is left defined': ['the macro FAST', '#define FAST 1\n', '#ifdef FAST\nint b;\n#endif\n'],
  'a using-directive': [
    'pick',
    'namespace n { int pick(int); }\nusing namespace n;',
    'int pick(double);\nint b() { return pick(1); }',
  ],
  'a header that is configured otherwise': [
    'how s.h is configured',
    '#define WIDE long\n#include "s.h"\n#undef WIDE',
    '#define WIDE int\n#include "s.h"\n#undef WIDE',
  ],
  "a function that hides the library's": [
    'abs',
    'static int abs(char) { return 7; }',
    "#include <stdlib.h>\nint b() { return abs('a'); }",
  ],
  'a definition of what the other declares': [
    null,
    'int shared(const char *text, int) { return *text; }',
    'int shared(const char *, int count = 1);\nint b() { return shared(""); }',
  ],
  'a local variable of the same name': [
    null,
    'static int count;\nint a() { return count; }',
    'int b() { int count = 1; return count; }',
  ],
  'a parameter of an enumeration': [
    null,
    'enum E { A };\nint a(enum E e) { if (e) return 1; return 0; }',
    'enum F { B };\nint b(enum F f) { if (f) return 1; return 0; }',
  ],
  'a name in a namespace that the other never opens': [
    null,
    'namespace n { namespace in { const int Hex = 1; } }',
    'namespace n { enum { Hex }; int b() { return Hex; } }',
  ],
  'assertions that compare': [null, 'static_assert(sizeof(char) == 1, "");', 'static_assert(2 >= 1, "");'],
  'the same macro in both': [null, '#define SIZE 4\nint a = SIZE;', '#define SIZE 4\nint b = SIZE;'],
  'aliases with the same parameters': [
    null,
    'template <class T, class U> struct A;\nnamespace { template <class T, class U> using X = A<T, U>; }',
    'template <class T, class U> struct B;\nnamespace { template <class T, class U> using Y = B<T, U>; }',
  ],
  'members of the same name': [
    null,
    'struct A { int size() { return 1; } };',
    'struct B { int size(); };\nint B::size() { return 2; }',
  ],
};

for (const driver of ['g++', 'clang-19'])
  testWith(
    [driver],
    `clashes that would compile are found with ${driver}, and harmless repeats are not`,
    async () => {
      const found = {};
      for (const [name, [, first, next]] of Object.entries(CASES)) {
        const { survey, units } = await surveyed(
          { 'a.cc': first, 'b.cc': next, 's.h': `${GUARDED}WIDE width();\n#endif\n` },
          driver,
        );
        found[name] = clashBetween(units[0], units[1], survey);
      }
      expect(found).toEqual(Object.fromEntries(Object.entries(CASES).map(([name, [over]]) => [name, over])));
    },
  );

test.each([
  ['template <class T, class A = alloc<T>> class list : protected base<T, A> { };', ['list']],
  ['template <int N> class bits : base<(N == 0 ? 0 : 1)> { };', ['bits']],
  ['template <class T> requires ::a::b<T> && (sizeof(T) > 1) || c<T> struct both { };', ['both']],
  ['template <class T, class U> using pair = other<T, U>;', ['pair']],
  ['struct point origin = { 0 };', ['origin']],
  ['enum class byte : unsigned char;', ['byte']],
  ['enum __attribute__((packed)) mode { ON, OFF };', ['mode', 'ON', 'OFF']],
  ['typedef _Atomic(int) counter;', ['counter']],
  ['static __attribute((noreturn)) void crash(void) { }', ['crash']],
  ['extern "C++" __attribute__((noreturn)) inline void stop() { int local; }', ['stop']],
  ['namespace n { inline namespace v1 { } namespace v1 { int again; } }', ['n::again']],
  ['const char *toString(int), *valueOf(int);', ['toString', 'valueOf']],
])('%s declares %j', (text, names) => {
  const [{ declarations }] = readOutlines(text, 'a.cc', (path) => path);
  expect(declarations.map(({ scope, name }) => scope + name)).toEqual(names);
});

testWith(['g++'], "a clash is found in the project's headers outside its folder", async () => {
  const common = makeProject({
    'a.h': 'namespace { int pick(int) { return 1; } }\n',
    'b.h': 'static int pick(double) { return 2; }\ninline int b() { return pick(1); }\n',
  });
  const { survey, units } = await surveyed(
    { 'a.cc': `#include "${common}/a.h"\n`, 'b.cc': `#include "${common}/b.h"\n` },
    'g++',
  );
  expect(clashBetween(units[0], units[1], survey)).toBe('pick');
});

testWith(['gcc'], 'a header without a guard is not read again inside a guarded one', async () => {
  const { survey, units } = await surveyed(
    {
      'a.c': '#include "s.h"\n#define count 1\n',
      'b.c': '#include "s.h"\n',
      'c.c': '#include "s.h"\n#include "list.h"\n',
      'd.c': '#define WIDE long\n#include "s.h"\n',
      's.h': `${GUARDED}#include "list.h"\n#endif\n`,
      'list.h': 'int sum(int count);\n#ifdef WIDE\nWIDE width(void);\n#endif\n',
    },
    'gcc',
  );
  expect(units.slice(1).map((next) => clashBetween(units[0], next, survey))).toEqual([
    null,
    'the macro count',
    'how list.h is configured',
  ]);
  expect(clashBetween(units[2], units[1], survey)).toBeNull();
});

testWith(
  ['gcc'],
  'what would be defined twice is a clash, and what is only declared twice is none',
  async () => {
    const { survey, units } = await surveyed(
      {
        'size.c': '#include "size.h"\n',
        'size2.c': '#include "size.h"\n',
        'state.c': '#include "all.h"\nstruct state { int a; };\n',
        'state2.c': '#include "all.h"\nstruct state { long b; };\n',
        'user.c': '#include "all.h"\n',
        'size.h': 'enum { SIZE = 8 };\n',
        'all.h': 'struct state;\nint work(struct state *);\n',
      },
      'gcc',
    );
    const over = (a, b) => clashBetween(units[a], units[b], survey);
    expect([over(0, 1), over(2, 3), over(2, 4)]).toEqual(['SIZE', 'state', null]);
  },
);

const HEADER_VARIABLES = [
  ['static int count;', 'count++', true],
  ['static int count; static inline int next(void) { return count++; }', 'next()', true],
  ['static int count; static inline int next(void) { return count++; }', '0', false],
  ['static int count;\n#define NEXT (count++)', 'NEXT', true],
  ['static inline int next(void) { static int n = 0; return n++; }', 'next()', true],
  [
    'static inline int next(void) { static int n; return n++; }\nstatic inline int last(void) { return next(); }',
    'last()',
    true,
  ],
  ['static inline int next(void) { static const int n[] = { 0 }; return n[0]; }', 'next()', false],
  ['static const char *last = "0";', "*last++ - '0'", true],
  ['static const char *const names[] = { "0" };', "*names[0] - '0'", false],
  ['static const double bound = 0.77;', '(int)bound', false],
  ['static struct { int n; } state;', 'state.n++', true],
  ['#include <stdlib.h>\nstatic int rem;', 'div(4, 2).rem', false],
  ['static int n, *const at = &n;', '(*at)++', true],
  [
    'namespace { int count; }\nstruct Id { Id(); int n; };\n__attribute__((always_inline)) inline Id::Id() : n(count++) { }',
    'Id().n',
    true,
  ],
  ['static __attribute__((unused)) int count, (*hook)(void);', '0', false],
  ['namespace { int count{0}; }', 'count++', true],
  ['namespace { enum { NONE }; struct Box { int n; }; }', 'Box{NONE}.n', false],
];

testWith(['gcc', 'g++'], "files that would share a header's variable go into different batches", async () => {
  for (const [header, use, isShared] of HEADER_VARIABLES) {
    const [driver, suffix] = header.startsWith('namespace') ? ['g++', 'cc'] : ['gcc', 'c'];
    const { survey, root } = await surveyed(
      {
        [`a.${suffix}`]: `#include "s.h"\nint a(void) { return ${use}; }\n`,
        [`b.${suffix}`]: `#include "s.h"\nint a(void);\nint main(void) { a(); return ${use}; }\n`,
        's.h': `${GUARDED}${header}\n#endif\n`,
      },
      driver,
    );
    const compiles = [...survey.units.keys()].map((one, unit) =>
      Object.assign(one, { unit, file: `${unit}.c`, cpuUs: 1, peakBytes: 1 }),
    );
    const batches = batchesIn(
      await batchesFor(compiles, { ...SPLITTING, survey, compiles, jobs: 1 }, new Map()),
    );
    const statusOf = (sources) =>
      spawnSync('sh', ['-c', `${driver} ${sources} && ./a.out`], { cwd: root }).status;
    const differs = statusOf(`-include a.${suffix} b.${suffix}`) !== statusOf(`a.${suffix} b.${suffix}`);
    expect([header, use, batches.length > 1, differs]).toEqual([header, use, isShared, isShared]);
  }
});

testWith(['gcc'], "C's tentative definitions clash, and a feature macro is a configuration", async () => {
  const { survey, units } = await surveyed(
    {
      'a.c': '#define _GNU_SOURCE\n#include <string.h>\nstatic struct { int n; } *p, total;',
      'b.c': 'static int total;',
    },
    'gcc',
  );
  expect(clashBetween(units[0], units[1], survey)).toBe('total');
  expect(units.map((unit) => configurationOf(unit, survey))).toEqual([['_GNU_SOURCE'], []]);
});

testWith(['gcc'], "a file may not change how another's system headers read", async () => {
  const gnu = '#define _GNU_SOURCE\n';
  const { survey, units } = await surveyed(
    {
      'early.c': `${gnu}#include <string.h>\n`,
      'twice.c': `${gnu}#include "gnu.h"\n#include <stdio.h>\n#include <string.h>\n`,
      'late.c': `#include <stdio.h>\n${gnu}#include <string.h>\n`,
      'quiet.c': '#define NDEBUG\n',
      'checked.c': '#include <assert.h>\n',
      'gnu.h': gnu,
    },
    'gcc',
  );
  const [early, twice, late, quiet, checked] = units;
  expect(clashBetween(early, twice, survey)).toBeNull();
  expect(clashBetween(early, late, survey)).toBe('_GNU_SOURCE in system headers');
  expect(clashBetween(quiet, checked, survey)).toBe('NDEBUG in system headers');
  expect(clashBetween(checked, quiet, survey)).toBeNull();
});

testWith(['gcc'], 'files with one config.h agree, however many system headers each includes', async () => {
  const { survey, units } = await surveyed(
    {
      'few.c': '#include "config.h"\n#include <stdio.h>\n',
      'many.c': '#include "config.h"\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n',
      'late.c': '#include <stdio.h>\n#include "config.h"\n',
      'config.h': '#define __STDC_WANT_LIB_EXT2__ 1\n',
    },
    'gcc',
  );
  const [few, many, late] = units;
  expect([clashBetween(few, many, survey), clashBetween(many, few, survey)]).toEqual([null, null]);
  expect(configuresAlike(few, many, survey)).toBe(true);
  expect(clashBetween(late, few, survey)).toBe('__STDC_WANT_LIB_EXT2__ in system headers');
});

/** The precompiled headers for ten sources. */
async function precompiledFor(sourceAt, headers = {}) {
  const sources = Array.from({ length: 10 }, (_, at) => [`${at}.c`, sourceAt(at)]);
  const { survey, root, sandbox } = await surveyed({ ...Object.fromEntries(sources), ...headers }, 'gcc');
  const compiles = [...survey.units.keys()].map((one) => Object.assign(one, { target: 'app', cpuUs: 1 }));
  const builder = { knows: () => true, canLeaveOut: true };
  const [{ changes }] = await pch.propose({
    compiles,
    survey,
    sandbox,
    root,
    builder,
    reader: { manifest: { tables: {} } },
  });
  return changes.pch;
}

testWith(['gcc'], 'a system header that most files clash with is not precompiled', async () => {
  const changes = await precompiledFor(
    (at) =>
      `#include <stdio.h>\n#include <stdlib.h>\n${at < 3 ? '#include <unistd.h>' : 'static int link;'}\n`,
  );
  expect(changes).toMatchObject([{ headers: ['<stdio.h>', '<stdlib.h>'], leftOut: [] }]);
});

testWith(['gcc'], 'a config.h without a guard is precompiled, however often each file reads it', async () => {
  const changes = await precompiledFor(
    (at) => `#include "config.h"\n#include <stdio.h>\n${at < 4 ? '#include "util.h"' : ''}\n`,
    {
      'config.h': '#define _GNU_SOURCE 1\n',
      'util.h': '#pragma once\n#include "config.h"\nint util(void);\n',
    },
  );
  expect(changes).toMatchObject([{ headers: ['config.h', '<stdio.h>'], leftOut: [] }]);
});

testWith(
  ['cmake', 'make', 'gcc'],
  'CMake gets groups where many files clash, the same in targets that share sources',
  async () => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    const sources = Object.fromEntries(
      names.map((name, at) => [`${name}.c`, `static int own${at >> 1};\nint ${name};\n`]),
    );
    const { survey, root } = await surveyed(sources, 'gcc');
    const targets = { one: names, twin: names, other: names.slice(1) };
    const libraries = Object.entries(targets).map(
      ([target, own]) => `add_library(${target} ${own.join('.c ')}.c)\n`,
    );
    writeFileSync(
      join(root, 'CMakeLists.txt'),
      `cmake_minimum_required(VERSION 3.18)\nproject(p C)\n${libraries.join('')}`,
    );
    const build = () => execFileSync('sh', ['-c', 'cmake -B build && make -sC build'], { cwd: root });
    mkdirSync(join(root, 'build'));
    writeFileSync(join(root, 'build/CMakeCache.txt'), '');
    const compiles = Object.entries(targets).flatMap(([target, own]) =>
      own.map((name) => {
        const [like, unit] = [...survey.units][names.indexOf(name)];
        const command = { ...like.command, output: join(root, 'build/CMakeFiles', name) };
        const compile = { ...like, command, file: `${name}.c`, target, cpuUs: 1, peakBytes: 1 };
        survey.units.set(compile, unit);
        return compile;
      }),
    );
    const builder = cmakeLanguage(compiles);
    const [{ changes }] = await withSession(await storeSession([unitRow(0)]), (reader) => {
      reader.manifest.host = { memoryBytes: 1000 };
      return unity.propose({ compiles, survey, builder, reader, jobs: 1, sandbox: { checkpoint() {} } });
    });
    await writeFiles(root, editedFiles(root, builder.propose(combine([changes])).edits), 'after');
    build();
    const batchesOf = (target) => {
      const folder = join(root, `build/CMakeFiles/${target}.dir/Unity`);
      return readdirSync(folder)
        .filter((name) => name.endsWith('.c'))
        .map((name) =>
          readFileSync(join(folder, name), 'utf8')
            .match(/\w(?=\.c")/g)
            .join(''),
        );
    };
    expect([batchesOf('one'), batchesOf('twin')]).toEqual([
      ['ace', 'bdf'],
      ['ace', 'bdf'],
    ]);
    expect(batchesOf('other').sort()).toEqual(['bdf', 'ce']);
  },
);

testWith(['gcc'], 'packed batches hold each file once, and no two that clash', async () => {
  const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
  const statics = fc.sample(fc.subarray(NAMES, { maxLength: 2 }), 24);
  const { survey } = await surveyed(
    Object.fromEntries(
      statics.map((own, at) => [`${at}.c`, own.map((name) => `static int ${name};\n`).join('')]),
    ),
    'gcc',
  );
  const all = [...survey.units.keys()].map((one, unit) =>
    Object.assign(one, { unit, file: `${unit % 20}.c`, cpuUs: 1, peakBytes: 1 }),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.shuffledSubarray(all, { minLength: 2 }),
      fc.integer({ min: 1, max: 8 }),
      async (compiles, jobs) => {
        const batches = batchesIn(
          await batchesFor(compiles, { ...SPLITTING, survey, compiles, jobs }, new Map()),
        );
        expect(
          batches
            .flat()
            .map(({ unit }) => unit)
            .sort(),
        ).toEqual(compiles.map(({ unit }) => unit).sort());
        for (const names of batches.map((members) => members.flatMap(({ unit }) => statics[unit])))
          expect(names).toEqual([...new Set(names)]);
      },
    ),
  );
});

test("a patch keeps a file's line ends, bytes and style, and git applies it", () => {
  const root = makeProject({});
  const before = Buffer.from('# caf\xe9\r\nPROJECT(p)\r\nIF(A)\r\n    SET(B 1)\r\nENDIF()', 'latin1');
  writeFileSync(join(root, 'CMakeLists.txt'), before);
  const compile = {
    target: 'lib',
    file: 'my dir/$x.cc',
    command: { source: '/s/x.cc', output: '/CMakeFiles/lib.dir/x.o' },
  };
  const unity = [{ target: 'lib', batchSize: 8, members: [], leftOut: [{ compile, why: 'clashes' }] }];
  const { edits } = cmakeLanguage([compile]).propose(
    combine([{ unity, edits: [{ file: 'new dir/a.h', apply: () => 'int a;\n' }] }]),
  );
  execFileSync('git', ['apply', '--whitespace=nowarn'], {
    cwd: root,
    input: patchOf(editedFiles(root, edits)),
  });
  const after = readFileSync(join(root, 'CMakeLists.txt'), 'latin1');
  expect(after.startsWith(before.toString('latin1'))).toBe(true);
  expect(after).toContain(
    '\r\n    SET_TARGET_PROPERTIES(lib PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)\r\n',
  );
  expect(readFileSync(join(root, 'new dir/a.h'), 'utf8')).toBe('int a;\n');
});

test('a source that must not have a precompiled header is in no batch of any target', () => {
  const [inOne, inTwin, other] = [{ file: 'a.c' }, { file: 'a.c' }, { file: 'b.c' }];
  const {
    unity: [{ members }],
  } = combine([
    { unity: [{ members: [inTwin, other], leftOut: [] }] },
    { pch: [{ leftOut: [{ compile: inOne, why: 'clashes' }] }] },
  ]);
  expect(members).toEqual([other]);
});
