import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPlace, writePlace } from '../../src/renderer/stores/place';

test('a place comes back from its address as it was, whatever its names hold', () => {
  const text = fc.string({ unit: 'grapheme' });
  fc.assert(
    fc.property(text, text, fc.nat(), (path, symbol, unit) => {
      const nowhere = readPlace('');
      const flame = { ...nowhere.flame, units: [unit], focus: [symbol] };
      const place = {
        ...nowhere,
        page: 'session',
        path,
        filter: symbol,
        selected: { kind: 'function', unit, symbol },
        flame,
      };
      expect(readPlace(writePlace(place))).toEqual(place);
    }),
  );
});

test('a field that cannot be read costs only itself', () => {
  expect(readPlace('page=session&path=/s&view=gone&selected={&tab=headers')).toMatchObject({
    path: '/s',
    view: 'overview',
    selected: null,
    tab: 'headers',
  });
});
