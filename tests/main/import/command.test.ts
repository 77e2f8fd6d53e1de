import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { flameSourceSchema } from '../../../src/shared/flames';
import { findings } from '../../../src/main/analysis/findings/findings';
import { mergedFlame } from '../../../src/main/analysis/flames/merged';
import { timelineFlame } from '../../../src/main/analysis/flames/timeline';
import { memorySeries } from '../../../src/main/analysis/summaries/memory';
import { summarise } from '../../../src/main/analysis/summaries/overview';
import { SECTIONS } from '../../../src/main/report/sections';
import { runEmbeddedClang } from '../../../src/main/toolchains/embedded/compile';
import { describeSession, passlight, readManifest, start, withSession } from '../../support/cli';
import {
  DEEP_SESSION,
  fingerprint,
  makeProject,
  newFolder,
  RELEASED_SESSIONS,
  STORED_SESSION,
} from '../../support/folders';
import { imported, read } from '../../support/imports';
import * as logs from '../../support/logs';
import { CLANG, once, testWith } from '../../support/tools';

const everything = once(() => {
  const folder = makeProject({
    ...Object.fromEntries(Object.entries(logs.REPORTS).map(([format, text]) => [`${format}.log`, text])),
    'build/.ninja_log': logs.NINJA,
    'compile_commands.json': [{ directory: '/', file: 'a.c', command: 'cc a.c' }],
    'a.o': '\x7fELF\0\0',
  });
  return imported([folder]);
});

test('a folder of every format is one session, with an account, and maxima merge as maxima', async () => {
  const { stdout, stderr, session, pairs } = await everything();
  expect(stdout).toBe(`${session}\n`);
  expect(stderr.match(/^Read: /gm)).toHaveLength(12);
  expect(stderr).toMatch(/^Skipped: no known report in it \(compile_commands\.json\)$/m);
  expect(stderr).toMatch(/^Skipped: a binary file.*\(a\.o\)$/m);
  expect(await pairs('SELECT name, value FROM stat_totals')).toMatchObject({
    'llvm.newgvn.NumGVNMaxIterations': 17,
    'zz.depth': 7,
    'memory.arena_bytes': 9_961_472,
    'frame.probed_fixed': 2 + 3,
    'code.spills': 6 + 4 + 7,
  });
  expect(readManifest(session)).toMatchObject({
    state: 'complete',
    host: null,
    imported: { sharesClock: false },
  });
});

test('where units share no clock, nothing is said of what ran together, and the rest of the views work', async () => {
  const { session, page, rows } = await everything();
  const flame = (layout) => ({ ...flameSourceSchema.parse({ layout }), pixels: 800 });
  await withSession(session, async (reader) => {
    expect(await summarise(reader)).toMatchObject({ elapsedUs: null, peakInUse: null });
    expect(await memorySeries(reader, null)).toEqual([]);
    expect((await findings(reader)).map(({ kind }) => kind)).not.toContain('tail');
    expect((await mergedFlame(reader, flame('merged'))).frames.map(({ name }) => name)).toContain('regAlloc');
    const { frames } = await timelineFlame(reader, flame('timeline'));
    expect(frames.filter(({ category }) => category === 'file').every(({ start }) => start !== null)).toBe(
      true,
    );
  });
  for (const { table } of SECTIONS.filter(({ table }) =>
    ['files', 'passes', 'functions', 'hotspots', 'holdUps'].includes(table),
  ))
    expect((await page({ table })).rowCount > 0, table).toBe(table !== 'holdUps');
  expect(await rows("SELECT host, wall_us, cpu_us, start_us FROM units WHERE file = 'LLVM_STATS'")).toEqual([
    { host: null, wall_us: null, cpu_us: null, start_us: null },
  ]);
});

test.each(['text', 'json', 'csv'])('its %s report has the account, and no broken number', async (format) => {
  const { status, stdout } = await passlight(['report', (await everything()).session, '--format', format]);
  expect([status, stdout]).toEqual([0, expect.stringContaining('Read: Subzero log')]);
  expect(stdout).not.toMatch(/NaN|undefined|Infinity/);
});

test('gzipped standard input goes into the library, with keys that any other lone log shares', async () => {
  const { child, done } = start(['import'], { PASSLIGHT_HOME: newFolder() });
  child.stdin.end(gzipSync(logs.SUBZERO));
  const { status, stdout } = await done;
  expect(status).toBe(0);
  expect(await describeSession(stdout.trim()).rows('SELECT key, file, wall_us FROM units')).toEqual([
    { key: '#1', file: 'stdin', wall_us: 1e6 },
  ]);
});

test('damaged files are named with their place, and the rest is kept in a partial session', async () => {
  const folder = makeProject({
    'a.json': logs.clangTrace({ beginningOfTime: 1e15 + 2000 }),
    'cut.json': logs.clangTrace().slice(0, 200),
  });
  writeFileSync(join(folder, 'b.json.gz'), gzipSync(logs.clangTrace({ beginningOfTime: 1e15 })));
  writeFileSync(
    join(folder, 'art.gz'),
    gzipSync(`${logs.ART}OptStat#Cut: 12345\n`, { level: 0 }).subarray(0, -12),
  );
  writeFileSync(join(folder, 'huge.log'), '');
  truncateSync(join(folder, 'huge.log'), 9 * 2 ** 30);
  const { stderr, session, rows } = await imported([folder], 1);
  expect(stderr).toContain('Damaged: cut.json: the JSON is cut off at byte 200.');
  expect(stderr).toMatch(/Damaged: art\.gz: it cannot be unpacked past byte \d+/);
  expect(stderr).toMatch(/Damaged: huge\.log: .*limit of 8 GiB/);
  expect(await rows("FROM stats WHERE name = 'art.Cut'")).toEqual([]);
  expect(readManifest(session).state).toBe('partial');
  expect(await rows('SELECT file, lane, start_us FROM units ORDER BY unit')).toEqual([
    { file: 'b', lane: 0, start_us: 0 },
    { file: 'a', lane: 1, start_us: 2000 },
    { file: 'shop.apk', lane: null, start_us: null },
  ]);
});

test('with nothing usable the formats are listed, and no session is made or lost', async () => {
  const notes = join(makeProject({ 'notes.txt': 'time: to go' }), 'notes.txt');
  const old = join(newFolder(), 'old');
  cpSync(DEEP_SESSION, old, { recursive: true });
  const before = fingerprint(old);
  for (const [args, message] of [
    [[notes, '-o', old, '--force'], /no known report in it \(notes\.txt\)[^]*gcc -ftime-report/],
    [[notes, '-o', old], /Pass --force/],
    [[old, '-o', old, '--force'], /both an input and the output/],
    [[`${notes}.missing`, '-o', `${old}-2`], /no such file/],
  ])
    expect(await passlight(['import', ...args])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  expect([fingerprint(old), existsSync(`${old}-2`)]).toEqual([before, false]);
});

test('sessions of every format become one, with all their rows and with lanes and keys kept apart', async () => {
  const shards = [STORED_SESSION, DEEP_SESSION, join(RELEASED_SESSIONS, 'build')];
  const counts = `SELECT (SELECT count(*) FROM units) AS units, (SELECT sum(self_us) FROM spans JOIN units USING (unit)) AS us,
    (SELECT count(function) FROM pass_totals) AS named, (SELECT sum(value) FROM stats) AS counted, (SELECT max(lane) + 1 FROM units) AS lanes`;
  const parts = await Promise.all(
    shards.map(async (shard) => (await describeSession(shard).rows(counts))[0]),
  );
  const { rows, session } = await imported(shards);
  const [whole] = await rows(counts);
  for (const key of Object.keys(whole))
    expect(whole[key], key).toBe(parts.reduce((total, part) => total + part[key], 0));
  expect(
    await rows('SELECT count(DISTINCT (project, key)) AS keys, count(host) AS hosts FROM units'),
  ).toEqual([{ keys: whole.units, hosts: whole.units }]);
  expect(readManifest(session).imported.hosts).toEqual(
    expect.arrayContaining(shards.map((shard) => readManifest(shard).host)),
  );
  expect((await passlight(['deepen', session])).stderr).toContain('has no command to run again');
});

test("shards of two machines keep their hosts, and the session has neither's memory", async () => {
  const folder = newFolder();
  for (const name of ['north', 'south']) {
    cpSync(DEEP_SESSION, join(folder, name), { recursive: true });
    const manifest = readManifest(join(folder, name));
    writeFileSync(
      join(folder, name, 'session.json'),
      JSON.stringify({ ...manifest, host: { ...manifest.host, name } }),
    );
  }
  const { session, stderr, page } = await imported([folder]);
  expect(stderr).toContain('from north, south');
  expect(stderr).toMatch(/The job slots are 1.* on north, .* on south\./);
  expect((await page({ table: 'files' })).columns.map(({ key }) => key)).toContain('host');
  expect(readManifest(session).host).toBeNull();
  expect((await passlight(['report', session])).stdout).not.toContain('Jobs that fit');
});

test("two imports compare by function, where a report does not divide a function's time by phase", async () => {
  const traceOf = (dur) => [{ ph: 'X', name: 'Fold', ts: 0, dur, args: { function: 'area' } }];
  const [base, own] = await Promise.all(
    [400, 700].map((dur) => imported([makeProject({ 'a.json': traceOf(dur) })])),
  );
  const { tables } = JSON.parse(
    (await passlight(['compare', base.session, own.session, '--format=json'])).stdout,
  );
  expect(tables.find(({ by }) => by === 'function').rows).toMatchObject([
    { function: 'area', base: 400, new: 700 },
  ]);
});

test('the example for authors of compilers gives what the manual says', async () => {
  const [, example] = /```json\n([^]*?)```/.exec(readFileSync('docs/importing.md', 'utf8'));
  const { unit, damage } = await read(example);
  expect([damage, unit.name, unit.wallUs, unit.peakBytes]).toEqual([[], 'shapes.zz', 900, 52_428_800]);
  expect([unit.counters('area'), unit.counters()]).toEqual([{ 'code.spills': 3 }, { 'zz.worklist': 210 }]);
  expect(unit.rows('iterations')).toMatchObject([{ function: 'area', count: 12 }]);
});

testWith([CLANG], "a coarse trace keeps clang's own totals, and says what it lacks", async () => {
  const cwd = makeProject({ 'a.cc': '#include <vector>\nint f() { return std::vector<int>(3)[1]; }' });
  execFileSync(CLANG, ['-O1', '-c', 'a.cc', '-ftime-trace'], { cwd });
  const trace = readFileSync(join(cwd, 'a.json'), 'utf8');
  const total = JSON.parse(trace).traceEvents.find(({ name }) => name === 'Total InstCombinePass');
  const { unit } = await read(trace);
  const own = unit.rows('unit_passes').filter(({ name }) => name === 'InstCombinePass');
  expect(own.reduce((count, row) => count + row.count, 0)).toBe(total.args.count);
  expect(unit.notes).toContain('were not traced');
});

test('a trace with events of no length is whole, though its totals count a few more', async () => {
  const event = (name, dur, more) => ({ ph: 'X', pid: 1, tid: 1, ts: 0, name, dur, ...more });
  const traceEvents = [
    event('LoopAnalysis', 0),
    event('ExecuteCompiler', 50_000),
    event('Total LoopAnalysis', 1, { tid: 2, args: { count: 2 } }),
  ];
  const { unit } = await read(JSON.stringify({ traceEvents }));
  expect(
    unit
      .rows('unit_passes')
      .map(({ self_us }) => self_us)
      .sort(),
  ).toEqual([0, 50_000]);
  expect(unit.notes).not.toContain('were not traced');
});

test("the embedded LLVM's statistics give the same common counters and maxima as text and as JSON", async () => {
  const source = resolve('tests/fixtures/cases/iterations.c');
  const countersWith = async (...options) => {
    const flags = ['-enable-newgvn', '-stats', ...options].flatMap((option) => ['-mllvm', option]);
    const { stderr } = await runEmbeddedClang(['-O2', '-S', source, '-o', '-', ...flags]);
    const { unit } = await read(stderr);
    return unit.rows('stats').filter(({ name, merge }) => !name.startsWith('llvm.') || merge === 'max');
  };
  const text = await countersWith();
  expect(text.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['code.instructions', 'opt.simplified', 'llvm.newgvn.NumGVNMaxIterations']),
  );
  expect(text).toEqual(await countersWith('-stats-json'));
});
