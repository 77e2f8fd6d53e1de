import { cpSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { editSession } from '../../../src/main/session/library';
import { lockSessions } from '../../../src/main/session/session-lock';
import { PreferenceStore } from '../../../src/main/workbench/preferences';
import { describeSession, passlight, readManifest, record, start } from '../../support/cli';
import { fingerprint, makeProject, newFolder, STORED_SESSION } from '../../support/folders';
import { find, testWith } from '../../support/tools';

const GCC = ['--compiler=gcc', '--collect=time'];
const TWO_FILES = { 'a.c': 'int a(int n) { return n * 3; }', 'b.c': 'int b(int n) { return n * 5; }' };

/** A gcc that waits, on a project's file, while `hold` is there. */
function heldCompiler() {
  const [hold, reached] = [join(newFolder(), 'hold'), join(newFolder(), 'reached')];
  const wait = `while [ -e ${hold} ]; do touch ${reached}; sleep 0.05; done`;
  const script = `#!/bin/sh\ncase "$*" in */project/a.c*) ${wait};; esac\nexec ${find('gcc')} "$@"`;
  return {
    args: [
      '--compiler',
      join(makeProject({ cc: script }, 'tools'), 'cc'),
      '--collect=time',
      '--granularity=0',
      '-j1',
    ],
    hold: () => writeFileSync(hold, ''),
    reached: () => vi.waitUntil(() => existsSync(reached), 120_000),
    letGo: () => rmSync(hold),
  };
}

testWith(['gcc'], 'while a deepening plans, every other change is refused, and reading is not', async () => {
  const [root, compiler] = [makeProject(TWO_FILES), heldCompiler()];
  const { session, rows } = await record(root, compiler.args);
  compiler.hold();
  const deepening = start(['deepen', session]);
  await compiler.reached();

  const before = fingerprint(session);
  for (const args of [
    ['deepen', session],
    ['record', '-o', session, '--resume'],
    ['record', root, ...GCC, '-o', session, '--force'],
    ['import', STORED_SESSION, '-o', session, '--force'],
    ['merge', session, 'code.spills=default'],
  ])
    expect(await passlight(args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('already being recorded or changed'),
    });
  await expect(editSession(session, { name: 'x', userNotes: '' })).rejects.toThrow('already being');
  expect((await passlight(['report', session])).status).toBe(0);
  expect(fingerprint(session)).toEqual(before);

  compiler.letGo();
  expect((await deepening.done).status).toBe(0);
  expect(await rows("SELECT symbol FROM stats WHERE name = 'code.instructions' ORDER BY 1")).toEqual([
    { symbol: 'a' },
    { symbol: 'b' },
  ]);
});

test('only the lock says that a session is being recorded, whatever process it names', async () => {
  const session = join(newFolder(), 'session');
  cpSync(STORED_SESSION, session, { recursive: true });
  const stuck = { ...readManifest(session), state: 'recording', recorderPid: process.pid, host: null };
  writeFileSync(join(session, 'session.json'), JSON.stringify(stuck));
  const before = fingerprint(session);
  expect((await passlight(['report', session])).stdout).toContain('(interrupted)');
  expect(fingerprint(session)).toEqual(before);

  const lock = await lockSessions([session]);
  expect((await passlight(['report', session])).stdout).toContain('(interrupted)');
  lock.release();
});

testWith(['gcc'], '--force keeps the old session if nothing compiles, or if it is killed first', async () => {
  const [root, compiler] = [makeProject(TWO_FILES), heldCompiler()];
  const { session, rows } = await record(root, GCC);
  writeFileSync(join(session, 'report.txt'), 'mine');
  const before = fingerprint(session);
  const force = ['record', root, '-o', session, '--force'];
  for (const [args, status] of [
    [[...GCC, '--flags=-fno-such-flag'], 2],
    [['--', 'sh', '-c', 'gcc -fno-such-flag -c a.c || exit 7'], 7],
  ]) {
    const result = await passlight([...force, ...args]);
    expect(result).toMatchObject({ status, stdout: '' });
    expect(result.stderr).toMatch(/error: unrecognized command-line option[^]*still holds the session/);
    expect(fingerprint(session)).toEqual(before);
  }

  compiler.hold();
  const TMPDIR = newFolder();
  const killed = start([...force, ...compiler.args], { TMPDIR });
  await compiler.reached();
  killed.child.kill('SIGKILL');
  await killed.done;
  compiler.letGo();
  expect(fingerprint(session)).toMatchObject(before);
  expect(readdirSync(TMPDIR)).not.toEqual([]);

  expect((await passlight([...force, ...GCC, '--only=b.c'], { TMPDIR })).status).toBe(0);
  expect(await rows('SELECT file FROM units')).toEqual([{ file: 'b.c' }]);
  const listed = Object.values(readManifest(session).tables).flat();
  expect(readdirSync(session).sort()).toEqual([...listed, 'report.txt', 'session.json'].sort());
  expect(readdirSync(TMPDIR)).toEqual([]);
});

testWith(['gcc'], '--force replaces both sides of a pair, or neither', async () => {
  const root = makeProject(TWO_FILES);
  const { session: pair } = await record(root, [...GCC, '--against-flags=-O1']);
  const before = fingerprint(pair);
  const force = ['record', root, ...GCC, '-o', pair, '--force', '--only=a.c'];
  expect((await passlight([...force, '--against-flags=-fno-such-flag'])).status).toBe(2);
  expect(fingerprint(pair)).toEqual(before);

  expect((await passlight([...force, '--against-flags=-O2'])).status).toBe(0);
  for (const side of ['base', 'new'])
    expect(await describeSession(join(pair, side)).rows('SELECT file FROM units')).toEqual([{ file: 'a.c' }]);
});

test("an export takes no name of any session's, by any way, and may lie beside them", async () => {
  const [folder, links] = [newFolder(), newFolder()];
  const session = join(folder, 'session');
  cpSync(STORED_SESSION, session, { recursive: true });
  symlinkSync(session, join(links, 'folder'));
  symlinkSync(join(session, 'units.parquet'), join(links, 'file'));
  const before = fingerprint(session);
  for (const output of [
    join(session, 'session.json'),
    join(session, 'session.lock'),
    join(links, 'folder', 'stats-99.parquet'),
    `${links}/folder/../session/units.parquet`,
    join(links, 'file'),
  ])
    expect(await passlight(['report', STORED_SESSION, '-o', output])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('belongs to the session'),
    });
  expect(fingerprint(session)).toEqual(before);
  expect((await passlight(['report', session, '-o', join(session, 'report.json')])).status).toBe(0);
});

test('workbenches that change the settings together lose nothing', async () => {
  const home = process.env.PASSLIGHT_HOME;
  process.env.PASSLIGHT_HOME = newFolder();
  try {
    const roots = ['/a', '/b', '/c', '/d'];
    await Promise.all(roots.map((root) => new PreferenceStore().rememberProject(root)));
    expect((await new PreferenceStore().read()).projects.map(({ root }) => root).sort()).toEqual(roots);
  } finally {
    process.env.PASSLIGHT_HOME = home;
  }
});

testWith(['gcc'], 'without a data folder all is measured, bundles open, and the cause is named', async () => {
  // A file in its place cannot be written by root either.
  const env = { PASSLIGHT_HOME: join(makeProject({ file: '' }), 'file', 'home'), TMPDIR: newFolder() };
  const { session, rows } = await record(makeProject(TWO_FILES), GCC, { env });
  expect(await rows('SELECT count(cpu_us) AS cpu, count(peak_rss_bytes) AS peak FROM units')).toEqual([
    { cpu: 2, peak: 2 },
  ]);
  expect((await passlight(['deepen', session], env)).stderr).toMatch(/data folder .*ENOTDIR.*--trust/);

  const bundle = join(newFolder(), 'one.passlight');
  await passlight(['report', session, '-o', bundle], env);
  expect((await passlight(['report', bundle], env)).stdout).toContain('2 of 2 compiled');
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});
