import { expect, test } from 'vitest';
import { toneOf } from '../../src/shared/comparison';

test.each([
  ['slower', undefined, 'worse'],
  ['lower', 'peak_rss', 'better'],
  ['higher', 'code.spills', 'worse'],
  ['higher', 'opt.inlined', null],
  ['within noise', 'wall', null],
])('the verdict %s on %s has the tone %s', (verdict, metric, tone) => {
  expect(toneOf(verdict, metric)).toBe(tone);
});
