import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { createProcessMeter } from '../../../../src/main/platform/linux/process-meter';
import { record } from '../../../support/cli';
import { makeProject, newFolder } from '../../../support/folders';
import { CLANG, testWith } from '../../../support/tools';

for (const compiler of ['gcc', CLANG]) {
  testWith(
    [compiler, 'g++', 'GNU time'],
    `peak memory with ${compiler} is within 5% of GNU time's`,
    async () => {
      const project = makeProject({
        'big.cc': '#include <map>\n#include <sstream>\nstd::map<int, std::stringstream> streams;',
      });
      const { rows } = await record(project, [
        '--compiler',
        compiler,
        '--collect',
        'time',
        '--granularity=0',
      ]);
      const [unit] = await rows('SELECT *, (SELECT max(rss_bytes) FROM memory) AS sampled FROM units');

      const command = split(unit.command).with(-1, join(newFolder(), 'big.o'));
      const { stderr } = spawnSync('/usr/bin/time', ['-f', 'peak %M', ...command], {
        cwd: project,
        encoding: 'utf8',
      });
      const peakBytes = Number(/peak (\d+)/.exec(stderr)[1]) * 1024;
      expect(Math.abs(unit.peak_rss_bytes / peakBytes - 1)).toBeLessThan(0.05);
      // gcc's driver alone stays under 10 MB.
      expect(unit.sampled).toBeGreaterThan(peakBytes / 2);
      expect(unit.cpu_us).toBeGreaterThan(0);
    },
  );
}

testWith(['gcc'], 'a compiler that is killed is told from one that fails', async () => {
  const meter = await createProcessMeter(['cc']);
  const run = async (script) =>
    (await meter.run(['sh', '-c', script], { logFile: join(newFolder(), 'log') })).failure;
  expect([await run('exit 0'), await run('exit 3'), await run('kill -SEGV $$')]).toEqual([
    null,
    'The compiler exited with status 3.',
    'The compiler was stopped by SIGSEGV.',
  ]);
  meter.close();
});

test('with nothing to build the launcher, CPU time and memory are absent and not zero', async () => {
  const meter = await createProcessMeter([]);
  const run = await meter.run([process.execPath, '-e', ''], { logFile: join(newFolder(), 'log') });
  expect(run).toMatchObject({ failure: null, cpuUs: null, peakBytes: null, samples: [] });
});
