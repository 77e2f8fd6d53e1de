import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../src/shared/random';
import { inBatches } from '../../../src/main/import/batches';
import { describeSession, readManifest } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';

test('batches hold every job once and in order, and one thread gets other batches than eight', () => {
  const random = seededRandom();
  const jobs = Array.from({ length: 500 }, () => ({ bytes: Math.floor(random() ** 8 * 2 ** 26) }));
  const [alone, shared] = [inBatches(jobs, 1), inBatches(jobs, 8)];
  expect(alone.flat()).toEqual(jobs);
  expect(shared.flat()).toEqual(jobs);
  expect(shared.length).toBeGreaterThan(alone.length);
});

function clangTrace(random) {
  const pick = (count) => Math.floor(random() * count);
  const traceEvents = Array.from({ length: 20 + pick(200) }, (_, at) => {
    const [name, detail] = [
      ['Source', `/usr/include/h${pick(30)}.h`],
      ['InstantiateClass', `std::vector<T${pick(300)}>`],
      ['OptFunction', `_Z4f${100 + pick(300)}i`],
    ][pick(3)];
    return { pid: 1, tid: 1, ph: 'X', ts: at * 100, dur: 1 + pick(98), name, args: { detail } };
  });
  const around = (name) => ({ pid: 1, tid: 1, ph: 'X', ts: 0, dur: traceEvents.length * 100, name });
  return JSON.stringify({ traceEvents: [...traceEvents, around('Optimizer'), around('ExecuteCompiler')] });
}

test('an import stores the same rows on one core as on all', async () => {
  const random = seededRandom();
  const files = Array.from({ length: 700 }, (_, at) => [`${at}.cc.json`, clangTrace(random)]);
  const traces = makeProject(Object.fromEntries(files));
  const digests = async (...launcher) => {
    const session = join(newFolder(), 'session');
    const command = [process.execPath, resolve('out/main/passlight.js'), 'import', traces, '-o', session];
    execFileSync('env', [...launcher, ...command], { stdio: 'pipe' });
    return describeSession(session).pairs(
      Object.keys(readManifest(session).tables)
        .map((table) => `SELECT '${table}', sum(hash(row))::VARCHAR FROM stored.${table} AS row`)
        .join(' UNION ALL '),
    );
  };
  const firstCore = /: (\d+)/.exec(
    execFileSync('taskset', ['-cp', `${process.pid}`], { encoding: 'utf8' }),
  )[1];
  const onAll = await digests();
  expect(Object.keys(onAll)).toEqual(expect.arrayContaining(['spans', 'templates', 'functions']));
  expect(await digests('taskset', '-c', firstCore)).toEqual(onAll);
});
