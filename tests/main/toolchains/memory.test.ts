import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { split } from 'shlex';
import { describe, expect, test } from 'vitest';
import { timelineFlame } from '../../../src/main/analysis/flames/timeline';
import { readLlvmTimerTables } from '../../../src/main/formats/llvm-time-report';
import { buildTimeline } from '../../../src/main/toolchains/clang/timeline';
import { placePeak } from '../../../src/main/toolchains/store-timeline';
import { record, withSession } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';
import { CLANG, CLANGS, testWith } from '../../support/tools';
import { event, traceOf } from '../../support/traces';
import { flameRequest } from '../../support/flames';

/** The unroller makes 4,000 stores out of one, and keeps them. */
const UNROLLED =
  'void f(volatile int *p) {\n#pragma clang loop unroll(full)\nfor (int i = 0; i < 4000; i++) p[i] = i; }';

describe.each(CLANGS)('%s', (clang) => {
  testWith(
    [clang],
    "at the deep level a pass's net memory is clang's own figure, from a compile that is not timed",
    async () => {
      const { rows, pairs } = await record(makeProject({ 'f.c': UNROLLED }), [
        '--compiler',
        clang,
        '--flags',
        '-O1',
        '--collect',
        'deep',
      ]);
      const [{ command }] = await rows('FROM units');
      expect(command).not.toContain('track-memory');
      expect(await rows('SELECT DISTINCT measure FROM pass_memory')).toEqual([{ measure: 'net_heap' }]);
      const ours = await pairs('SELECT name, bytes FROM pass_memory');
      expect(
        Object.keys(ours).filter(
          (name) => /Wrapper(Pass)?$|#|Total|Combining/.test(name) && !/^Coro/.test(name),
        ),
      ).toEqual([]);
      expect(
        ours['X86 DAG->DAG Instruction Selection'] ?? ours['AArch64 Instruction Selection'],
      ).toBeGreaterThan(0);

      const [program, ...args] = split(command)
        .filter((word) => !word.startsWith('-ftime-trace'))
        .with(-1, join(newFolder(), 'f.o'));
      const { stderr } = spawnSync(
        program,
        [...args, '-ftime-report', '-mllvm', '-track-memory', '-Xclang', '-print-stats'],
        { encoding: 'utf8' },
      );
      const own = [...stderr.matchAll(/(-?\d+) {2}Loop(Full)?UnrollPass/g)].reduce(
        (sum, [, bytes]) => sum + Number(bytes),
        0,
      );
      const unrolling = (ours.LoopFullUnrollPass ?? 0) + (ours.LoopUnrollPass ?? 0);
      expect(unrolling).toBeGreaterThan(4000 * 64);
      expect(Math.abs(unrolling / own - 1)).toBeLessThan(0.1);
      const arenas = [...stderr.matchAll(/^Bytes allocated: (\d+)/gm)].map(([, bytes]) => Number(bytes));
      expect(await rows("SELECT value, merge FROM stat_totals WHERE name = 'memory.arena_bytes'")).toEqual([
        { value: Math.max(...arenas), merge: 'max' },
      ]);
    },
  );
});

testWith(
  [CLANG, 'g++'],
  "a unit names where it peaked, and its samples lie on its flame's axis",
  async () => {
    // The constant takes time enough for several samples.
    const spins =
      'constexpr int spin() { int s = 0; for (int i = 0; i < 100000; i++) s ^= i; return s; }\nstatic_assert(spin() == 0);';
    const root = makeProject({ 'big.cc': `#include <map>\n${spins}` });
    const { rows, session } = await record(root, [
      '--compiler',
      CLANG,
      '--flags',
      '-fconstexpr-steps=9000000',
      '--granularity',
      '500',
      '--collect',
      'time',
    ]);
    const [{ phase, at_us }] = await rows('FROM memory_peaks');
    expect(
      await rows(
        `SELECT rss_bytes >= 0.99 * (SELECT max(rss_bytes) FROM memory) AS isHigh FROM memory WHERE at_us = ${at_us}`,
      ),
    ).toEqual([{ isHigh: true }]);
    expect(['Front end', 'Optimiser', 'Back end', 'Between phases', 'Output and exit']).toContain(phase);
    await withSession(session, async (reader) => {
      const { clock, extent } = await timelineFlame(reader, flameRequest('timeline', { units: [0] }));
      const [{ zeroUs }] = await rows('SELECT min(start_us) AS zeroUs FROM units');
      const inside = await rows(
        `SELECT at_us - ${zeroUs} AS us, rss_bytes FROM memory WHERE us BETWEEN 0 AND ${extent} ORDER BY us`,
      );
      const [{ peak }] = await rows('SELECT peak_rss_bytes AS peak FROM units');
      const top = inside.findLast(({ rss_bytes }) => inside.every((other) => other.rss_bytes <= rss_bytes));
      const held = inside.map((sample) => [sample.us, sample === top ? peak : sample.rss_bytes]);
      expect(clock.memory).toEqual(expect.arrayContaining(held));
      expect(inside.length).toBeGreaterThan(3);
    });
  },
);

test.each([
  [{ fromUs: 0, toUs: 50 }, 'Start-up', null],
  [{ fromUs: 150, toUs: 250 }, 'Front end', null],
  [{ fromUs: 420, toUs: 480 }, 'Optimiser', 'APass'],
  [{ fromUs: 480, toUs: 540 }, 'Optimiser', null],
  [{ fromUs: 850, toUs: 950 }, 'Output and exit', null],
])('a peak between %j is placed in %s, and in the pass %s', (window, phase_label, pass) => {
  const events = [
    event('Frontend', 100, 200),
    event('APass', 400, 100, 'f'),
    event('BPass', 500, 100, 'f'),
    event('Optimizer', 400, 300),
    event('ExecuteCompiler', 0, 900),
  ];
  const timeline = buildTimeline(traceOf(events), {
    recordingEpochUs: 0,
    startUs: 0,
    wallUs: 1000,
    granularityUs: 0,
  });
  expect(placePeak(timeline, window)).toMatchObject({ phase_label, pass });
});

test("LLVM's report is read by its columns, with any line ending and a name that starts with a digit", () => {
  const rule = `===${'-'.repeat(20)}===`;
  const lines = [
    ...[
      'warning: above the report',
      rule,
      '  ... Pass execution timing report ...',
      rule,
      '  Total Execution Time: 0.1 seconds',
      '',
    ],
    '   ---User Time---   ---Wall Time---  ---Mem---  ---Instr---  --- Name ---\r',
    '   0.0010 ( 50.0%)        -----          -4096        77  2 Address Pass #2',
    '   0.0020 (100.0%)   0.0020 (100.0%)     -4096        77  Total',
  ];
  expect(readLlvmTimerTables(lines)).toMatchObject([
    {
      title: 'Pass execution timing report',
      timers: [{ name: '2 Address Pass #2', netBytes: -4096, instructions: 77 }],
    },
  ]);
});
