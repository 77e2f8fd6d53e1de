import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cutToFunction } from '../../../src/main/formats/llvm-function-cut';
import { probeFor } from '../../../src/main/investigate/reduce/probes';
import { recordBuild } from '../../support/builds';
import { BASELINE_ENV, passlight, record } from '../../support/cli';
import { CASES, makeProject, newFolder } from '../../support/folders';
import { once, testWith } from '../../support/tools';

const NAMES = [...'abcdefghijklmnopqrst'];
const SPILLS = `long get(void); void put(long);
long unrelated(long x) { return x * x + get(); }
void crowded(void) { ${NAMES.map((name) => `long ${name} = get();`).join(' ')} ${NAMES.map((name) => `put(${name});`).join(' ')} }\n`;

const recorded = (compiler) =>
  once(() => {
    const root = makeProject({ 'spills.c': SPILLS });
    copyFileSync(join(CASES, 'iterations.c'), join(root, 'iterations.c'));
    return record(root, ['--compiler', compiler, '--collect', 'deep']);
  });
const [withClang, withGcc] = [recorded('clang-19'), recorded('gcc')];

async function reduced({ session }, ...args) {
  const { status, stdout, stderr } = await passlight([
    'reduce',
    session,
    '-o',
    join(newFolder(), 'case'),
    '--json',
    '--budget',
    '0.05',
    ...args,
  ]);
  expect(status, stderr).toBe(0);
  const result = JSON.parse(stdout);
  expect(statSync(result.file).size).toBe(result.bytes_after);
  expect(readFileSync(result.script, 'utf8')).not.toMatch(/passlight\.js/);
  expect(Number(execFileSync(result.script, { env: { ...process.env, ...BASELINE_ENV } }))).toBe(
    result.value_after,
  );
  expect(result.value_after).toBeGreaterThanOrEqual(result.value_before);
  return result;
}

testWith(['clang-19', 'llvm-reduce-19'], "NewGVN's count is kept, and a script confirms it", async () => {
  const { rows } = await withClang();
  const [{ count }] = await rows(
    "SELECT max(count) AS count FROM iterations WHERE metric = 'NumGVNMaxIterations'",
  );
  expect((await reduced(await withClang(), '--metric', 'NumGVNMaxIterations')).value_before).toBe(count);
});

for (const [session, ...tools] of [
  [withClang, 'clang-19', 'llvm-reduce-19'],
  [withGcc, 'gcc', 'cvise'],
])
  testWith(tools, `${tools[0]}'s script counts spills as the session does`, async () => {
    const [{ value }] = await (
      await session()
    ).rows("SELECT value FROM stats WHERE name = 'code.spills' AND function = 'crowded'");
    expect(await reduced(await session(), 'crowded', '--metric', 'code.spills')).toMatchObject({
      function: 'crowded',
      value_before: value,
    });
  });

for (const [compiler, flags] of [
  ['gcc', '-O2 -masm=intel'],
  ['aarch64-linux-gnu-gcc', '-O2'],
  ['clang-19', '-O0'],
  ['clang-19', '-O2 --target=aarch64-linux-gnu -mllvm -regalloc=basic'],
])
  testWith(
    [compiler],
    `with ${compiler} ${flags}, the script counts spills and fills as the session does`,
    async () => {
      const sum = `long sum(void) { return ${'get() + ('.repeat(24)}0${')'.repeat(24)}; }\n`;
      const root = makeProject({ 'spills.c': SPILLS + sum });
      const recording = await record(root, ['--compiler', compiler, '--flags', flags]);
      for (const metric of ['code.spills', 'code.fills']) {
        const [{ value }] = await recording.rows(
          `SELECT max(value) AS value FROM stats WHERE name = '${metric}' AND symbol IS NOT NULL`,
        );
        expect(value).toBeGreaterThan(5);
        expect((await reduced(recording, '--metric', metric, '--budget', '0.001')).value_before).toBe(value);
      }
    },
  );

test.each([
  ['fre', 140_000],
  ['pre', 30_000],
  ['rtl pre', 10_000],
  ['ira', 50_000],
  ['reload', 90_000],
  ['a(b', 0],
])("gcc's report gives %s the time of its timers and of those inside", (pass, us) => {
  const report = [
    ['tree PRE', 0.03],
    ['tree FRE', 0.06],
    ['`- alias stmt walking', 0.08],
    ['PRE', 0.01],
    ['integrated RA', 0.05],
    ['LRA non-specific', 0.02],
    ['`- LRA create live ranges', 0.04],
    ['`- df live regs', 0.02],
    ['LRA create live ranges', 0.04],
    ['reload', 0.01],
    ['`- LRA non-specific', 0.02],
    ['reload CSE regs', 0.07],
  ].map(([name, seconds]) => ` ${name.padEnd(35)}:   ${seconds} (  7%)   573k (  2%)`);
  const { awk } = probeFor({ kind: 'time', pass, metric: pass }, { compiler: { family: 'gcc' }, flags: [] });
  const program = [...awk, 'END { print most + 0 }'].join('\n');
  expect(Number(execFileSync('awk', [program], { input: report.join('\n') }))).toBe(us);
});

testWith(['clang-23'], "a clang that is newer than the embedded one has NewGVN's count reduced", async () => {
  // LLVM 23 spells this number in a new way.
  const root = makeProject({
    'a.c': `${readFileSync(join(CASES, 'iterations.c'))}double third(double x) { return x / 3.3333333333; }\n`,
  });
  const recording = await record(root, ['--compiler', 'clang-23']);
  expect((await reduced(recording, '--budget', '0.001')).value_before).toBe(25);
});

const built = (files, rules) => recordBuild(makeProject({ ...files, Makefile: rules }), ['make']);

testWith(
  ['make', 'g++'],
  "a file is reduced with qmake's precompiled header, which is named after the program",
  async () => {
    const recording = await built(
      { 'p.h': 'long get(void); void put(long);\n', 'a.cc': SPILLS.replace(/.*\n/, '') },
      'all:\n\tmkdir app.gch\n\tg++ -O2 -x c++-header -c p.h -o app.gch/c++\n\tg++ -O2 -include app -c a.cc\n\tg++ -r a.o -o app\n',
    );
    const [{ value }] = await recording.rows(
      "SELECT value FROM stats WHERE name = 'code.spills' AND function = 'crowded()'",
    );
    expect((await reduced(recording, '--metric', 'code.spills', '--budget', '0.001')).value_before).toBe(
      value,
    );
  },
);

for (const [cause, files, rules] of [
  [
    'a.cc needs the module m',
    { 'm.cc': 'export module m;\n', 'a.cc': `import m;\n${SPILLS}` },
    'all:\n\tg++ -O2 -std=c++20 -fmodules-ts -c m.cc\n\tg++ -O2 -std=c++20 -fmodules-ts -c a.cc\n',
  ],
  [
    'crowded gets its code in the link of a.so',
    { 'a.c': SPILLS },
    'all:\n\tgcc -O2 -flto -fPIC -c a.c\n\tgcc -O2 -flto -shared a.o -o a.so\n',
  ],
])
  testWith(['make', 'g++'], `a refusal says that ${cause}`, async () => {
    const { session } = await built(files, rules);
    const { status, stderr } = await passlight([
      'reduce',
      session,
      '-o',
      join(newFolder(), 'case'),
      '--metric',
      'code.spills',
    ]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  });

testWith(['clang-19'], 'a counter that no script can confirm is refused', async () => {
  const { status, stderr } = await passlight([
    'reduce',
    (await withClang()).session,
    '-o',
    join(newFolder(), 'case'),
    '--metric',
    'code.regs_saved',
  ]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('These counters can be reduced')]);
});

test('IR is cut to one function, with or without its callees', () => {
  const define = (name, body) => `define internal i32 @${name}() #0 comdat {\n  ${body}\n}\n`;
  const ir = `@used = global i32 0\n@unused = global i32 0\n${define('f', 'call i32 @g(ptr @used)')}${define('g', 'ret i32 0')}${define('h', 'ret i32 1')}`;
  expect(cutToFunction(ir, 'f', false)).toBe(
    '@used = global i32 0\ndefine i32 @f() #0 comdat {\n  call i32 @g(ptr @used)\n}\ndeclare i32 @g() #0\n',
  );
  expect(cutToFunction(ir, 'f', true)).toContain(define('g', 'ret i32 0'));
});
