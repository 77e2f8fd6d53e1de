import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nest } from '../../../src/main/formats/nesting';
import { event, nestedEvents, traceOf } from '../../support/traces';

const nestAll = (events) => nest(traceOf(events), [Int32Array.from(events.keys())]);

test('recovers the tree from events in any order', () => {
  const shuffled = nestedEvents.chain((events) => fc.shuffledSubarray(events, { minLength: events.length }));
  fc.assert(
    fc.property(fc.oneof(nestedEvents, shuffled), (events) => {
      const { event: order, depth, coveredUs } = nestAll(events);
      expect([...depth]).toEqual([...order].map((at) => events[at].depth));
      expect([...coveredUs]).toEqual([...order].map((at) => events[at].dur));
    }),
  );
});

test('overlapping events cover each microsecond once, and no self time is negative', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(60), fc.nat(30)), { maxLength: 12 }), (spans) => {
      const { parent, coveredUs } = nestAll(spans.map(([start, length]) => event('A', start, length)));
      const self = [...coveredUs];
      parent.forEach((outer, node) => outer >= 0 && (self[outer] -= coveredUs[node]));
      const covered = new Set(
        spans.flatMap(([start, length]) => Array.from({ length }, (_, us) => start + us)),
      );
      expect(Math.min(0, ...self)).toBe(0);
      expect(self.reduce((a, b) => a + b, 0)).toBe(covered.size);
    }),
  );
});

test('passes of no length stay beside their neighbours', () => {
  const events = [
    event('RunPass', 5, 0),
    event('RunPass', 5, 4),
    event('RunPass', 9, 0),
    event('OptFunction', 5, 10),
  ];
  expect([...nestAll(events).depth]).toEqual([0, 1, 1, 1]);
});

test('spans nested past the limit are refused', () => {
  const events = Array.from({ length: 10_001 }, (_, depth) => event('A', depth, 30_000 - 2 * depth));
  expect(() => nestAll(events)).toThrow('10,000 deep');
});
