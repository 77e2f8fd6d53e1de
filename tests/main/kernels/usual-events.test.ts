import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTracedProcesses } from '../../../src/main/formats/chrome-trace';
import { StringPool } from '../../../src/main/kernels/string-pool';
import { scanUsualEvents } from '../../../src/main/kernels/usual-events';
import { inChunks } from '../../support/traces';

const text = fc.oneof(
  fc.constantFrom('A', 'f', ''),
  fc.string({ maxLength: 40 }),
  fc.string({ unit: 'binary' }),
);
const time = fc.oneof(fc.nat(), fc.maxSafeNat(), fc.constantFrom(0.5, -3));
const owner = fc.record({ pid: fc.constantFrom(7, 7, 7, 77), tid: fc.constantFrom(0, 7, 77, 'main') });

const whole = (who, ts, dur, name, args) => [{ ...who, ts, ph: 'X', dur, name, args }];
const include = (who, from, to, detail) => [
  { ...who, ts: from, cat: 'Source', ph: 'b', id: 0, name: 'Source', args: { detail } },
  { ...who, ts: to, cat: 'Source', ph: 'e', id: 0, name: 'Source' },
];
const total = (who, dur, name, count) => [
  { ...who, ph: 'X', ts: 0, dur, name: `Total ${name}`, args: { count, 'avg ms': 0 } },
];

const args = fc.oneof(
  fc.constant(undefined),
  text.map((detail) => ({ detail })),
  fc.tuple(fc.nat(), fc.option(text, { nil: undefined })).map(([bytes, detail]) => ({ bytes, detail })),
  text.map((detail) => ({ detail, count: 2 })),
);
const spelled = (spell, ...parts) => fc.tuple(owner, ...parts).map((values) => spell(...values));
const events = fc
  .array(
    fc.oneof(
      spelled(whole, time, time, text, args),
      spelled(include, time, time, text),
      spelled(total, time, text, fc.nat()),
    ),
    { maxLength: 30, size: 'max' },
  )
  .map((lists) => lists.flat());

function described(chunks) {
  const strings = new StringPool();
  const texts = (ids) => Array.from(ids, (id) => (id < 0 ? null : strings.text(id)));
  return readTracedProcesses(chunks, strings, 0).processes.map((trace) => ({
    names: texts(trace.name),
    details: texts(trace.detail),
    threads: trace.threadId.map((id) => Math.max(id, -1)),
    numbers: [trace.startUs, trace.durUs, trace.bytes],
    totals: [texts(trace.totals.keys()), [...trace.totals.values()]],
  }));
}

test("events in LLVM's own spelling read as they do with other spacing, in chunks of any size", () => {
  fc.assert(
    fc.property(events, fc.oneof(fc.integer({ min: 1, max: 400 }), fc.constant(1e5)), (traceEvents, size) => {
      expect(described(inChunks(JSON.stringify({ traceEvents }), size))).toEqual(
        described([Buffer.from(JSON.stringify({ traceEvents }, null, 1))]),
      );
    }),
    { numRuns: 300 },
  );
});

test('the kernel takes each usual kind of event, and stops at any other', () => {
  const who = { pid: 1, tid: 2 };
  const usual = [
    ...Array.from({ length: 2000 }, (_, ts) => whole(who, ts, 1, 'A', { detail: `f${ts}` })).flat(),
    ...whole(who, 1, 2, 'B', { bytes: 3 }),
    ...include(who, 1, 5, 'a.h'),
    ...total(who, 9, 'A', 2),
  ].map((one) => `${JSON.stringify(one)},`);
  const counts = { events: 0, totals: 0 };
  const bytes = Buffer.from(`${usual.join('')}{"name":"other"}`);
  const end = scanUsualEvents(
    bytes,
    0,
    new StringPool(),
    (_, kind, run) => (counts[kind] += run.name.length),
  );
  expect(counts).toEqual({ events: 2002, totals: 1 });
  expect(bytes.toString('utf8', end)).toBe('{"name":"other"}');
});
