import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, truncateSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { seededRandom } from '../../../src/shared/random';
import { describeSession, passlight, readManifest, start } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';
import { once } from '../../support/tools';

const [FILES, EVENTS] = [300, 2000];

const manyTraces = once(() => {
  const traceEvents = Array.from({ length: EVENTS }, (_, at) => ({
    ph: 'X',
    name: 'Fold',
    ts: at * 10,
    dur: 7,
  }));
  const text = JSON.stringify({ traceEvents });
  return makeProject(Object.fromEntries(Array.from({ length: FILES }, (_, at) => [`${at}.json`, text])));
});

test.each([
  ['SIGKILL', 'interrupted'],
  ['SIGINT', 'cancelled'],
])('after %s an import opens as %s, with whole units', async (signal, stopped) => {
  const [session, TMPDIR] = [join(newFolder(), 'session'), newFolder()];
  const { child, done } = start(['import', manyTraces(), '-o', session], { TMPDIR });
  const isStarted = () => existsSync(join(session, 'session.json')) && readManifest(session).units.ok > 0;
  await vi.waitUntil(isStarted, { timeout: 120_000, interval: 5 });
  await setTimeout(seededRandom()() * 200);
  child.kill(signal);
  await done;

  const report = JSON.parse((await passlight(['report', session, '--format=json'], { TMPDIR })).stdout);
  const units = report.summary.units_ok;
  expect(units === FILES ? [stopped, 'complete'] : [stopped]).toContain(report.session.state);
  expect(
    await describeSession(session).rows(
      'SELECT count(*) AS spans, (SELECT sum(count) FROM pass_totals) AS counted FROM spans',
    ),
  ).toEqual([{ spans: units * EVENTS, counted: units * EVENTS }]);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

const LONG = 'x'.repeat(65 * 2 ** 20);
const nested = (depth) =>
  Array.from({ length: depth }, (_, at) => ({ ph: 'X', name: 'a', ts: at, dur: 2 * (depth - at) }));

test.each([
  ['a file', '8 GiB', () => '{"traceEvents":[', 9 * 2 ** 30],
  ['a name', '64 MiB', () => `{"traceEvents":[{"ph":"X","ts":0,"dur":1,"name":"${LONG}"}]}`],
  ['a line', '64 MiB', () => `${LONG}\n`],
  ['JSON', '10,000', () => `{"traceEvents":[{"ph":"X","ts":0,"dur":1,"name":"a","b":${'['.repeat(1e6)}`],
  ['a stack of spans', '10,000', () => JSON.stringify({ traceEvents: nested(10_002) })],
])(
  '%s past the limit of %s is refused under a cap on memory and processor time',
  (_, limit, text, length) => {
    const file = join(makeProject({ 'big.json': text() }), 'big.json');
    if (length) truncateSync(file, length);
    const { status, stderr } = spawnSync(
      'prlimit',
      [`--data=${2 ** 31}`, '--cpu=30', process.execPath, resolve('out/main/passlight.js'), 'import', file],
      { encoding: 'utf8' },
    );
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(limit) });
  },
);
