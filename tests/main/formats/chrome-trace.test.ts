import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readChromeTrace } from '../../../src/main/formats/chrome-trace';
import { FormatError } from '../../../src/main/formats/limits';
import { StringPool } from '../../../src/main/kernels/string-pool';
import { event, inChunks, traceOf } from '../../support/traces';

const read = (chunks) => readChromeTrace(chunks, new StringPool());

const eventsOf = ({ name, detail, startUs, durUs, strings }) =>
  Array.from(name, (id, at) =>
    event(strings.text(id), startUs[at], durUs[at], detail[at] < 0 ? undefined : strings.text(detail[at])),
  );

const text = fc.string({ unit: 'binary' });
const events = fc.array(
  fc.tuple(text, fc.nat(), fc.nat(), fc.option(text, { nil: undefined })).map((parts) => event(...parts)),
);

test('reads what JSON.parse reads, whatever the chunk size, spacing or other keys', () => {
  fc.assert(
    fc.property(
      events,
      fc.integer({ min: 1, max: 64 }),
      fc.constantFrom(0, 2, '\t', '\r\n'),
      fc.jsonValue(),
      (list, size, indent, other) => {
        const json = JSON.stringify(
          { other, traceEvents: list.map((item) => ({ other, ...item })), beginningOfTime: 1798200420991230 },
          null,
          indent,
        );
        const trace = read(inChunks(json, size));
        expect(eventsOf(trace)).toEqual(list);
        expect(trace.beginningOfTimeUs).toBe(1798200420991230);
      },
    ),
  );
});

test('a trace cut anywhere is refused with the offset', () => {
  const json = JSON.stringify({ traceEvents: [event('A', 10, 200, 'f'), event('B', 0, 300)] });
  for (let length = 0; length < json.length; length++) {
    expect(() => read(inChunks(json.slice(0, length), 7))).toThrow(`cut off at byte ${length}`);
  }
});

test('a mutated trace is read or refused as malformed, and never hangs', () => {
  const json = Buffer.from(
    JSON.stringify({ traceEvents: [event('A', 10, 200, 'f'), event('B', 0, 300)], x: [{ y: null }] }),
  );
  fc.assert(
    fc.property(fc.nat(json.length - 1), fc.nat(255), (at, byte) => {
      let outcome;
      try {
        outcome = read([json.with(at, byte)]).name.length <= 2;
      } catch (error) {
        outcome = error instanceof FormatError;
      }
      expect(outcome).toBe(true);
    }),
  );
});

test('includes as begin and end pairs with one id equal includes as whole events', () => {
  const mark = (ph, ts, detail) => ({ tid: 1, ph, ts, id: 0, name: 'Source', args: { detail } });
  const pairs = traceOf([mark('b', 20, 'inner.h'), mark('e', 30), mark('b', 10, 'outer.h'), mark('e', 50)]);
  expect(eventsOf(pairs)).toEqual([event('Source', 20, 10, 'inner.h'), event('Source', 10, 40, 'outer.h')]);
});

test("the compiler's totals are kept apart from events", () => {
  const trace = traceOf([
    event('A', 0, 5),
    { ...event('Total A', 0, 9), tid: 2, args: { count: 3, 'avg ms': 0 } },
  ]);
  expect(eventsOf(trace)).toEqual([event('A', 0, 5)]);
  expect([...trace.totals]).toEqual([[trace.strings.idOf('A'), { count: 3, us: 9 }]]);
});

test('input past a limit is refused, naming the limit', () => {
  expect(() => read([Buffer.from(`{"x":${'['.repeat(10_001)}`)])).toThrow('10,000 deep');
  function* endlessName() {
    yield Buffer.from('{"traceEvents":[{"name":"');
    for (;;) yield Buffer.alloc(1 << 20, 'a');
  }
  expect(() => read(endlessName())).toThrow('64 MiB');
});

test('a trace of 600 MB, past the longest string, is streamed', () => {
  const megabyte = Buffer.from(`${JSON.stringify(event('A', 1, 2))},`.padEnd(1e6));
  function* trace() {
    yield Buffer.from('{"traceEvents":[');
    for (let count = 0; count < 600; count++) yield megabyte;
    yield Buffer.from('{}]}');
  }
  expect(read(trace()).name).toHaveLength(600);
});
