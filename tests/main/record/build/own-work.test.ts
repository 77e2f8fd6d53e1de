import { expect, test } from 'vitest';
import { jobFrom } from '../../../../src/main/record/build/jobs';
import { ownWork } from '../../../../src/main/record/build/own-work';
import { Scope } from '../../../../src/main/record/build/scopes';

/** The CPU time of a command that works for 50 ms, and starts a compile that waits for 300 ms and takes 200 ms. */
function ownCpuUs(cpuUs) {
  const scope = new Scope(1, jobFrom(0));
  const call = {
    ...jobFrom(0),
    span: [50_000, 550_000],
    waits: [[50_000, 350_000]],
    cpuUs: 200_000,
    compiles: true,
  };
  scope.partFor({ pid: 1, role: 'shell' }, 50_000).calls.push(call);
  return ownWork(
    { startEpochUs: 0, wallUs: 550_000, cpuUs, peakBytes: null, samples: [] },
    scope,
    true,
  ).reduce((sum, one) => sum + one.cpuUs, 0);
}

test("loading a compiler that is not cached is no part of a command's CPU time", () => {
  expect(ownCpuUs(200_000 + 50_000 + 280_000)).toBe(50_000);
});

test('a command keeps the CPU time that no wait explains', () => {
  expect([240_000, 950_000].map(ownCpuUs)).toEqual([40_000, 450_000]);
});

test.each([
  [100, [null, 300]],
  [300, [null, null]],
  [null, [null, null]],
])('with a compile whose peak is %s, the stretches of a command have the peaks %j', (peakBytes, peaks) => {
  const scope = new Scope(1, jobFrom(0));
  const call = { ...jobFrom(0), span: [1e6, 2e6], cpuUs: 1e6, peakBytes, compiles: true };
  scope.partFor({ pid: 1, role: 'shell' }, 1e6).calls.push(call);
  const samples = [50, 90, 280].map((bytes, at) => [(at + 0.5) * 1e6, bytes]);
  const stretches = ownWork(
    { startEpochUs: 0, wallUs: 3e6, cpuUs: 3e6, peakBytes: 300, samples },
    scope,
    false,
  );
  expect(stretches.map((one) => one.peakBytes)).toEqual(peaks);
  expect(stretches.map((one) => one.samples)).toEqual([[[500_000, 50]], [[500_000, 280]]]);
});

test.each([
  [3e6, [null, 'status 2']],
  [2e6, [null]],
])('a command that fails after %d µs has not failed in the work before its compile', (wallUs, failures) => {
  const scope = new Scope(1, jobFrom(0));
  const call = { ...jobFrom(0), span: [1e6, 2e6], cpuUs: 1e6, compiles: true };
  scope.partFor({ pid: 1, role: 'shell' }, 1e6).calls.push(call);
  const execution = { startEpochUs: 0, wallUs, cpuUs: wallUs, peakBytes: null, samples: [] };
  const stretches = ownWork({ ...execution, failure: 'status 2' }, scope, false);
  expect(stretches.map((one) => one.failure)).toEqual(failures);
});
