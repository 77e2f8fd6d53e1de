import { expect, test } from 'vitest';
import { Trials } from '../../../src/main/investigate/improve/trials';

/** Tries edits that each save a second of ten, with a builder that only counts. */
async function tried(editCount, hasTime) {
  let builds = 0;
  const costOf = (us) => ({ cpuUs: us, wallUs: us, peakBytes: 1 });
  const builder = {
    build: async ({ edits }) => ({ cost: costOf(1e7 - edits.length * 1e6 + (builds++ % 3) * 1000) }),
  };
  const verifier = { objectionTo: async () => null, checkFailure: async () => null };
  const experiments = Array.from({ length: editCount }, () => ({}));
  const state = { before: costOf(1e7), after: costOf(1e7), pairs: 0, margins: null, experiments };
  const trials = new Trials(builder, verifier, state, 0);
  for (const result of experiments) await trials.attempt({ changes: { edits: [{}] } }, result);
  await trials.measure(undefined, () => hasTime);
  return { builds, pairs: state.pairs, hasInterval: state.margins !== null };
}

test.each([
  [1, true, { builds: 7, pairs: 3, hasInterval: true }],
  [1, false, { builds: 5, pairs: 2, hasInterval: true }],
  [2, true, { builds: 16, pairs: 3, hasInterval: true }],
  [2, false, { builds: 10, pairs: 0, hasInterval: false }],
])(
  'confirming pairs measure the whole only of one change (%i, with time: %s)',
  async (count, hasTime, wanted) => {
    expect(await tried(count, hasTime)).toEqual(wanted);
  },
);

test('a trial that is cut short says what it had shown, and is not kept', async () => {
  const costs = [9e6, 1e7, 8.8e6].map((us) => ({ cpuUs: us, wallUs: us, peakBytes: 1 }));
  const [state, result] = [{ before: costs[1], after: costs[1] }, {}];
  const builder = { build: async () => ({ cost: costs.shift() ?? expect.unreachable('out of time') }) };
  const trials = new Trials(builder, { objectionTo: () => null, checkFailure: () => null }, state, 0);
  await expect(trials.attempt({ changes: { edits: [{}] } }, result)).rejects.toThrow('out of time');
  expect(result.reason).toMatch(/saved 12\.0% in its last build, which needs 1 more pair of builds/);
  expect(trials.changes.edits).toEqual([]);
});
