import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { estimateRemainingUs } from '../../../src/main/jobs/estimate';
import { runOnLanes } from '../../../src/main/jobs/lanes';
import { describeWaiting } from '../../../src/main/record/waiting';
import { describeSession, passlight, readManifest, record, start } from '../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../support/folders';
import { isAlive, makeHangingProject } from '../../support/hanging-project';
import { CLANG, find, testWith } from '../../support/tools';

async function startHanging() {
  const { root, compiler, hungPid } = makeHangingProject();
  const [session, TMPDIR] = [join(newFolder(), 'session'), newFolder()];
  const run = start(['record', root, '-o', session, '--compiler', compiler, '-j', '1'], { TMPDIR });
  return { ...run, ...describeSession(session), TMPDIR, pid: await hungPid() };
}

testWith(['gcc'], 'an interrupt stops every child, keeps what finished and exits with 130', async () => {
  const { child, done, session, pairs, pid, TMPDIR } = await startHanging();
  expect(await pairs('SELECT file, status FROM units')).toEqual({ 'a.c': 'ok' });
  child.kill('SIGINT');
  expect((await done).status).toBe(130);
  await vi.waitUntil(() => !isAlive(pid), 30_000);
  expect(await pairs('SELECT file, status FROM units')).toEqual({ 'a.c': 'ok', 'hangs.c': 'cancelled' });
  expect(readManifest(session).state).toBe('cancelled');
  expect(readdirSync(TMPDIR)).toEqual([]);
});

testWith(['gcc'], 'after kill -9 no compiler runs on, and the session opens as interrupted', async () => {
  const { child, done, session, pairs, pid } = await startHanging();
  child.kill('SIGKILL');
  await done;
  await vi.waitUntil(() => !isAlive(pid), 30_000);
  expect(await pairs('SELECT file, status FROM units')).toEqual({ 'a.c': 'ok' });
  expect((await passlight(['report', session])).stdout).toContain('(interrupted)');
});

test('an interrupt stops the embedded LLVM in the middle of a compile', async () => {
  const endless =
    'constexpr long spin() { long n = 0; for (long i = 0; i >= 0; i++) n ^= i; return n; }\nconstexpr long n = spin();';
  const session = join(newFolder(), 'session');
  const root = makeProject({ 'a.c': 'int a;', 'spin.cc': endless });
  const { child, done } = start([
    'record',
    root,
    '-o',
    session,
    '-j',
    '2',
    '--compiler',
    'embedded',
    '--flags',
    '-fconstexpr-steps=2147483647',
  ]);
  await vi.waitUntil(
    () => existsSync(join(session, 'session.json')) && readManifest(session).units.ok === 1,
    200_000,
  );
  child.kill('SIGINT');
  expect((await done).status).toBe(130);
  expect(await describeSession(session).pairs('SELECT file, status FROM units')).toEqual({
    'a.c': 'ok',
    'spin.cc': 'cancelled',
  });
});

testWith(
  [CLANG],
  "timed compiles have only the timers' flags, and all end before any other starts",
  async () => {
    const log = join(newFolder(), 'log');
    const compiler = join(
      makeProject({ cc: `#!/bin/sh\necho "$*" >>${log}\nexec ${find(CLANG)} "$@"` }),
      'cc',
    );
    const root = makeProject({ 'a.c': 'int a;', 'b.c': 'int b;', 'c.c': 'int c;' });
    const compiles = async (level) => {
      writeFileSync(log, '');
      await record(root, ['--compiler', compiler, '--collect', level, '--flags', '-O1', '-j', '2']);
      const lines = readFileSync(log, 'utf8')
        .split('\n')
        .filter((line) => /unit\.o(ut)?$/.test(line));
      return lines.map((line) =>
        [/granularity=(\d+)/.exec(line)?.[1], /-opt-record/.test(line) && 'remarks'].filter(Boolean).join(),
      );
    };
    expect(await compiles('time')).toEqual(['500', '500', '500']);
    expect(await compiles('stats')).toEqual(['500', '0', 'remarks'].flatMap((one) => [one, one, one]));
  },
);

testWith(
  ['gcc'],
  '-o replaces only a session, only with --force, and only once the new one can start',
  async () => {
    const root = makeProject({ 'a.c': 'int a;', 'b.c': 'int b;' });
    const args = ['--compiler', 'gcc', '--collect', 'time'];
    const { session, rows } = await record(root, args);
    const before = { ...fingerprint(session), ...fingerprint(root) };
    for (const [more, cause] of [
      [['-o', session], '--force'],
      [['-o', root, '--force'], 'is not a session'],
      [['-o', session, '--force', '--only', 'nothing.c'], 'leaves out all'],
      [['-o', session, '--force', '--compiler', 'no-such-cc'], 'was not found'],
    ]) {
      expect(await passlight(['record', root, ...args, ...more])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(cause),
      });
    }
    expect({ ...fingerprint(session), ...fingerprint(root) }).toEqual(before);

    expect(
      (await passlight(['record', root, ...args, '-o', session, '--force', '--only', 'b.c'])).stdout,
    ).toBe(`${session}\n`);
    expect(await rows('SELECT file FROM units')).toEqual([{ file: 'b.c' }]);
  },
);

test('lanes never hold two items at once, and take every item', async () => {
  const [busy, seen] = [new Set(), []];
  await runOnLanes([5, 1, 3, 2, 4, 0], 3, new AbortController().signal, async (item, lane) => {
    expect(busy.has(lane)).toBe(false);
    busy.add(lane);
    await new Promise((resume) => setTimeout(resume, item));
    busy.delete(lane);
    seen.push(item);
  });
  expect(seen.sort()).toEqual([0, 1, 2, 3, 4, 5]);
});

test('the time left is unknown at first, then shared over the job slots, and never less than the longest step', () => {
  const waiting = (...units) => units.map((unit) => ({ unit, cost: 1, startedUs: null }));
  expect(estimateRemainingUs(waiting(0, 1), new Map(), 2, 0)).toBeNull();
  expect(estimateRemainingUs(waiting(1, 2, 3, 4), new Map([[0, 100]]), 2, 100)).toBe(200);
  expect(
    estimateRemainingUs(
      waiting(0, 1),
      new Map([
        [0, 100],
        [1, 900],
      ]),
      8,
      900,
    ),
  ).toBe(900);
});

test('compiles that waited long for a processor are pointed out, and others are not', () => {
  expect(
    describeWaiting([
      { wallUs: 16e6, cpuUs: 8e6 },
      { wallUs: 4e6, cpuUs: 4e6 },
    ]).text,
  ).toContain('40.0%');
  expect(describeWaiting([{ wallUs: 100e6, cpuUs: 95e6 }])).toBeNull();
  expect(describeWaiting([{ wallUs: 100e6, cpuUs: null }])).toBeNull();
  const fourAtOnce = (cpuUs) => Array.from({ length: 4 }, () => ({ startUs: 0, wallUs: 1e6, cpuUs }));
  expect(describeWaiting(fourAtOnce(0.5e6), 2)).toMatchObject({ saysBusy: true });
  const afterwards = { startUs: 1e6, wallUs: 3e6, cpuUs: 3e6 };
  expect(describeWaiting([...fourAtOnce(0.5e6), afterwards], 2)).toMatchObject({ saysBusy: true });
  // These had cores enough, or slept.
  expect(describeWaiting(fourAtOnce(0.5e6), 4)).toBeNull();
  expect(describeWaiting(fourAtOnce(0.1e6), 2)).toBeNull();
});

testWith(
  [CLANG],
  'a cut trace, a failed second compile and a failed replay are each named, and the rest is kept',
  async () => {
    const script = `#!/bin/sh
    ${find(CLANG)} "$@" || exit
    for output; do :; done
    case "$*" in
      *-ftime-trace*cut.c*) head -c 100 "\${output%.o}.json" >"$output.cut" && mv "$output.cut" "\${output%.o}.json";;
      *-opt-record*crash.c*) kill -SEGV $$;;
      *garbled.c*unit.bc) echo nonsense >"$output";;
    esac`;
    const sources = Object.fromEntries(
      ['cut', 'crash', 'garbled'].map((name) => [`${name}.c`, `int ${name}(int n) { return n * 3; }`]),
    );
    const args = ['--compiler', join(makeProject({ cc: script }), 'cc')];
    const { notes, rows } = await record(makeProject(sources), args, { status: 1 });
    expect(notes()).toContain('Timers are missing: the JSON is cut off at byte 100 (cut.c)');
    expect(notes()).toContain('Counters are missing: The compiler was stopped by SIGSEGV. (crash.c)');
    expect(notes()).toMatch(/NewGVN's iteration counts are missing: .*error.*\(garbled\.c\)/);
    const functionsIn = async (view) =>
      (await rows(`SELECT DISTINCT function FROM ${view} WHERE function IS NOT NULL ORDER BY 1`)).map(
        (row) => row.function,
      );
    expect(await functionsIn('pass_totals')).toEqual(['crash', 'garbled']);
    expect(await functionsIn('stats')).toEqual(['cut', 'garbled']);
    expect(await functionsIn("(FROM iterations WHERE pass = 'NewGVN')")).toEqual(['crash', 'cut']);
  },
);
