import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { inShell, recordAndCompare, recordBuild, TIME, TWICE, unitsOf } from '../../../support/builds';
import { BIN } from '../../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../../support/folders';
import { CLANG, OLDEST_CLANG, testWith } from '../../../support/tools';

const MANY = Array.from({ length: 40 }, (_, at) => TWICE.replace('twice', `twice${at}`)).join('');

const timedKeys = async ({ rows }) =>
  (await rows('SELECT DISTINCT key FROM units SEMI JOIN pass_totals USING (unit) ORDER BY key')).map(
    ({ key }) => key,
  );

testWith(
  ['clang-19', 'ld.lld-19'],
  "each of lld's drivers links, and those that take the flag have a timeline",
  async () => {
    const link = 'clang-19 -fuse-ld=lld -nostdlib t.c';
    const recorded = await recordAndCompare(
      makeProject({ 't.c': TWICE }),
      `set -e
    ${link} --target=wasm32 -Wl,--no-entry -o t.wasm
    ${link} --target=x86_64-w64-mingw32 -Wl,-e,twice,--no-insert-timestamp -o mingw.exe
    ${link} --target=x86_64-pc-windows-msvc -Wl,-entry:twice,-subsystem:console,-brepro -o coff.exe
    echo mine > t.elf.time-trace
    ${link} -Wl,-e,twice -o t.elf`,
      TIME,
    );
    expect((await unitsOf(recorded)).filter((unit) => unit.startsWith('link'))).toEqual(
      ['coff.exe', 'mingw.exe', 't.elf', 't.wasm'].map((name) => `link ${name} -> ${name}`),
    );
    expect((await timedKeys(recorded)).filter((key) => !key.startsWith('t.c'))).toEqual(['t.elf -> t.elf']);
    expect(recorded.notes()).not.toContain('ran again');
  },
);

for (const compiler of new Set([OLDEST_CLANG, CLANG])) {
  testWith(
    [compiler],
    `${compiler} checks syntax under -Werror, and no .json of the build's is touched`,
    async () => {
      const recorded = await recordAndCompare(
        makeProject({
          't.c': TWICE,
          'u.c': TWICE,
          'v.c': TWICE,
          't.json': 'mine',
          'u.o': 'an earlier object',
        }),
        `${compiler} -c t.c -MD -MF t.d.json && ${compiler} -c v.c -MJ v.o.json -g -frecord-command-line && ${compiler} -Werror -fsyntax-only u.c`,
        TIME,
      );
      expect(await timedKeys(recorded)).toEqual(['t.c -> t.o', 'u.c -> u.o']);
      expect(await recorded.pairs('SELECT file, object_bytes > 0 FROM units')).toEqual({
        't.c': true,
        'u.c': null,
        'v.c': true,
      });
    },
  );
}

testWith([CLANG], 'a call that fails only with its timers runs again plainly, and prints once', async () => {
  // The trace passes this limit on a file's size, and the object does not.
  const root = makeProject({ 't.c': `${MANY}#warning careful` });
  const recorded = await recordAndCompare(root, `ulimit -c 0; ulimit -f 64; ${CLANG} -O2 -c t.c`, [
    '--granularity=0',
  ]);
  expect(recorded.stderr.match(/1 warning generated/g)).toHaveLength(1);
  expect(await unitsOf(recorded)).toEqual(['compile t.c -> t.o']);
  expect(recorded.notes()).toMatch(/Timers are missing: the call failed with them, and ran again plainly/);
  expect(await recorded.pairs("SELECT step, outcome FROM steps WHERE step = 'counters'")).toEqual({
    counters: 'ok',
  });
});

testWith(
  ['mount namespaces', CLANG, 'gcc-12', 'rustc'],
  'a full scratch disk costs the timers, and says so',
  async () => {
    const root = makeProject({ 't.c': MANY, 'r.rs': 'pub fn twice(n: u32) -> u32 { 2 * n }' });
    const build = `${CLANG} -O2 -c t.c -o clang.o && TMPDIR=. gcc-12 -O2 -c t.c && rustc -O --crate-type=lib r.rs`;
    // The launchers and the plugin cannot be built on so small a disk.
    await recordBuild(makeProject({ 't.c': TWICE }), 'gcc-12 -c t.c', ['--collect=time']);
    // With every event a trace is larger than the whole disk, so it does not matter what room comes free.
    const recorded = inShell(
      root,
      `unshare -rm sh -c 'mount -t tmpfs -o size=64k none $TMPDIR && \${RECORD%--} --granularity=0 -- sh -c "$BUILD"'`,
      {
        TMPDIR: newFolder(),
        BUILD: `cat /dev/zero > $TMPDIR/filler 2>/dev/null; ${build}`,
      },
    );
    expect(recorded.status, recorded.stderr).toBe(0);
    expect(readdirSync(root).sort()).toEqual(['clang.o', 'libr.rlib', 'r.rs', 't.c', 't.o']);
    expect(await recorded.rows("SELECT count(cpu_us) AS timed FROM units WHERE status = 'ok'")).toEqual([
      { timed: 3 },
    ]);
    expect(recorded.notes()).toMatch(/Timers are missing: The disk that holds .* is full.*\(t\.c, t\.c\)/);
  },
);

testWith(['gcc'], 'a build inherits ignored signals, descriptors, limits, variables and bytes', () => {
  const root = makeProject({ 't.c': TWICE });
  const report = `gcc -c t.c; grep SigIgn /proc/self/status; ulimit -Sn; echo open >&7; helper; printenv a-b | od -c; echo "$0" | od -c`;
  const script = `trap '' HUP INT USR2; ulimit -Sn 500; helper() { echo helped; }; export -f helper
    env $'a-b=\\xe9' $PREFIX bash -c '${report}' $'caf\\xe9' 7>&1`;
  const plain = inShell(root, script.replace('$PREFIX', ''));
  expect(plain.stdout).toMatch(/803\n500\nopen\nhelped\n.*351.*\n.*\n.*351/);
  expect(inShell(root, script.replace('$PREFIX', '$RECORD')).stdout).toBe(plain.stdout);
});

testWith(
  ['gcc'],
  'a limit on the address space reaches the build, and one that is too low is refused',
  () => {
    const root = makeProject({ 't.c': TWICE });
    const under = (gib) => inShell(root, `ulimit -v ${gib << 20}; $RECORD sh -c 'gcc -c t.c; ulimit -v'`);
    expect(under(4)).toMatchObject({ status: 2, stderr: expect.stringContaining('allows 4096 MiB') });
    expect(under(24)).toMatchObject({ status: 0, stdout: `${24 << 20}\n` });
  },
);

for (const [how, node] of [
  ['as installed', ''],
  ['through node', process.execPath],
]) {
  testWith(
    ['gcc', 'make', 'nohup'],
    `started ${how}, it survives nohup and shares an outer make's jobs`,
    async () => {
      const root = makeProject({
        't.c': TWICE,
        // Each of the two jobs ends only once the other has started.
        'inner.mk': `all: a b\na b: ; @touch $@.on; timeout 60 sh -c 'until [ -e a.on -a -e b.on ]; do sleep .02; done'; gcc -c t.c -o $@.o`,
        Makefile: `all: ; @+${node} $(RECORD) $(MAKE) -s -f inner.mk`,
      });
      const shared = inShell(root, 'make -j2');
      expect([shared.status, shared.stderr]).toEqual([0, expect.not.stringContaining('jobserver')]);

      const hungUp = inShell(
        root,
        `nohup ${node} $RECORD sh -c 'kill -HUP $PPID $$; sleep .2; gcc -c t.c'; exit $?`,
      );
      expect(hungUp.status).toBe(0);
      expect(await unitsOf(hungUp)).toEqual(['compile t.c -> t.o']);
    },
  );
}

testWith(
  ['gcc', 'libc6-i386'],
  'a 32-bit program, the C library itself and ldd print what they would',
  async () => {
    const root = makeProject({
      't.c': TWICE,
      'old.c': 'int puts(const char *); void exit(int); void _start(void) { puts("32 bits"); exit(0); }',
    });
    const { plain } = await recordAndCompare(
      root,
      `exec 2>&1; gcc -m32 -nostdlib -no-pie -fno-pie -mstackrealign old.c /lib32/libc.so.6 -o old && ./old
    $(gcc -print-file-name=libc.so.6)
    LD_TRACE_LOADED_OBJECTS=1 gcc | cut -d'(' -f1`,
      TIME,
    );
    expect(plain.stdout).toMatch(/^32 bits\nGNU C Library/);
  },
);

testWith(
  [CLANG, 'gcc-12', 'script'],
  'on a terminal the compilers colour their messages as they would',
  () => {
    const root = makeProject({ 't.c': '#warning careful', 'bad.c': 'int f( {' });
    const BUILD = `${CLANG} -c t.c; gcc-12 -c bad.c; echo end`;
    const shown = (prefix) =>
      inShell(root, `script -qec '${prefix} sh -c "$BUILD"' /dev/null`, {
        BUILD,
        TERM: 'xterm',
      }).stdout.split('end\r\n')[0];
    expect(shown('')).toContain('\x1b[');
    expect(shown('$RECORD')).toBe(shown(''));
  },
);

testWith(
  ['gcc', 'make'],
  'a library with much thread-local data loads, as jemalloc and the sanitisers have it',
  async () => {
    const root = makeProject({
      'big.c':
        '__thread char big[100000] __attribute__((tls_model("initial-exec")));\nint last(void) { return ++big[99999]; }\n',
      'main.c':
        '#include <stdio.h>\n#include <stdlib.h>\nint last(void);\nint main(void) { printf("%d %s", last(), getenv("GLIBC_TUNABLES")); }\n',
      'a.c': TWICE,
      Makefile: `all:\n\tgcc -shared -fPIC big.c -o big.so\n\tgcc main.c ./big.so -o main\n\t./main
\tGLIBC_TUNABLES=glibc.malloc.check=0 ./main\n\tLD_PRELOAD=./big.so sh -c 'gcc -c a.c'\n`,
    });
    const { stdout, rows } = await recordAndCompare(root, 'make -s', TIME);
    expect(stdout).toBe('1 (null)1 glibc.malloc.check=0');
    expect(await rows("SELECT status FROM units WHERE file = 'a.c'")).toEqual([{ status: 'ok' }]);
  },
);

testWith(
  ['gcc', 'valgrind'],
  "Valgrind finds nothing of Passlight's in a program that the build checks",
  async () => {
    const root = makeProject({ 'main.c': 'int main(void) { return 0; }\n' });
    const { plain } = await recordAndCompare(
      root,
      'gcc main.c && valgrind -q --error-exitcode=3 ./a.out 2>&1',
      TIME,
    );
    expect([plain.status, plain.stdout]).toEqual([0, '']);
  },
);

testWith(
  ['gcc'],
  "a preloaded library that follows the build's calls, as Bear's does, sees each once",
  async () => {
    const root = makeProject({
      'a.c': TWICE,
      'follow.c': `#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\nextern char **environ;
int execv(const char *path, char *const words[]) { if (!strstr(path, "cc1")) dprintf(1, "%s\\n", path); return execve(path, words, environ); }\n`,
    });
    const build =
      'gcc -shared -fPIC follow.c -o follow.so && LD_PRELOAD=./follow.so sh -c "gcc -S a.c; true"';
    expect((await recordAndCompare(root, build, TIME)).stdout).toBe('');
  },
);

testWith(['gcc'], 'a call that reads a pipe gets all of it, and is not run again', async () => {
  const root = makeProject({ 't.c': 'int f(void) { return N; }' });
  const script = "echo '#define N 7' | gcc -c -include /dev/stdin t.c";
  const recorded = await recordAndCompare(root, script);
  expect(await unitsOf(recorded)).toEqual(['compile t.c -> t.o']);
  expect(await recorded.rows('FROM stats')).toEqual([]);
  expect(recorded.notes()).toContain('reads from a pipe');
});

testWith(['gcc-12'], 'the data folder may have a space and a colon in its path', async () => {
  const root = makeProject({ 't.c': TWICE });
  const before = fingerprint(root);
  const { stderr, stdout } = inShell(
    root,
    `${BIN} record --collect time -- sh -c 'gcc-12 -c t.c 2>&1; rm t.o'`,
    {
      PASSLIGHT_HOME: `${newFolder()}/my data: 1`,
    },
  );
  expect([stdout, stderr]).toEqual(['', expect.stringContaining('1 of 1 compiled')]);
  expect(fingerprint(root)).toEqual(before);
});
