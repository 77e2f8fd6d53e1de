import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FormatError } from '../../../src/main/formats/limits';
import { readNinjaLog } from '../../../src/main/formats/ninja-log';
import { Lanes } from '../../../src/main/import/lanes';
import { stepsOf } from '../../../src/main/import/ninja-build';
import { draftsOf, read } from '../../support/imports';
import { NINJA, REPORTS } from '../../support/logs';

const SAMPLES = Object.entries(REPORTS);

const INSERTS = ['\n', '|', '"', '\\', '{', '}', '[', ' ', '-', '.', ':', '9'.repeat(400), '\0', 'é'];

/** A text with a few cuts, repeats, deletions and foreign bytes. */
function mutationsOf(text) {
  const place = fc.nat(text.length);
  const edit = fc.oneof(
    place.map((at) => (old) => old.slice(0, at)),
    place.map((at) => (old) => old.slice(at)),
    fc.tuple(place, fc.nat(60)).map(
      ([at, length]) =>
        (old) =>
          old.slice(0, at) + old.slice(at + length),
    ),
    fc.tuple(place, place).map(
      ([at, from]) =>
        (old) =>
          old.slice(0, at) + old.slice(from),
    ),
    fc.tuple(place, fc.constantFrom(...INSERTS)).map(
      ([at, insert]) =>
        (old) =>
          old.slice(0, at) + insert + old.slice(at),
    ),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) => edits.reduce((old, apply) => apply(old), text));
}

test.each(SAMPLES)('%s that is cut and mutated gives finite numbers or a complaint', (_, text) =>
  fc.assert(
    fc.asyncProperty(mutationsOf(text), async (mutated) => {
      for (const { rows, wallUs } of (await read(mutated)).units) {
        const times = [...rows('unit_passes'), ...rows('spans')].map(({ self_us }) => self_us ?? 0);
        expect([wallUs ?? 0, ...times].every((us) => us >= 0 && us < Infinity)).toBe(true);
        expect(rows('stats').every(({ value }) => Number.isFinite(value))).toBe(true);
      }
    }),
  ),
);

test('a Ninja log that is cut and mutated gives steps that do not overlap on a lane, or a refusal', () => {
  fc.assert(
    fc.property(mutationsOf(NINJA), (mutated) => {
      let log;
      try {
        log = readNinjaLog(mutated.split('\n'), () => undefined);
      } catch (error) {
        return error instanceof FormatError;
      }
      const freeFrom = [];
      return stepsOf(log, 'log', new Lanes()).steps.every(({ place, wallUs }) => {
        if (!place) return wallUs >= 0;
        const wasFree = (freeFrom[place.lane] ?? 0) <= place.startUs;
        freeFrom[place.lane] = place.startUs + wallUs;
        return wasFree;
      });
    }),
  );
});

const FORMS = {
  'CRLF and a byte-order mark': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'blank lines and trailing space': (text) => `\n\n${text.replaceAll('\n', '  \n\n')}`,
  'text above and below': (text) => `$ make all\nBuild of Monday: 3 files\n${text}\nDone.\n`,
  'copied from a web page': (text) => (text.includes('{') ? text : text.replaceAll(' ', '\xa0')),
  'carriage returns alone': (text) => text.replaceAll('\n', '\r'),
  'spaces for tabs, and no last newline': (text) => text.replaceAll('\t', '    ').trimEnd(),
};

test.each(SAMPLES)('%s reads the same as people save it', async (_, text) => {
  const contentOf = async (form) => {
    const { units, damage } = await read(form);
    return [
      damage,
      units.map(({ wallUs, rows }) => [wallUs, ...['stats', 'spans', 'unit_passes', 'iterations'].map(rows)]),
    ];
  };
  const clean = await contentOf(text);
  expect(clean[1]).not.toEqual([]);
  for (const [name, form] of Object.entries(FORMS)) expect(await contentOf(form(text)), name).toEqual(clean);
});

// A pattern that backtracks would take minutes on these, and the limit of each test would end it.
test.each(SAMPLES)(
  '%s with very long runs of one character in its lines is read in linear time',
  { timeout: 60_000 },
  (_, text) => {
    const lines = text.split('\n');
    const spots = fc.tuple(
      fc.nat(lines.length - 1),
      fc.nat(120),
      fc.constantFrom(' ', '1', 'a', '-', '|', '"', '.', ':', '(', 'a.', '1 ', '[\n'),
    );
    fc.assert(
      fc.property(spots, ([line, column, filler]) => {
        const padded = lines.with(
          line,
          lines[line].slice(0, column) + filler.repeat(100_000 / filler.length) + lines[line].slice(column),
        );
        return Array.isArray(draftsOf(padded.join('\n')).units);
      }),
      { numRuns: 10 },
    );
  },
);

test('input past the limits is refused, naming the limit, and what came before is kept', () => {
  const endless = draftsOf(`OptStat#InlinedInvoke: 3\n${'x'.repeat(2 ** 26 + 1)}`);
  expect([endless.units.length, endless.damage]).toEqual([
    1,
    ['line 2: a name or line is over the limit of 64 MiB'],
  ]);
  const deep = `Total across all functions - Cumulative times:\n 0.100000 10.0% 1 ${'a.'.repeat(10_000)}a\n`;
  expect(draftsOf(deep).damage).toContainEqual(expect.stringContaining('10,000 deep'));
});
