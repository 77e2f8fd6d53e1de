import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';
import { passlight, record } from '../../support/cli';
import { makeProject } from '../../support/folders';
import { CLANG, testWith } from '../../support/tools';

const functions = (count) =>
  Array.from({ length: count }, (_, at) => `int f${at}(int n) { return n * ${at}; }\n`).join('');
const PHASES = "SELECT phase, dur_us FROM stored.unit_phases WHERE phase IN ('optimizer', 'backend')";
const PASS_RUNS =
  "SELECT count(*) AS runs FROM pass_totals WHERE name = 'InstCombinePass' AND self_us IS NOT NULL";

testWith(
  [CLANG, 'GNU time'],
  "peak memory is a plain compile's, and a second trace fills in every event",
  async () => {
    const root = makeProject({ 'many.c': functions(150) });
    const { session, rows, pairs } = await record(root, [
      '--compiler',
      CLANG,
      '--flags=-O1',
      '--collect=time',
    ]);
    const plain = spawnSync('/usr/bin/time', [
      '-f',
      '%M',
      CLANG,
      '-O1',
      '-c',
      join(root, 'many.c'),
      '-o',
      join(root, '../many.o'),
    ]);
    const [unit] = await rows('FROM units');
    expect(Math.abs(unit.peak_rss_bytes / 1024 / Number(plain.stderr) - 1)).toBeLessThan(0.03);
    const [{ share }] = await rows('SELECT mapped_bytes / peak_rss_bytes AS share FROM stored.units');
    expect(share, "most of a small compile is clang's own code").toSatisfy(
      (part) => part > 0.4 && part < 0.95,
    );
    const [phases, [{ runs }]] = [await pairs(PHASES), await rows(PASS_RUNS)];
    expect(runs).toBeLessThan(150);
    const passesOf = async () =>
      JSON.parse((await passlight(['report', session, '--format', 'json'])).stdout).passes;
    const coarse = await passesOf();
    const totals = coarse.map((pass) => pass.total_us);
    expect(totals).toEqual(totals.toSorted((a, b) => b - a));
    expect(coarse.find(({ name }) => name === 'InstCombinePass').untraced_us).toBeGreaterThan(0);

    expect((await passlight(['deepen', session])).status).toBe(0);
    expect(await rows('FROM units')).toEqual([unit]);
    expect(await rows(PASS_RUNS)).toEqual([{ runs: 150 }]);
    expect((await passesOf())[0]).not.toHaveProperty('untraced_us');
    for (const [phase, us] of Object.entries(await pairs(PHASES)))
      expect(Math.abs(us - phases[phase])).toBeLessThan(5);
    const [spans] = await rows('SELECT min(start_us) AS first, max(start_us + dur_us) AS last FROM spans');
    expect([spans.first >= unit.start_us, spans.last <= unit.start_us + unit.wall_us]).toEqual([true, true]);
  },
);

testWith(
  [CLANG],
  'every run is traced again, lanes hold only compiles, and a good recording has no notes',
  async () => {
    const root = makeProject({ 'a.c': functions(2), 'b.c': functions(3) });
    const { session, stderr } = await record(root, ['--compiler', CLANG, '--flags=-O1', '-j1', '--repeat=2']);
    expect(stderr).not.toContain('Note:');
    const sql = `
    SELECT max(start_us + wall_us) - min(start_us) - sum(wall_us) AS gaps, list(functions ORDER BY run, key) AS functions
    FROM units JOIN (SELECT unit, count(DISTINCT symbol) AS functions FROM pass_totals WHERE name = 'InstCombinePass' GROUP BY unit) USING (unit)`;
    const { stdout } = await passlight(['query', session, sql, '--json']);
    expect(JSON.parse(stdout)).toEqual([{ gaps: 0, functions: [2, 3, 2, 3] }]);
  },
);
