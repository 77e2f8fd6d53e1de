import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { textOn } from '../../src/renderer/charts/palette';
import { FRAME_CATEGORIES } from '../../src/shared/vocabulary';
import { contrast, difference, VISIONS } from '../support/colour';

const [light, dark] = readFileSync('src/renderer/styles/theme.css', 'utf8')
  .split('[data-theme=')
  .map((block) =>
    Object.fromEntries([...block.matchAll(/--([\w-]+): (#\w{6});/g)].map(([, name, hex]) => [name, hex])),
  );

test.each([
  ['light', light],
  ['dark', { ...light, ...dark }],
])(
  '%s: any two categories differ for every kind of colour vision, and their labels can be read',
  (_, theme) => {
    for (const [at, one] of FRAME_CATEGORIES.entries()) {
      expect(contrast(theme[`category-${one}`], textOn(theme, one)), one).toBeGreaterThan(4.5);
      for (const other of FRAME_CATEGORIES.slice(0, at))
        for (const [name, vision] of Object.entries(VISIONS))
          expect(
            difference(theme[`category-${one}`], theme[`category-${other}`], vision),
            `${one}, ${other}, ${name}`,
          ).toBeGreaterThan(12);
    }
  },
);
