import { existsSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readText, writeWhole } from '../../../src/main/platform/files';
import { readChunks } from '../../../src/main/platform/open-file';
import { makeProject, newFolder } from '../../support/folders';

test('a file over 8 GiB is refused unread', async () => {
  const sparse = join(makeProject({ huge: '' }), 'huge');
  truncateSync(sparse, 8 * 2 ** 30 + 1);
  expect(() => readChunks(sparse).next()).toThrow('8 GiB');
  await expect(readText(sparse)).rejects.toThrow('8 GiB');
});

test('of writers that each want to be the first, one succeeds, and the file is never seen empty', async () => {
  const folder = newFolder();
  const file = join(folder, 'first');
  const texts = ['a', 'b', 'c'];
  const writing = Promise.allSettled(texts.map((text) => writeWhole(file, [text], { replace: false })));
  while (!existsSync(file)) await setImmediate();
  const firstSeen = readFileSync(file, 'utf8');
  const outcomes = await writing;
  expect(texts.filter((_, at) => outcomes[at].status === 'fulfilled')).toEqual([firstSeen]);
  await expect(writeWhole(file, ['d'], { replace: false })).rejects.toThrow('already exists');
  expect([readdirSync(folder), readFileSync(file, 'utf8')]).toEqual([['first'], firstSeen]);
});
