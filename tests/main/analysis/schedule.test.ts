import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildSteps } from '../../../src/main/analysis/build/build-steps';
import { extraWorkOf } from '../../../src/main/analysis/build/extra-work';
import { enoughJobsFor } from '../../../src/main/analysis/build/job-counts';
import { criticalPath, idleBeside, schedule } from '../../../src/main/analysis/build/schedule';
import { FileFlow } from '../../../src/main/record/build/file-flow';
import { uncovered } from '../../../src/main/record/build/jobs';
import { RowBatch } from '../../../src/main/session/row-batch';
import { graphOf } from '../../support/builds';
import { withSession } from '../../support/cli';
import { storeSession, unitRow } from '../../support/sessions';

const someGraph = fc
  .array(
    fc.record({
      us: fc.integer({ min: 0, max: 50 }),
      needs: fc.array(fc.tuple(fc.nat(), fc.option(fc.nat(50))), { maxLength: 3 }),
    }),
    { minLength: 1, maxLength: 30 },
  )
  .map((steps) =>
    graphOf(
      steps.map(({ us }) => us),
      steps.flatMap(({ needs }, step) =>
        step > 0 ? needs.map(([pick, earlyUs]) => [pick % step, step, earlyUs ?? 0]) : [],
      ),
    ),
  );

test('a schedule keeps every edge and its count of jobs, and lies between the known bounds', () => {
  fc.assert(
    fc.property(someGraph, fc.integer({ min: 1, max: 6 }), (graph, jobs) => {
      const { durUs, links } = graph;
      const [{ startUs, lane, wallUs }, { lengthUs }] = [schedule(graph, jobs), criticalPath(graph)];
      const workUs = durUs.reduce((sum, us) => sum + us);
      expect(wallUs).toBeGreaterThanOrEqual(Math.max(lengthUs, workUs / jobs));
      // Graham's bound holds for any schedule that leaves no job idle while a step is ready.
      expect(wallUs).toBeLessThanOrEqual(workUs / jobs + lengthUs);
      for (const [from, to, earlyUs] of links)
        expect(startUs[to]).toBeGreaterThanOrEqual(startUs[from] + Math.max(0, durUs[from] - earlyUs));
      const overlap = (a, b) =>
        a < b &&
        durUs[a] * durUs[b] > 0 &&
        lane[a] === lane[b] &&
        startUs[a] < startUs[b] + durUs[b] &&
        startUs[b] < startUs[a] + durUs[a];
      expect(durUs.some((_, a) => durUs.some((_, b) => overlap(a, b)))).toBe(false);
      expect(Math.max(...lane)).toBeLessThan(jobs);
    }),
  );
});

test("the steps' shares of idle time add up to what the build takes beyond its work", () => {
  fc.assert(
    fc.property(someGraph, fc.integer({ min: 1, max: 6 }), (graph, jobs) => {
      const scheduled = schedule(graph, jobs);
      const shares = [...idleBeside(scheduled, jobs)];
      const sum = (all) => all.reduce((total, us) => total + us);
      expect(sum(shares)).toBeCloseTo(scheduled.wallUs - sum(graph.durUs) / jobs);
      shares.forEach((us, step) => expect(us >= 0 && us <= graph.durUs[step]).toBe(true));
    }),
  );
});

test('work that threads share is all done, by the jobs that there are, and takes no time with enough of them', () => {
  const shares = fc.array(fc.tuple(fc.nat(), fc.nat(200), fc.double({ min: 0.1, max: 1, noNaN: true })));
  fc.assert(
    fc.property(someGraph, shares, fc.integer({ min: 1, max: 6 }), (plain, picks, jobs) => {
      const graph = graphOf(
        plain.durUs.map((ms) => ms * 1000),
        plain.links.map(([from, to, ms]) => [from, to, ms * 1000]),
      );
      graph.extra = new Map(
        picks.flatMap(([pick, ms, part]) => {
          const step = pick % graph.durUs.length;
          const work = extraWorkOf(ms * 1000, Math.floor(graph.durUs[step] * part));
          return work ? [[step, work]] : [];
        }),
      );
      const extraUs = [...graph.extra.values()].map(({ pieces, pieceUs }) => pieces * pieceUs);
      const workUs = [...graph.durUs, ...extraUs].reduce((sum, us) => sum + us);
      const [scheduled, { lengthUs }] = [schedule(graph, jobs), criticalPath(graph)];
      expect(scheduled.jobs).toBeLessThanOrEqual(jobs);
      expect(scheduled.wallUs).toBeGreaterThanOrEqual(Math.max(lengthUs, workUs / jobs));
      expect([schedule(graph, 1).wallUs, schedule(graph, Infinity).wallUs]).toEqual([workUs, lengthUs]);
      for (const [from, to] of graph.links.filter(([, , earlyUs]) => earlyUs === 0))
        expect(scheduled.startUs[to]).toBeGreaterThanOrEqual(scheduled.endUs[from]);

      const { startUs, endUs, lane, lent } = scheduled;
      const own = [...lane].map((at, step) => ({ lane: at, fromUs: startUs[step], toUs: endUs[step] }));
      const bars = [...own.filter(({ fromUs, toUs }) => toUs > fromUs), ...lent];
      for (const one of lent) {
        expect([one.fromUs >= startUs[one.step], one.toUs <= endUs[one.step]]).toEqual([true, true]);
        const beside = bars.filter((bar) => bar.lane === one.lane);
        expect(beside.filter(({ fromUs, toUs }) => fromUs < one.toUs && one.fromUs < toUs)).toEqual([one]);
      }
    }),
  );
});

test.each([
  ['-flto=auto', [9, 9, 5, 2]],
  ['-flto=auto -flto=2', [9, 9, 9, 9]],
  ['-flto=thin -Wl,--thinlto-jobs=2', [9, 9, 9, 9]],
])('a link with %s that had two cores takes %j s with 1, 2, 4 and 16 jobs', async (flags, seconds) => {
  const batch = new RowBatch(0);
  for (let at = 0; at < 16; at++)
    batch.add('spans', { thread: 1 + (at % 2), depth: 0, name: 'LTRANS', dur_us: 1e6 });
  batch.add('memory', { at_us: 1, rss_bytes: 200 });
  const link = unitRow(0, {
    family: 'gcc',
    kind: 'link',
    command: `cc ${flags} a.o`,
    wall_us: 9e6,
    cpu_us: 17e6,
  });
  const steps = await withSession(await storeSession([link, batch.pack()]), buildSteps);
  expect([1, 2, 4, 16].map((jobs) => schedule(steps, jobs).wallUs / 1e6)).toEqual(seconds);
  const bytes = [2, 4].map((jobs) => schedule(steps, jobs, [200]).peakBytes);
  expect(bytes).toEqual([200, flags === '-flto=auto' ? 400 : 200]);
});

test('no count of jobs on the curve is enough before the one that is named', () => {
  fc.assert(
    fc.property(someGraph, (graph) => {
      const { lengthUs } = criticalPath(graph);
      const isEnough = (jobs) => schedule(graph, jobs).wallUs <= lengthUs * 1.01;
      const enough = enoughJobsFor(graph, lengthUs);
      expect([
        isEnough(enough),
        [1, 2, 3, 4, 6, 8].filter((jobs) => jobs < enough && isEnough(jobs)),
      ]).toEqual([true, []]);
    }),
  );
});

test('a pool holds its steps to its depth, and delays none while it has room', () => {
  fc.assert(
    fc.property(someGraph, fc.integer({ min: 1, max: 3 }), (graph, depth) => {
      const { durUs, links } = graph;
      const steps = [...durUs.keys()].filter((step) => step % 2 === 0);
      const { startUs } = schedule({ ...graph, pools: [{ depth, steps }] }, Infinity);
      const runningAt = (us) =>
        steps.filter((one) => startUs[one] <= us && us < startUs[one] + durUs[one]).length;
      for (const step of steps) {
        const needs = links.filter(([, to]) => to === step);
        const readyUs = Math.max(
          0,
          ...needs.map(([from, , earlyUs]) => startUs[from] + Math.max(0, durUs[from] - earlyUs)),
        );
        expect(runningAt(startUs[step])).toBeLessThanOrEqual(depth);
        expect(startUs[step]).toBeGreaterThanOrEqual(readyUs);
        if (startUs[step] > readyUs) expect(runningAt(startUs[step] - 0.5)).toBe(depth);
      }
    }),
  );
});

test('with jobs to spare a build takes its critical path, and a step can start later by its slack', () => {
  fc.assert(
    fc.property(someGraph, fc.nat(), (graph, pick) => {
      const { steps, lengthUs, partsUs, slackUs } = criticalPath(graph);
      const { startUs, wallUs } = schedule(graph, Infinity);
      expect(wallUs).toBe(lengthUs);
      expect(steps.map((step) => startUs[step] + partsUs.get(step))).toEqual([
        ...steps.slice(1).map((step) => startUs[step]),
        lengthUs,
      ]);
      expect(steps.map((step) => slackUs[step])).toEqual(steps.map(() => 0));
      const step = pick % graph.durUs.length;
      const delayed = (us) =>
        criticalPath(
          graphOf([...graph.durUs, startUs[step] + us], [...graph.links, [graph.durUs.length, step]]),
        ).lengthUs;
      expect([delayed(slackUs[step]), delayed(slackUs[step] + 1)]).toEqual([lengthUs, lengthUs + 1]);
    }),
  );
});

test("a command's own time is what its compiles leave uncovered", () => {
  const interval = fc.tuple(fc.nat(30), fc.nat(10)).map(([from, length]) => [from, from + length]);
  fc.assert(
    fc.property(interval, fc.array(interval, { maxLength: 5 }), (whole, covered) => {
      const holds =
        (at) =>
        ([from, to]) =>
          at >= from && at < to;
      for (let at = 0; at < 40; at++)
        expect(uncovered(whole, covered).filter(holds(at)).length).toBe(
          Number(holds(at)(whole) && !covered.some(holds(at))),
        );
    }),
  );
});

test("a file that has the inode of another step's temporary file is not that step's", () => {
  const [flow, file] = [
    new FileFlow(0),
    (path, inode, us) => ({ path, inode, changedUs: us, modifiedUs: us }),
  ];
  const [object, archive] = [file('a.o', '1', 9), file('lib.a', '2', 19)];
  flow.add({ unit: 0, startUs: 0, endUs: 10, read: [], written: [object, file('', '2', 5)] });
  flow.add({ unit: 1, startUs: 11, endUs: 20, read: [archive, object], written: [archive] });
  expect(flow.edges([])).toMatchObject([{ unit: 1, needs: 0, path: 'a.o' }]);
});
