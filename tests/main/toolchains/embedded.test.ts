import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runClang } from '@yowasp/clang';
import { expect, test } from 'vitest';
import { EMBEDDED_LLVM } from '../../../src/main/toolchains/embedded/version';
import { runLlvm } from '../../../src/main/toolchains/embedded/llvm-runtime';
import { readManifest, record } from '../../support/cli';
import { CASES, makeProject, newFolder } from '../../support/folders';
import { demangled } from '../../support/names';
import { once } from '../../support/tools';

const ITERATIONS = readFileSync(join(CASES, 'iterations.c'), 'utf8');

// With nothing on the PATH, the machine has no compiler.
const recorded = once(() =>
  record(
    makeProject(
      {
        'iterations.c': ITERATIONS,
        'include/size.h': '#define SIZE 4096',
        'src/big.c':
          '#include <setjmp.h>\n#include <signal.h>\n#include "../include/size.h"\nvoid use(void *);\nvoid big(void) { char b[SIZE]; use(b); }',
        'src/throws.cc': '#include <new>\nint f(int n) { if (n) throw std::bad_alloc(); return 0; }',
        'src/broken.c': 'int broken(void) { return missing; }',
      },
      'Grøn bæk',
    ),
    ['--flags', '-march=native -pthread'],
    { status: 1, env: { PATH: newFolder() } },
  ),
);

test('is the default with no compiler installed, and says that it targets wasm32', async () => {
  const { session, notes, pairs } = await recorded();
  expect(readManifest(session).compilers).toEqual([EMBEDDED_LLVM]);
  expect(notes()).toContain('targets wasm32');
  expect(await pairs('SELECT file, status FROM units')).toEqual({
    'iterations.c': 'ok',
    'src/big.c': 'ok',
    'src/throws.cc': 'ok',
    'src/broken.c': 'failed',
  });
  expect((await pairs('SELECT file, message FROM units'))['src/broken.c']).toContain(
    "undeclared identifier 'missing'",
  );
});

test('names the function that sets NumGVNMaxIterations', async () => {
  const { pairs, rows } = await recorded();
  expect(await pairs("SELECT function, count FROM iterations WHERE pass = 'NewGVN'")).toMatchObject({
    plain: 1,
    one_loop: 3,
    nest: 7,
    chain: 25,
  });
  expect(
    await rows("SELECT value, merge FROM stat_totals WHERE name = 'llvm.newgvn.NumGVNMaxIterations'"),
  ).toEqual([{ value: 25, merge: 'max' }]);
});

test("its statistics equal those from the package's own runner", async () => {
  await runClang(null, {}, { fetchProgress() {} });
  const files = await runClang(['clang', '-O2', '-c', 'iterations.c', '-save-stats'], {
    'iterations.c': ITERATIONS,
  });
  const theirs = Object.entries(JSON.parse(files['iterations.stats'])).filter(
    ([name]) => !/^(file-search|source-manager|dwarfdebug|lexer|assembler|mcexpr)\./.test(name),
  );
  const ours = await (
    await recorded()
  ).pairs(
    "SELECT name[6:], value FROM stats JOIN units USING (unit) WHERE file = 'iterations.c' AND name LIKE 'llvm.%'",
  );
  expect(theirs.length).toBeGreaterThan(15);
  expect(ours).toMatchObject(Object.fromEntries(theirs));
});

test('gives a timeline, memory and frames, and no spills', async () => {
  const { rows, pairs } = await recorded();
  expect(
    (await rows("FROM spans WHERE name = 'InstCombinePass' AND function = 'chain' AND start_us > 0")).length,
  ).toBeGreaterThan(0);
  expect(
    await rows(
      'SELECT bool_and(rss_bytes BETWEEN 1e7 AND peak_rss_bytes) AS sound FROM memory JOIN units USING (unit)',
    ),
  ).toEqual([{ sound: true }]);
  expect(
    await pairs(
      "SELECT name, value FROM stats WHERE function = 'big' AND name <> 'code.instructions' AND name NOT LIKE 'opt.%'",
    ),
  ).toEqual({ 'code.frame_bytes': 4096, 'frame.pointer_kind.none': 1 });
});

test('the stated version and target are those of the package', async () => {
  let printed = '';
  await runLlvm(['clang', '--version'], { onOutput: (bytes) => (printed += Buffer.from(bytes)) });
  expect(printed).toContain(`clang version ${EMBEDDED_LLVM.version} `);
  expect(printed).toContain(`Target: ${EMBEDDED_LLVM.target}`);
});

test('demangles C++ and Rust, and leaves other names alone', async () => {
  expect(await demangled(['_Z1fi', 'main', '_Znot', '_RNvC3foo3bar', 'a b'])).toEqual([
    'f(int)',
    'main',
    '_Znot',
    'foo::bar',
    'a b',
  ]);
});

test('is timed without writing every event, which a second compile traces', async () => {
  const { rows } = await recorded();
  expect(
    await rows(
      `SELECT command LIKE '%-ftime-trace-granularity=500 %' AS is_coarse, outcome FROM units JOIN steps USING (unit)
       WHERE units.file = 'iterations.c' AND step = 'trace'`,
    ),
  ).toEqual([{ is_coarse: true, outcome: 'ok' }]);
});
