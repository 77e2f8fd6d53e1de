import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  frameAt,
  lengthOf,
  pan,
  ROW_HEIGHT,
  rulerTicks,
  xOf,
  yOf,
  zoom,
} from '../../src/renderer/flame/viewport';

const fraction = fc.double({ min: 0, max: 1, noNaN: true });

test('no run of zooms and pans leaves the flame or collapses the view', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 1e10 }),
      fc.array(fc.tuple(fc.double({ min: 0.001, max: 50, noNaN: true }), fraction, fraction)),
      (extentUs, steps) => {
        let range = { fromUs: 0, toUs: extentUs };
        for (const [factor, anchor, shift] of steps) {
          range = pan(zoom(range, factor, anchor, extentUs), shift * 4 - 2, extentUs);
          expect(range.fromUs).toBeGreaterThanOrEqual(0);
          expect(range.toUs).toBeLessThanOrEqual(extentUs + 1e-3);
          expect(lengthOf(range)).toBeGreaterThan(0.99);
          expect(rulerTicks({ ...range, width: 1000 }, 100).ticks.length).toBeLessThanOrEqual(11);
        }
      },
    ),
  );
});

test('zooming in keeps the time under the pointer in place', () => {
  fc.assert(
    fc.property(fraction, (anchor) => {
      const range = zoom({ fromUs: 1000, toUs: 9000 }, 0.25, anchor, 10_000);
      expect(range.fromUs + anchor * lengthOf(range)).toBeCloseTo(1000 + anchor * 8000);
    }),
  );
});

test('a frame is hit where it is drawn, and not under the ruler', () => {
  const frames = [
    { row: 3, startUs: 100, durUs: 50 },
    { row: 3, startUs: 150, durUs: 0.001 },
    { row: 2, startUs: 0, durUs: 400 },
  ];
  const view = { fromUs: 50, toUs: 250, width: 800, height: 300, scrollTop: 3 * ROW_HEIGHT };
  const hit = (us, row) => frameAt(frames, view, xOf(view, us), yOf(view, row) + 5);
  expect([hit(120, 3), hit(150, 3), hit(200, 3), hit(120, 2)]).toEqual([frames[0], frames[1], null, null]);
});
