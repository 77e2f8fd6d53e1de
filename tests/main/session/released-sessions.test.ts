import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TABLE_NAMES } from '../../../src/main/session/schema';
import { describeSession, passlight, readManifest, withSession } from '../../support/cli';
import { fingerprint, newFolder, RELEASED_SESSIONS } from '../../support/folders';
import { upgradedCopy } from '../../support/upgrading';

/** The count and digest of the rows that the released version gives for each public view of each session. */
const VIEWS = JSON.parse(readFileSync(join(RELEASED_SESSIONS, 'views.json'), 'utf8'));
const NAMES = Object.keys(VIEWS);
const released = (name) => join(RELEASED_SESSIONS, name);

async function digestsOf(session, views) {
  const sql = views.map(
    (view) => `SELECT '${view}' AS view,
      trim(count(*) || ' ' || coalesce(md5(string_agg(r::VARCHAR, '' ORDER BY r::VARCHAR)), '')) AS digest FROM ${view} r`,
  );
  const { stdout } = await passlight(['query', session, sql.join(' UNION ALL '), '--json']);
  return Object.fromEntries(JSON.parse(stdout).map(({ view, digest }) => [view, digest]));
}

test('the sessions of format 3 fill all of its tables', () => {
  const manifests = NAMES.map((name) => readManifest(released(name)));
  expect(manifests.map(({ formatVersion }) => formatVersion)).toEqual(NAMES.map(() => 3));
  const filled = new Set(manifests.flatMap(({ tables }) => Object.keys(tables)));
  expect(filled.size).toBe(26);
  expect(TABLE_NAMES).toEqual(expect.arrayContaining([...filled]));
});

test.each(NAMES)('the released session %s has the same rows, as it is and upgraded', async (name) => {
  const before = fingerprint(released(name));
  const upgraded = await upgradedCopy(released(name), join(newFolder(), name));
  expect(readManifest(upgraded).formatVersion).toBe(4);
  for (const session of [released(name), upgraded])
    expect(await digestsOf(session, Object.keys(VIEWS[name]))).toEqual(VIEWS[name]);
  expect(fingerprint(released(name))).toEqual(before);
});

test('a released build keeps its commands and its overridden merge rule', async () => {
  const { session, rows } = describeSession(released('build'));
  expect((await withSession(session, (reader) => reader.originals())).calls.size).toBe(4);
  expect(await rows("SELECT merge FROM stat_totals WHERE name = 'code.frame_bytes'")).toEqual([
    { merge: 'max' },
  ]);
});

test("a released session's note of a failed build keeps it from passing the gate", async () => {
  const failed = join(newFolder(), 'failed');
  cpSync(released('build'), failed, { recursive: true });
  const notes = [{ topic: 'project', text: 'The build ended with status 2.' }];
  writeFileSync(join(failed, 'session.json'), JSON.stringify({ ...readManifest(failed), notes }));
  const gate = (session) =>
    passlight(['compare', released('build'), session, '--fail-over', 'object_bytes=1%']);
  expect((await gate(released('build'))).status).toBe(0);
  expect(await gate(failed)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('ended with status 2'),
  });
});

test('sessions that were profiled in unlike ways compare in all else', async () => {
  const { status, stdout } = await passlight([
    'compare',
    released('callgrind'),
    released('perf'),
    '--format=json',
  ]);
  expect(status).toBe(0);
  expect(stdout).toContain("one side has callgrind's profile, and the other perf's");
  const tables = JSON.parse(stdout).tables.map(({ by }) => by);
  expect([tables.includes('pass'), tables.includes('compilerFunction')]).toEqual([true, false]);
});

test.each(NAMES)('the units of the released session %s get their family and granularity', async (name) => {
  const { compilers, options } = readManifest(released(name));
  const upgraded = await upgradedCopy(released(name), join(newFolder(), name));
  for (const session of [released(name), upgraded]) {
    const units = await describeSession(session).rows(
      "FROM stored.units WHERE status = 'ok' AND kind = 'compile'",
    );
    expect(units.length).toBeGreaterThan(0);
    for (const { compiler, family, granularity_us } of units) {
      expect(family).toBe(compilers.find(({ label }) => label === compiler).family);
      expect(granularity_us).toBe(['gcc', 'rustc'].includes(family) ? 0 : options.granularityUs);
    }
  }
});
