import { execFileSync, execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { timelineFlame } from '../../../../src/main/analysis/flames/timeline';
import { tablePage } from '../../../../src/main/analysis/tables/tables';
import { createProcessMeter } from '../../../../src/main/platform/linux/process-meter';
import { LLD_DIALECT } from '../../../../src/main/toolchains/linker/linker';
import { recordAndCompare, recordBuild, runs, TWICE } from '../../../support/builds';
import { describeSession, passlight, readManifest, withSession } from '../../../support/cli';
import { disassemble } from '../../../support/code-check';
import { flameRequest } from '../../../support/flames';
import { makeProject, newFolder } from '../../../support/folders';
import { once, testWith } from '../../../support/tools';
import { rowsOf, sum } from '../../../support/traces';

const LLD = ['clang-19', 'ld.lld-19'];
const MODULES = [...'abcdef'];

/** Each module is work enough that the second thread starts before the first has done them all. */
const module = (name) =>
  Array.from(
    { length: 12 },
    (_, at) => `__attribute__((noinline, used)) int ${name}${at}(volatile int *p, int n) {
      int s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) s += p[j] * ${at + 2} / (i + 1); return s; }`,
  ).join('\n');

const SOURCES = {
  ...Object.fromEntries(MODULES.map((name) => [`${name}.c`, module(name)])),
  'main.c':
    '#include <stdio.h>\nint a0(volatile int *, int);\nint main(void) { int v[] = {42, 0}; printf("%d", a0(v, 2)); }',
};
const FILES = Object.keys(SOURCES).join(' ');

const thin = once(async () => {
  const root = makeProject(SOURCES);
  const link = 'clang-19 -O2 -flto=thin -fuse-ld=lld -Wl,--thinlto-jobs=2,-Map,app.map *.o -o app';
  return {
    root,
    ...(await recordAndCompare(root, `for f in ${FILES}; do clang-19 -O2 -flto=thin -c $f; done; ${link}`)),
  };
});

const linkOf = async ({ rows }) => (await rows("FROM units WHERE kind = 'link'"))[0];

testWith(LLD, 'a ThinLTO link has one track for each thread, inside its unit', async () => {
  const recorded = await thin();
  expect(runs(recorded.root, 'app')).toBe('42');
  const link = await linkOf(recorded);
  const flame = await withSession(recorded.session, (reader) =>
    timelineFlame(reader, flameRequest('timeline', { units: [link.unit] })),
  );
  expect(
    flame.tracks
      .slice(1)
      .map(({ name }) => name)
      .sort(),
  ).toEqual([expect.stringContaining('lld'), 'llvm-worker-0', 'llvm-worker-1']);
  expect(
    await recorded.rows(
      `FROM spans WHERE unit = ${link.unit} AND NOT (start_us >= ${link.start_us} AND start_us + dur_us <= ${link.start_us + link.wall_us})`,
    ),
  ).toEqual([]);
  const [{ firstUs }] = await recorded.rows('SELECT min(start_us) AS firstUs FROM units');
  expect(flame.clock.rulerUs).toBe(link.start_us - firstUs);
  const functions = await recorded.rows(
    `SELECT DISTINCT function FROM pass_totals WHERE unit = ${link.unit} AND phase = 'backend' AND function IS NOT NULL`,
  );
  expect(functions).toHaveLength(MODULES.length * 12 + 1);
});

testWith(LLD, 'compiles for LTO are no gap in a total that their link has', async () => {
  const { rows } = await (await thin()).page({ table: 'statTotals' });
  expect(rows.find(({ name }) => name === 'code.instructions').coverage).toBe('1 of 1');
});

testWith(
  LLD,
  "a link that finds its modules in ThinLTO's cache is not traced as one that compiles them",
  async () => {
    const link = 'clang-19 -O2 -flto=thin -fuse-ld=lld -Wl,--thinlto-cache-dir=cache a.o -o app';
    const root = makeProject({ 'a.c': 'int main(int count, char **words) { return count * 3; }' });
    const { pairs, notes } = await recordBuild(
      root,
      `clang-19 -O2 -flto=thin -c a.c && ${link}1 && ${link}2`,
    );
    expect(
      await pairs(
        "SELECT output, count(*) FILTER (step = 'trace') FROM units JOIN steps USING (unit) WHERE kind = 'link' GROUP BY 1",
      ),
    ).toEqual({ app1: 1, app2: 0 });
    expect(notes()).toContain('did less than in a clean build');
  },
);

testWith(
  ['gcc-16'],
  "gcc's incremental LTO link has counters, and a trace unless it took from its cache",
  async () => {
    const link = 'gcc-16 -O2 -flto -flto-incremental=cache a.o -o app';
    const root = makeProject({ 'a.c': 'int main(int count, char **words) { return count * 3; }' });
    const { pairs } = await recordBuild(
      root,
      `mkdir cache && gcc-16 -O2 -flto -c a.c && ${link}1 && ${link}2`,
    );
    expect(
      await pairs(`SELECT output, string_agg(step || ' ' || outcome, ', ' ORDER BY step) FROM units JOIN steps USING (unit)
      WHERE kind = 'link' AND step IN ('trace', 'counters') GROUP BY 1`),
    ).toEqual({ app1: 'counters ok, trace ok', app2: 'counters ok' });
  },
);

testWith(LLD, "a link's merged timers are the sum of its threads', less the wait for them", async () => {
  const recorded = await thin();
  const { unit } = await linkOf(recorded);
  const timers = (thread) =>
    withSession(
      recorded.session,
      async (reader) =>
        (await tablePage(reader, { table: 'timers', unit, thread, offset: 0, limit: 1000 })).rows,
    );
  const threads = await Promise.all([0, 1, 2].map(timers));
  const merged = await timers(undefined);
  for (const own of threads.slice(1))
    expect(own.find(({ name }) => name === 'InstCombinePass').count).toBeGreaterThan(0);
  expect(merged.find(({ name }) => name === 'LTO').self_us).toBeNull();
  for (const row of merged) {
    const parts = threads
      .flat()
      .filter(({ name, category }) => name === row.name && category === row.category);
    // Times that were fitted to the link's own are rounded, each by itself.
    for (const key of [...(row.name === 'LTO' ? [] : ['self_us']), 'total_us', 'count']) {
      const difference = parts.reduce((sum, part) => sum + part[key], 0) - row[key];
      expect(Math.abs(difference), `${row.name} ${key}`).toBeLessThanOrEqual(key === 'count' ? 0 : row.count);
    }
  }
  expect(new Set(threads.flat().map(({ name }) => name)).size).toBe(
    new Set(merged.map(({ name }) => name)).size,
  );
});

testWith(LLD, 'the merged timers equal the totals that lld sums over its threads itself', async () => {
  const { root } = await thin();
  const output = join(newFolder(), 'app');
  const flags = '-O2 -flto=thin -fuse-ld=lld -Wl,--thinlto-jobs=2,--time-trace,--time-trace-granularity=0';
  execFileSync('sh', ['-c', `clang-19 ${flags} *.o -o ${output}`], { cwd: root });
  const { traceEvents } = JSON.parse(readFileSync(`${output}.time-trace`, 'utf8'));
  const ours = (await rowsOf(traceEvents, {}, LLD_DIALECT))('unit_passes');
  for (const name of ['InstCombinePass', 'GVNPass', 'OptFunction', 'ModuleInlinerWrapperPass']) {
    const own = traceEvents.find((event) => event.name === `Total ${name}`);
    const rows = ours.filter((row) => row.name === name);
    expect(sum(rows, 'count')).toBe(own.args.count);
    // Each event is rounded to a microsecond, and the total is not.
    expect(Math.abs(sum(rows, 'total_us') - own.dur)).toBeLessThanOrEqual(own.args.count + 1);
  }
});

async function expectCodeOfProgram({ root, rows }) {
  const counted = await rows(
    "SELECT symbol, value FROM stats JOIN units USING (unit) WHERE name = 'code.instructions' AND kind = 'link'",
  );
  const code = disassemble(join(root, 'app'), 'objdump');
  expect(counted.length).toBeGreaterThan(MODULES.length * 12);
  expect(counted.map(({ symbol }) => ({ symbol, value: code.get(symbol)?.count }))).toEqual(counted);
  expect(
    await rows("FROM stats JOIN units USING (unit) WHERE name LIKE 'code.%' AND kind = 'compile'"),
  ).toEqual([]);
}

testWith([...LLD, 'gcc-12', 'mold'], 'the program that a link replaces is none of its inputs', async () => {
  const root = makeProject({
    'a.c': TWICE,
    'lld.so': 'of an earlier build',
    'mold.so': 'of an earlier build',
  });
  const build =
    'clang-19 -flto -fuse-ld=lld -shared a.c -o lld.so && gcc-12 -flto -fuse-ld=mold -shared a.c -o mold.so';
  const { rows } = await recordBuild(root, build);
  expect(await rows("SELECT symbol FROM stats WHERE name = 'code.instructions'")).toEqual([
    { symbol: 'twice' },
    { symbol: 'twice' },
  ]);
});

testWith(LLD, 'code that is made in partitions has no count, and not one of 0', async () => {
  const build = 'clang-19 -flto -fuse-ld=lld -shared -Wl,--lto-partitions=2 a.c';
  const { rows, stderr } = await recordBuild(makeProject({ 'a.c': TWICE }), build);
  expect(await rows("FROM stats WHERE name = 'code.instructions'")).toEqual([]);
  expect(stderr).toContain('Remove --lto-partitions');
});

testWith(LLD, "with ThinLTO the instructions are counted in the link, and equal the program's", async () => {
  await expectCodeOfProgram(await thin());
});

testWith(
  ['gcc-12'],
  "with gcc's LTO the link has the passes and the instructions, which equal the program's",
  async () => {
    const root = makeProject(SOURCES);
    // The link has no -flto, which gcc does not need.
    const flags = '-O2 -g -frandom-seed=1 -fno-ipa-icf';
    const recorded = await recordAndCompare(
      root,
      `gcc-12 ${flags} -flto -c ${FILES} && gcc-12 ${flags} -flto-partition=1to1 *.o -o app`,
    );
    await expectCodeOfProgram({ root, ...recorded });
    // lld cannot link gcc's LTO objects.
    expect(recorded.notes()).not.toContain('lld');
    const ofLink = "JOIN units USING (unit) WHERE kind = 'link'";
    // Each function that has code went once through the register allocator, in one of the partitions.
    expect(
      await recorded.pairs(
        `SELECT symbol, sum(count) FROM pass_totals ${ofLink} AND name = 'ira' GROUP BY symbol`,
      ),
    ).toEqual(
      await recorded.pairs(
        `SELECT symbol, count(*) FROM stats ${ofLink} AND name = 'code.instructions' GROUP BY symbol`,
      ),
    );
    expect(
      await recorded.pairs(
        `SELECT name, sum(count) FROM pass_totals ${ofLink} AND name IN ('WPA', 'LTRANS') GROUP BY name`,
      ),
    ).toEqual({ WPA: 1, LTRANS: 7 });
    const [{ fits }] = await recorded.rows(
      `SELECT sum(dur_us) <= max(greatest(wall_us, cpu_us)) + 5 AS fits FROM stored.unit_phases ${ofLink}`,
    );
    expect(fits).toBe(true);

    // With two jobs, gcc forks to write the partitions.
    const plugin = `-fplugin=${readManifest(recorded.session).compilers[0].timelinePlugin}`;
    execSync(`gcc-12 ${plugin} -flto=2 -flto-partition=1to1 *.o -o again`, { cwd: root });
    const { traceEvents } = JSON.parse(readFileSync(join(root, 'again.wpa.json'), 'utf8'));
    expect(traceEvents.map(({ name }) => name)).toContain('LTO partitioning and stream out');
  },
);

testWith(
  LLD,
  'a focus on a build with LTO records the file and the link again, and writes nothing there',
  async () => {
    const { root, session } = await thin();
    const [program, focused] = [readFileSync(join(root, 'app')), join(newFolder(), 'focus')];
    const { status, stderr } = await passlight(['record', session, '--focus', 'c3', '-o', focused]);
    expect(status, stderr).toBe(0);
    expect(await describeSession(focused).pairs('SELECT file, kind FROM units')).toEqual({
      'c.c': 'compile',
      app: 'link',
    });
    expect(readFileSync(join(root, 'app')).equals(program)).toBe(true);
  },
);

testWith(
  ['gcc-12'],
  "a fat object's own code is counted, without the frames that gcc keeps back",
  async () => {
    const root = makeProject({ 'a.c': TWICE });
    const { rows, stderr } = await recordBuild(root, 'gcc-12 -O2 -flto -ffat-lto-objects -c a.c');
    expect(
      await rows("SELECT name, value FROM stats WHERE name IN ('code.instructions', 'code.frame_bytes')"),
    ).toEqual([
      { name: 'code.instructions', value: disassemble(join(root, 'a.o'), 'objdump').get('twice').count },
    ]);
    expect(stderr).not.toContain('missing');
  },
);

testWith(
  ['gcc-12', 'mold'],
  "mold's CPU time is counted, though it works in a child that outlives it",
  async () => {
    const root = makeProject({
      'a.c': Array.from({ length: 150 }, (_, at) => TWICE.replace('twice', `f${at}`)).join(''),
    });
    const link = 'gcc-12 -O2 -flto -shared -fuse-ld=mold a.o';
    const build = `gcc-12 -O2 -flto -fPIC -c a.c && ${link} -o forked.so && ${link} -Wl,--no-fork -o whole.so`;
    const { pairs } = await recordBuild(root, build, ['--collect=time']);
    const cpuUs = await pairs('SELECT output, cpu_us FROM units');
    expect(cpuUs['forked.so']).toBeGreaterThan(cpuUs['whole.so'] / 2.5);
    // improve measures whole builds so.
    const meter = await createProcessMeter(['cc']);
    const measured = await meter.run(link.split(' '), { cwd: root, logFile: join(newFolder(), 'log') });
    meter.close();
    expect(measured.cpuUs).toBeGreaterThan(cpuUs['whole.so'] / 2.5);
  },
);

testWith(
  ['gcc-12', 'make'],
  "the memory of gcc's link is that of the partitions that ran together",
  async () => {
    const link = (jobs) => `gcc-12 -O2 -flto=${jobs} -flto-partition=1to1 -shared *.o -o ${jobs}.so`;
    const build = `gcc-12 -O2 -flto -fno-ipa-icf -fPIC -c a.c b.c c.c && ${link(1)} && ${link(3)}`;
    const { pairs } = await recordBuild(makeProject(SOURCES), build, ['--collect=time']);
    const peaks = await pairs('SELECT output, peak_rss_bytes FROM units');
    expect(peaks['3.so']).toBeGreaterThan(peaks['1.so'] * 1.5);
  },
);

testWith(
  ['gcc-12', 'valgrind'],
  "a link's instructions are counted if it generates code and compiles no source",
  async () => {
    const build = `gcc-12 -fPIC -c a.c; gcc-12 -shared a.o -o plain.so
    gcc-12 -flto -fPIC -c a.c; gcc-12 -flto -shared a.o -o lto.so; gcc-12 -flto -shared a.c -o whole.so`;
    const args = ['--collect=time', '--instructions', '--only=*.so'];
    const { pairs, notes } = await recordBuild(makeProject({ 'a.c': TWICE }), build, args);
    expect(await pairs('SELECT output, instructions > 1e7 FROM units')).toEqual({
      'lto.so': true,
      'plain.so': null,
      'whole.so': null,
    });
    expect(notes()).toContain('would count twice');
  },
);
