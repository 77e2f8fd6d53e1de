import { execFileSync, execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cmakeLanguage } from '../../../src/main/investigate/improve/builders/cmake';
import { combine } from '../../../src/main/investigate/improve/changes';
import { cargo } from '../../../src/main/investigate/improve/experiments/cargo';
import { blamed } from '../../../src/main/investigate/improve/experiments/experiment';
import { bestLinker, link } from '../../../src/main/investigate/improve/experiments/link';
import { duplicatesIn } from '../../../src/main/investigate/improve/symbols';
import { improvementHeadline, OUT_OF_TIME } from '../../../src/shared/improvement';
import { passlight } from '../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../support/folders';
import { testWith } from '../../support/tools';

const PARTS = [0, 1, 2, 3, 4, 5, 6, 7];

/** Nearly all of each compile is one header, so that a gain is far above any noise. */
const SOURCES = {
  'slow.h': `#pragma once\nconstexpr long spin() { long sum = 0; for (int i = 0; i < 40000; i++) sum += i; return sum; }\nstatic_assert(spin() > 0, "");\n`,
  ...Object.fromEntries(
    PARTS.map((n) => [
      `part${n}.cc`,
      `#include "slow.h"\nlong part${n}() { return sizeof(spin()) + ${n}; }\n`,
    ]),
  ),
  'main.cc': 'long part7();\nint main() { return part7() != sizeof(long) + 7; }\n',
};
const FILES = PARTS.map((n) => `part${n}.cc`);
const cmake = (more = '') =>
  `cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_library(parts ${FILES.join(' ')} ${more})\nadd_executable(app main.cc)\ntarget_link_libraries(app parts)\n`;

async function improve(root, ...args) {
  const [before, output] = [fingerprint(root), join(newFolder(), 'out')];
  const { status, stdout, stderr } = await passlight([
    'improve',
    root,
    '-o',
    output,
    '--json',
    '--compiler',
    'g++',
    '-j2',
    ...args,
  ]);
  expect(status, stderr).toBe(0);
  expect(fingerprint(root)).toEqual(before);
  const result = JSON.parse(stdout);
  if (result.patch) execFileSync('git', ['apply', result.patch], { cwd: root });
  return { ...result, output, text: result.patch && readFileSync(result.patch, 'utf8') };
}

testWith(
  ['cmake', 'ninja', 'g++'],
  'a unity patch leaves out a file that would call another overload',
  async () => {
    const root = makeProject({
      ...SOURCES,
      'part0.cc':
        '#include "slow.h"\nnamespace { int pick(int) { return 1; } }\nint first() { return pick(1); }\n',
      'part1.cc':
        '#include "slow.h"\nnamespace { int pick(double) { return 0; } }\nint second() { return pick(1); }\n',
      'main.cc': 'int second();\nint main() { return second(); }\n',
      'CMakeLists.txt': cmake(),
    });
    const result = await improve(root, '--try', 'unity', '--check', 'build/app');
    expect(result.experiments).toMatchObject([{ kind: 'unity', status: 'kept' }]);
    expect(result.text).toMatch(/part0\.cc # clashes with part1\.cc over pick/);
    expect(result.before.cpu_us - result.after.cpu_us).toBe(result.experiments[0].saved_cpu_us);
    expect(result.verified).toContain('This passes: build/app');
    expect(result.pairs).toBeGreaterThan(2);
    execSync('cmake -B build -GNinja && ninja -C build && build/app', { cwd: root });
    expect(existsSync(join(root, 'build/CMakeFiles/parts.dir/Unity'))).toBe(true);
  },
);

testWith(
  ['meson', 'ninja', 'g++'],
  'a header is precompiled after its generated config.h, without one that clashes or needs that, and not kept if the check fails',
  async () => {
    const configured = Object.entries(SOURCES).map(([file, text]) => [
      file,
      file === 'slow.h'
        ? `${text}#ifdef WIDE\nlong wide();\n#endif\n`
        : `#include "config.h"\n${file === 'part3.cc' ? '#define MODE 3\n' : ''}#include "mode.h"\n#include "needy.h"\n${text}`,
    ]);
    configured.push(
      ['mode.h', '#pragma once\n#ifdef MODE\ntypedef long mode;\n#else\ntypedef int mode;\n#endif\n'],
      ['needy.h', '#pragma once\nmode current();\n'],
    );
    const build = `project('p', 'cpp')\nconfigure_file(output: 'config.h', configuration: {'WIDE': 1})\nparts = static_library('parts', ${FILES.map((file) => `'${file}'`).join(', ')})\nexecutable('app', 'main.cc', link_with: parts)\n`;
    const check = 'test ! -e build/libparts.a.p/parts_pch.hpp.gch';
    const result = await improve(
      makeProject({ ...Object.fromEntries(configured), 'meson.build': build }),
      '--try',
      'pch',
      '--check',
      check,
    );
    expect(result).toMatchObject({
      patch: null,
      after: result.before,
      experiments: [{ title: 'Precompile 2 headers for 8 files', status: 'broke', saved_cpu_us: null }],
    });
    expect(result.experiments[0].reason).toBe('The check fails. It exited with status 1.');
  },
);

testWith(
  ['make', 'g++'],
  "a Make project with Kbuild's habits gets a precompiled header, in the files whose system headers that leaves alone",
  async () => {
    const Makefile = `CPPFLAGS = -DOBJECT=$@ -include options.h\napp: main.o libparts.a\n\t$(CXX) -o $@ main.o 2>/dev/null || $(CXX) -o $@ $^\nlibparts.a: ${FILES.join(' ').replaceAll('.cc', '.o')}\n\tar rcs $@ $^\n`;
    const root = makeProject({
      ...SOURCES,
      Makefile,
      'options.h': '#define FAST 1\n',
      // stdio.h makes the precompiled header dearer, so the gain must be larger to stand out.
      'slow.h': SOURCES['slow.h']
        .replace('40000', '120000')
        .replace('\n', '\n#define NDEBUG\n#define _FILE_OFFSET_BITS 64\n#include <stdio.h>\n'),
      // Its assert is on, since it comes before NDEBUG.
      'part7.cc':
        '#include <assert.h>\n#include "slow.h"\nlong part7() { long n = 0; assert(n = 15); return n; }\n',
    });
    const result = await improve(root, '--try', 'pch', '--check', './app');
    expect(result).toMatchObject({ patch: null, experiments: [{ status: 'kept' }] });
    expect(readFileSync(join(result.output, 'pch_1.hpp'), 'utf8')).toBe(
      '#include "slow.h"\n#include <stdio.h>\n',
    );
    expect(JSON.stringify(result)).toContain('No file uses the macro OBJECT');
    expect(result.instructions.join()).toMatch(/-include pch_1\.hpp .* and not to .*part7\.cc/);
  },
);

testWith(
  ['make', 'g++'],
  "a Make target's files with other flags, or that clash, get batches of their own",
  async () => {
    const objects = FILES.map((file) => file.replace('.cc', '.o'));
    const Makefile = `app: main.o ${objects.join(' ')}\n\t$(CXX) -o $@ $^\n${objects.slice(4).join(' ')}: CXXFLAGS = -fPIC\n`;
    const clashing = FILES.slice(0, 4).map((file, at) => [
      file,
      `${SOURCES[file]}static int count${at >> 1};\n`,
    ]);
    const root = makeProject({ ...SOURCES, ...Object.fromEntries(clashing) });
    // As a configure script would, this names the sources by their absolute paths.
    writeFileSync(join(root, 'Makefile'), `${Makefile}%.o: ${root}/%.cc\n\t$(CXX) $(CXXFLAGS) -c $<\n`);
    const result = await improve(root, '--try', 'unity', '--check', './app');
    expect(readFileSync(join(result.output, 'unity_1.cpp'), 'utf8')).toMatch(/^(#include "\w+\.cc"\n)+$/);
    const batches = readdirSync(result.output)
      .filter((name) => name.startsWith('unity_'))
      .map((name) =>
        readFileSync(join(result.output, name), 'utf8')
          .match(/(?<=part)\d/g)
          ?.join(''),
      );
    expect([...batches.join('')].sort().join('')).toBe('01234567');
    expect(batches.filter((batch) => /[0-3].*[4-7]|0.*1|2.*3/.test(batch))).toEqual([]);
  },
);

testWith(
  ['make', 'g++'],
  'files that a batch would make export more, or link twice, are left out, and the rest are batched',
  async () => {
    const Makefile = `CXXFLAGS = -fPIC -fvisibility=hidden\nlibparts.so: main.o parts.a\n\t$(CXX) -shared -o $@ $^\nparts.a: ${FILES.join(' ').replaceAll('.cc', '.o')}\n\tar rcs $@ $^\n`;
    const root = makeProject({
      ...SOURCES,
      Makefile,
      'part0.cc': `${SOURCES['part0.cc']}__attribute__((visibility("default"))) long part1();\n`,
      'main.cc': `long part2() { return 0; }\n${PARTS.map((n) => `long part${n}();\nauto use${n} = part${n};\n`).join('')}`,
    });
    const { experiments } = await improve(root, '--try', 'unity');
    expect(experiments).toMatchObject([
      {
        status: 'kept',
        reason:
          'Left out: part2.cc (would define a symbol twice in a link), part1.cc (would export other symbols).',
      },
    ]);
  },
);

testWith(['make', 'gcc'], 'sources outside the folder are not batched', async () => {
  const root = makeProject({
    'a.c': 'int a;\n',
    'b.c': 'int main(void) { return 0; }\n',
    'out/Makefile': 'VPATH = ..\napp: a.o b.o\n\t$(CC) -o $@ $^\n',
  });
  const { experiments } = await improve(join(root, 'out'), '--try', 'unity');
  expect(experiments[0].reason).toContain(`${root}/a.c (lies outside the project's folder)`);
});

testWith(
  ['cmake', 'ninja', 'g++'],
  'an unused include goes, unless an operator or a branch that is off needs it, or it is vendored',
  async () => {
    const root = makeProject({
      ...SOURCES,
      ...Object.fromEntries(
        FILES.map((file, n) => [file, `#include "slow.h"\nlong part${n}() { return 15; }\n`]),
      ),
      'part0.cc': '#include "slow.h"\n#ifdef OTHER\nlong a = spin();\n#endif\n',
      // Without its header, the sum would be of two ints.
      'part1.cc': '#include "flag.h"\n#include "sum.h"\nlong part1() { return ON + ON; }\n',
      'flag.h': 'enum Flag { ON = 1 };\n',
      'sum.h': '#include "slow.h"\ninline long operator+(Flag, Flag) { return sizeof(spin()); }\n',
      'third_party/lib.cc': '#include "../slow.h"\n',
      'CMakeLists.txt': cmake('third_party/lib.cc'),
    });
    const { text } = await improve(root, '--try', 'includes');
    expect(text.match(/(?<=^\+\+\+ b\/).*/gm).sort()).toEqual(FILES.slice(2));
  },
);

testWith(
  ['make', 'g++'],
  'a build that writes to the project or fails is refused with the cause, and a spent budget gives a result',
  async () => {
    const root = makeProject((own) => ({
      'a.c': 'int a;',
      Makefile: `a.o:\n\tcc -c a.c\n\ttouch ${own}/stamp\n`,
    }));
    const refused = await passlight(['improve', root, '-o', join(newFolder(), 'out')]);
    expect(refused).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`It writes to ${root}/stamp`),
    });
    expect(existsSync(join(root, 'stamp'))).toBe(false);

    const buried = makeProject({ Makefile: 'all:\n\t@echo a.c:1: error: mine; seq 100; false\n' });
    const broken = await passlight(['improve', buried, '-o', join(newFolder(), 'out')]);
    expect(broken.stderr).toMatch(/does not build.*\na\.c:1: error: mine/);

    const { status, stdout } = await passlight([
      'improve',
      root,
      '-o',
      join(newFolder(), 'out'),
      '--budget',
      '0.005',
      '--json',
      '--',
      'sleep',
      '60',
    ]);
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ patch: null, before: { cpu_us: null } });
  },
);

testWith(
  ['make', 'gcc', 'python3'],
  "a Make project's cost has the steps that its trials do not run again",
  async () => {
    const root = makeProject({
      'main.c': '#include "gen.h"\nint main(void) { return N; }\n',
      'gen.py':
        'import time\nheld = b"x" * (200 << 20)\nwhile time.process_time() < 1: pass\nprint("#define N 0")\n',
      Makefile: 'app: main.o\n\tgcc $^ -o $@\nmain.o: gen.h\ngen.h:\n\tpython3 gen.py > $@\n',
    });
    const { before } = await improve(root, '--try', 'includes');
    expect(Math.min(before.cpu_us, before.wall_us)).toBeGreaterThan(1e6);
    expect(before.peak_rss_bytes).toBeGreaterThan(200 << 20);
  },
);

test.each([
  ['It is no Cargo project.', 'Nothing worth changing was found.'],
  [OUT_OF_TIME, 'It stopped before it had tried every change, and had kept none.'],
])('where nothing was tried because "%s", the headline is "%s"', (reason, headline) => {
  const cost = { cpuUs: 1, wallUs: 1, peakBytes: 1 };
  expect(
    improvementHeadline({ before: cost, after: cost, experiments: [{ status: 'not-tried', reason }] }),
  ).toBe(headline);
});

test.each([
  [900, 50, /^The build takes 10\.0% less CPU time/],
  [900, 200, /^The gain is not proved yet\. CPU time changed by −10\.0%/],
  [1100, null, /^The gain is not proved yet\. CPU time changed by \+10\.0%/],
])(
  'a kept change from 1000 µs to %d µs ± %s is claimed only beyond its margin',
  (cpuUs, margin, headline) => {
    const [before, after, margins] = [{ cpuUs: 1000 }, { cpuUs }, margin && { cpuUs: margin }];
    expect(
      improvementHeadline({ before, after, margins, pairs: 2, experiments: [{ status: 'kept' }] }),
    ).toMatch(headline);
  },
);

/** A link takes the time that is given for its last word, and fails without one. */
const timing = (times) => ({
  scratch: '/s',
  run: async (words) => ({ failure: !times[words.at(-1)], cost: { cpuUs: times[words.at(-1)] } }),
});

test.each([
  [
    { '-fuse-ld=mold': 75, '-fuse-ld=lld': 50 },
    { linker: 'lld', savedShare: 0.5 },
  ],
  [{ '-fuse-ld=mold': 75 }, { linker: 'mold', savedShare: 0.25 }],
  [{}, null],
])('of linkers that take %j for 100, the choice is %j', async (times, best) => {
  const sandbox = timing({ ...times, '/s/linked': 100 });
  expect(await bestLinker({ words: ['cc', '-o', 'app'] }, ['mold', 'lld'], sandbox)).toEqual(best);
});

testWith(
  ['cmake', 'ninja', 'gcc', 'mold'],
  "a faster linker reaches a link's own target, past its object library",
  async () => {
    const root = makeProject({
      'main.c': 'int main(void) { return 0; }\n',
      'a.c': 'int a;\n',
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(objects OBJECT a.c)
add_executable(app $<TARGET_OBJECTS:objects> main.c)\n`,
    });
    const linking = (output, ...targets) => ({
      output,
      cpuUs: 1,
      words: ['gcc', ...targets.map((target) => `CMakeFiles/${target}.dir/a.c.o`)],
    });
    const links = [
      linking('/b/app', 'objects', 'app'),
      linking('/b/libz.so.1', 'objects', 'z'),
      linking('/b/renamed', 'tool'),
    ];
    const builder = cmakeLanguage([{ command: { output: '/b/CMakeFiles/app.dir/main.c.o' } }]);
    const [{ changes }] = await link.propose({ links, compiles: [], builder, sandbox: timing({}) });
    expect(changes.link).toEqual([{ targets: ['app', 'z', 'tool'], linker: 'mold' }]);
    for (const { file, apply } of builder.propose(combine([changes])).edits)
      writeFileSync(join(root, file), apply(readFileSync(join(root, file), 'utf8')));
    execSync('cmake -B build -G Ninja -DCMAKE_C_COMPILER=gcc && ninja -C build', { cwd: root });
    expect(readFileSync(join(root, 'build/app'), 'latin1')).toMatch(/mold \d/);
  },
);

testWith(
  ['mold'],
  'Cargo is given no linker where that would replace the flags from a folder above',
  async () => {
    const titlesWith = async (config) => {
      const root = join(makeProject({ 'crate/Cargo.toml': '', '.cargo/config.toml': config }), 'crate');
      const crates = [{ command: 'rustc -C debuginfo=2', isOwn: true }];
      return (await cargo.propose({ crates, sandbox: { root }, build: 'cargo build' })).map(
        ({ title }) => title,
      );
    };
    expect(await titlesWith('[build]\njobs = 2\n')).toContain('Link with mold');
    expect(await titlesWith('[build]\nrustflags = ["--cfg", "fast"]\n')).toEqual([
      'Keep only line tables as debug information',
    ]);
  },
);

test("Cargo's profile changes go into the profile that is built, with optimised macros last", async () => {
  const root = makeProject({ 'Cargo.toml': '[profile.release]\nlto = true\n' });
  const crates = [
    { command: 'rustc --crate-type proc-macro', isOwn: false },
    { command: 'rustc -C opt-level=3 -C debuginfo=2', isOwn: false },
    { command: 'rustc -C opt-level=3 -C lto -C linker=clang', isOwn: true },
  ];
  const candidates = await cargo.propose({ crates, sandbox: { root }, build: 'cargo build --release' });
  const texts = candidates.map(({ changes }) => changes.edits[0].apply('[profile.release]\nlto = true\n'));
  expect(texts.map((text) => text.replace(/^#.*\n|^\n/gm, ''))).toEqual([
    '[profile.release]\nlto = "thin"\n',
    '[profile.release]\nlto = true\n[profile.release.package."*"]\ndebug = false\n',
    '[profile.release]\ndebug = "line-tables-only"\nlto = true\n',
    '[profile.release]\nlto = true\n[profile.release.build-override]\nopt-level = 1\n',
  ]);
});

test("each linker's complaint of a second definition gives its name", () => {
  const lines = [
    "u.c:(.text+0x1b10): multiple definition of `bfd'; t.c.o:t.c:(.text+0x82d0): first defined here",
    "/usr/bin/ld.gold: error: b.o: multiple definition of 'a::b::gold(std::string)'",
    'ld.lld: error: duplicate symbol: a::lld()',
    'mold: error: duplicate symbol: lib.a(b.o): a.o: mold',
    "a.c:(.text+0x5): undefined reference to `other'",
  ];
  expect(duplicatesIn(lines)).toEqual(['bfd', 'gold', 'lld', 'mold']);
});

test.each([
  [['src/lex.cc:3:1: error: no', 'In file included from b/parser.cc:1:'], ['src/lex.cc']],
  [['src/lex.h:3:1: error: no', 'In file included from b/parser.cc:1:'], ['b/parser.cc']],
  [['../src/parser.ypp:19:17: warning: no', 'In file included from unity_0.cxx:4:'], ['b/parser.cc']],
  [['src/other.h:3:1: error: no'], []],
])('the complaint %j is blamed on %j', (lines, files) => {
  const compiles = [{ file: 'src/lex.cc' }, { file: 'b/parser.cc' }];
  const leftOut = blamed(compiles, { lines, symbols: [] }, { units: new Map() });
  expect(leftOut.map(({ compile }) => compile.file)).toEqual(files);
});
