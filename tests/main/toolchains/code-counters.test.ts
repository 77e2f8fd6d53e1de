import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { record } from '../../support/cli';
import { checkCode } from '../../support/code-check';
import { CASES, makeProject, newFolder } from '../../support/folders';
import { CLANG, GCCS, testWith } from '../../support/tools';

const ARM_GCC = 'aarch64-linux-gnu-gcc-12';
const FRAMES = readFileSync(join(CASES, 'frames.c'), 'utf8');

/** What one line or one pseudo-instruction hides: a jump table, TLS, prefixes, a cold part, thunks and inline assembly. */
const AWKWARD = `
int get(int); [[noreturn, gnu::cold]] void fail(); extern __thread int local;
int table(int n) { switch (n) { case 0: return get(3); case 1: return get(9) + 1; case 2: return get(1) * 7;
  case 3: return get(2) - 5; case 4: return get(get(0)); case 5: return get(8) ^ 3; case 6: return get(n) / 3; } return 0; }
int tls() { return local; }
int atomic(int *p) { return __atomic_fetch_add(p, 2, __ATOMIC_SEQ_CST); }
struct Block { long words[64]; }; void copy(Block *a, Block *b) { *a = *b; }
int cold(int n) { for (int i = 0; i < n; i++) if (get(i) < 0) fail(); return n; }
int caught(int n) { try { return get(n); } catch (...) { return -1; } }
struct A { virtual int a(); }; struct B { virtual int b(); }; struct C : A, B { int b() override; };
int C::b() { return get(1) + 1; }
int grøn(int n) { asm volatile("nop; nop\\n1: nop\\n.pushsection .data\\n.long 1\\n.popsection"); return get(n) + 1; }`;

describe.each([
  [CLANG, '', 'objdump'],
  [CLANG, '--target=aarch64-linux-gnu', 'aarch64-linux-gnu-objdump'],
  ['gcc', '', 'objdump'],
  [ARM_GCC, '', 'aarch64-linux-gnu-objdump'],
])('%s %s', (compiler, target, objdump) => {
  for (const level of ['-O0', '-O1 -fPIC', '-O2 -fPIC -g -fstack-clash-protection']) {
    testWith(
      [compiler, objdump, 'g++'],
      `at ${level} every function equals its disassembly and its stack usage`,
      async () => {
        const project = makeProject({ 'frames.c': FRAMES, 'awkward.cc': AWKWARD }, 'Grøn bæk');
        const { rows } = await record(project, ['--compiler', compiler, '--flags', `${target} ${level}`]);
        const result = await checkCode(rows, newFolder(), objdump);
        expect(result.differences).toEqual([]);
        expect(result.functions).toBeGreaterThanOrEqual(22);
      },
    );
  }
});

const valuesOf = ({ pairs }, name) =>
  pairs(`SELECT function, value FROM stats WHERE name = '${name}' AND value > 0`);

describe.each(['--target=x86_64-linux-gnu', '--target=aarch64-linux-gnu'])('clang %s', (target) => {
  testWith([CLANG], 'at -O0 spills and fills are those that the fast allocator added', async () => {
    const session = await record(CASES, [
      '--compiler',
      CLANG,
      '--only',
      'frames.c',
      '--flags',
      `${target} -O0`,
    ]);
    const args = [
      target,
      '-O0',
      '-S',
      '-o',
      '/dev/null',
      join(CASES, 'frames.c'),
      '-mllvm',
      '-print-before=regallocfast',
      '-mllvm',
      '-print-after=regallocfast',
    ];
    const dumps = execFileSync('sh', ['-c', '"$@" 2>&1', 'sh', CLANG, ...args], { encoding: 'utf8' }).split(
      '# Machine code for function ',
    );
    const added = (pattern) => {
      const counts = {};
      for (const dump of dumps.slice(1))
        (counts[dump.split(':')[0]] ??= []).push(dump.match(pattern)?.length ?? 0);
      return Object.fromEntries(
        Object.entries(counts)
          .map(([name, seen]) => [name, seen.at(-1) - seen[0]])
          .filter(([, count]) => count > 0),
      );
    };
    expect(Object.keys(added(/into %stack/g)).length).toBeGreaterThan(0);
    expect(await valuesOf(session, 'code.spills')).toEqual(added(/into %stack/g));
    expect(await valuesOf(session, 'code.fills')).toEqual(added(/from %stack/g));
  });
});

describe.each([CLANG, 'gcc'])('%s', (compiler) => {
  const recordFrames = (flags) =>
    record(CASES, ['--compiler', compiler, '--only', 'frames.c', '--flags', flags]);

  testWith(
    [compiler],
    'at -O0 every function has a frame pointer, and the leaves use the red zone below it',
    async () => {
      const session = await recordFrames('-O0 -Werror');
      expect(await valuesOf(session, 'frame.red_zone')).toEqual({ leaf: 1, redzone: 1, spills: 1 });
      expect(await session.pairs('SELECT name, value FROM stat_totals')).toMatchObject({
        'frame.pointer': 13,
        'frame.pointer_kind.all': 13,
      });
      expect(await valuesOf(await recordFrames('-O0 -mno-red-zone'), 'frame.red_zone')).toEqual({});
    },
  );

  testWith([compiler], 'Intel syntax gives the same counters', async () => {
    const sql = "FROM stats WHERE name SIMILAR TO '(code|frame).*' ORDER BY ALL";
    expect(await (await recordFrames('-O1 -masm=intel')).rows(sql)).toEqual(
      await (await recordFrames('-O1')).rows(sql),
    );
  });

  testWith([compiler], 'what the code does not show is absent with the reason, not zero', async () => {
    const bare = await recordFrames('-O1 -fno-asynchronous-unwind-tables -fno-unwind-tables');
    expect(await bare.rows("FROM stats WHERE name = 'code.regs_saved'")).toEqual([]);
    expect(bare.notes()).toContain('-fasynchronous-unwind-tables');
    const narrow = await recordFrames('-O1 -m32');
    expect(await narrow.rows("FROM stats WHERE name = 'frame.red_zone'")).toEqual([]);
    expect(narrow.notes()).toContain('x86-64 and AArch64 only');
  });
});

testWith(['gcc'], 'a function with raw bytes in its inline assembly has no instruction count', async () => {
  const project = makeProject({ 'a.c': 'void raw(void) { asm(".byte 0x0f, 0x0b"); }\nvoid plain(void) {}' });
  const session = await record(project, ['--compiler', 'gcc']);
  expect(await valuesOf(session, 'code.instructions')).toEqual({ plain: 1 });
  expect(session.notes()).toContain('inline assembly');
});

testWith([CLANG, 'g++'], 'a check counts as removed only if no copy of it is left', async () => {
  const source = `struct B { virtual ~B(); }; struct D : B {}; int numbers[8];
    bool unused(B *b) { (void)dynamic_cast<D *>(b); return true; }
    bool needed(B *b) { return dynamic_cast<D *>(b); }
    int proven(unsigned n) { return numbers[n & 7]; }
    static int inlined(int n) { return numbers[n]; }
    int unproven(int n) { return inlined(n); }`;
  const args = ['--compiler', CLANG, '--collect', 'deep', '--flags', '-fsanitize=array-bounds'];
  expect(await valuesOf(await record(makeProject({ 'a.cc': source }), args), 'opt.checks_removed')).toEqual({
    'unused(B*)': 1,
    'proven(unsigned int)': 1,
  });
});

testWith([CLANG], 'a direct call beside an indirect one in a macro is not devirtualised', async () => {
  const source =
    'int get(int);\n#define BOTH(f) (get(1) + f(2))\nint both(int (*f)(int)) { return BOTH(f); }';
  expect(
    await valuesOf(await record(makeProject({ 'a.c': source }), ['--compiler', CLANG]), 'opt.devirtualized'),
  ).toEqual({});
});

testWith(
  ['gcc'],
  'a function that is called once counts as inlined, though -fopt-info omits it',
  async () => {
    const calls = Array.from({ length: 200 }, (_, n) => `get(${n})`).join(' + ');
    const source = `int get(int);\nstatic int large(void) { return ${calls}; }\nint top(void) { return large() + 1; }`;
    expect(
      await valuesOf(await record(makeProject({ 'a.c': source }), ['--compiler', 'gcc']), 'opt.inlined'),
    ).toEqual({ top: 1 });
  },
);

describe.each(GCCS)('%s', (gcc) => {
  testWith([gcc, 'g++'], "gcc's own counters add up to -fdump-statistics, with overloads apart", async () => {
    const source = (second) => `int get(int);
      int over(int n) { int s = get(n), t = s + n; return (s + n) * t; }
      int ${second}(long n) { int s = get(n), a = s + n, b = s * n; return (s + n) * a + (s * n) * b; }
      template <class T> T twice(T n) { return over((int)n) + ${second}((long)n); }
      long both(int a, long b) { return twice(a) + twice(b); }`;
    const project = makeProject({ 'over.cc': source('over'), 'other.cc': source('other') });
    const { pairs } = await record(project, ['--compiler', gcc, '--only', 'over.cc']);
    // With a name of its own, the second function cannot be confused with the first.
    const args = ['-O2', '-S', '-o', '/dev/null', '-fdump-statistics=stdout', join(project, 'other.cc')];
    const lines = [
      ...execFileSync(gcc, args, { encoding: 'utf8' }).matchAll(/^\d+ (.+?) "([^"=]+)" "(.*)" (\d+)$/gm),
    ];
    const sumsOf = (wanted) => {
      const sums = {};
      for (const [, pass, counter, name, count] of lines)
        if (name === (wanted ?? name))
          sums[`gcc.${pass}.${counter}`] = (sums[`gcc.${pass}.${counter}`] ?? 0) + Number(count);
      return sums;
    };
    const oursOf = (name) =>
      pairs(`SELECT name, value FROM stats WHERE function = '${name}' AND name LIKE 'gcc.%'`);
    expect(sumsOf('other')).not.toEqual(sumsOf('over'));
    expect(await oursOf('over(int)')).toEqual(sumsOf('over'));
    expect(await oursOf('over(long)')).toEqual(sumsOf('other'));
    expect(await pairs("SELECT name, value FROM stat_totals WHERE name LIKE 'gcc.%'")).toEqual(sumsOf());
  });
});
