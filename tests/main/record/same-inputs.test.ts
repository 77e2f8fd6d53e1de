import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TOOLCHAINS } from '../../../src/main/toolchains/registry';
import { MAIN, recordBuild, TIME, TWICE } from '../../support/builds';
import { passlight, record } from '../../support/cli';
import { makeProject } from '../../support/folders';
import { CLANG, testWith } from '../../support/tools';

const SOURCE = `#include <cfg.h>
#if __has_include("extra.h")
#include "extra.h"
#endif
int f(int *p, int n) { int s = 0; while (BIG && n--) s += p[n] * 7; return s; }`;

const SMALL = '#define BIG 0\n';
const BIG = '#define BIG 1\n';

/** What a build does to a folder's inputs after compiling in it, and the reason that the counters are then absent. */
const CHANGES = {
  rewritten: ['cp big.h first/cfg.h', 'rewritten/first/cfg.h has changed'],
  backdated: ['cp -p big.h first/cfg.h', 'backdated/first/cfg.h has changed'],
  removed: ['rm first/cfg.h', 'removed/first/cfg.h has been removed'],
  relinked: ['ln -sf ../big.h first/cfg.h', 'relinked/first/cfg.h has changed'],
  swapped: ['mv first old; mv second first', 'swapped/first/cfg.h has changed'],
  shadowed: ['mv second zeroth', 'shadowed/zeroth/cfg.h has taken the place of another file'],
  added: ['echo > extra.h', 'added/extra.h has changed'],
  bytes: ['cp big.h first/caf*.h', expect.stringMatching(/bytes\/first\/caf.*\.h has changed/)],
  touched: ['cp first/cfg.h same.h; mv same.h first/cfg.h', null],
};

const reasons = ({ pairs }, step = 'counters') =>
  pairs(
    `SELECT split_part(file, '/', 1), replace(steps.message, ' since the recording.', '') FROM steps JOIN units USING (unit) WHERE step = '${step}'`,
  );

const countedFiles = async ({ rows }) =>
  (
    await rows(
      "SELECT DISTINCT file FROM stats JOIN units USING (unit) WHERE name = 'code.instructions' ORDER BY 1",
    )
  ).map(({ file }) => file);

function makeChanging() {
  const files = { 'a.c': SOURCE, 'first/cfg.h': SMALL, 'second/cfg.h': BIG, 'big.h': BIG };
  const root = makeProject(
    Object.fromEntries(
      Object.keys(CHANGES).flatMap((folder) =>
        Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]),
      ),
    ),
  );
  const odd = Buffer.from('caf\xe9 #$:\xa0.h', 'latin1');
  writeFileSync(Buffer.concat([Buffer.from(`${root}/bytes/first/`), odd]), SMALL);
  writeFileSync(
    `${root}/bytes/first/cfg.h`,
    Buffer.concat([Buffer.from('#include "'), odd, Buffer.from('"\n')]),
  );
  return root;
}

const scriptFor = (compiler) =>
  Object.entries(CHANGES)
    .map(
      ([folder, [change]]) =>
        `(cd ${folder}; ${compiler} -w -O1 -Izeroth -Ifirst -Isecond -c a.c; ${change})`,
    )
    .join('\n');

describe.each(['gcc', CLANG])('%s', (compiler) => {
  testWith([compiler], 'a file has counters only if every input is still what was timed', async () => {
    const recorded = await recordBuild(makeChanging(), scriptFor(compiler));
    expect(await reasons(recorded)).toEqual(
      Object.fromEntries(Object.entries(CHANGES).map(([folder, [, why]]) => [folder, why])),
    );
    expect(await countedFiles(recorded)).toEqual(['touched/a.c']);
  });
});

testWith(['gcc'], 'deepening holds a session of the time level to the same', async () => {
  const recorded = await recordBuild(makeChanging(), scriptFor('gcc'), TIME);
  expect((await passlight(['deepen', recorded.session])).status).toBe(1);
  expect(await countedFiles(recorded)).toEqual(['touched/a.c']);
});

testWith(
  ['gcc'],
  'of two variants of one header, the last has its counters, and deepening gives the first none',
  async () => {
    const root = makeProject({ 'a.c': SOURCE });
    const recorded = await recordBuild(
      root,
      'for v in 0 1; do echo "#define BIG $v" > cfg.h; gcc -O1 -I. -c a.c -o a$v.o; done',
    );
    expect((await passlight(['deepen', recorded.session])).stderr).toContain('cfg.h has changed');
    const listing = execFileSync('objdump', ['-d', '--no-show-raw-insn', join(root, 'a1.o')], {
      encoding: 'utf8',
    });
    expect(
      await recorded.pairs(
        "SELECT output, value FROM stats JOIN units USING (unit) WHERE name = 'code.instructions'",
      ),
    ).toEqual({
      'a1.o': listing.match(/^ +[\da-f]+:/gm).length,
    });
  },
);

testWith(
  ['gcc-12', 'rustc'],
  'objects, precompiled headers and crates are inputs too, and response files are not',
  async () => {
    const root = makeProject({
      'lto/m.c': MAIN,
      'lto/t.c': TWICE,
      'pch/a.c': '#include "all.h"\nint f(void) { return N; }',
      'pch/all.h': 'enum { N = 1 };',
      'crate/user.rs': 'pub fn f() -> u32 { dep::N }',
      'crate/dep.rs': 'pub const N: u32 = if cfg!(two) { 2 } else { 1 };',
      'kept/t.c': TWICE,
    });
    const recorded = await recordBuild(
      root,
      `set -e
    gcc-12 -O2 -flto -c lto/m.c lto/t.c; gcc-12 -O2 -flto m.o t.o -o linked; gcc-12 -O0 -c lto/t.c
    gcc-12 -O2 -flto lto/m.c lto/t.c -o at-once
    gcc-12 pch/all.h; gcc-12 -c pch/a.c; echo 'enum { N = 2 };' > pch/all.h; gcc-12 pch/all.h
    rustc --crate-type=lib crate/dep.rs; rustc --crate-type=lib --extern dep=libdep.rlib --edition 2021 crate/user.rs
    rustc --crate-type=lib --cfg two crate/dep.rs
    echo -O2 > flags; gcc-12 @flags -c kept/t.c -o kept.o; rm flags`,
    );
    expect(
      await recorded.pairs(
        "SELECT file, steps.message FROM steps JOIN units USING (unit) WHERE outcome = 'failed'",
      ),
    ).toEqual({
      linked: 't.o has changed since the recording.',
      'pch/a.c': 'pch/all.h.gch has changed since the recording.',
      'pch/all.h': 'pch/all.h has changed since the recording.',
      'crate/user.rs': 'libdep.rlib has changed since the recording.',
    });
    expect(await countedFiles(recorded)).toEqual(expect.arrayContaining(['at-once', 'kept/t.c']));
  },
);

testWith(
  ['gcc-12', 'objdump'],
  "gcc's profile is found by the object's own name, in a build, a folder and a deepening",
  async () => {
    const root = makeProject((directory) => ({
      'src/a.c': `volatile int n = 1000; int v[1000];
    static __attribute__((noinline)) int hot(int k) { int s = 0; for (int i = 0; i < k; i++) s += v[i] * i; return s; }
    static __attribute__((noinline)) int cold(int k) { int s = 0; for (int i = 0; i < k; i++) s ^= v[i] + i; return s; }
    int main(int c, char **a) { int s = 0; for (int i = 0; i < 1000; i++) s += hot(n); return c > 5 ? cold(n) : s; }`,
      'obj/.keep': '',
      'compile_commands.json': [
        {
          directory,
          file: 'src/a.c',
          command: 'gcc-12 -O2 -Werror -fprofile-use -fstack-usage -c src/a.c -o obj/b.o',
        },
      ],
    }));
    const train =
      'gcc-12 -O2 -fprofile-generate -c src/a.c -o obj/b.o && gcc-12 -fprofile-generate obj/b.o -o a && ./a';
    execFileSync('sh', ['-c', train], { cwd: root });
    const build = 'gcc-12 -O2 -Werror -fprofile-use -c src/a.c -o obj/b.o';
    const sessions = [
      await recordBuild(root, build),
      await record(root),
      await recordBuild(root, build, TIME),
    ];
    await passlight(['deepen', sessions[2].session]);

    const instructionsOf = (name) =>
      execFileSync('objdump', ['--no-show-raw-insn', `--disassemble=${name}`, join(root, 'obj/b.o')], {
        encoding: 'utf8',
      })
        .match(/^ +[\da-f]+:.*/gm)
        .filter((line) => !/nop|xchg +%ax,%ax/.test(line)).length;
    for (const { pairs } of sessions) {
      expect(
        await pairs("SELECT symbol, value FROM stats WHERE name = 'code.instructions' AND symbol <> 'main'"),
      ).toEqual({
        hot: instructionsOf('hot'),
        cold: instructionsOf('cold'),
      });
    }
    expect(statSync(join(root, 'obj/b.su'), { throwIfNoEntry: false })).toBeUndefined();
    expect(await reasons(await recordBuild(root, `${build}; rm obj/b.gcda`))).toEqual({
      src: 'obj/b.gcda has been removed',
    });
  },
);

testWith(
  ['gcc', 'cmake'],
  "a folder's objects are the build's own, though they hold the source's name",
  async () => {
    const text = 'const char where[] = __FILE__;';
    const listed = makeProject((directory) => ({
      'a.c': text,
      'compile_commands.json': [{ directory, file: 'a.c', command: 'gcc -c a.c' }],
    }));
    const configured = makeProject({
      'a.c': text,
      'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(p a.c)',
    });
    for (const [root, source] of [
      [listed, 'a.c'],
      [configured, join(configured, 'a.c')],
    ]) {
      const { rows } = await record(root, ['--compiler', 'gcc', '--flags', '-O3', ...TIME]);
      execFileSync('gcc', ['-O3', '-c', source], { cwd: root });
      expect(await rows('SELECT object_bytes FROM units')).toEqual([
        { object_bytes: statSync(join(root, 'a.o')).size },
      ]);
    }
  },
);

testWith(['gcc'], 'a command with bytes that are not UTF-8 is not run again with others', async () => {
  const root = makeProject({ 'a.c': 'int f(void) { return sizeof TEXT; }' });
  const recorded = await recordBuild(root, `gcc -c a.c -DTEXT=\\"$(printf '\\351')\\"`);
  expect(await reasons(recorded)).toEqual({ 'a.c': expect.stringContaining('not UTF-8') });
});

testWith(
  ['cargo'],
  'a crate is deepened with the variables that it read, whatever the shell has then',
  async () => {
    const root = makeProject({
      'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"',
      'src/lib.rs': `const _: () = assert!(option_env!("WAS_SET").is_some() && option_env!("WAS_UNSET").is_none());
    #[no_mangle] pub fn one() -> u32 { 1 }`,
    });
    const recorded = await recordBuild(root, 'cargo build -q --offline', TIME, { env: { WAS_SET: 'yes' } });
    expect((await passlight(['deepen', recorded.session], { WAS_UNSET: 'now' })).status).toBe(0);
    expect(await countedFiles(recorded)).toEqual(['src/lib.rs']);
  },
);

testWith(['gcc-12'], 'probes that a pragma in a header turns on are counted', async () => {
  const root = makeProject({
    'hardening.h': '#pragma GCC optimize("stack-clash-protection")',
    'a.c': '#include "hardening.h"\nvoid use(char *); void large(void) { char buffer[10000]; use(buffer); }',
  });
  expect(execFileSync('gcc-12', ['-O2', '-S', '-o-', 'a.c'], { cwd: root, encoding: 'utf8' })).toContain(
    'orq\t$0, (%rsp)',
  );
  const { pairs } = await record(root, ['--compiler', 'gcc-12']);
  expect(await pairs("SELECT symbol, value FROM stats WHERE name = 'frame.probed_fixed'")).toEqual({
    large: 1,
  });
});

test.each([
  ['1.85.1', '-Copt-level=2'],
  ['1.86.0-nightly', '-Copt-level=3'],
  ['1.100.0', '-Copt-level=3'],
])('rustc %s takes -O for %s', (version, level) => {
  expect(TOOLCHAINS.rustc.adapt([['-O']], { version })).toEqual([level]);
});

testWith(
  ['gcc'],
  'files that lack counters for one cause share a note, and so do the rarer causes',
  async () => {
    const [gone, edited] = [
      ['a', 'b', 'c'],
      ['d', 'e', 'f', 'g', 'h'],
    ];
    const root = makeProject({
      ...Object.fromEntries(
        [...gone, ...edited].map((name) => [`${name}.c`, `#include "${name}.h"\n${TWICE}`]),
      ),
      ...Object.fromEntries([...gone, ...edited].map((name) => [`${name}.h`, ''])),
    });
    const session = await recordBuild(
      root,
      'for f in *.c; do gcc -c $f; done; rm [abc].c; echo | tee [d-h].h',
    );
    const opening = 'Counters are missing: ';
    expect(
      session
        .notes()
        .split('\n')
        .filter((note) => note.startsWith(opening)),
    ).toEqual([
      `${opening}The source has been removed since the recording. (a.c, b.c, c.c)`,
      `${opening}d.h has changed since the recording. (d.c)`,
      `${opening}e.h has changed since the recording. (e.c)`,
      `${opening}There are 3 more causes, which the SQL view "steps" lists. (f.c, g.c, h.c)`,
    ]);
    expect(await reasons(session)).toMatchObject({ 'b.c': 'b.c has been removed', 'h.c': 'h.h has changed' });
  },
);

describe('a repeated build', () => {
  // The precompiled header, the generated header and the LTO object each differ from run to run.
  const FILES = { 'all.h': '#include "first.h"\n', 'a.c': `#include "all.h"\n#include "last.h"\n${TWICE}` };
  const BUILD = `echo > first.h; date '+#define STAMP %N' > last.h; gcc-12 -O2 -flto -fPIC all.h
    gcc-12 -O2 -flto -fPIC -c a.c && gcc-12 -flto -shared a.o -o a.so`;
  const REPEATED = ['--repeat=2', '--prepare=rm -f a.o'];
  const LACKING = "SELECT file, steps.message FROM steps JOIN units USING (unit) WHERE outcome <> 'ok'";
  const INSTRUCTIONS = "SELECT function, value FROM stats WHERE name = 'code.instructions'";

  testWith(['gcc-12'], 'has counters, though the files that it makes differ in each run', async () => {
    const { pairs } = await recordBuild(makeProject(FILES), BUILD, REPEATED);
    expect([await pairs(LACKING), await pairs(INSTRUCTIONS)]).toEqual([{}, { twice: 2 }]);
  });

  testWith(['gcc-12'], 'gets them from deepen too', async () => {
    const { session, pairs } = await recordBuild(makeProject(FILES), BUILD, [...REPEATED, '--collect=time']);
    expect((await passlight(['deepen', session])).status).toBe(0);
    expect([await pairs(LACKING), await pairs(INSTRUCTIONS)]).toEqual([{}, { twice: 2 }]);
  });

  testWith(['gcc-12'], 'has none for a source that was edited between its runs', async () => {
    const build = 'gcc-12 -c a.c; test -e edited || { touch edited; echo "int more;" >> a.c; }';
    const { pairs } = await recordBuild(makeProject({ 'a.c': TWICE }), build, REPEATED);
    expect(await pairs(LACKING)).toEqual({ 'a.c': 'a.c has changed since the recording.' });
  });
});

testWith([CLANG], 'a header that a later compile opens by another path is still the same', async () => {
  const files = {
    'pch/all.h': '#include "cfg.h"\n',
    'cfg.h': BIG,
    'src/a.c': 'int f(void) { char a[BIG]; return sizeof a + BIG; }',
  };
  const build = `${CLANG} -I. pch/all.h -o all.pch && ${CLANG} -Wall -I. -include-pch all.pch -c src/a.c`;
  expect(await reasons(await recordBuild(makeProject(files), build), 'includes')).toEqual({
    pch: null,
    src: null,
  });
});
