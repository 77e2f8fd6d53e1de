import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { formatDuration } from '../../../../src/shared/quantities';
import { schedule } from '../../../../src/main/analysis/build/schedule';
import { jobsIn, placeWithoutWaits } from '../../../../src/main/record/build/build-clock';
import { Scope } from '../../../../src/main/record/build/scopes';
import { graphOf, recordBuild, simulate, TWICE } from '../../../support/builds';
import { describeSession, passlight, start } from '../../../support/cli';
import { makeProject, newFolder } from '../../../support/folders';
import { CLANG, testWith } from '../../../support/tools';

const jobAt = (unit, fromUs, { before, us, after }) => ({
  span: [fromUs, fromUs + before + us + after],
  waits: [
    [fromUs, fromUs + before],
    [fromUs + before + us, fromUs + before + us + after],
  ],
  units: [{ unit, span: [fromUs + before, fromUs + before + us] }],
});

/** Runs the steps as a build tool does, with their waits or without. */
function build(steps, jobCount, hasWaits) {
  const edges = steps.flatMap(({ needs }, unit) =>
    unit === 0 ? [] : needs.map((pick) => ({ unit, needs: pick % unit, afterUs: null })),
  );
  const durUs = steps.map(({ before, us, after }) => us + (hasWaits ? before + after : 0));
  const links = edges.map(({ unit, needs }) => [needs, unit]);
  const { startUs, wallUs } = schedule(graphOf(durUs, links), jobCount);
  return { edges, wallUs, jobs: steps.map((step, unit) => jobAt(unit, startUs[unit], step)) };
}

const someSteps = (mostNeeds, wait = fc.nat(20)) =>
  fc.array(
    fc.record({
      before: wait,
      us: fc.integer({ min: 1, max: 200 }),
      after: wait,
      needs: fc.array(fc.nat(), { maxLength: mostNeeds }),
    }),
    { minLength: 1, maxLength: 30 },
  );
const someJobCount = fc.integer({ min: 1, max: 5 });
const endOf = ({ startUs, wallUs }) => startUs + wallUs;
const lastEndOf = (placed) => Math.max(...[...placed.values()].map(endOf));

test('a build keeps as much of its waits as its cores need for the work, and its edges', () => {
  fc.assert(
    fc.property(someSteps(3), someJobCount, fc.nat(2000), (steps, jobCount, leastUs) => {
      const { jobs, edges } = build(steps, jobCount, true);
      const shortest = placeWithoutWaits(jobs, edges);
      const placed = placeWithoutWaits(jobs, edges, leastUs);
      const firstUs = Math.min(...[...shortest.values()].map(({ startUs }) => startUs));
      const realUs = Math.max(...jobs.map(({ units }) => units[0].span[1]));
      const wantedUs = Math.max(lastEndOf(shortest), Math.min(firstUs + leastUs, realUs));
      expect(Math.abs(lastEndOf(placed) - wantedUs)).toBeLessThanOrEqual(1);
      for (const { unit, needs } of edges)
        expect(placed.get(unit).startUs).toBeGreaterThanOrEqual(endOf(placed.get(needs)));
    }),
  );
});

test('without its waits, a build keeps its times, its edges and its count of jobs, and nothing starts later', () => {
  fc.assert(
    fc.property(someSteps(3), someJobCount, (steps, jobCount) => {
      const { jobs, edges } = build(steps, jobCount, true);
      const placed = placeWithoutWaits(jobs, edges);
      for (const { unit, needs } of edges)
        expect(placed.get(unit).startUs).toBeGreaterThanOrEqual(endOf(placed.get(needs)));
      const laneEnds = [];
      for (const [unit, place] of [...placed].sort(([, a], [, b]) => a.startUs - b.startUs)) {
        expect(place.wallUs).toBe(steps[unit].us);
        expect(place.delayUs).toBeGreaterThanOrEqual(steps[unit].before);
        expect(place.startUs + place.delayUs).toBe(jobs[unit].units[0].span[0]);
        expect(place.startUs).toBeGreaterThanOrEqual(laneEnds[place.lane] ?? 0);
        laneEnds[place.lane] = endOf(place);
      }
      expect(laneEnds.length).toBeLessThanOrEqual(jobCount);
    }),
  );
});

test('steps that need nothing, or that run one at a time, end when a plain build would', () => {
  const builds = fc.oneof(fc.tuple(someSteps(0), someJobCount), fc.tuple(someSteps(3), fc.constant(1)));
  fc.assert(
    fc.property(builds, ([steps, jobCount]) => {
      const { jobs, edges } = build(steps, jobCount, true);
      // What follows two ends at one moment may have waited for both.
      fc.pre(new Set(jobs.map(({ span }) => span[1])).size === jobs.length);
      expect(lastEndOf(placeWithoutWaits(jobs, edges))).toBe(build(steps, jobCount, false).wallUs);
    }),
  );
});

test('a build that never waited stays as it ran', () => {
  fc.assert(
    fc.property(someSteps(3, fc.constant(0)), someJobCount, (steps, jobCount) => {
      const { jobs, edges } = build(steps, jobCount, true);
      for (const { delayUs } of placeWithoutWaits(jobs, edges).values()) expect(delayUs).toBe(0);
    }),
  );
});

test("a command loses the waits of the calls inside it, and keeps its own work and the build tool's", () => {
  const [script, generator] = [
    new Scope(1, { ...jobAt(0, 0, { before: 5, us: 100, after: 5 }), units: [] }),
    new Scope(2, jobAt(3, 113, { before: 5, us: 50, after: 5 })),
  ];
  const callsOf = (scope) => scope.partFor({ pid: 1, role: 'shell' }, 0).calls;
  callsOf(script).push(
    jobAt(1, 15, { before: 10, us: 20, after: 10 }),
    jobAt(2, 60, { before: 10, us: 20, after: 10 }),
  );
  callsOf(generator).push({ span: [130, 140], waits: [[130, 140]], units: [] });
  const placed = placeWithoutWaits([script, generator].flatMap(jobsIn), []);
  expect([...placed].map(([unit, { startUs, wallUs }]) => [unit, startUs, wallUs])).toEqual([
    [1, 10, 20],
    [2, 35, 20],
    [3, 63, 40],
  ]);
});

const STALL_MS = 700;

testWith(['make', CLANG], 'a stall of Passlight is in no part of the timeline', async () => {
  const root = makeProject({
    'a.c': TWICE,
    Makefile: `gen.o: gen.c\n\t${CLANG} -O2 -c gen.c
gen.c: a.o\n\tcp a.c gen.c; touch ready; until test -e go; do sleep 0.02; done; touch ended
a.o: a.c\n\t${CLANG} -O2 -c a.c\n`,
  });
  const session = join(newFolder(), 'session');
  const { child, done } = start(['record', root, '-o', session, '--collect=time', '--', 'make', '-s']);
  const waitFor = (file) => vi.waitUntil(() => existsSync(join(root, file)), { timeout: 60_000 });
  await waitFor('ready');
  child.kill('SIGSTOP');
  writeFileSync(join(root, 'go'), '');
  await waitFor('ended');
  await sleep(STALL_MS);
  child.kill('SIGCONT');
  expect((await done).status).toBe(0);

  const { rows, pairs } = describeSession(session);
  const ends = await pairs("SELECT file, (start_us + wall_us) / 1000 FROM units WHERE kind = 'compile'");
  const [first, last] = ['a.o', 'gen.o'].map((file) => statSync(join(root, file)).mtimeMs);
  expect(last - first - (ends['gen.c'] - ends['a.c'])).toBeGreaterThan(STALL_MS / 2);

  // The generated source was written after its compile seems to start, and is no change for that.
  const deepened = await passlight(['deepen', session]);
  expect(deepened.status, deepened.stderr).toBe(0);
  const parts = await rows(`
    SELECT DISTINCT file, at_us BETWEEN start_us AND start_us + wall_us AS isInside
    FROM (SELECT unit, start_us AS at_us FROM spans UNION ALL SELECT unit, at_us FROM memory) JOIN units USING (unit)
    WHERE unit IN (SELECT unit FROM stats) ORDER BY file`);
  expect(parts).toEqual(['a.c', 'gen.c'].map((file) => ({ file, isInside: true })));
});

testWith(
  ['make', 'gcc'],
  "elapsed time holds a script's start and end that are too short to be steps",
  async () => {
    const root = makeProject({ Makefile: 'a.o: a.c\n\tsleep 0.3; gcc -c a.c\n', 'a.c': 'int a;\n' });
    const args = ['--collect=time', '--repeat=2', '--prepare=rm -f a.o'];
    const { session } = await recordBuild(root, 'sleep 0.2; make -s; sleep 0.2', args);
    const { summary } = JSON.parse((await passlight(['report', session, '--format=json'])).stdout);
    expect(summary.elapsed_us).toBeGreaterThanOrEqual(700_000);
    const imported = await passlight(['import', session, '-o', join(newFolder(), 'session')]);
    expect(imported.stderr).toContain(formatDuration(summary.elapsed_us));
    const { critical_path_us } = await simulate(session);
    expect(critical_path_us).toBeGreaterThanOrEqual(400_000);
    expect(critical_path_us).toBeLessThanOrEqual(summary.elapsed_us);
  },
);
