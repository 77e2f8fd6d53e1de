import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { describe, expect, vi } from 'vitest';
import { summarise } from '../../../src/main/analysis/summaries/overview';
import { readGccTimeReport } from '../../../src/main/formats/gcc-time-report';
import { buildPlugin } from '../../../src/main/toolchains/gcc/plugin';
import { timeParts } from '../../../src/shared/time-parts';
import { recordBuild } from '../../support/builds';
import { record, withSession } from '../../support/cli';
import { CASES, makeProject, newFolder, SAMPLE } from '../../support/folders';
import { find, GCCS, once, testWith } from '../../support/tools';

describe.each(GCCS)('%s', (gcc) => {
  const cases = once(() => record(CASES, ['--compiler', gcc, '--flags', '-fstack-clash-protection -Werror']));

  testWith([gcc], 'iterations.c gives its known block visits', async () => {
    const counts = await (
      await cases()
    ).pairs(
      "SELECT function, max(count) FROM iterations WHERE metric = 'RPO block visited times' GROUP BY 1",
    );
    expect(counts).toMatchObject({ plain: 1, one_loop: 2, nest: 7, chain: 13 });
  });

  testWith([gcc], "what follows the last function's lowering is not taken for gimplification", async () => {
    const { rows } = await cases();
    const unitsWith = (name) =>
      rows(`SELECT DISTINCT unit FROM pass_totals WHERE name = '${name}' ORDER BY 1`);
    const lowered = await unitsWith('gimplification');
    expect(lowered.length).toBeGreaterThan(2);
    expect(await unitsWith('call graph and early debug information')).toEqual(
      expect.arrayContaining(lowered),
    );
  });

  testWith(
    [gcc],
    "the back end's set-up and the output of variables are in no function or pass",
    async () => {
      const table = `const int table[] = { ${'1, '.repeat(60_000)} };\n`;
      const root = makeProject({ 'data.c': table, 'mixed.c': `${table}int first(void) { return 1; }\n` });
      const { rows, pairs } = await record(root, ['--compiler', gcc, '--collect=time', '--flags=-O0']);
      expect(
        await pairs(`SELECT file, arg_max(name, dur_us) FROM spans JOIN units USING (unit)
        WHERE category = 'pass' AND name IN ('simdclone', 'IPA transforms', 'variables and debug information') GROUP BY 1`),
      ).toEqual({
        'data.c': 'variables and debug information',
        'mixed.c': 'variables and debug information',
      });
      expect(await rows("SELECT function FROM spans WHERE name = 'initialize rtl'")).toEqual([
        { function: null },
      ]);
    },
  );

  testWith([gcc], 'frame bytes equal -fstack-usage', async () => {
    const { pairs } = await cases();
    const cwd = newFolder();
    execFileSync(gcc, ['-O2', '-fstack-clash-protection', '-fstack-usage', '-c', join(CASES, 'frames.c')], {
      cwd,
    });
    const usage = [...readFileSync(join(cwd, 'frames.su'), 'utf8').matchAll(/:(\w+)\t(\d+)/g)].map(
      ([, name, bytes]) => [name, Number(bytes)],
    );
    const ours = await pairs(
      "SELECT function, value FROM stats JOIN units USING (unit) WHERE name = 'code.frame_bytes' AND file = 'frames.c'",
    );
    expect(ours).toEqual(Object.fromEntries(usage));
  });
});

async function inlinedAfterPch(compiler) {
  const root = makeProject({
    'all.h': 'static inline int twice(int x) { return 2 * x; }\n',
    'a.c': '#include "all.h"\nint f(int x) { return twice(x) + twice(x + 1); }\n',
  });
  execFileSync(compiler, ['-O2', '-xc-header', 'all.h'], { cwd: root });
  const { pairs, notes } = await record(root, ['--compiler', compiler, '--flags=-O2 -Werror=invalid-pch']);
  return {
    inlined: await pairs("SELECT function, value FROM stats WHERE name = 'opt.inlined'"),
    notes: notes(),
  };
}

for (const gcc of GCCS)
  testWith([gcc], `${gcc} counts what it inlines after a precompiled header`, async () => {
    expect((await inlinedAfterPch(gcc)).inlined).toEqual({ f: 2 });
  });

testWith(
  ['gcc'],
  'without plugin headers, what is inlined after a precompiled header is absent',
  async () => {
    const wrapper = `#!/bin/sh\ncase " $* " in *" -print-file-name=plugin "*) echo plugin;; *) exec ${find('gcc')} "$@";; esac\n`;
    const { inlined, notes } = await inlinedAfterPch(join(makeProject({ wrapper }), 'wrapper'));
    expect([inlined, notes]).toEqual([{}, expect.stringContaining('does not say what it inlines')]);
  },
);

function timersThrough(wrapper) {
  const compiler = join(makeProject({ wrapper }), 'wrapper');
  return record(SAMPLE, ['--compiler', compiler, '--only', 'tuning.cc', '--collect=time', '--granularity=0']);
}

testWith(
  ['gcc', 'g++'],
  "without plugin headers, timers are gcc's own, as totals with no start",
  async () => {
    const log = join(newFolder(), 'log');
    const wrapper = `#!/bin/sh\ncase " $* " in *" -print-file-name=plugin "*) echo plugin; exit;; *" -ftime-report "*) ;; *) exec ${find('g++')} "$@";; esac\n${find('g++')} "$@" 2>${log}\ncat ${log} >&2\n`;
    const { rows, notes } = await timersThrough(wrapper);
    const printed = readFileSync(log, 'utf8');
    // They are fitted to the timed compile, all alike.
    const [{ us }] = await rows('SELECT sum(dur_us) AS us FROM spans');
    const factor =
      us / readGccTimeReport(printed.split('\n')).timers.reduce((sum, { wallUs }) => sum + wallUs, 0);
    const [, seconds] = /template instantiation +:.* (\d+\.\d+) \( *\d+%\) +\d+[kM] /.exec(printed);
    expect(
      await rows(
        "SELECT category, start_us, dur_us, memory_bytes > 0 AS allocates FROM spans WHERE name = 'template instantiation'",
      ),
    ).toEqual([
      {
        category: 'template',
        start_us: null,
        dur_us: expect.closeTo(seconds * 1e6 * factor, -2),
        allocates: true,
      },
    ]);
    expect(await rows("FROM spans WHERE name LIKE 'phase%' OR name LIKE '|%' OR name = 'TOTAL'")).toEqual([]);
    expect(await rows('SELECT name, value, merge FROM stat_totals')).toEqual([
      {
        name: 'memory.arena_bytes',
        value: readGccTimeReport(printed.split('\n')).total.heapBytes,
        merge: 'max',
      },
    ]);
    expect(notes()).toMatch(/steps of 0.1 ms.*apt install gcc-\d+-plugin-dev\./);
    // The report ran on a clock that is a hundred times too fast.
    const [{ wall_us }] = await rows('FROM units');
    expect([us > wall_us / 10, us <= wall_us]).toEqual([true, true]);
    expect(await rows('SELECT count(*) > 0 AS fine FROM spans WHERE dur_us BETWEEN 1 AND 1000')).toEqual([
      { fine: true },
    ]);
  },
);

testWith(['gcc', 'g++'], 'overloads stay apart', async () => {
  const source =
    'int get(int);\nint over(int n) { int s = 0; while (n--) s += get(n); return s; }\nint over(long n) { return n; }';
  const { pairs } = await record(makeProject({ 'over.cc': source }), ['--compiler', 'gcc']);
  expect(
    await pairs("SELECT function, count FROM iterations WHERE metric = 'RPO block visited times'"),
  ).toEqual({ 'over(int)': 2, 'over(long)': 1 });
  expect(await pairs("SELECT function, symbol FROM stats WHERE name = 'code.frame_bytes'")).toEqual({
    'over(int)': '_Z4overi',
    'over(long)': '_Z4overl',
  });
});

testWith(
  ['gcc-12', 'g++-12'],
  "the plugin's timeline adds up, agrees with gcc's time report, and changes no code",
  async () => {
    const kept = newFolder();
    const wrapper = `#!/bin/sh\ncase " $* " in *-fplugin*unit.o*) ;; *) exec ${find('g++-12')} "$@";; esac
    ${find('g++-12')} -ftime-report "$@" 2>${kept}/log || exit\nfor last; do :; done\ncp "$last" ${kept}\n`;
    const compiler = join(makeProject({ wrapper }), 'wrapper');
    const { rows, pairs, notes } = await record(SAMPLE, ['--compiler', compiler, '--only', 'tuning.cc']);
    expect(notes()).not.toContain('steps of');

    const [{ command, wall_us }] = await rows('FROM units');
    const plain = split(command)
      .slice(1, -1)
      .filter((word) => !word.startsWith('-fplugin'));
    execFileSync('g++-12', [...plain, join(kept, 'plain.o')], { cwd: SAMPLE });
    expect(readFileSync(join(kept, 'unit.o'))).toEqual(readFileSync(join(kept, 'plain.o')));

    const [root] = await rows("FROM spans WHERE name = 'ExecuteCompiler'");
    expect(root.dur_us).toBeLessThan(wall_us);
    expect(await rows('SELECT sum(self_us) AS us, min(self_us) >= 0 AS positive FROM pass_totals')).toEqual([
      { us: root.dur_us, positive: true },
    ]);
    // The report rounds to whole megabytes.
    const { total } = readGccTimeReport(readFileSync(join(kept, 'log'), 'utf8').split('\n'));
    expect(Math.abs(root.memory_bytes - total.heapBytes)).toBeLessThan(2 ** 20);
    expect(await pairs("SELECT name, value FROM stats WHERE name = 'memory.arena_bytes'")).toEqual({
      'memory.arena_bytes': root.memory_bytes,
    });

    const timed = await pairs("SELECT symbol, count FROM pass_totals WHERE name = 'ira'");
    const emitted = await pairs("SELECT symbol, 1 AS runs FROM stats WHERE name = 'code.frame_bytes'");
    expect(timed).toEqual(emitted);
    expect(
      await rows(
        "SELECT max(depth) FILTER (category = 'pass') <= 3 AS flat, count(*) FILTER (name = 'Frontend') AS fronts FROM spans",
      ),
    ).toEqual([{ flat: true, fronts: 1 }]);
  },
);

testWith(['gcc-12'], 'a plugin that does not load leaves the time report', async () => {
  const wrapper = `#!/bin/sh\ncase " $* " in *-fplugin*) echo refused >&2; exit 1;; esac\nexec ${find('gcc-12')} "$@"`;
  const args = [
    '--compiler',
    join(makeProject({ wrapper }), 'wrapper'),
    '--only',
    'frames.c',
    '--collect=time',
    '--granularity=0',
  ];
  expect((await record(CASES, args, { env: { PASSLIGHT_HOME: newFolder() } })).notes()).toContain(
    'steps of 0.1 ms',
  );
});

testWith(['gcc-12'], 'a gcc that does not get the fast clock has steps of 10 ms', async () => {
  const wrapper = `#!/bin/sh\ncase " $* " in *" -print-file-name=plugin "*) echo plugin; exit;; esac\nunset PASSLIGHT_FAST_CLOCK\nexec ${find('gcc-12')} "$@"`;
  const { notes, rows } = await timersThrough(wrapper);
  expect(notes()).toContain('steps of 10 ms');
  expect(await rows('SELECT sum(dur_us) > (SELECT wall_us / 10 FROM units) AS whole FROM spans')).toEqual([
    { whole: true },
  ]);
});

testWith(['gcc'], "the assembler's time is its own, also through a pipe, and in no phase", async () => {
  const root = makeProject({ 'a.c': '__asm__(".rept 600000\\n.byte 0\\n.endr");\n' });
  const build = 'gcc -c a.c && gcc -pipe -c a.c -o piped.o && gcc -S a.c';
  const { session, pairs } = await recordBuild(root, build, ['--collect=time']);
  const longest = await pairs(`SELECT parse_filename(output), arg_max(name, self_us) = 'Assembler'
    FROM spans JOIN stored.units USING (unit) GROUP BY 1`);
  expect(longest).toEqual({ 'a.o': true, 'piped.o': true, 'a.s': false });
  const summary = await withSession(session, summarise);
  const parts = timeParts(summary);
  expect(parts.toSorted((a, b) => b.us - a.us)[0].label).toBe('Assembler');
  expect(parts.reduce((sum, { us }) => sum + us, 0)).toBe(summary.compileUs);
});

testWith(['gcc-16'], "a gcc builds its own plugin, though conda's has no gmp.h", async () => {
  vi.stubEnv('PASSLIGHT_HOME', newFolder());
  const path = find('gcc-16');
  expect(await buildPlugin({ path }, [path]).finally(() => vi.unstubAllEnvs())).toMatch(/passlight\.so$/);
});
