import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { readManifest, record } from '../../support/cli';
import { CASES, makeProject, newFolder } from '../../support/folders';
import { CLANG, CLANGS, find, once, testWith } from '../../support/tools';
import { sum } from '../../support/traces';

const CONTAINERS = `#include <algorithm>
#include <map>
#include <string>
#include <vector>
int f(int n) { return n + 1; }
std::vector<std::string> rank(std::vector<std::string> words) {
  std::map<std::string, int> seen;
  for (auto &word : words) seen[word]++;
  std::stable_sort(words.begin(), words.end(), [&](auto &a, auto &b) { return seen[a] > seen[b]; });
  return words;
}`;

/** Records with a wrapper that keeps clang's own trace of the timed compile. */
async function recordKeepingTrace(clang, args) {
  const kept = newFolder();
  const wrapper = `#!/bin/sh\n${find(clang)} "$@" || exit\nfor last; do :; done\ncase " $* " in *" -ftime-trace "*) cp "\${last%.o}.json" ${kept};; esac\n`;
  const compiler = join(makeProject({ wrapper }), 'wrapper');
  const session = await record(makeProject({ 'rank.cc': CONTAINERS }), [
    '--compiler',
    compiler,
    '--collect',
    'time',
    '--granularity=0',
    ...args,
  ]);
  const { traceEvents } = JSON.parse(readFileSync(join(kept, readdirSync(kept)[0]), 'utf8'));
  const totals = Object.fromEntries(
    traceEvents.filter(({ name }) => name.startsWith('Total ')).map(({ name, dur }) => [name.slice(6), dur]),
  );
  return { ...session, traceEvents, totals };
}

/** clang cuts each event to whole microseconds, which moves a sum of n events by about the root of n. */
function expectAgreement(name, ours, clangs, events) {
  expect(Math.abs(ours - clangs), name).toBeLessThanOrEqual(Math.max(clangs * 0.01, 2 * Math.sqrt(events)));
}

async function expectSlowestPassesToAgree({ rows, totals }) {
  const slowest = await rows(`SELECT name, sum(total_us) AS us, sum(count) AS runs FROM pass_totals
    WHERE phase = 'optimizer' AND category = 'pass' GROUP BY name ORDER BY us DESC LIMIT 10`);
  expect(slowest).toHaveLength(10);
  for (const { name, us, runs } of slowest) expectAgreement(name, us, totals[name], runs);
}

describe.each(CLANGS)('%s', (clang) => {
  const traced = once(() => recordKeepingTrace(clang, []));

  testWith([clang, 'g++'], "pass totals agree with clang's own Total events", async () => {
    const session = await traced();
    await expectSlowestPassesToAgree(session);
    const backEnd = new Set(
      session.traceEvents.filter(({ name }) => name === 'RunPass').map(({ args }) => args.detail),
    );
    const ours = (await session.rows('FROM pass_totals')).filter(({ name }) => backEnd.has(name));
    expectAgreement('RunPass', sum(ours, 'total_us'), session.totals.RunPass, sum(ours, 'count'));
  });

  testWith([clang, 'g++'], 'every event is counted, and spans add up within their compile', async () => {
    const { rows, traceEvents } = await traced();
    const events = traceEvents.filter(
      ({ ph, name }) => ph === 'b' || (ph === 'X' && !name.startsWith('Total ')),
    );
    expect(await rows("SELECT sum(count) AS n FROM pass_totals WHERE name <> 'Trace buffer growth'")).toEqual(
      [{ n: events.length }],
    );
    const { dur } = events.find(({ name }) => name === 'ExecuteCompiler');
    expect(
      await rows(`SELECT sum(self_us) FILTER (category <> 'include') AS self, min(self_us) >= 0 AS positive, min(dur_us) FILTER (category <> 'include') >= 50 AS long,
        bool_and(spans.start_us >= units.start_us AND spans.start_us + dur_us <= units.start_us + wall_us) AS inside
        FROM spans JOIN units USING (unit)`),
    ).toEqual([{ self: dur, positive: true, long: true, inside: true }]);
  });

  testWith(
    [clang, 'g++'],
    'functions are demangled, headers are listed, and managers are not passes',
    async () => {
      const { rows } = await traced();
      expect(await rows("SELECT DISTINCT function FROM pass_totals WHERE symbol = '_Z1fi'")).toEqual([
        { function: 'f(int)' },
      ]);
      expect(
        await rows("SELECT DISTINCT symbol FROM pass_totals WHERE symbol NOT SIMILAR TO '[\\w.$]+'"),
      ).toEqual([]);
      expect(
        await rows(
          "FROM spans WHERE category = 'include' AND detail LIKE '/%/map' AND detail NOT LIKE '%..%'",
        ),
      ).toHaveLength(1);
      expect(
        await rows(
          "SELECT DISTINCT name FROM pass_totals WHERE category = 'pass' AND name SIMILAR TO '.*(Manager|Adaptor|Wrapper).*'",
        ),
      ).toEqual([]);
    },
  );
});

testWith([CLANG, 'g++'], "at a coarse granularity the totals still agree with clang's", async () => {
  const session = await recordKeepingTrace(CLANG, ['--granularity', '500']);
  await expectSlowestPassesToAgree(session);
  expect(session.notes()).toContain('unattributed');
});

testWith([CLANG], 'under LTO the code counters are absent, not zero', async () => {
  const { rows, notes } = await record(CASES, [
    '--compiler',
    CLANG,
    '--only',
    'frames.c',
    '--flags',
    '-O1 -flto=thin',
  ]);
  expect(await rows('SELECT name FROM stats')).toEqual([{ name: 'memory.arena_bytes' }]);
  expect(notes()).toContain('-fno-lto');
});

testWith([CLANG], 'a file with no functions counts as covered', async () => {
  const project = makeProject({ 'data.c': 'int table[4] = {1};', 'code.c': 'int one(void) { return 1; }' });
  const { rows } = await record(project, ['--compiler', CLANG, '--flags', '-O1']);
  expect(
    await rows("SELECT units_covered, units_total FROM stat_totals WHERE name = 'code.instructions'"),
  ).toEqual([{ units_covered: 2, units_total: 2 }]);
});

testWith(['clang-19'], 'a cross compile is counted and described for its own target', async () => {
  const flags = '--target=aarch64-linux-gnu -fstack-clash-protection';
  const { session, pairs } = await record(CASES, [
    '--compiler',
    'clang-19',
    '--only',
    'frames.c',
    '--flags',
    flags,
  ]);
  expect(readManifest(session).compilers).toMatchObject([{ target: 'aarch64-linux-gnu' }]);
  expect(await pairs("SELECT name, value FROM stats WHERE function = 'spills'")).toMatchObject({
    'code.instructions': 113,
    'code.frame_bytes': 192,
    'code.spills': 11,
    'code.fills': 11,
  });
});

for (const clang of CLANGS)
  testWith(
    [clang],
    `with -fmodules ${clang} builds its modules anew in each run, keeps that trace, and has counters`,
    async () => {
      const root = makeProject({
        'module.modulemap': 'module big { header "big.h" }\n',
        'big.h': Array.from(
          { length: 2000 },
          (_, at) => `static inline int f${at}(int x) { return x * ${at}; }\n`,
        ).join(''),
        'a.c': '#include "big.h"\nint g(int x) { return f3(x); }\n',
      });
      const { pairs, notes } = await record(root, [
        '--compiler',
        clang,
        '--flags',
        '-O1 -fmodules',
        '--repeat',
        '2',
      ]);
      expect(await pairs("SELECT step, outcome FROM steps WHERE step IN ('trace', 'counters')")).toEqual({
        counters: 'ok',
      });
      // Of two runs the faster is shown, which would be one that found its module built.
      expect(
        await pairs("SELECT name, sum(count) FROM pass_totals WHERE name = 'Module Compile' GROUP BY 1"),
      ).toEqual({ 'Module Compile': 1 });
      expect(notes()).toContain('With -fmodules');
    },
  );
