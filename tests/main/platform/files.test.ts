import { truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pathWithin, readText } from '../../../src/main/platform/files';
import { readChunks } from '../../../src/main/platform/open-file';
import { makeProject } from '../../support/folders';

test('a file over 8 GiB is refused unread', async () => {
  const sparse = join(makeProject({ huge: '' }), 'huge');
  truncateSync(sparse, 8 * 2 ** 30 + 1);
  expect(() => readChunks(sparse).next()).toThrow('8 GiB');
  await expect(readText(sparse)).rejects.toThrow('8 GiB');
});

test("a path is within a folder as Node's `relative` has it", () => {
  const path = fc
    .array(fc.constantFrom('', '.', '..', 'a', 'ab', '..a', '.a'), { maxLength: 5 })
    .map((parts) => parts.join('/'));
  fc.assert(
    fc.property(path, path, fc.boolean(), (root, rest, isBelow) => {
      const whole = isBelow ? `${root}/${rest}` : rest;
      const inner = relative(root, whole);
      expect(pathWithin(root, whole)).toBe(/^\.\.(\/|$)/.test(inner) ? null : inner);
    }),
    { numRuns: 2000 },
  );
});
