import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readNinjaManifest } from '../../../../src/main/formats/ninja-manifest';
import { FileFlow } from '../../../../src/main/record/build/file-flow';
import { Probes } from '../../../../src/main/record/build/probes';
import { sessionDocument } from '../../../../src/main/report/documents/session-document';
import { formatDuration } from '../../../../src/shared/quantities';
import { outputsIn, recordAndCompare, recordBuild, simulate, TWICE } from '../../../support/builds';
import { describeSession, passlight, record, withKeptSession } from '../../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../../support/folders';
import { CLANG, once, testWith } from '../../../support/tools';

const TIME = ['--collect=time'];
const SOURCES = {
  'a.c': '#include "gen.h"\nint a(void) { return N; }\n',
  'b.c': '#include "b.h"\nint b(void) { return B; }\n',
  'b.h': '#define B 2\n',
  'main.c': 'int a(void), b(void);\nint main(void) { return a() + b(); }\n',
  'gen.in': '#define N 1\n',
};
const MAKEFILE = `tool: main.o lib.a\n\tgcc -o $@ $^
lib.a: a.o b.o\n\t# A comment is no step.\n\t: && rm -f $@ && ar rcD $@ $^
a.o: gen.h\nb.o: b.h
gen.h: gen.in\n\tsleep 1; cat $< > $@.new && mv $@.new $@\n`;

const edgesOf = async ({ rows }) =>
  (
    await rows(
      'SELECT own.output, needed.output AS needs FROM edges JOIN units own USING (unit) JOIN units needed ON needed.unit = needs',
    )
  )
    .map(({ output, needs }) => `${output} < ${needs}`)
    .sort();

function touch(file) {
  const later = new Date(Date.now() + 50);
  utimesSync(file, later, later);
}

const made = once(async () => {
  const root = makeProject({ ...SOURCES, Makefile: MAKEFILE });
  return { root, ...(await recordAndCompare(root, 'make -s', TIME)) };
});

testWith(['make', 'gcc'], "each of a recipe's commands is a unit, with edges through the files", async () => {
  const recorded = await made();
  expect(
    await recorded.rows(
      "SELECT output, wall_us >= 1e6 AS slow FROM units WHERE kind = 'other' AND output = 'gen.h'",
    ),
  ).toEqual([{ output: 'gen.h', slow: true }]);
  expect(await edgesOf(recorded)).toEqual([
    'a.o < gen.h',
    'lib.a < a.o',
    'lib.a < b.o',
    'tool < lib.a',
    'tool < main.o',
  ]);
  expect(recorded.stderr).toContain('3 of 3 compiled, 1 linked, 2 other steps');
  expect((await recorded.page({ table: 'files' })).rows.map(({ file }) => file)).toContain('lib.a (ar)');
});

testWith(['make', 'gcc'], 'simulate gives the critical path, and what make would run again', async () => {
  const { root, session, rows, page } = await made();
  const [{ us, peak }] = await rows('SELECT sum(wall_us) AS us, max(peak_rss_bytes) AS peak FROM units');
  // Only on a slow machine does the time around these few steps count.
  const [{ between, margins }] = await rows(
    'SELECT sum(us - outside_us + every_build_us) AS "between", (SELECT coalesce(sum(us), 0) FROM stored.margins) AS margins FROM stored.overheads',
  );
  const serial = await simulate(session, '-j1');
  expect(serial).toMatchObject({
    wall_us: margins + us + (between < 250_000 ? 0 : between),
    peak_rss_bytes: peak,
  });
  const wide = await simulate(session, '--jobs=8');
  expect(wide.critical_path.map(({ output }) => output)).toEqual(['gen.h', 'a.o', 'lib.a', 'tool']);
  expect(wide.wall_us).toBe(wide.critical_path.at(-1).start_us + wide.critical_path.at(-1).wall_us);
  expect((await simulate(session, '--memory', String(peak))).peak_rss_bytes).toBe(peak);
  expect((await passlight(['simulate', session, '--memory=1K'])).status).toBe(1);

  const rebuilt = await simulate(session, '--touch', 'b.h', '-j1');
  touch(join(root, 'b.h'));
  const planned = execFileSync('make', ['-n'], { cwd: root, encoding: 'utf8' }).match(/(?<=-o |rcD )\S+/g);
  expect(outputsIn(rebuilt)).toEqual(planned.sort());
  expect((await page({ table: 'headers', filter: 'b.h' })).rows[0].rebuild_us).toBe(
    rebuilt.units.reduce((sum, { wall_us }) => sum + wall_us, 0),
  );
  expect(outputsIn(await simulate(session, '--touch', join(root, 'gen.in')))).toEqual([
    'a.o',
    'gen.h',
    'lib.a',
    'tool',
  ]);
  expect(await passlight(['simulate', session, '--touch', 'none.h'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no step that reads none.h'),
  });
});

testWith(
  ['make', 'gcc'],
  'a report that cuts the critical path keeps its longest steps, in order',
  async () => {
    const { session, page } = await made();
    const { blocks } = await withKeptSession(session, (reader) =>
      sessionDocument(reader, { rows: 3, totals: 0, hasPictures: false }),
    );
    const { rows } = await page({ table: 'critical' });
    const shortest = rows.toSorted((a, b) => a.wall_us - b.wall_us)[0];
    expect(blocks.find(({ title }) => title === 'Critical path: its longest steps').rows).toEqual(
      rows.filter((row) => row !== shortest),
    );
  },
);

testWith(
  ['make', 'gcc'],
  'a script that runs a build tool is a unit for its own work, in its order',
  async () => {
    const root = makeProject({
      configure:
        'make -s -f probe.mk; sleep 1; gcc -c conftest.c; cp a.c cgo-gcc-input-42.c; gcc -c cgo-gcc-input-42.c; for d in cgAb12Cd tmp-introspect_5c; do mkdir $d; cp a.c $d/dummy.c; gcc -c $d/dummy.c -o $d/dummy.o; done',
      'probe.mk': 'probed:\n\ttouch $@\n',
      'conftest.c': TWICE,
      'a.c': TWICE,
      'CMakeFiles/_CMakeLTOTest-C/bin/main.c.o': 'GCC: (',
    });
    const { session, rows, notes } = await recordBuild(root, 'sh configure && make -s a.o', TIME);
    expect(await rows("SELECT file FROM units WHERE kind = 'compile'")).toEqual([{ file: 'a.c' }]);
    expect(notes()).not.toContain('objects');
    const { critical_path: path } = await simulate(session, '--jobs=8');
    const last = path.slice(path.findIndex(({ output }) => output === 'probed') + 1);
    expect(last.slice(0, 1)).toMatchObject([{ file: expect.stringMatching(/^configure/) }]);
    expect(last[0].wall_us).toBeGreaterThanOrEqual(1e6);
    expect(last.at(-1).output).toBe('a.o');
    expect((await passlight(['report', session])).stdout).toMatch(/The build waits [\d.]+ s for configure/);
  },
);

testWith(
  ['make', 'gcc'],
  'a file that a command of its own moves into place still comes from its generator',
  async () => {
    const root = makeProject({
      ...SOURCES,
      Makefile: 'a.o: gen.h\ngen.h: gen.in\n\tcat $< > new\n\tmv new $@\n',
    });
    const recorded = await recordBuild(root, ['make', '-s'], TIME);
    expect(await edgesOf(recorded)).toEqual(['a.o < gen.h', 'gen.h < new']);
    expect(outputsIn(await simulate(recorded.session, '--touch=gen.in'))).toEqual(['a.o', 'gen.h', 'new']);
  },
);

for (const compiler of ['gcc', CLANG])
  testWith(
    ['make', compiler],
    `the compiles and link of one ${compiler} command run in turn, and again together`,
    async () => {
      const root = makeProject({
        ...SOURCES,
        Makefile: `used: tool\n\tcp tool used\ntool: main.c b.c a.c b.h gen.h\n\t${compiler} main.c b.c a.c -o tool\ngen.h: gen.in\n\tcp $< $@\n`,
      });
      const { session, page } = await recordBuild(root, ['make', '-s'], [...TIME, '--granularity=0']);
      const namesIn = (steps) => steps.map(({ file }) => file);
      const inTurn = ['main.c', 'b.c', 'a.c', 'tool', 'used'];
      expect(namesIn((await simulate(session, '--jobs=8')).critical_path)).toEqual(['gen.h', ...inTurn]);
      const { units } = await simulate(session, '--touch=b.h');
      expect(namesIn(units)).toEqual(inTurn);
      const [header] = (await page({ table: 'headers', filter: 'b.h' })).rows;
      expect(header.rebuild_us).toBe(units.reduce((sum, { wall_us }) => sum + wall_us, 0));
    },
  );

testWith(['make', 'gcc'], "Autoconf's configure is one step, and the summary sets it apart", async () => {
  const root = makeProject({
    configure: "as_nl='\n'\nexport as_nl\nsleep 0.3; make -s -f conftest.make; sleep 0.3; echo > config.h",
    'conftest.make': 'all:\n\techo make\n',
    'a.c': TWICE,
  });
  const { rows, stderr } = await recordBuild(root, 'sh configure && make -s a.o', TIME);
  const others = await rows("SELECT file, wall_us FROM units WHERE kind = 'other'");
  expect(others).toMatchObject([{ file: 'configure' }]);
  expect(others[0].wall_us).toBeGreaterThanOrEqual(600_000);
  expect(stderr).toContain(`  Other steps  ${formatDuration(others[0].wall_us)}`);
});

testWith(
  ['make', 'gcc'],
  "a Makefile's own probes are other steps, and a generated source is a compile",
  async () => {
    const probe = (name, flags) =>
      `${name} := $(shell echo 'int main(void) { return 0; }' > ${name}.c; gcc ${name}.c -o ${name} ${flags} 2>/dev/null; rm -f ${name}.c ${name})\n`;
    const root = makeProject({
      Makefile: `${probe('has_m', '-lm')}${probe('has_none', '-lnone')}${probe('has_flag', '-include none.h')}
made.o:\n\techo '${TWICE.trim()}' > made.c && gcc -c made.c && rm made.c\n`,
    });
    const { session, rows, stderr } = await recordBuild(root, ['make', '-s'], TIME);
    expect(await rows("SELECT file, status FROM units WHERE kind <> 'other' OR status <> 'ok'")).toEqual([
      { file: 'made.c', status: 'ok' },
    ]);
    expect(await rows("SELECT file FROM units WHERE file LIKE 'has%.c' GROUP BY file")).toHaveLength(3);
    expect(stderr).toContain('1 of 1 compiled');
    expect((await passlight(['compare', session, session])).stdout).not.toContain('not the whole build');
  },
);

test('a probe is still one if it had to wait for Passlight', async () => {
  const [probes, directory] = [new Probes(), newFolder()];
  const command = { directory, source: join(directory, 'has.c'), output: join(directory, 'has.o') };
  await setTimeout(20);
  writeFileSync(command.source, '');
  const calledUs = Date.now() * 1000;
  const isProbe = probes.suspect({ kind: 'compile', command }, calledUs, { startEpochUs: calledUs + 5e6 });
  rmSync(command.source);
  expect(isProbe()).toBe(true);
});

testWith(['python3', 'gcc'], "what the build's own command does before its steps is one too", async () => {
  const root = makeProject({
    'build.py':
      'import subprocess, time\ntime.sleep(1.1)\nfor name in "ab": subprocess.run(["gcc", "-c", name + ".c"])\n',
    'a.c': TWICE,
    'b.c': TWICE,
  });
  const { session, rows } = await recordBuild(root, ['python3', 'build.py'], TIME);
  expect(
    await rows('SELECT kind, command, wall_us > 1e6 AS slow FROM units ORDER BY start_us LIMIT 1'),
  ).toEqual([{ kind: 'other', command: 'python3 build.py', slow: true }]);
  const { critical_path: path } = await simulate(session, '--jobs=8');
  expect(path.map(({ kind }) => kind)).toEqual(['other', 'compile', 'compile']);
});

testWith(
  ['make', 'gcc'],
  'a step is named after what it makes, and a link that fails is a probe only if it later succeeds',
  async () => {
    const root = makeProject({
      Makefile:
        'lib.a: a.o\n\tar rcs lib.a a.o; echo done > .lib.a.cmd\n\t-gcc a.o -o app\n\tgcc a.o -o lib.so || gcc -shared a.o -o lib.so\n',
      'a.c': TWICE,
    });
    const { rows, stderr } = await recordBuild(root, ['make', '-s'], TIME);
    expect(await rows("SELECT file FROM units WHERE kind = 'other' ORDER BY unit")).toEqual([
      { file: 'lib.a' },
      { file: 'lib.so' },
    ]);
    expect(stderr).toContain('1 of 1 compiled, 1 linked, 2 other steps, 1 failed');
  },
);

testWith(['make', 'gcc'], 'recursive makes keep their order, and an ignored failure is none', async () => {
  const part = 'x.o: x.c\n\t-false\n\tgcc -c x.c\n';
  const root = makeProject({
    Makefile: 'all:\n\tfor part in p q; do $(MAKE) -C $$part; done\n',
    'p/Makefile': part,
    'q/Makefile': part,
    'p/x.c': TWICE,
    'q/x.c': TWICE,
  });
  const recorded = await recordBuild(root, ['make', '-s'], TIME);
  const { critical_path: path } = await simulate(recorded.session, '--jobs=8');
  expect(path.map(({ output }) => output).filter(Boolean)).toEqual(['p/x.o', 'q/x.o']);
  expect(await recorded.rows('SELECT DISTINCT status FROM units')).toEqual([{ status: 'ok' }]);
  expect(outputsIn(await simulate(recorded.session, '--touch=p/x.c'))).toEqual(['p/x.o']);
});

testWith(
  ['gcc', 'make', 'python3'],
  'a compiler is seen behind a cleared environment, and under another name or linked statically',
  async () => {
    const root = makeProject({
      ...Object.fromEntries([...'abcd'].map((name) => [`${name}.c`, TWICE])),
      'stub.c':
        '#include <unistd.h>\nint main(int count, char **words) { words[0] = "/usr/bin/gcc"; return execv(words[0], words); }\n',
      'clean.py':
        "import subprocess\nsubprocess.run('gcc -c b.c', shell=True, env={'PATH': '/usr/bin'}, check=True)\n",
      Makefile:
        'all:\n\tenv -i PATH=/usr/bin gcc -c a.c\n\tpython3 clean.py\n\tbin/tool.br_real -c c.c\n\tbin/static-gcc -c d.c\n',
    });
    execFileSync(
      'sh',
      [
        '-c',
        'mkdir bin; ln -s /usr/lib lib; ln -s /usr/libexec libexec; cp "$(realpath /usr/bin/gcc)" bin/tool.br_real; gcc -static stub.c -o bin/static-gcc',
      ],
      { cwd: root },
    );
    const { rows } = await recordBuild(root, ['make', '-s'], TIME);
    const compiles = await rows(
      "SELECT file FROM units WHERE kind = 'compile' AND status = 'ok' ORDER BY file",
    );
    expect(compiles.map(({ file }) => file)).toEqual(['a.c', 'b.c', 'c.c', 'd.c']);
  },
);

testWith(['cargo'], "a build script's run is a step, and a library waits only for metadata", async () => {
  const manifest = (name, rest = '') =>
    `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;
  const root = makeProject({
    'top/Cargo.toml': manifest('top', '[dependencies]\nbase = { path = "../base" }\n'),
    'top/src/lib.rs': 'pub use base::one;',
    'base/notes.txt': '',
    'base/Cargo.toml': manifest('base'),
    'base/build.rs':
      'fn main() { std::process::Command::new(std::env::var("RUSTC").unwrap()).arg("-V").output().unwrap(); }',
    'base/src/lib.rs': 'pub fn one() -> u8 { 1 }',
  });
  const { page, rows, session } = await recordBuild(
    join(root, 'top'),
    ['cargo', 'build', '--offline', '-q', '-j1'],
    TIME,
  );
  // On a slow machine Cargo's own start is a step too.
  const path = (await page({ table: 'critical' })).rows.map(({ file }) => file);
  expect(path.filter((file) => !file.startsWith('cargo '))).toEqual([
    'base 0.1.0 (build script)',
    'base 0.1.0 (build script run)',
    'base 0.1.0',
    'top 0.1.0',
  ]);
  expect(await rows('SELECT count(after_us) AS early FROM stored.edges')).toEqual([{ early: 1 }]);
  // A package beside the project is still the user's own, and its script watches all its files.
  expect(await rows('SELECT DISTINCT scope FROM crates')).toEqual([{ scope: 'workspace' }]);
  expect((await simulate(session, '--touch=../base/notes.txt')).units).toHaveLength(3);
});

test("a link to an output is that unit's, though a later unit's temporary file had its inode", () => {
  const flow = new FileFlow(0);
  const file = { inode: '7', changedUs: 90_000, modifiedUs: 90_000 };
  flow.add({ unit: 0, startUs: 0, endUs: 100_000, read: [], written: [{ ...file, path: '/b/script-1' }] });
  flow.add({
    unit: 1,
    startUs: 10,
    endUs: 110_000,
    read: [],
    written: [{ path: '7', inode: '7', changedUs: 0 }],
  });
  flow.add({
    unit: 2,
    startUs: 120_000,
    endUs: 130_000,
    read: [{ ...file, path: '/b/script' }],
    written: [],
  });
  expect(flow.edges([])).toMatchObject([{ unit: 2, needs: 0 }]);
});

testWith(['gcc', 'make'], 'a generator whose calls cannot be watched is known by its command', async () => {
  const root = makeProject({
    'gen.c':
      '#include <stdio.h>\n#include <unistd.h>\nint main(int n, char **v) { usleep(50000); fputs("int a;", fopen(v[1], "w")); }',
    'a.c': '#include "a.h"',
    Makefile: 'a.o: a.c a.h\n\tgcc -c a.c\na.h:\n\t./gen a.h\n',
  });
  execFileSync('gcc', ['-fno-plt', 'gen.c', '-o', 'gen'], { cwd: root });
  const { rows } = await recordBuild(root, ['make', '-s'], TIME);
  expect(await rows('SELECT file FROM edges')).toEqual([{ file: 'a.h' }]);
});

const CMAKE = `cmake_minimum_required(VERSION 3.16)\nproject(p C)
add_custom_command(OUTPUT gen.h COMMAND \${CMAKE_COMMAND} -E copy \${CMAKE_SOURCE_DIR}/gen.in gen.h DEPENDS gen.in)
add_library(parts a.c b.c gen.h)\ntarget_include_directories(parts PRIVATE \${CMAKE_BINARY_DIR})
add_executable(tool main.c)\ntarget_link_libraries(tool parts)\n`;

testWith(
  ['cmake', 'ninja', 'gcc'],
  "a folder's generated header is made in scratch, and a Ninja import has the build's edges",
  async () => {
    const root = makeProject({ ...SOURCES, 'CMakeLists.txt': CMAKE });
    const before = fingerprint(root);
    expect((await record(root, [...TIME, '--compiler=gcc'])).stderr).toContain('3 of 3 compiled');
    expect(fingerprint(root)).toEqual(before);

    const [build, session] = [join(root, 'build'), join(newFolder(), 'session')];
    execFileSync('sh', ['-c', 'cmake -GNinja -B build && ninja -C build'], { cwd: root });
    expect((await passlight(['import', build, '-o', session])).status).toBe(0);
    expect(await edgesOf(describeSession(session))).toEqual(
      expect.arrayContaining(['CMakeFiles/parts.dir/a.c.o < gen.h', 'tool < libparts.a']),
    );
    touch(join(root, 'b.h'));
    const planned = execFileSync('ninja', ['-n'], { cwd: build, encoding: 'utf8' }).trim().split('\n');
    expect(outputsIn(await simulate(session, '--touch', join(root, 'b.h')))).toEqual(
      planned.map((line) => line.split(' ').at(-1)).sort(),
    );
  },
);

testWith(
  ['cmake', 'ninja', 'g++'],
  'a generator in C++ is linked though only gcc is at hand, and one that fails is named',
  async () => {
    const root = makeProject({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_executable(gen gen.cc)
add_custom_command(OUTPUT good.h COMMAND gen > good.h DEPENDS gen)
add_custom_command(OUTPUT bad.h COMMAND sh -c "echo no schema; false" VERBATIM)
add_library(parts good.cc bad.cc good.h bad.h)\ntarget_include_directories(parts PRIVATE \${CMAKE_BINARY_DIR})\n`,
      'gen.cc': 'int main() { operator delete(operator new(1)); }\n',
      'good.cc': '#include "good.h"\n',
      'bad.cc': '#include "bad.h"\n',
    });
    const link = join(newFolder(), 'gcc');
    symlinkSync('/usr/bin/gcc', link);
    const session = join(newFolder(), 'session');
    const { stderr } = await passlight(['record', root, '-o', session, ...TIME, '--compiler', link]);
    expect(stderr).toContain('2 of 3 compiled');
    expect(stderr).toContain('bad.h failed: no schema');
  },
);

testWith(['clang-19'], "a database's modules are compiled in order, into scratch", async () => {
  const root = makeProject((directory) => ({
    'user.cc': 'import shapes;\nint nine() { return area(3); }\n',
    'shapes.cppm': 'export module shapes;\nexport int area(int side) { return side * side; }\n',
    'compile_commands.json': [
      { directory, file: 'user.cc', command: `${CLANG} -std=c++20 -fprebuilt-module-path=. -c user.cc` },
      { directory, file: 'shapes.cppm', command: `${CLANG} -std=c++20 -fmodule-output -c shapes.cppm` },
    ],
  }));
  const before = fingerprint(root);
  const recorded = await record(root);
  expect(await edgesOf(recorded)).toEqual(['user.o < shapes.o']);
  expect(
    await recorded.rows("SELECT count(DISTINCT unit) AS units FROM stats WHERE name = 'code.instructions'"),
  ).toEqual([{ units: 2 }]);
  expect(fingerprint(root)).toEqual(before);
});

testWith(['meson', 'ninja', 'g++'], "Meson's precompiled header is found by the include path", async () => {
  const root = makeProject({
    'pre/common.hpp': 'inline int answer() { return 0; }\n',
    'tool.cpp': 'int main() { return answer(); }\n',
    'meson.build': "project('tool', 'cpp')\nexecutable('tool', 'tool.cpp', cpp_pch: 'pre/common.hpp')\n",
  });
  expect(await edgesOf(await record(root, [...TIME, '--compiler=gcc']))).toEqual([
    expect.stringMatching(/tool\.cpp\.o < .*\.gch$/),
  ]);
});

testWith(['gcc', 'g++'], "qmake's folder of precompiled headers gives each language its own", async () => {
  const root = makeProject((directory) => ({
    'p.h': 'int get(void);\n',
    'a.cc': 'int a() { return get(); }\n',
    'b.c': 'int b(void) { return get(); }\n',
    app: 'not a header',
    'compile_commands.json': [
      { directory, file: 'a.cc', command: 'g++ -include app -c a.cc' },
      { directory, file: 'b.c', command: 'gcc -include app -c b.c' },
      { directory, file: 'p.h', command: 'g++ -x c++-header -c p.h -o app.gch/c++' },
      { directory, file: 'p.h', command: 'gcc -x c-header -c p.h -o app.gch/c' },
    ],
  }));
  const before = fingerprint(root);
  expect((await edgesOf(await record(root))).sort()).toEqual(['a.o < app.gch/c++', 'b.o < app.gch/c']);
  expect(fingerprint(root)).toEqual(before);
});

testWith(
  ['gcc', 'g++'],
  'a .c file that the project gives to g++ stays C++ with a chosen compiler',
  async () => {
    const root = makeProject((directory) => ({
      'a.c': 'int twice(int n) { return 2 * n; }\n',
      'compile_commands.json': [{ directory, file: 'a.c', command: 'g++ -c a.c' }],
    }));
    const { rows } = await record(root, ['--compiler=gcc']);
    expect(await rows('SELECT DISTINCT symbol FROM stats WHERE symbol IS NOT NULL')).toEqual([
      { symbol: '_Z5twicei' },
    ]);
  },
);

test("Ninja's escapes, variables, scopes and kinds of input are read as its manual says", () => {
  const files = {
    'build.ninja':
      'dir = out\r\n# build no: x $\nsubninja sub\nbuild $dir/a$ b.o | ${dir}/c$:d: cc ./x.c $\n  y$$.c | h || o |@ v\n  flags = 1\n',
    sub: 'dir = own\nbuild $dir/e: phony\n',
  };
  expect(readNinjaManifest((file) => files[file]).edges).toEqual([
    { rule: 'phony', outputs: ['own/e'], inputs: [], orderOnly: [] },
    { rule: 'cc', outputs: ['out/a b.o', 'out/c:d'], inputs: ['x.c', 'y$.c', 'h'], orderOnly: ['o'] },
  ]);
});

testWith(
  ['make', 'gcc', 'python3'],
  'a step needs no other for a cache or a lock that they share',
  async () => {
    const root = makeProject({
      'helper.py': 'TEXT = "int %s;"\n',
      'gen.py': `import fcntl, os, sys, helper
fcntl.flock(open("gen.lock", "a"), fcntl.LOCK_SH)
cache = os.path.expanduser("~/.gen-cache")
open(cache, "r" if os.path.exists(cache) else "w")
open(sys.argv[1], "w").write(helper.TEXT % sys.argv[1][0] + open("table", "r+").read())\n`,
      Makefile: `.PHONY: all\nall: a.o b.o c.o\n.SECONDARY:
%.c: | table\n\tpython3 gen.py $@
table:\n\techo '/* table */' > $@\n`,
    });
    const env = { HOME: newFolder(), PYTHONDONTWRITEBYTECODE: '' };
    const recorded = await recordBuild(root, 'make -s', TIME, { env });
    expect(existsSync(join(root, '__pycache__'))).toBe(true);
    expect(await edgesOf(recorded)).toEqual(
      ['a', 'b', 'c'].flatMap((name) => [`${name}.c < table`, `${name}.o < ${name}.c`]),
    );
    const { stdout } = await passlight(['simulate', recorded.session, '--touch', 'helper.py']);
    expect(stdout).toContain('omit the file for 3 steps');
  },
);

testWith(
  ['make', 'gcc'],
  'a build whose steps need nothing of each other has its longest as the critical path',
  async () => {
    const root = makeProject({ Makefile: 'all: a.o pause\npause:\n\tsleep 0.5\n', 'a.c': 'int a;\n' });
    const { page, rows } = await recordBuild(root, ['make', '-j2'], TIME);
    expect(await rows('SELECT * FROM edges')).toEqual([]);
    const [{ file: longest }] = await rows('SELECT file FROM units ORDER BY wall_us DESC');
    expect((await page({ table: 'critical' })).rows.map(({ file }) => file)).toEqual([longest]);
  },
);
