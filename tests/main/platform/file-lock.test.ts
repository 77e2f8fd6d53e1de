import { spawn } from 'node:child_process';
import { closeSync, openSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { expect, test } from 'vitest';
import { lockState, takeLock } from '../../../src/main/platform/file-lock';
import { newFolder } from '../../support/folders';

test('a lock has one holder, which no child is, and leaves no file', async () => {
  const folder = newFolder();
  const file = join(folder, 'lock');
  const lock = await takeLock(file);
  const child = spawn('sleep', ['60']);
  const opened = readdirSync(`/proc/${child.pid}/fd`).map((one) => {
    try {
      return readlinkSync(`/proc/${child.pid}/fd/${one}`);
    } catch {
      return 'closed by now';
    }
  });
  child.kill();
  expect(opened).not.toContain(file);
  expect([await takeLock(file), lockState(file)]).toEqual([null, 'held']);
  lock.release();
  expect(readdirSync(folder)).toEqual([]);
});

test("a reader's glance delays a writer, and does not refuse it", async () => {
  const file = join(newFolder(), 'lock');
  const reader = openSync(file, 'w+');
  expect(tryLock(reader, { shared: true })).toBe(true);
  const taking = takeLock(file);
  await setTimeout(50);
  closeSync(reader);
  const lock = await taking;
  expect(lockState(file)).toBe('held');
  lock.release();
});
