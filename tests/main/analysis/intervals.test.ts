import fc from 'fast-check';
import { expect, test } from 'vitest';
import { marginsOf } from '../../../src/main/analysis/compare/intervals';
import { apportion } from '../../../src/main/analysis/compiler/profile-stacks';
import { seededRandom } from '../../../src/shared/random';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const five = (draw) => Array.from({ length: 5 }, draw);

function noises() {
  const random = seededRandom();
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return { normal, skewed: () => -Math.log(1 - random()), spiky: () => normal() + (random() < 0.1 ? 12 : 0) };
}

const alarms = (rows, arePaired) =>
  marginsOf(rows, arePaired).map((margin, at) => Math.abs(mean(rows[at].new) - mean(rows[at].base)) > margin);

test("the interval of normal-looking runs is near Student's", () => {
  const spread = [-1.28, -0.52, 0, 0.52, 1.28];
  const [margin] = marginsOf([{ base: spread.map((r) => 100 + r), new: spread.map((r) => 110 + r) }], false);
  const standardError = Math.sqrt((2 * (2 * 1.28 ** 2 + 2 * 0.52 ** 2)) / 4 / 5);
  // t for 8 degrees of freedom at 99%, two-sided.
  expect(margin / standardError / 3.355).toBeCloseTo(1, 0.7);
});

test.each(['normal', 'skewed', 'spiky'])('%s noise alone seldom gives a verdict on a total', (kind) => {
  const noise = noises()[kind];
  const run = () => 100 + noise();
  const raised = Array.from(
    { length: 150 },
    (_, trial) => alarms([{ base: five(run), new: five(run) }], trial % 2 === 0)[0],
  );
  expect(raised.filter(Boolean).length).toBeLessThanOrEqual(4);
});

test('among fifty rows the one that changed is found, and the rest raise no alarm', () => {
  const { normal } = noises();
  const found = Array.from({ length: 10 }, () => {
    const rows = Array.from({ length: 50 }, (_, row) => ({
      base: five(() => (row + 1) * (100 + normal())),
      new: five(() => (row + 1) * (100 + normal() + (row === 7 ? 10 : 0))),
    }));
    return alarms(rows, false).flatMap((isRaised, row) => (isRaised ? row : []));
  });
  expect(found).toEqual(Array(10).fill([7]));
});

test('pairing sees through a drift that hides the change otherwise', () => {
  const base = [100, 130, 90, 150, 110];
  const rows = [{ base, new: base.map((value, run) => value + 5 + (run % 3) * 0.2) }];
  expect([alarms(rows, true), alarms(rows, false)]).toEqual([[true], [false]]);
});

test('margins are finite, the same every time, and scale with the values', () => {
  const runs = fc.array(fc.integer({ min: 0, max: 1e6 }), { minLength: 2, maxLength: 6 });
  fc.assert(
    fc.property(fc.array(fc.record({ base: runs, new: runs }), { minLength: 1, maxLength: 3 }), (rows) => {
      const margins = marginsOf(rows, false);
      const doubled = rows.map((row) => ({
        base: row.base.map((v) => v * 2),
        new: row.new.map((v) => v * 2),
      }));
      expect(margins.every((margin) => Number.isFinite(margin) && margin >= 0)).toBe(true);
      expect(marginsOf(doubled, false)).toEqual(margins.map((margin) => margin * 2));
    }),
    { numRuns: 25 },
  );
});

test("stacks drawn from calls keep each function's self cost, and share a callee by its calls' costs", () => {
  const stacks = apportion([
    { caller: 'main', callee: 'a', cost: 300 },
    { caller: 'main', callee: 'b', cost: 700 },
    { caller: 'a', callee: 'leaf', cost: 200 },
    { caller: 'b', callee: 'leaf', cost: 600 },
    { caller: 'leaf', callee: "leaf'2", cost: 400 },
    { caller: "leaf'2", callee: "leaf'2", cost: 900 },
    ...Object.entries({ a: 100, b: 100, leaf: 400, "leaf'2": 400 }).map(([caller, cost]) => ({
      caller,
      callee: null,
      cost,
    })),
  ]);
  const costOf = (matches) =>
    stacks.filter(({ names }) => matches(names)).reduce((sum, { cost }) => sum + cost, 0);
  expect(stacks.every(({ names }) => names[0] === 'main')).toBe(true);
  expect(costOf((names) => names.at(-1) === 'leaf')).toBeCloseTo(400, 0);
  expect(costOf((names) => names.includes('b')) / 700).toBeCloseTo(1, 1);
});
