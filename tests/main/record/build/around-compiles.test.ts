import { execFileSync } from 'node:child_process';
import { copyFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { tablePage } from '../../../../src/main/analysis/tables/tables';
import { MAIN, outputsIn, recordBuild, simulate, TWICE, unitsOf } from '../../../support/builds';
import { passlight, record, withSession } from '../../../support/cli';
import { makeProject, newFolder } from '../../../support/folders';
import { CLANG, testWith } from '../../../support/tools';

const TIME = ['--collect=time'];
const reportOf = async ({ session }) => (await passlight(['report', session])).stdout;

testWith(['make', 'clang-19', 'ld'], 'a link is a step, whatever its linker is called or hides', async () => {
  const tools = newFolder();
  copyFileSync('/usr/bin/ld', join(tools, 'weld'));
  const hiding =
    '#include <stdlib.h>\n#include <unistd.h>\nint main(int n, char **words) { unsetenv("LD_AUDIT"); execv("/usr/bin/ld", words); }';
  execFileSync('clang-19', ['-static', '-xc', '-', '-o', join(tools, 'hidden')], { input: hiding });
  const Makefile = `CC = clang-19\nall: weld hidden\nweld hidden: main.o b.o\n\t$(CC) --ld-path=${tools}/$@ $^ -o $@\n`;
  const root = makeProject({ Makefile, 'main.c': MAIN, 'b.c': TWICE });
  const recorded = await recordBuild(root, ['make'], TIME);
  expect(await unitsOf(recorded)).toEqual([
    'compile b.c -> b.o',
    'compile main.c -> main.o',
    'link weld -> weld',
    'other hidden -> hidden',
  ]);
  const { units } = await simulate(recorded.session, '--touch=b.c');
  expect(units.map(({ output }) => output).sort()).toEqual(['b.o', 'hidden', 'weld']);
});

testWith(
  ['cmake', 'ninja', 'gcc', 'python3'],
  "CMake's linter has its name, its memory and a finding",
  async () => {
    const root = makeProject({
      ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.c`, TWICE.replace('twice', name)])),
      'CMakeLists.txt':
        'cmake_minimum_required(VERSION 3.16)\nproject(p C)\nset(CMAKE_C_CLANG_TIDY ${CMAKE_SOURCE_DIR}/clang-tidy;-checks=*)\nadd_library(l OBJECT a.c b.c c.c)\n',
      'clang-tidy': '#!/usr/bin/env python3\nimport time\nheld = b"x" * (200 << 20)\ntime.sleep(0.6)\n',
    });
    execFileSync('sh', ['-c', 'chmod +x clang-tidy && cmake -GNinja -B build'], { cwd: root });
    const recorded = await recordBuild(root, ['ninja', '-j2', '-Cbuild'], TIME);
    expect(
      await recorded.rows(
        'SELECT file FROM units WHERE peak_rss_bytes BETWEEN 200 << 20 AND 250 << 20 ORDER BY file',
      ),
    ).toEqual(['a', 'b', 'c'].map((name) => ({ file: `clang-tidy ${name}.c` })));
    expect(await reportOf(recorded)).toMatch(
      /- clang-tidy takes \S+ of the compile time\. It takes .* in 3 commands/,
    );
  },
);

testWith(
  ['make', 'g++'],
  "a precompiled header that has no header's name, as qmake's, has sizes, frames and a rebuild",
  async () => {
    const root = makeProject({
      'p.h': '#include <stdio.h>\ninline int greet() { char text[900] = "a"; return puts(text); }\n',
      'own.h': 'int own;\n',
      'm.cc': '#include "own.h"\nint main() { return greet() + own; }\n',
      Makefile:
        'app: m.o\n\tg++ m.o -o app\nm.o: m.cc app.gch/c++\n\tg++ -include app -c m.cc\napp.gch/c++: p.h\n\tmkdir -p app.gch; g++ -x c++-header -c p.h -o $@\n',
    });
    const { session, rows } = await recordBuild(root, ['make']);
    expect(await rows("SELECT message FROM steps WHERE outcome = 'failed'")).toEqual([]);
    expect(await rows("SELECT symbol FROM stats WHERE name = 'code.frame_bytes' AND value > 900")).toEqual([
      { symbol: '_Z5greetv' },
    ]);
    const { rows: headers } = await withSession(session, (reader) =>
      tablePage(reader, { table: 'headers', offset: 0, limit: 100 }),
    );
    const named = (name) => headers.find(({ header }) => header.endsWith(name));
    expect(named('own.h').size_bytes).toBe('int own;'.length);
    expect(named('/include/stdio.h').size_bytes).toBeGreaterThan(10_000);
    const [{ us }] = await rows("SELECT sum(wall_us)::DOUBLE AS us FROM units WHERE output <> ''");
    expect(named('/include/stdio.h').rebuild_us).toBe(us);
  },
);

testWith(
  ['make', 'gcc'],
  "a report's prediction for a build that failed is a lower bound, and says why",
  async () => {
    const root = makeProject({
      'main.c': MAIN,
      'b.c': TWICE,
      Makefile: 'all: app\n\tfalse\napp: main.o b.o\n\tgcc $^ -o $@\n',
    });
    const report = await reportOf(await recordBuild(root, ['make'], TIME, { status: 2 }));
    expect(report).toMatch(/^With 1 job +at least \d/m);
    expect(report).toMatch(/^Note +The session lacks some steps/m);
  },
);

testWith(
  ['make', 'gcc', 'perl'],
  'a wrapper that takes little beside each compile, and much in all, has its steps',
  async () => {
    const names = Array.from({ length: 12 }, (_, at) => `f${at}`);
    const root = makeProject({
      ...Object.fromEntries(names.map((name) => [`${name}.c`, TWICE])),
      'wrap.pl': '1 while (times)[0] + (times)[1] < 0.06;\nsystem @ARGV;\n',
      Makefile: `CC = perl wrap.pl gcc\nall: ${names.join('.o ')}.o\n`,
    });
    const recorded = await recordBuild(root, ['make', '-j2'], TIME);
    expect(
      await recorded.rows(
        "SELECT count(DISTINCT command)::INTEGER AS commands FROM units WHERE kind = 'other'",
      ),
    ).toEqual([{ commands: 12 }]);
    const { units } = await simulate(recorded.session, '--touch=f3.c');
    expect(new Set(units.map(({ kind }) => kind))).toContain('compile');
    expect(units.filter(({ key }) => !key.includes('f3.'))).toEqual([]);
    expect(await reportOf(recorded)).toMatch(/- wrap\.pl takes \S+ of the compile time/);
  },
);

const WITH_HEADER = {
  'a.h': '#include <stdio.h>\n',
  'a.c': '#include "a.h"\nint a(void) { return 1; }\n',
  Makefile: 'a.a: a.o\n\tar rc $@ $^\na.o: a.c a.h.gch\n\tgcc -c a.c\na.h.gch: a.h\n\tgcc a.h\n',
};

testWith(
  ['make', 'gcc'],
  'chosen files give a lower bound, and nothing that needs the other steps',
  async () => {
    const { session, stderr } = await recordBuild(
      makeProject(WITH_HEADER),
      ['make'],
      [...TIME, '--only', 'a.{c,h}'],
    );
    expect(stderr).toMatch(/Peak memory/);
    expect(stderr).not.toMatch(/Most in use/);
    expect(await simulate(session)).toMatchObject({
      is_lower_bound: true,
      note: expect.stringMatching(/chosen/),
    });
  },
);

testWith(['make', 'gcc'], "a focus keeps a build's other steps", async () => {
  const { session } = await recordBuild(makeProject(WITH_HEADER), ['make'], [...TIME, '--focus', 'a']);
  const rebuild = await simulate(session, '--touch=a.c');
  expect([outputsIn(rebuild), rebuild.is_lower_bound]).toEqual([['a.a', 'a.o'], false]);
});

testWith(['make', 'gcc'], 'the total object size has no precompiled header', async () => {
  const root = makeProject(WITH_HEADER);
  const { session } = await recordBuild(root, ['make'], TIME);
  const history = await passlight(['history', session, '--metric', 'object_bytes', '--json']);
  const own = JSON.parse(history.stdout).points.find(({ path }) => path === session);
  expect(own.mean).toBe(statSync(join(root, 'a.o')).size);
});

testWith(['make', CLANG], "a system header's rebuild has clang's precompiled header", async () => {
  const Makefile = `a.o: a.c a.h.pch\n\t${CLANG} -MD -include-pch a.h.pch -c a.c\na.h.pch: a.h\n\t${CLANG} -MD a.h -o $@\n-include *.d\n`;
  const { session, page } = await recordBuild(makeProject({ ...WITH_HEADER, Makefile }), ['make']);
  const { units } = await simulate(session, '--touch=/usr/include/stdio.h');
  expect(outputsIn({ units })).toEqual(['a.h.pch', 'a.o']);
  const { rows } = await page({ table: 'headers' });
  const rebuildOf = (name) => rows.find(({ header }) => header.endsWith(name)).rebuild_us;
  expect(rebuildOf('/stdio.h')).toBe(rebuildOf('a.h'));
});

testWith(['gcc'], "in a suite, a touched file is one project's", async () => {
  const root = makeProject({
    'one/a.h': '',
    'two/a.h': '',
    'one/a.c': '#include "a.h"\n',
    'two/a.c': '#include "a.h"\n',
  });
  const [one, two] = ['one', 'two'].map((name) => join(root, name));
  const { session } = await record(one, [two, '--compiler=gcc', ...TIME]);
  expect((await simulate(session, `--touch=${join(two, 'a.h')}`)).units).toHaveLength(1);
  expect((await passlight(['simulate', session, '--touch=a.h'])).stderr).toMatch(/may be .*: a\.h, .*: a\.h/);
});

testWith(['gcc'], 'a compile that was suspended has no timers, and totals are in CPU time', async () => {
  const root = makeProject({ 'held.c': '#include "pipe.h"\n', 'main.c': MAIN });
  // The pipe holds the compile still, as Ctrl+Z would.
  const pause =
    'mkfifo pipe.h; gcc -c held.c & exec 3>pipe.h; sleep 0.3; kill -CONT $PPID; sleep 0.3; exec 3>&-; wait';
  const { notes, rows } = await recordBuild(root, `${pause}; gcc -c main.c`, TIME);
  expect(notes()).toMatch(/suspended while these ran\. \(held\.c\)[^]*in CPU time/);
  expect(await rows('SELECT DISTINCT file FROM spans JOIN units USING (unit)')).toEqual([{ file: 'main.c' }]);
});
