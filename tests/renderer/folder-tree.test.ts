import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderTree } from '../../src/renderer/charts/folder-tree';

const path = fc
  .array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.join('/'));

test('a folder is the sum of its files, each of which appears once under its own path', () => {
  fc.assert(
    fc.property(
      fc.array(fc.record({ path, value: fc.integer({ min: 1, max: 99 }) }), { minLength: 1 }),
      (files) => {
        const leaves = (node, above) => {
          const here = [...above, node.name].filter(Boolean);
          if (node.file) return [`${here.join('/')} ${node.sum}`];
          expect(node.sum).toBe(node.children.reduce((all, { sum }) => all + sum, 0));
          expect(node.most).toBe(Math.max(...node.children.map(({ most }) => most)));
          return node.children.flatMap((child) => leaves(child, here));
        };
        expect(leaves(folderTree(files), []).sort()).toEqual(
          files.map(({ path, value }) => `${path} ${value}`).sort(),
        );
      },
    ),
  );
});
