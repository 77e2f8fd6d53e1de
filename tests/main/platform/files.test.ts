import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../../../src/main/platform/files';
import { readChunks } from '../../../src/main/platform/open-file';
import { makeProject } from '../../support/folders';

test('a file over 8 GiB is refused unread', async () => {
  const sparse = join(makeProject({ huge: '' }), 'huge');
  truncateSync(sparse, 8 * 2 ** 30 + 1);
  expect(() => readChunks(sparse).next()).toThrow('8 GiB');
  await expect(readText(sparse)).rejects.toThrow('8 GiB');
});
