import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { withDatabase } from '../../../src/main/session/database';
import { createApi } from '../../../src/main/workbench/api';
import { Workbench } from '../../../src/main/workbench/workbench';
import { recordBuild, TIME } from '../../support/builds';
import { describeSession, passlight, readManifest, record } from '../../support/cli';
import { CASES, makeProject, newFolder, BUILD_SESSION, RELEASED_SESSIONS } from '../../support/folders';
import { CLANG, once, testWith } from '../../support/tools';

/** Recorded by 0.1.0 from `make DEPLOY_TOKEN=...`, with a file that fails on its -DDB_PASSWORD. */
const RELEASED = join(RELEASED_SESSIONS, 'secrets');

/** Its code tells the real key, of 16 characters, from a shorter mark. */
const KEYED = 'const char *key = API_KEY; int f(int n) { return sizeof(API_KEY) > 15 ? n * n + n / 3 : n; }';
const KEY_FLAG = '-DAPI_KEY=\\"sk_live_FAKE_one\\"';
const INSTRUCTIONS = "SELECT symbol, value FROM stats WHERE name = 'code.instructions'";

const isPrivate = (file) => /^(commands|originals)/.test(file);

/** All that is in the files which others can read, with the tables decoded. */
const readableText = (folder) =>
  withDatabase(async (connect) => {
    const texts = [readFileSync(join(folder, 'session.json'), 'utf8')];
    for (const file of readdirSync(folder).filter((one) => one.endsWith('.parquet'))) {
      if ((statSync(join(folder, file)).mode & 0o777) === 0o600 && isPrivate(file)) continue;
      const rows = await (await connect()).runAndReadAll(`FROM '${join(folder, file)}'`);
      texts.push(JSON.stringify(rows.getRowsJson()));
    }
    return texts.join('\n');
  });

async function expectNoWayOut(session) {
  const [bundle, unpacked, imported] = [join(newFolder(), 'a.passlight'), newFolder(), newFolder()];
  const outputs = [];
  for (const args of [
    ['report', session, '--format=json'],
    ['report', session, '--format=html'],
    ['compare', session, BUILD_SESSION, '--format=json'],
    ['report', session, '-o', bundle],
    ['import', session, '-o', imported],
  ])
    outputs.push(await passlight(args));
  await extract({ file: bundle, cwd: unpacked });
  expect(readdirSync(unpacked).filter(isPrivate)).toEqual([]);
  outputs.push(await readableText(unpacked), await readableText(imported));

  const workbench = new Workbench();
  const api = createApi(workbench, null);
  const sql = (sql) =>
    api.runSql({ session, sql, id: '' }, new AbortController().signal).catch(({ message }) => message);
  outputs.push(await api.summary({ session }), await api.previewRevisit({ session }));
  outputs.push(await sql('FROM stored.commands'), await sql('FROM stored.originals'));
  for (const file of readdirSync(session)) outputs.push(await sql(`FROM '${join(session, file)}'`));
  const units = JSON.stringify(await sql('FROM stored.units'));
  await workbench.close();

  expect(units).toContain('-DAPI_KEY=[redacted]');
  expect(outputs[0].stdout).toContain('DEPLOY_TOKEN=[redacted]');
  expect(JSON.stringify([units, outputs]).match(/.{0,60}FAKE.{0,20}/g)).toBeNull();
}

const expectedInstructions = once(async () => {
  const root = makeProject({ 'a.c': KEYED.replaceAll('API_KEY', '"sixteen_letters_"') });
  return (await record(root, ['--compiler=gcc', '--flags=-O2'])).pairs(INSTRUCTIONS);
});

testWith(['gcc', 'make'], "a build's secrets leave by no way, and deepening has them", async () => {
  const root = makeProject({
    'a.c': KEYED,
    'bad.c': 'int g(void) { return DB_PASSWORD; }',
    args: '-DDB_PASSWORD=FAKE_two',
    Makefile: `all:\n\t@gcc -O2 ${KEY_FLAG} -DOTHER=$(DEPLOY_TOKEN) -c a.c\n\t@gcc @args -c bad.c 2>/dev/null`,
  });
  const build = ['make', 'DEPLOY_TOKEN=FAKE_three', 'URL=https://me:FAKE_four@example.com'];
  const { session, stderr, pairs } = await recordBuild(root, build, TIME, { status: 2 });
  expect(stderr).not.toContain('FAKE');
  expect(await readableText(session)).not.toContain('FAKE');
  expect((await pairs('SELECT file, message FROM units'))['bad.c']).toMatch(/\[redacted\].* undeclared/);
  await expectNoWayOut(session);

  expect((await passlight(['deepen', session])).status).toBe(0);
  expect(await pairs(INSTRUCTIONS)).toEqual(await expectedInstructions());
  expect(await readableText(session)).not.toContain('FAKE');
});

testWith(['gcc'], 'secret flags serve a focus and a deepening, and a bundle of them refuses', async () => {
  const flags = `--flags=-O2 ${KEY_FLAG}`;
  const root = makeProject({ 'a.c': KEYED });
  const { session, pairs } = await record(root, ['--compiler=gcc', ...TIME, flags]);
  const [bundle, env] = [join(newFolder(), 'a.passlight'), { PASSLIGHT_HOME: newFolder() }];
  await passlight(['report', session, '-o', bundle]);
  await passlight(['report', bundle], env);
  const library = join(env.PASSLIGHT_HOME, 'sessions');
  expect(await passlight(['deepen', join(library, readdirSync(library)[0]), '--trust'], env)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('a bundle leaves secrets out'),
  });
  const copied = await passlight(['record', root, `--flags=${readManifest(session).options.flags}`]);
  expect(copied).toMatchObject({ status: 2, stderr: expect.stringContaining('stands for a secret') });

  const expected = await expectedInstructions();
  const focus = await record(session, ['--focus=f']);
  expect(await focus.pairs(INSTRUCTIONS)).toEqual(expected);
  expect((await passlight(['deepen', session])).status).toBe(0);
  expect(await pairs(INSTRUCTIONS)).toEqual(expected);
  expect((await readableText(session)) + (await readableText(focus.session))).not.toContain('FAKE');
});

testWith(['gcc'], "a variable's secret stays hidden when the session is deepened without it", async () => {
  const args = ['--compiler=gcc', ...TIME, '--flags=-DPLAIN=FAKE_from_outside'];
  const env = { API_TOKEN: 'FAKE_from_outside' };
  const { session } = await record(makeProject({ 'a.c': 'int a;' }), args, { env });
  expect((await passlight(['deepen', session])).status).toBe(0);
  expect(readManifest(session).options.flags).toBe('-DPLAIN=[redacted]');
  expect(await readableText(session)).not.toContain('FAKE');
});

testWith(['gcc'], 'a secret that has changed in the project is a changed command', async () => {
  const database = (root, key) => [
    { directory: root, file: 'a.c', command: `gcc -DAPI_KEY='"${key}"' -c a.c` },
  ];
  const root = makeProject((root) => ({ 'a.c': KEYED, 'compile_commands.json': database(root, 'FAKE_one') }));
  const { session } = await record(root, TIME);
  writeFileSync(join(root, 'compile_commands.json'), JSON.stringify(database(root, 'FAKE_two')));
  expect((await passlight(['deepen', session])).stderr).toContain('Its compile command has changed');
});

testWith(['rustc'], 'a later compile has every variable that the build had set', async () => {
  const root = makeProject({
    'lib.rs': `#[no_mangle] pub fn f(n: u32) -> u32 { if option_env!("ANY_NAME").is_some() { n * n + n / 3 } else { n } }`,
  });
  const build = 'ANY_NAME=set rustc -O --crate-type=lib lib.rs';
  const [atOnce, later] = [await recordBuild(root, build), await recordBuild(root, build, TIME)];
  expect((await passlight(['deepen', later.session])).status).toBe(0);
  expect((await atOnce.pairs(INSTRUCTIONS)).f).toBeGreaterThan(3);
  expect(await later.pairs(INSTRUCTIONS)).toEqual(await atOnce.pairs(INSTRUCTIONS));
});

test('a session of the released version is redacted on the way out', async () => {
  await expectNoWayOut(RELEASED);
  const { pairs } = describeSession(RELEASED);
  expect(await pairs('SELECT file, command FROM units')).toEqual({
    'a.c': '/usr/bin/gcc -O2 -DAPI_KEY=[redacted] -c a.c',
    'bad.c': '/usr/bin/gcc -DDB_PASSWORD=[redacted] -c bad.c',
  });
});

testWith(['/usr/bin/gcc'], 'it deepens with its real values, and is then stored redacted', async () => {
  const [root, session] = [makeProject({ 'a.c': KEYED }), join(newFolder(), 'session')];
  cpSync(RELEASED, session, { recursive: true });
  // The fixture moves to this project and to this machine's gcc.
  const version = execFileSync('/usr/bin/gcc', ['-dumpfullversion'], { encoding: 'utf8' }).trim();
  await withDatabase(async (connect) => {
    for (const [table, column] of [
      ['commands', `replace(command, '/tmp/demo', '${root}') AS command`],
      ['units', `'gcc ${version}' AS compiler`],
    ]) {
      const file = join(session, `${table}.parquet`);
      await (
        await connect()
      ).run(`COPY (SELECT * REPLACE (${column}) FROM '${file}') TO '${root}/new.parquet'`);
      renameSync(join(root, 'new.parquet'), file);
    }
  });
  const manifest = { ...readManifest(session), startedAt: new Date().toISOString() };
  manifest.projects[0].root = root;
  writeFileSync(join(session, 'session.json'), JSON.stringify(manifest));

  const { status, stderr } = await passlight(['deepen', session, '--trust']);
  expect(status, stderr).toBe(0);
  expect(await describeSession(session).pairs(INSTRUCTIONS)).toEqual(await expectedInstructions());
  expect(readManifest(session).formatVersion).toBe(4);
  expect(await readableText(session)).not.toContain('FAKE');
});

testWith(['gcc'], "the window's status and settings hide a secret, and still build with it", async () => {
  const root = makeProject({ 'a.c': KEYED, 'bad.c': 'int n = DB_PASSWORD;' });
  const workbench = new Workbench();
  const api = createApi(workbench, null);
  const buildCommand = `set -x; gcc ${KEY_FLAG} -c a.c; gcc -DDB_PASSWORD=FAKE_two -c bad.c`;
  const served = [];
  let { settings } = await api.openProject({ path: root });
  settings = { ...settings, level: 'time', buildCommand };
  for (let turn = 0; turn < 2; turn++) {
    served.push(await api.previewRecording({ path: root, settings }));
    await api.startRecording({ path: root, settings });
    const status = await workbench.recording.ended;
    expect(status.buildOutput).toMatch(/-DDB_PASSWORD=\[redacted\][^]*\[redacted\].* undeclared/);
    expect(readFileSync(join(root, 'a.o'), 'latin1')).toContain('sk_live_FAKE_one');
    ({ settings } = await api.openProject({ path: root }));
    served.push(status, settings, await api.home({}));
  }
  const edited = { ...settings, buildCommand: `${settings.buildCommand} -g` };
  await expect(api.startRecording({ path: root, settings: edited })).rejects.toThrow('stands for a secret');
  await workbench.close();
  expect(JSON.stringify(served)).not.toContain('FAKE');
  expect(statSync(join(process.env.PASSLIGHT_HOME, 'settings.json')).mode & 0o777).toBe(0o600);
});

for (const [compiler, metric, count] of [
  ['gcc', 'RPO block visited times', 13],
  [CLANG, 'NumGVNMaxIterations', 25],
])
  testWith(
    [compiler],
    `${compiler}'s reproducer has a stand-in for a secret, and the same count`,
    async () => {
      const source = `${KEYED}\n${readFileSync(join(CASES, 'iterations.c'), 'utf8')}`;
      const { session } = await record(makeProject({ 'a.c': source }), [
        '--compiler',
        compiler,
        '--flags',
        KEY_FLAG,
      ]);
      const folder = join(newFolder(), 'case');
      const { stderr } = await passlight(['reproducer', session, 'chain', '--metric', metric, '-o', folder]);
      expect(stderr).toMatch(new RegExp(`has ${count}, and run.sh gives ${count}[^]*stand-ins`));
      const texts = readdirSync(folder).map((file) =>
        file.endsWith('.bc')
          ? execFileSync(compiler, ['-w', '-S', '-emit-llvm', '-o', '-', join(folder, file)], {
              encoding: 'utf8',
            })
          : readFileSync(join(folder, file), 'utf8'),
      );
      expect(texts.join()).toContain(`"${'x'.repeat(16)}`);
      expect(texts.join()).not.toContain('FAKE');
    },
  );
