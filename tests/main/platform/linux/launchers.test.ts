import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findLaunchers } from '../../../../src/main/platform/linux/launchers';
import { makeProject } from '../../../support/folders';
import { testWith } from '../../../support/tools';

testWith(['clang++-19'], 'libraries that a C++ driver built leave a program as it is', async () => {
  const launchers = await findLaunchers(['clang++-19']);
  const env = { LD_AUDIT: launchers.intercept, LD_PRELOAD: launchers['watch-files'] };
  expect(Object.values(env)).toEqual([expect.any(String), expect.any(String)]);
  expect(spawnSync('/bin/echo', ['ran'], { env, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: 'ran\n',
    stderr: '',
  });
});

testWith(
  ['gcc', 'g++'],
  'a library that cannot be loaded is left out, and another compiler builds its own',
  async () => {
    const folder = makeProject({ cc: '#!/bin/sh\nexec gcc "$@" -Wl,--no-as-needed -lstdc++\n' });
    const poor = await findLaunchers([join(folder, 'cc')]);
    expect([poor.measure, poor.intercept]).toEqual([expect.any(String), undefined]);
    expect((await findLaunchers(['cc', join(folder, 'cc')])).intercept).toEqual(expect.any(String));
  },
);

testWith(
  ['gcc', 'python3'],
  'a program that reuses the descriptor of the list of its reads keeps its own file',
  async () => {
    const cwd = makeProject({ 'a.h': '', 'b.h': '' });
    const env = {
      ...process.env,
      LD_PRELOAD: (await findLaunchers(['cc']))['watch-files'],
      PASSLIGHT_READS: join(cwd, 'reads'),
    };
    const script = `import os
open('a.h')
mine = open('mine', 'w')
for number in range(10, 64): os.dup2(mine.fileno(), number)
open('b.h')`;
    expect(spawnSync('python3', ['-c', script], { cwd, env }).status).toBe(0);
    expect(readFileSync(join(cwd, 'mine'), 'utf8')).toBe('');
    expect(readFileSync(join(cwd, 'reads'), 'utf8')).toMatch(/\/a\.h\0.*\/b\.h\0/s);
  },
);

testWith(['gcc'], "rustc's trace is opened only once its other threads have stopped", async () => {
  const cwd = makeProject({
    'a.c': `#include <fcntl.h>
#include <pthread.h>
#include <time.h>
static volatile int handed_in;
static void *work(void *unused) { while (clock() < CLOCKS_PER_SEC / 20) {} handed_in = 1; return 0; }
int main(void) {
  pthread_t worker;
  pthread_create(&worker, 0, work, 0);
  open("a.llvm_timings.json", O_WRONLY | O_CREAT, 0666);
  return handed_in;
}`,
  });
  spawnSync('gcc', ['a.c', '-pthread'], { cwd });
  const env = { LD_PRELOAD: (await findLaunchers(['cc']))['watch-files'] };
  expect(spawnSync('./a.out', { cwd, env }).status).toBe(1);
});
