import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RowBatch } from '../../../src/main/session/row-batch';
import { UnitRows } from '../../../src/main/session/unit-rows';
import { describeSession } from '../../support/cli';
import { storeSession, unitRow } from '../../support/sessions';

test('rows come back as they went in, NULLs, empty text and a name of 1 MB included', async () => {
  const row = fc.record({
    detail: fc.option(fc.string({ unit: 'grapheme' })),
    dur_us: fc.option(fc.maxSafeNat()),
  });
  const given = [...fc.sample(row, 5000), { detail: 'x'.repeat(1 << 20), dur_us: 0 }].map(
    (fields, depth) => ({ depth, ...fields }),
  );
  const batch = new RowBatch();
  for (const fields of given) batch.add('spans', fields);
  const { rows } = describeSession(await storeSession([batch.pack()], "it's [a] k=v *folder?"));
  expect(await rows('SELECT depth, detail, dur_us FROM spans ORDER BY depth')).toEqual(given);
});

test('totals follow the rule of each counter, in any order of finishing', async () => {
  const units = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(
      units.chain((all) => fc.shuffledSubarray([...all.entries()], { minLength: all.length })),
      async (finished) => {
        const commits = finished.map(async ([unit, values]) => {
          const rows = new UnitRows(unit);
          rows.addFunctionCounters(
            'code.spills',
            new Map(values.map((value, at) => [`f${at}`, value])),
            'reported',
          );
          rows.addCounter('llvm.sroa.MaxPartitionsPerAlloca', null, values[0] ?? 0, 'reported');
          if (unit === 0) rows.addCounter('llvm.licm.NumMinMaxHoisted', null, 7, 'reported');
          return [...unitRow(unit), ...(await rows.pack(async (symbols) => symbols))];
        });
        const { rows } = describeSession(await storeSession(await Promise.all(commits)));
        const lists = finished.map(([, values]) => values);
        const units_covered = lists.length;
        expect(await rows('SELECT value, merge, units_covered FROM stat_totals ORDER BY name')).toEqual([
          { value: lists.flat().reduce((a, b) => a + b, 0), merge: 'sum', units_covered },
          { value: 7, merge: 'sum', units_covered },
          { value: Math.max(...lists.map((values) => values[0] ?? 0)), merge: 'max', units_covered },
        ]);
      },
    ),
    { numRuns: 10 },
  );
});
