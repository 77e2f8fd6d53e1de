import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { seededRandom } from '../../../src/shared/random';
import { Progress } from '../../../src/main/jobs/progress';
import { WorkerPool } from '../../../src/main/platform/worker-pool';
import { sourceOf } from '../../../src/main/source/source';
import {
  describeSession,
  inNewProcess,
  passlight,
  readManifest,
  record,
  start,
  withSession,
} from '../../support/cli';
import { fingerprint, makeProject, newFolder, STORED_SESSION } from '../../support/folders';
import { isAlive, makeHangingProject } from '../../support/hanging-project';
import { find, testWith } from '../../support/tools';

const sources = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [
      `f${at}.c`,
      `int f${at}(int n) { return n * ${at + 2} + n / 3; }\n`,
    ]),
  );

const compilerThat = (script) =>
  join(makeProject({ cc: `#!/bin/sh\n${script}\nexec ${find('gcc')} "$@"` }), 'cc');

const processesNaming = (text) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text) && isAlive(pid);
    } catch {
      return false;
    }
  });

const TOTALS = "SELECT name, value FROM stat_totals WHERE name LIKE 'code.%'";

testWith(
  ['gcc'],
  'killed again and again at random moments, a recording resumes to the same result',
  async () => {
    const project = makeProject(sources(12));
    const compiler = compilerThat('case "$*" in */f*.c*) sleep 0.2;; esac');
    const [session, TMPDIR, random] = [join(newFolder(), 'session'), newFolder(), seededRandom()];
    const args = ['record', project, '--compiler', compiler, '-j2', '--repeat=2', '-o', session, '--resume'];
    for (let kill = 0; kill < 3; kill++) {
      const { child, done, output } = start(args, { TMPDIR });
      if (kill > 0)
        await vi.waitUntil(() => /Timing|Collecting/.test(output.stderr) || child.exitCode !== null, 120_000);
      expect(child.exitCode ?? 0, output.stderr).toBe(0);
      await setTimeout(300 + random() * 1500);
      child.kill('SIGKILL');
      await done;
      await vi.waitUntil(() => processesNaming(TMPDIR).length === 0, 30_000);
      if (!existsSync(join(session, 'session.json'))) continue;
      const report = JSON.parse((await passlight(['report', session, '--format=json'], { TMPDIR })).stdout);
      expect(report.files).toHaveLength(report.summary.units_ok);
      expect(['interrupted', 'complete']).toContain(report.session.state);
      expect(readdirSync(TMPDIR)).toEqual([]);
    }
    const last = await passlight(args, { TMPDIR });
    expect(last.status, last.stderr).toBe(0);

    const { stdout } = await passlight([
      ...['query', session, '--json'],
      `SELECT count(*) AS units, count(DISTINCT (key, run)) AS once, count(DISTINCT unit) AS numbers,
       (SELECT count(*) FROM units a JOIN units b ON a.lane = b.lane AND a.unit < b.unit
        AND a.start_us < b.start_us + b.wall_us AND b.start_us < a.start_us + a.wall_us) AS overlaps FROM units WHERE status = 'ok'`,
    ]);
    expect(JSON.parse(stdout)).toEqual([{ units: 24, once: 24, numbers: 24, overlaps: 0 }]);
    expect(await describeSession(session).pairs(TOTALS)).toEqual(
      await (await record(project, ['--compiler=gcc'])).pairs(TOTALS),
    );
    const { tables, state } = readManifest(session);
    expect([state, readdirSync(session).sort()]).toEqual([
      'complete',
      ['session.json', ...Object.values(tables).flat()].sort(),
    ]);
  },
);

testWith(['gcc'], 'a kill during the first write of the manifest does not block its folder', async () => {
  const session = makeProject({ 'session.json.0a1b2c3d.draft': '{"formatV' });
  const args = ['record', makeProject(sources(1)), '--compiler=gcc', '--collect=time', '-o', session];
  expect(await passlight([...args, '--resume'])).toMatchObject({ status: 0 });
  expect(readdirSync(session).filter((file) => file.endsWith('.draft'))).toEqual([]);
});

testWith(
  ['gcc'],
  'a recording that hung is resumed past the hang, but not with other settings or sources',
  async () => {
    const { root, compiler, hungPid } = makeHangingProject();
    const session = join(newFolder(), 'session');
    const { child, done } = start(['record', root, '-o', session, '--compiler', compiler, '-j1']);
    await hungPid();
    child.kill('SIGINT');
    await done;

    const resume = (...more) => passlight(['record', '-o', session, '--resume', ...more]);
    expect(await resume('--flags=-O0')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--resume cannot change that'),
    });
    writeFileSync(join(root, 'more.c'), '');
    expect(await resume()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('other files than it had'),
    });
    rmSync(join(root, 'more.c'));

    expect(await resume('--compile-limit=3')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Failed: hangs.c\nThe compiler was stopped at the limit of 3 s.'),
    });
    expect(await describeSession(session).rows('SELECT file, status FROM units ORDER BY unit')).toEqual(
      Object.entries({ 'a.c': 'ok', 'hangs.c': 'failed', 'z.c': 'ok' }).map(([file, status]) => ({
        file,
        status,
      })),
    );
    await vi.waitUntil(async () => !isAlive(await hungPid()), 30_000);
  },
);

testWith(['gcc', 'make'], 'kill -9 stops a build too, and it resumes with what make has left', async () => {
  const rules =
    'all: f0.o f1.o\n\tar rc f.a $^\nf0.o: f0.c\n\tgcc -O2 -c f0.c\nf1.o: f1.c\n\ttest -e go || { echo $$$$ >pid; exec sleep 600; }\n\tgcc -O2 -c f1.c\n';
  const project = makeProject({ ...sources(2), Makefile: rules });
  const session = join(newFolder(), 'session');
  const { child } = start(['record', project, '-o', session, '--', 'make']);
  const isSaved = () => existsSync(join(session, 'session.json')) && readManifest(session).units.ok === 1;
  await vi.waitUntil(() => existsSync(join(project, 'pid')) && isSaved(), 120_000);
  child.kill('SIGKILL');
  await vi.waitUntil(() => !isAlive(Number(readFileSync(join(project, 'pid'), 'utf8'))), 30_000);

  writeFileSync(join(project, 'go'), '');
  const resumed = await passlight(['record', project, '-o', session, '--resume', '--', 'make', '-B']);
  expect(resumed.status, resumed.stderr).toBe(0);
  expect(
    await describeSession(session).rows(
      "SELECT file FROM units JOIN stats USING (unit) WHERE name = 'code.instructions' ORDER BY unit",
    ),
  ).toEqual([{ file: 'f0.c' }, { file: 'f1.c' }]);
  expect(readManifest(session)).toMatchObject({ state: 'complete', units: { failed: 0 } });
  const { stdout } = await passlight(['simulate', session, '--touch', 'f0.c']);
  expect(stdout).toMatch(/f\.a \(ar\)/);
  expect(stdout).toContain('The recording was resumed');
});

test('a compile that runs for long is named once, with what to do', () => {
  const progress = new Progress('recording', '/', 1);
  progress.stage = 'timing';
  progress.begin({ unit: 0, file: 'slow.c' }, 0);
  expect(progress.status().warnings).toEqual([]);
  progress.continueFrom(121e6);
  progress.status();
  expect(progress.status().warnings).toEqual([
    expect.stringMatching(/^slow\.c has been compiling for 2 min.*--resume/),
  ]);
});

testWith(['gcc'], 'a compiler that crashes or floods stderr fails alone, with a short message', async () => {
  const compiler = compilerThat(
    'case "$*" in *f0.c*) kill -SEGV $$;; *f1.c*) yes "warning: noise" | head -n 10000000 >&2; echo "error: the cause" >&2; exit 1;; esac',
  );
  const env = { NODE_OPTIONS: '--max-old-space-size=128' };
  const { pairs } = await record(
    makeProject(sources(3)),
    ['--compiler', compiler, '--collect=time', '--granularity=0'],
    {
      status: 1,
      env,
    },
  );
  expect(await pairs('SELECT file, message FROM units')).toEqual({
    'f0.c': 'The compiler was stopped by SIGSEGV.',
    'f1.c': expect.stringMatching(/^(warning: noise\n){10}error: the cause$/),
    'f2.c': null,
  });
});

test('a worker that dies fails its task, and the next task gets another', async () => {
  const script = join(newFolder(), 'worker.cjs');
  writeFileSync(
    script,
    `const { parentPort } = require('node:worker_threads');
     parentPort.on('message', ({ name }) => (name === 'exit' ? process.exit(1) : name === 'throw' ? missing() : parentPort.postMessage({ value: 7 })));`,
  );
  const workers = new WorkerPool(script);
  await expect(workers.run('exit')).rejects.toThrow('a worker thread died: it ended without an answer');
  await expect(workers.run('throw')).rejects.toThrow('a worker thread died: missing is not defined');
  expect(await workers.run('answer')).toBe(7);
});

/** Runs the command line with a disk of its own at `folder`. Where mounting is not allowed, a limit on file size fills it. */
function onSmallDisk(folder, options, args) {
  const mount = `mount -t tmpfs -o ${options} none "$0"`;
  const canMount = spawnSync('unshare', ['-rm', 'sh', '-c', mount, folder]).status === 0;
  const limit = options === 'ro' ? 'rmdir "$0" && touch "$0"' : 'ulimit -f 12';
  const command = [
    'sh',
    '-c',
    `${canMount ? mount : limit} && exec "$@"`,
    folder,
    process.execPath,
    resolve('out/main/passlight.js'),
    ...args,
  ];
  const [program, ...rest] = canMount ? ['unshare', '-rm', ...command] : command;
  return spawnSync(program, rest, { encoding: 'utf8' });
}

testWith(['gcc'], 'a full disk and a read-only folder each give a clear message', async () => {
  const project = makeProject(sources(2));
  await record(project, ['--compiler=gcc', '--collect=time']);
  const into = (folder) => ['record', project, '--compiler=gcc', '-o', join(folder, 'session')];
  const [full, locked, report] = [newFolder(), newFolder(), newFolder()];
  expect(onSmallDisk(full, 'size=24k', into(full))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(
      /passlight: The session .* cannot be written: .*(no space left|too large)/i,
    ),
  });
  expect(onSmallDisk(locked, 'ro', into(locked))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/passlight: Cannot create the session: /),
  });
  expect(
    onSmallDisk(report, 'size=24k', ['report', STORED_SESSION, '-o', join(report, 'a.html')]),
  ).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/passlight: Cannot write .*a\.html: .*(no space left|too large)/i),
  });
});

testWith(['gcc'], 'of two recordings into one folder, one is refused and the other is whole', async () => {
  const session = join(newFolder(), 'session');
  const args = ['record', makeProject(sources(3)), '--compiler=gcc', '-o', session];
  const results = (await Promise.all([inNewProcess(args), inNewProcess(args)])).sort(
    (a, b) => a.status - b.status,
  );
  expect(results).toMatchObject([{ status: 0 }, { status: 2, stderr: expect.stringMatching(/already/) }]);
  expect(await describeSession(session).rows('SELECT count(*) AS count FROM units')).toEqual([{ count: 3 }]);
});

testWith(
  ['gcc'],
  "a stranger's session runs nothing unless trusted, and shows no file that it did not know",
  async () => {
    const project = makeProject(sources(1));
    const { session } = await record(project, ['--compiler=gcc', '--collect=time']);
    const stateOf = async (folder) =>
      (await withSession(folder, (reader) => sourceOf(reader, { kind: 'file', unit: 0 }))).state;
    expect(await stateOf(session)).toBe('same');

    const [edited, mark] = [join(newFolder(), 'edited'), join(newFolder(), 'ran')];
    cpSync(session, edited, { recursive: true });
    const manifest = readManifest(session);
    manifest.compilers[0].path = compilerThat(`touch ${mark}`);
    writeFileSync(join(edited, 'session.json'), JSON.stringify({ ...manifest, state: 'interrupted' }));
    const before = fingerprint(edited);
    for (const args of [
      ['deepen', edited],
      ['record', edited, '--focus=f0'],
      ['record', '-o', edited, '--resume'],
      ['reproducer', edited, '-o', join(newFolder(), 'out')],
    ])
      expect(await passlight(args)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('pass --trust'),
      });
    expect([existsSync(mark), fingerprint(edited), await stateOf(edited)]).toEqual([
      false,
      before,
      'withheld',
    ]);

    await passlight(['deepen', edited, '--trust']);
    expect(existsSync(mark)).toBe(true);
    expect((await passlight(['deepen', session], { PASSLIGHT_HOME: newFolder() })).stderr).toContain(
      'pass --trust',
    );
  },
);

test("links in a stranger's session lead a query nowhere", async () => {
  const [session, secrets] = [join(newFolder(), 'session'), newFolder()];
  cpSync(STORED_SESSION, session, { recursive: true });
  mkdirSync(join(secrets, 'inner'));
  writeFileSync(join(secrets, 'inner', 'key'), 'hidden text');
  symlinkSync(join(secrets, 'inner'), join(session, 'link'));
  const result = await passlight(['query', session, `FROM read_text('${session}/link/key')`]);
  expect([result.status, result.stdout]).toEqual([2, '']);

  rmSync(join(session, 'memory.parquet'));
  symlinkSync(join(STORED_SESSION, 'memory.parquet'), join(session, 'memory.parquet'));
  expect((await passlight(['report', session])).stderr).toMatch(/memory\.parquet is damaged: it is a link/);
});
