import { execSync } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { outputsIn, recordBuild, simulate } from '../../../support/builds';
import { describeSession, passlight, record } from '../../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../../support/folders';
import { CLANG, testWith } from '../../../support/tools';

const MODULE = {
  'part.cppm': 'export module shapes:part;\nexport int twice(int n) { return 2 * n; }\n',
  'shapes.cppm':
    'module;\n#include "sides.h"\nexport module shapes;\nexport import :part;\nexport int area(int n) { return SIDES * twice(n); }\n',
  'sides.h': '#define SIDES 4\n',
  'user.cc': 'import shapes;\nint nine() { return area(3); }\n',
};

const counted = async ({ rows }) =>
  (
    await rows(
      "SELECT DISTINCT file FROM stats JOIN units USING (unit) WHERE name = 'code.instructions' ORDER BY file",
    )
  ).map(({ file }) => file);

testWith(['clang-19'], "an interface's timers hold its parse as well as its code", async () => {
  const root = makeProject({
    'text.cppm':
      'module;\n#include <string>\nexport module text;\nexport int size(char *s) { return std::string(s).size(); }\n',
  });
  const { rows, stderr } = await recordBuild(root, `${CLANG} -std=c++20 -O1 -fmodule-output -c text.cppm`);
  const [{ headers, passes, outside }] = await rows(`
    SELECT count(*) FILTER (category = 'include' AND detail LIKE '%/string') AS headers, count(*) FILTER (name = 'Optimizer') AS passes,
      count(*) FILTER (spans.start_us + dur_us > units.start_us + wall_us) AS outside
    FROM spans JOIN units USING (unit)`);
  expect({ headers, passes, outside }).toEqual({ headers: 1, passes: 1, outside: 0 });
  expect(stderr).not.toContain('unwind');
  expect(readdirSync(root).sort()).toEqual(['text.cppm', 'text.o', 'text.pcm']);
});

testWith(
  ['clang-19'],
  'the code of an interface that was precompiled first is a compile of its own',
  async () => {
    const root = makeProject({ 'a.cppm': 'export module a;\nexport int a() { return 1; }\n' });
    const build = `${CLANG} -std=c++20 --precompile a.cppm && ${CLANG} -Werror -c a.pcm`;
    const recorded = await recordBuild(root, build);
    expect([await counted(recorded), recorded.stderr.includes('Note:')]).toEqual([['a.pcm'], false]);
    expect(await recorded.rows('SELECT file FROM edges')).toEqual([{ file: 'a.pcm' }]);
  },
);

testWith(
  ['clang-19'],
  "a build's own trace of an interface, which lacks the parse, gives no timers",
  async () => {
    const root = makeProject({
      'a.cppm': 'export module a;\nexport int a() { return 1; }\n',
      'b.cc': 'int b() { return 1; }',
    });
    const compile = `${CLANG} -std=c++20 -ftime-trace -ftime-trace-granularity=0 -c`;
    const { rows, notes } = await recordBuild(root, `${compile} -fmodule-output a.cppm && ${compile} b.cc`, [
      '--collect=time',
    ]);
    expect(await rows('SELECT DISTINCT file FROM pass_totals JOIN units USING (unit)')).toEqual([
      { file: 'b.cc' },
    ]);
    expect(notes()).toMatch(/several processes.*a\.cppm/);
  },
);

testWith(
  ['g++'],
  "gcc's modules have counters, and their interfaces stay as the build left them",
  async () => {
    const root = makeProject(MODULE);
    const compiles = ['part.cppm', 'shapes.cppm', 'user.cc'].map(
      (file) => `g++ -std=c++20 -fmodules-ts -xc++ -c ${file}`,
    );
    const recorded = await recordBuild(root, compiles.join(' && '), ['--collect=time']);
    const before = fingerprint(root);
    expect((await passlight(['deepen', recorded.session])).status).toBe(0);
    expect(await counted(describeSession(recorded.session))).toEqual(['part.cppm', 'shapes.cppm', 'user.cc']);
    expect(fingerprint(root)).toEqual(before);
  },
);

testWith(
  ['g++'],
  "a folder's gcc modules keep their order, and an importer has none of their headers",
  async () => {
    const many = (each) => Array.from({ length: 500 }, (_, n) => each(n)).join('\n');
    const files = {
      'many.h': `struct M { M(const M &); };\n${many((n) => `struct S${n} { M a, b, c, d; };`)}`,
      'part.cppm': `module;\n#include "many.h"\nexport module shapes:part;\n${many((n) => `export using T${n} = S${n};`)}`,
      'shapes.cppm': 'export module shapes;\nexport import :part;\n',
      // gcc writes each copy constructor at the place of its class.
      'user.cc': `import shapes;\n${many((n) => `inline T${n} copy(T${n} &t) { return t; }`)}`,
      map: 'shapes s.gcm\nshapes:part p.gcm\n',
    };
    const sources = ['part.cppm', 'shapes.cppm', 'user.cc'];
    for (const hasMap of [false, true]) {
      const commandOf = (file) =>
        `g++ -std=c++20 -fmodules-ts ${hasMap ? '-fmodule-mapper=map' : ''} -xc++ -c ${file}`;
      const root = makeProject((directory) => ({
        ...files,
        'compile_commands.json': sources
          .toReversed()
          .map((file) => ({ directory, file, command: commandOf(file) })),
      }));
      execSync(sources.map(commandOf).join(' && '), { cwd: root });
      const { session, rows, page } = await record(root, ['--collect=time']);
      expect(await rows('FROM edges')).toHaveLength(2);
      expect((await simulate(session)).critical_path.map(({ file }) => file)).toEqual(sources);
      expect(
        await rows("SELECT DISTINCT file FROM spans JOIN units USING (unit) WHERE detail LIKE '%many.h'"),
      ).toEqual([{ file: 'part.cppm' }]);
      expect((await page({ table: 'headers' })).rows.filter(({ header }) => header.endsWith('.gcm'))).toEqual(
        [],
      );
    }
  },
);

/** The shape that CMake gives a target whose files are scanned for modules. */
const SCANNED = `rule scan
  command = gcc -xc -M -MT $out -MF $out.d $in && echo scanned > $out
  depfile = $out.d
rule CXX_DYNDEP__app
  command = cmp -s order.in all.dd || cp order.in all.dd; test -f all.map || echo > all.map
  restat = 1
rule cc
  command = gcc @all.map -xc -c $in -o $out && echo > $out.gcm
rule C_EXECUTABLE_LINKER__app
  command = gcc -shared $in -o $out
build a.ddi: scan a.c
build b.ddi: scan b.c
build all.dd | all.map: CXX_DYNDEP__app a.ddi b.ddi
build a.o: cc a.c | all.map || all.dd
  dyndep = all.dd
build b.o: cc b.c | all.map || all.dd
  dyndep = all.dd
build app: C_EXECUTABLE_LINKER__app a.o b.o
`;

testWith(
  ['ninja', 'gcc'],
  'a change reaches what imports a module, and not all that was scanned with it',
  async () => {
    const root = makeProject({
      'build.ninja': SCANNED,
      'order.in': 'ninja_dyndep_version = 1\nbuild a.o | a.o.gcm: dyndep\nbuild b.o: dyndep | a.o.gcm\n',
      'a.c': 'int a;\n',
      'b.c': '#include "b.h"\nint b;\n',
      'b.h': '\n',
    });
    const recorded = await recordBuild(root, ['ninja'], ['--collect=time']);
    const imported = join(newFolder(), 'imported');
    await passlight(['import', root, '-o', imported]);
    const objects = async (session, file) =>
      outputsIn(await simulate(session, `--touch=${file}`)).filter((output) => /\.(o|ddi)$|app/.test(output));
    for (const session of [recorded.session, imported]) {
      expect(await objects(session, 'b.c')).toEqual(['app', 'b.ddi', 'b.o']);
      expect(await objects(session, 'a.c')).toEqual(['a.ddi', 'a.o', 'app', 'b.o']);
    }
    expect(await objects(recorded.session, 'b.h')).toContain('b.ddi');
    expect(await describeSession(imported).rows("SELECT output FROM units WHERE kind = 'link'")).toEqual([
      { output: 'app' },
    ]);

    const later = new Date(Date.now() + 50);
    utimesSync(join(root, 'b.c'), later, later);
    const rebuilt = await recordBuild(root, ['ninja'], ['--collect=time']);
    expect(await rebuilt.rows("SELECT file FROM units WHERE kind = 'compile'")).toEqual([{ file: 'b.c' }]);
    expect(await simulate(rebuilt.session)).toMatchObject({
      is_lower_bound: true,
      note: expect.stringContaining('1 object'),
    });
    expect(await simulate(rebuilt.session, '--touch=b.c')).toMatchObject({ is_lower_bound: false });
    expect(await simulate(rebuilt.session, '--touch=a.c')).toMatchObject({
      is_lower_bound: true,
      note: expect.stringContaining('leaves out a.ddi and 1 other target'),
    });
  },
);

testWith(
  ['clang-19'],
  'a compile with an assembler or a device of its own has the timers of each process',
  async () => {
    const root = makeProject({
      'a.c': 'int twice(int n) { return 2 * n; }\n',
      'b.c': 'int half(int n) { return n / 2; }\n',
    });
    const target = `-fopenmp -fopenmp-targets=$(${CLANG} -dumpmachine) -nogpulib`;
    const build = `${CLANG} -fno-integrated-as -c a.c && ${CLANG} ${target} -c b.c`;
    const { rows } = await recordBuild(root, build);
    expect(await rows("SELECT DISTINCT outcome FROM steps WHERE step = 'trace'")).toEqual([
      { outcome: 'ok' },
    ]);
    expect(
      await rows(
        "SELECT file, count(*) AS processes FROM spans JOIN units USING (unit) WHERE name = 'ExecuteCompiler' GROUP BY file ORDER BY file",
      ),
    ).toEqual([
      { file: 'a.c', processes: 1 },
      { file: 'b.c', processes: 3 },
    ]);
  },
);
