import { expect, test } from 'vitest';
import { splitGlobs } from '../../src/renderer/typed-text';

test('a comma separates globs, except inside braces', () => {
  expect(splitGlobs(' src/*.{c,h} ,, lib/{a,b}/**,x.c, ')).toEqual(['src/*.{c,h}', 'lib/{a,b}/**', 'x.c']);
  expect(splitGlobs(' ')).toEqual([]);
});
