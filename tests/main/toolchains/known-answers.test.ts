import { join, resolve } from 'node:path';
import { describe, expect } from 'vitest';
import { record } from '../../support/cli';
import { CASES, makeProject } from '../../support/folders';
import { CLANG, CLANGS, find, majorOf, once, testWith, versionsOf } from '../../support/tools';

// Instructions / frame bytes / registers saved, and F for a frame pointer, at -O2 -fstack-clash-protection.
// On x86-64, gcc 12's aligned_vla and gcc 16's vla have a nop of padding, which is not counted.
// gcc's aligned_vla saves %rbp with a .cfi_escape, which is.
const FRAMES = `
  function      | clang x86-64  | clang AArch64   | gcc x86-64    | gcc AArch64
  leaf          | 2/0/0         | 2/0/0           | 2/8/0         | 2/0/0
  redzone       | 5/0/0         | 7/64/0          | 5/8/0         | 7/64/0
  saves         | 18/24/3       | 18/48/5 F       | 17/32/3       | 18/48/5 F
  spills        | 149/136/6     | 113/192/12      | 148/144/6     | 111/192/12 F
  small         | 5/72/0        | 8/80/2 F        | 5/80/0        | 6/80/2 F
  medium        | 5/600/0       | 10/640/3 F      | 5/624/0       | 8/624/2 F
  page          | 5/2008/0      | 11/2032/3 F     | 5/2016/0      | 8/2016/2 F
  big           | 9/10008/0     | 16/10032/3 F    | 9/10016/0     | 10/10016/2 F
  huge          | 11/300008/0   | 16/300032/3 F   | 10/300016/0   | 18/300016/2 F
  vla           | 18/8/1 F      | 18/16/2 F       | 28/16/1 F     | 30/32/2 F
  aligned_small | 9/120/1 F     | 9/128/2 F       | 8/128/1 F     | 7/128/2 F
  aligned_big   | 27/16376/1 F  | 19/16384/3 F    | 15/24576/1 F  | 12/18192/2 F
  aligned_vla   | 32/120/4 F    | 31/128/5 F      | 34/192/1 F    | 33/160/3 F`
  .trim()
  .split('\n')
  .map((line) => line.split('|').map((cell) => cell.trim()));

const framesOf = (column) =>
  Object.fromEntries(FRAMES.slice(1).map((row) => [row[0], row[FRAMES[0].indexOf(column)]]));
const ones = (...functions) => Object.fromEntries(functions.map((name) => [name, 1]));

const X86 = '--target=x86_64-linux-gnu';
const ARM = '--target=aarch64-linux-gnu';
const ARM_GCC = 'aarch64-linux-gnu-gcc-12';
const SVE = resolve('tests/fixtures/sve');
const KNOWN_GCCS = ['gcc-12', ...versionsOf('gcc', [16])];

/** Records one file, and gives a function that reads a counter's values above zero. */
async function countersOf(compiler, file, flags, { folder = CASES, level = 'stats' } = {}) {
  const session = await record(folder, [
    '--compiler',
    compiler,
    '--only',
    file,
    '--flags',
    flags,
    '--collect',
    level,
  ]);
  const above = (name) =>
    session.pairs(`SELECT function, value FROM stats WHERE name = '${name}' AND value > 0`);
  return { ...session, above };
}

const X86_ANSWERS = { redZone: ['redzone', 'spills'], fixed: ['big', 'huge', 'aligned_big'], dynamic: [] };

describe.each([
  ...versionsOf('clang', [14, 19, 22, 23]).map((compiler) => ({
    ...{ compiler, flags: X86, column: 'clang x86-64', spills: 27, policy: 'none' },
    ...X86_ANSWERS,
  })),
  ...versionsOf('clang', [19, 22, 23]).map((compiler) => ({
    ...{ compiler, flags: ARM, column: 'clang AArch64', spills: 11, redZone: [] },
    ...{ fixed: ['medium', 'page', 'big', 'huge'], dynamic: ['aligned_big'] },
    policy: majorOf(compiler) >= 22 ? 'non-leaf-no-reserve' : 'non-leaf',
  })),
  ...KNOWN_GCCS.map((compiler) => ({
    ...{ compiler, flags: '', column: 'gcc x86-64', spills: 26, policy: 'none' },
    ...X86_ANSWERS,
    differences:
      compiler === 'gcc-12' ? {} : { spills: '147/144/6', vla: '27/16/1 F', aligned_vla: '33/192/1 F' },
  })),
  {
    ...{ compiler: ARM_GCC, flags: '', column: 'gcc AArch64', spills: 11, policy: 'non-leaf' },
    ...{ redZone: [], fixed: ['huge'], dynamic: [] },
  },
])('frames.c, $column, $compiler', ({ compiler, flags, column, differences, ...known }) => {
  const recorded = once(() => countersOf(compiler, 'frames.c', `${flags} -fstack-clash-protection -Werror`));

  testWith([compiler], 'instructions, frame bytes, saved registers and frame pointers', async () => {
    const cell = (name) => `max(value) FILTER (name = '${name}')::INTEGER`;
    const cells = await (
      await recorded()
    ).pairs(`
      SELECT function, concat_ws('/', ${['code.instructions', 'code.frame_bytes', 'code.regs_saved'].map(cell)})
        || repeat(' F', ${cell('frame.pointer')})
      FROM stats WHERE function IS NOT NULL GROUP BY function`);
    expect(cells).toEqual({ ...framesOf(column), ...differences });
  });

  testWith([compiler], 'spills, red zones, probes and policy', async () => {
    const { above } = await recorded();
    expect(await above('code.spills')).toEqual({ spills: known.spills });
    expect(await above('code.fills')).toEqual({ spills: known.spills });
    expect(await above('frame.red_zone')).toEqual(ones(...known.redZone));
    expect(await above('frame.probed_fixed')).toEqual(ones(...known.fixed));
    expect(await above('frame.probed_dynamic')).toEqual(ones(...known.dynamic));
    expect(await above('frame.probed_runtime')).toEqual(ones('vla', 'aligned_vla'));
    expect(await above(`frame.pointer_kind.${known.policy}`)).toEqual(ones(...Object.keys(framesOf(column))));
  });
});

testWith(
  [CLANG],
  'frames and probes under a pass name that Passlight does not know are absent, and not 0',
  async () => {
    const clang = `#!/bin/bash\nexec ${find(CLANG)} "\${@//prolog/unknown}"\n`;
    const { pairs, notes } = await countersOf(
      join(makeProject({ clang }), 'clang'),
      'frames.c',
      `${X86} -fstack-clash-protection`,
    );
    expect(
      await pairs(
        "SELECT name, value FROM stat_totals WHERE name SIMILAR TO 'code.(frame_bytes|spills)|frame.probed.*'",
      ),
    ).toEqual({ 'code.spills': 27 });
    expect(notes()).toContain('did not report code.frame_bytes');
  },
);

describe.each(versionsOf('clang', [19, 22]))('AArch64, %s', (clang) => {
  testWith([clang], 'the red zone needs -aarch64-redzone, and no flag means no probes', async () => {
    const { above, pairs } = await countersOf(clang, 'frames.c', `${ARM} -O1 -mllvm -aarch64-redzone`);
    expect(await above('frame.red_zone')).toEqual(ones('redzone'));
    expect(
      Object.values(await pairs("SELECT name, value FROM stat_totals WHERE name LIKE 'frame.probed%'")),
    ).toEqual([0, 0, 0]);
  });

  testWith([clang], 'only the SVE frame that may pass the probe size is dynamic', async () => {
    const { above } = await countersOf(clang, '*.c', `${ARM} -march=armv8-a+sve -fstack-clash-protection`, {
      folder: SVE,
    });
    expect([await above('frame.probed_fixed'), await above('frame.probed_dynamic')]).toEqual([
      {},
      ones('sve_many'),
    ]);
  });
});

// Debian 13's is gcc 14, whose paired stores no longer name their slot.
testWith(['aarch64-linux-gnu-gcc'], "the system's own AArch64 gcc counts each half of a pair", async () => {
  const { above } = await countersOf('aarch64-linux-gnu-gcc', 'frames.c', '-g');
  expect([await above('code.spills'), await above('code.fills')]).toEqual([{ spills: 11 }, { spills: 11 }]);
});

describe.each(versionsOf('clang', [14]))('AArch64, %s', (clang) => {
  testWith([clang], 'ignores -fstack-clash-protection, so it has no probes', async () => {
    const { above } = await countersOf(clang, 'frames.c', `${ARM} -fstack-clash-protection`);
    expect([await above('frame.probed_fixed'), await above('frame.probed_runtime')]).toEqual([{}, {}]);
  });
});

describe.each([...new Set([...CLANGS, ...versionsOf('clang', [14, 19, 22, 23])])])('%s', (clang) => {
  const chains = once(() => countersOf(clang, '{devirt_chain,iterations}.c', ''));
  const inFile = (file) => `unit = (SELECT unit FROM units WHERE file = '${file}')`;

  testWith([clang], 'opts.cc gives one optimisation in each function', async () => {
    const flags = `${X86} -mpopcnt -fno-vectorize -fno-unroll-loops -g`;
    const { above, pairs } = await countersOf(clang, 'opts.cc', flags, { level: 'deep' });
    const apply = 'apply(int (*)(int), int)';
    expect(await above('opt.inlined')).toMatchObject({
      direct: 2,
      devirt: 5,
      indirect: 1,
      [apply]: 1,
      cast: 2,
    });
    expect(await above('opt.devirtualized')).toEqual(ones('devirt', apply));
    expect(await above('opt.intrinsics')).toEqual(ones('idiom'));
    expect(await above('opt.invariants_moved')).toEqual(ones('invariant'));
    expect(await above('opt.selects')).toEqual(ones('select_'));
    expect(await above('opt.checks_removed')).toEqual({});
    expect(await above('opt.simplified')).toHaveProperty('simplify');

    const totals = await pairs('SELECT name, value FROM stat_totals');
    const parts = ['NumCombined', 'NumConstProp', 'NumDeadInst'].map(
      (name) => totals[`llvm.instcombine.${name}`] ?? 0,
    );
    expect(totals['opt.simplified']).toBe(parts[0] + parts[1] + parts[2]);
    expect(await pairs("SELECT name, origin FROM stat_totals WHERE name LIKE 'opt.%'")).toMatchObject({
      'opt.inlined': 'reported',
      'opt.selects': 'derived',
      'opt.simplified': 'replayed',
    });
  });

  testWith(
    [clang],
    'devirt_chain.c runs the inliner three times, once for each call made direct',
    async () => {
      const { above, pairs } = await chains();
      expect(
        await pairs(
          `SELECT function, count FROM iterations WHERE metric = 'inliner pipeline runs' AND ${inFile('devirt_chain.c')}`,
        ),
      ).toMatchObject({
        plain: 1,
        chain: 3,
      });
      expect(await above('opt.devirtualized')).toEqual({ chain: 3 });
    },
  );

  testWith([clang], "iterations.c gives NewGVN's known sweeps, each with its source line", async () => {
    const { pairs } = await chains();
    expect(
      await pairs(`SELECT function, count::INTEGER || ' at ' || file || ':' || line
        FROM iterations JOIN definitions USING (unit, symbol) WHERE origin = 'replayed' AND ${inFile('iterations.c')}`),
    ).toEqual({
      plain: '1 at iterations.c:4',
      one_loop: '3 at iterations.c:6',
      chain: '25 at iterations.c:8',
      nest: '7 at iterations.c:20',
    });
  });
});

describe.each([...KNOWN_GCCS, ARM_GCC])('%s', (gcc) => {
  testWith(
    [gcc],
    'opts.cc gives one optimisation in each function, and its overloads stay apart',
    async () => {
      const { above } = await countersOf(gcc, 'opts.cc', gcc === ARM_GCC ? '' : '-mpopcnt');
      const devirt = majorOf(gcc) === 12 ? 4 : 3;
      expect(await above('opt.inlined')).toMatchObject({ direct: 2, devirt, indirect: 2, cast: 1 });
      expect(await above('opt.devirtualized')).toEqual(ones('devirt'));
      expect(await above('opt.intrinsics')).toEqual(ones('idiom'));
      expect(await above('opt.invariants_moved')).toEqual(ones('invariant'));
      expect(await above('opt.selects')).toEqual(ones('select_'));
      expect(Object.keys(await above('gcc.release_ssa.SSA names released'))).toEqual(
        expect.arrayContaining(['over(int)', 'over(long)']),
      );
    },
  );
});

describe.each(KNOWN_GCCS)('%s', (gcc) => {
  testWith([gcc], 'iterations.c gives its known rounds', async () => {
    const { pairs } = await countersOf(gcc, 'iterations.c', '');
    expect(
      await pairs(
        'SELECT metric, list(count ORDER BY line) FROM iterations JOIN definitions USING (unit, symbol) GROUP BY 1',
      ),
    ).toEqual({
      // plain, one_loop, chain, nest
      'RPO block visited times': [1, 2, 13, 7],
      'RPO iterations': [1, 1.5, 7, 4],
      'compute_antic iterations': [2, 2, 3, 2],
      'insert iterations': [1, 1, 1, 1],
      'LRA rounds': [2, 2, 3, 4],
      // plain is one block, which needs no dataflow.
      'dataflow visits per block': [1, 1.2, 1.4],
    });
  });
});
