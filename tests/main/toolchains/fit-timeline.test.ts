import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readChromeTrace } from '../../../src/main/formats/chrome-trace';
import { UnitRows } from '../../../src/main/session/unit-rows';
import { unpack } from '../../../src/main/session/row-batch';
import { buildTimeline } from '../../../src/main/toolchains/clang/timeline';
import { RUSTC_DIALECT } from '../../../src/main/toolchains/rustc/phases';
import { storeTimeline } from '../../../src/main/toolchains/store-timeline';

const PHASES = {
  frontend: ['Frontend', 'ParseClass'],
  optimizer: ['Optimizer', 'GVNPass'],
  backend: ['CodeGenPasses', 'OptFunction'],
};

/** Each phase holds events of the given lengths, with a gap around each. */
function eventsOf(lengths, tid = 1) {
  const events = [];
  let ts = 100;
  Object.values(PHASES).forEach(([outer, inner], at) => {
    const from = ts;
    for (const dur of lengths[at]) {
      events.push({ name: inner, ts: (ts += 7), dur, args: { detail: 'f' } });
      ts += dur;
    }
    events.push({ name: outer, ts: from, dur: (ts += 7) - from });
    ts += 20;
  });
  return [...events, { name: 'ExecuteCompiler', ts: 50, dur: ts }].map((event) => ({
    ph: 'X',
    pid: 1,
    tid,
    ...event,
  }));
}

async function fitted(traceEvents, headline, dialect?) {
  const rows = new UnitRows(0);
  const trace = readChromeTrace([Buffer.from(JSON.stringify({ traceEvents }))], rows.strings);
  const compile = {
    sourceRoot: '/',
    buildRoot: null,
    directory: null,
    recordingEpochUs: 0,
    startUs: 5e6,
    wallUs: 1e9,
    granularityUs: 0,
  };
  storeTimeline(rows, buildTimeline(trace, compile, dialect), {
    ...compile,
    keepsEveryEvent: true,
    headline: { peak: null, ...headline },
  });
  const tables = await rows.pack(async (symbols) => symbols);
  return { spans: unpack(tables, 'spans'), phases: unpack(tables, 'unit_phases') };
}

const lengths = fc.array(fc.array(fc.integer({ min: 1, max: 50_000 }), { minLength: 1, maxLength: 6 }), {
  minLength: 3,
  maxLength: 3,
});
const us = fc.integer({ min: 500, max: 1e6 });

function expectInside(spans, { startUs, wallUs }) {
  for (const { start_us, dur_us, self_us } of spans) {
    expect([
      start_us >= startUs,
      start_us + dur_us <= startUs + wallUs,
      self_us >= 0 && self_us <= dur_us,
    ]).toEqual([true, true, true]);
  }
}

test('a fitted trace has the phases of the timed compile, and lies inside it', async () => {
  await fc.assert(
    fc.asyncProperty(
      lengths,
      fc.record({ frontend: us, optimizer: us, backend: us }),
      fc.nat(1000),
      async (given, phases, restUs) => {
        const headline = {
          startUs: 300,
          wallUs: phases.frontend + phases.optimizer + phases.backend + restUs,
          phases,
        };
        const { spans, phases: stored } = await fitted(eventsOf(given), headline);
        expectInside(spans, headline);
        expect(stored).toHaveLength(3);
        for (const { phase, dur_us } of stored)
          expect(Math.abs(dur_us - phases[phase])).toBeLessThanOrEqual(1);
        expect(spans.reduce((sum, { self_us }) => sum + self_us, 0)).toBe(
          spans.find(({ depth }) => depth === 0).dur_us,
        );
      },
    ),
  );
});

test('a pass keeps its share of its phase', async () => {
  const headline = { startUs: 0, wallUs: 9000, phases: { frontend: 1000, optimizer: 2021, backend: 1000 } };
  const { spans } = await fitted(eventsOf([[500], [1000, 3021], [500]]), headline);
  const passes = spans.filter(({ name }) => name === 'GVNPass').map(({ dur_us }) => dur_us);
  expect(passes.toSorted((a, b) => a - b)).toEqual([500, expect.closeTo(1510.5, -0.1)]);
});

test('threads, or a trace with no phases to go by, are fitted as a whole to the wall time', async () => {
  await fc.assert(
    fc.asyncProperty(lengths, fc.option(lengths), us, async (first, second, wallUs) => {
      const headline = { startUs: 40, wallUs, phases: second ? { optimizer: 2 * wallUs } : {} };
      const { spans } = await fitted([...eventsOf(first), ...(second ? eventsOf(second, 2) : [])], headline);
      expectInside(spans, headline);
      expect(Math.max(...spans.map(({ start_us, dur_us }) => start_us + dur_us))).toBe(40 + wallUs);
    }),
  );
});

test.each([
  ['alone', [], 1200, { analysis: 1000, link: 200 }],
  [
    'beside LLVM, which ends first',
    [['OptModule', 900, 600, 2]],
    1700,
    { analysis: 1000, OptModule: 600, link: 200 },
  ],
  [
    'beside LLVM, which ends last',
    [['OptModule', 900, 3100, 2]],
    4200,
    { analysis: 1000, OptModule: 3100, link: 200 },
  ],
])(
  "the time in which rustc names its profile's keys is none of the compile's: %s",
  async (_, others, wallUs, lengths) => {
    const events = [
      ['analysis', 0, 1000, 1],
      ['visible_parent_map', 1100, 500, 1],
      ['self_profile_alloc_query_strings', 1000, 3000, 1],
      ['link', 4000, 200, 1],
      ...others,
    ].map(([name, ts, dur, tid]) => ({ ph: 'X', pid: 1, name, ts, dur, tid }));
    const { spans } = await fitted(events, { startUs: 0, wallUs, phases: {} }, RUSTC_DIALECT);
    expect(
      Object.fromEntries(spans.filter(({ dur_us }) => dur_us > 0).map(({ name, dur_us }) => [name, dur_us])),
    ).toEqual(lengths);
  },
);
