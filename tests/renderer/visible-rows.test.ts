import fc from 'fast-check';
import { expect, test } from 'vitest';
import { placeRows } from '../../src/renderer/components/use-visible-rows';

test('at any length and scroll, rows fill the view without a gap, and both ends can be reached', () => {
  const counts = fc.oneof(fc.integer({ min: 40, max: 500 }), fc.integer({ min: 1e5, max: 2e7 }));
  fc.assert(
    fc.property(counts, fc.integer({ min: 100, max: 1200 }), fc.nat(100), (count, view, percent) => {
      const scrollTop = Math.round(((placeRows(count, 30, 0, view).height - view) * percent) / 100);
      const { height, rows } = placeRows(count, 30, scrollTop, view);
      expect(height).toBeLessThan(2 ** 25 / 4);
      expect(rows[0].start).toBeLessThanOrEqual(scrollTop);
      expect(rows.at(-1).start + 30).toBeGreaterThanOrEqual(scrollTop + view);
      expect(rows.map(({ index, start }) => [index - rows[0].index, start - rows[0].start])).toEqual(
        rows.map((_, n) => [n, n * 30]),
      );
      expect(placeRows(count, 30, 0, view).rows[0]).toEqual({ index: 0, start: 0 });
      expect(placeRows(count, 30, height - view, view).rows.at(-1)).toEqual({
        index: count - 1,
        start: height - 30,
      });
    }),
  );
});
