import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { inNewProcess, passlight, start } from '../../support/cli';
import { DEEP_SESSION, fingerprint, newFolder, SAMPLE, STORED_SESSION } from '../../support/folders';

const query = (sql, ...more) => passlight(['query', STORED_SESSION, sql, ...more]);

test('query --json gives numbers as numbers', async () => {
  const { stdout } = await query(
    'SELECT count(*) AS n, sum(run) AS wide, 1.5 AS decimal, max(instructions) AS absent, min(file) AS file FROM units',
    '--json',
  );
  expect(JSON.parse(stdout)).toEqual([
    { n: 2, wide: 0, decimal: 1.5, absent: null, file: 'src/delay_line.c' },
  ]);
  expect(JSON.parse((await query('FROM compiler_functions', '--json')).stdout)).toEqual([]);
});

test('query prints a table', async () => {
  expect((await query('SELECT function, count FROM iterations ORDER BY count DESC LIMIT 2;')).stdout).toBe(
    'function      count\ndrain_delay      32\nmix_channels      3\n',
  );
});

test('query changes nothing and reads nothing outside the session', async () => {
  const before = fingerprint(STORED_SESSION);
  for (const [sql, cause] of [
    [`COPY units TO '${join(STORED_SESSION, 'units.parquet')}'`, 'read-only'],
    ['SELECT 1; DROP VIEW units', 'one SELECT'],
    [`FROM read_text('${join(SAMPLE, 'README.md')}')`, 'Permission Error'],
    ['SELECT nothing FROM units', 'nothing'],
  ]) {
    expect(await query(sql)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  }
  expect(fingerprint(STORED_SESSION)).toEqual(before);
});

test.each([
  [['record', 'no/such/folder'], 'does not exist'],
  [['record', 'package.json'], 'is a file'],
  [['record', 'docs'], 'no C or C++ sources'],
  [['record', 'resources/sample', '-j', '0'], 'a whole number'],
  [['record', 'resources/sample', '--flags', '"open'], 'Cannot split the flags'],
  [['record', 'resources/sample', '--compiler', 'node'], 'neither clang nor gcc'],
  [['record', '--'], 'Give the build command'],
  [['record', '--', 'no-such-build-tool'], 'no-such-build-tool was not found'],
  [['record', '--compiler', 'embedded', '--', 'true'], 'cannot stand in'],
  [['record', 'tests/fixtures/workspace'], 'passlight record -- cargo build --release'],
  [['record', 'resources/sample', '--focus', 'f', '--granularity', '50'], 'takes no --granularity'],
  [['record', DEEP_SESSION, '--focus', 'nothing', '--trust'], 'no timeline of a function nothing'],
  [['report', 'docs'], 'is not a session'],
  [['report', STORED_SESSION, '--format', 'pdf'], 'choices are html, md, text'],
  [['report', STORED_SESSION, '-o', 'no/such/report.txt'], 'Cannot write no/such/report.txt'],
  [['recrod'], 'does not exist'],
])('%j exits with 2 and names the cause', async (args, cause) => {
  const { status, stdout, stderr } = await inNewProcess(args);
  expect({ status, stdout, stderr }).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('doctor says how to get what is missing', async () => {
  const { status, stdout } = await passlight(['doctor'], { PATH: newFolder() });
  expect(status).toBe(0);
  expect(stdout).toMatch(/clang 14 or later was not found: .*apt install clang/);
  expect(stdout).toMatch(/embedded LLVM .* wasm32.*\(default\)/);
});

test.each([
  ['there is no display', { DISPLAY: '', WAYLAND_DISPLAY: '' }],
  ["Electron's binary is not installed", { DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: '/no/such/folder' }],
])('where %s, open says so and serves the workbench', async (cause, env) => {
  const { child, output, done } = start([], env);
  try {
    const url = await vi.waitUntil(() => output.stdout.trim(), 60_000);
    expect(await (await fetch(url)).text()).toContain('<title>Passlight</title>');
  } finally {
    child.kill('SIGINT');
  }
  expect((await done).stderr).toContain(cause);
});
