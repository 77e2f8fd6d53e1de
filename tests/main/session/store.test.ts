import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RowBatch } from '../../../src/main/session/row-batch';
import { UnitRows } from '../../../src/main/session/unit-rows';
import { describeSession, passlight, readManifest } from '../../support/cli';
import { newFolder } from '../../support/folders';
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

/** Each unit needs the one before it. */
async function sessionOfRuns(runs) {
  const edges = new RowBatch();
  for (let unit = 1; unit < runs.length; unit++) edges.add('edges', { unit, needs: unit - 1, file: 'a.h' });
  const session = await storeSession([
    [...runs.flatMap((run, unit) => unitRow(unit, { run, project: 'p' })), ...edges.pack()],
  ]);
  const manifest = readManifest(session);
  writeFileSync(
    join(session, 'session.json'),
    JSON.stringify({ ...manifest, options: { ...manifest.options, repeat: 3 } }),
  );
  return session;
}

test('run 0 is told by its run, however the units are numbered', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(2), { minLength: 1, maxLength: 8 }), async (runs) => {
      const { rows } = describeSession(await sessionOfRuns(runs));
      const first = [...runs.keys()].filter((unit) => runs[unit] === 0);
      const unitsIn = async (table) => (await rows(`FROM ${table} ORDER BY unit`)).map(({ unit }) => unit);
      expect(await unitsIn('units')).toEqual(first);
      expect(await unitsIn('stored.edges')).toEqual(first.filter((unit) => unit > 0));
    }),
    { numRuns: 4, examples: [[[1, 0, 2, 0, 0, 1]]] },
  );
});

test('an import numbers both ends of an edge anew', async () => {
  const [session, joined] = [await sessionOfRuns([0, 0]), join(newFolder(), 'joined')];
  expect((await passlight(['import', session, await sessionOfRuns([0, 0]), '-o', joined])).status).toBe(0);
  expect(await describeSession(joined).pairs('SELECT unit, needs FROM stored.edges')).toEqual({ 1: 0, 3: 2 });
});
