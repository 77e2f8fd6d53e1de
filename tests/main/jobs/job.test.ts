import { once } from 'node:events';
import { expect, test } from 'vitest';
import { Job } from '../../../src/main/jobs/job';
import { Progress } from '../../../src/main/jobs/progress';
import { Recording } from '../../../src/main/jobs/recording';

const newProgress = () => new Progress('recording', '/', 1);

/** Does the first `done` of `total` steps, and fails in its own way once it is cancelled. */
function recordingOf(outer, done, total, onWaiting = () => {}) {
  const progress = newProgress();
  return new Recording(outer, progress, async ({ signal }) => {
    const steps = Array.from({ length: total }, (_, unit) => ({ unit, file: `${unit}.c` }));
    progress.stage = 'timing';
    progress.expect('timing', steps);
    for (const step of steps.slice(0, done)) progress.begin(step, 0)('ok');
    if (done === total) return;
    onWaiting();
    await once(signal, 'abort');
    throw new Error('the compiler was killed');
  });
}

test('a job of recordings has one progress and one cancel', async () => {
  const inner = [];
  let outer;
  await new Promise((waits) => {
    outer = new Recording(new Job(), newProgress(), async (job) => {
      for (const done of [3, 1, 3]) {
        inner.push(recordingOf(job, done, 3, waits));
        await inner.at(-1).ended;
        job.signal.throwIfAborted();
      }
    });
  });
  expect(outer.status()).toMatchObject({ stepsDone: 4, stepsTotal: 6, outcome: null });
  expect(await outer.cancel()).toMatchObject({ outcome: 'cancelled', error: null });
  expect(inner.map((one) => one.status().outcome)).toEqual(['complete', 'cancelled']);
});

test('cancelling an inner job leaves its neighbour and the outer one running', async () => {
  const root = new Job();
  const started = [];
  await Promise.all(
    [1, 2].map((done) => new Promise((waits) => started.push(recordingOf(root, done, 5, waits)))),
  );
  expect(root.steps()).toEqual({ done: 3, total: 10 });
  await started[0].cancel();
  expect([root.signal.aborted, started[1].status().outcome]).toEqual([false, null]);
  expect(root.steps()).toEqual({ done: 2, total: 5 });
  await root.cancelInner();
  expect((await started[1].ended).outcome).toBe('cancelled');
  expect((await recordingOf(root, 1, 1).ended).outcome).toBe('complete');
});

test('a job that starts inside a cancelled one is cancelled, and a failure is an error only without a cancel', async () => {
  const root = new Job();
  const fail = () => Promise.reject(new Error('no compiler'));
  expect(await new Recording(root, newProgress(), fail).ended).toMatchObject({
    outcome: 'error',
    error: 'no compiler',
  });
  await root.cancel();
  expect(await new Recording(root, newProgress(), fail).ended).toMatchObject({
    outcome: 'cancelled',
    error: null,
  });
});
