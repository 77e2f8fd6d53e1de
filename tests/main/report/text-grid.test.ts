import { expect, test } from 'vitest';
import { grid } from '../../../src/main/report/text-grid';

test('columns line up by the width that a terminal gives each name', () => {
  const names = ['形状.c', '🚀.c', '👩‍💻.c', 'e\u0301.c', 'µ….c', 'a\tb.c'];
  expect(grid(names.map((name) => [name, 'x'])).split('\n')).toEqual([
    '形状.c  x',
    '🚀.c    x',
    '👩‍💻.c    x',
    'e\u0301.c     x',
    'µ….c    x',
    'a b.c   x',
    '',
  ]);
});

test('a wide cell can be aligned to the right', () => {
  expect(grid([['十'], ['1000']], [true])).toBe('  十\n1000\n');
});
