import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { readGccTimeReport } from '../../../src/main/formats/gcc-time-report';
import { record } from '../../support/cli';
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

testWith(['gcc', 'g++'], "timers are gcc's own, as totals with no start", async () => {
  const log = join(newFolder(), 'log');
  const wrapper = `#!/bin/sh\ncase " $* " in *" -ftime-report "*) ;; *) exec ${find('g++')} "$@";; esac\n${find('g++')} "$@" 2>${log}\ncat ${log} >&2\n`;
  const compiler = join(makeProject({ wrapper }), 'wrapper');
  const { rows, notes } = await record(SAMPLE, [
    '--compiler',
    compiler,
    '--only',
    'tuning.cc',
    '--collect',
    'time',
  ]);
  const printed = readFileSync(log, 'utf8');
  const [, seconds] = /template instantiation +:.* (\d+\.\d+) \( *\d+%\) +\d+[kM] /.exec(printed);
  expect(
    await rows(
      "SELECT category, start_us, dur_us, memory_bytes > 0 AS allocates FROM spans WHERE name = 'template instantiation'",
    ),
  ).toEqual([{ category: 'template', start_us: null, dur_us: Math.round(seconds * 1e6), allocates: true }]);
  expect(await rows("FROM spans WHERE name LIKE 'phase%' OR name LIKE '|%' OR name = 'TOTAL'")).toEqual([]);
  expect(await rows('SELECT name, value, merge FROM stat_totals')).toEqual([
    {
      name: 'memory.arena_bytes',
      value: readGccTimeReport(printed.split('\n')).total.heapBytes,
      merge: 'max',
    },
  ]);
  expect(notes()).toContain('steps of 10 ms');
});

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
