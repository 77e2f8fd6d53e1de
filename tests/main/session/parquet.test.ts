import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeParts } from '../../../src/main/session/parquet/encode';
import { RowBatch } from '../../../src/main/session/row-batch';
import { newFolder } from '../../support/folders';

const database = await (await DuckDBInstance.create()).connect();

async function readBack(table, rows, condition = 'true') {
  const batch = new RowBatch();
  for (const row of rows) batch.add(table, row);
  const file = join(newFolder(), 'part.parquet');
  writeFileSync(file, (await encodeParts(batch))[0].bytes);
  const read = await database.runAndReadAll(
    `SELECT ${Object.keys(rows[0])} FROM '${file}' WHERE ${condition}`,
  );
  const plain = ([key, value]) => [key, typeof value === 'bigint' ? Number(value) : value];
  return read.getRowObjects().map((row) => Object.fromEntries(Object.entries(row).map(plain)));
}

/** Each column is drawn alone, since its encoding depends on its range and on how many of its cells are NULL. */
const rowsWith = (kinds) =>
  fc.integer({ min: 1, max: 300 }).chain((length) => {
    const column = (kind) =>
      fc.oneof(
        ...[kind, fc.option(kind), fc.constant(null)].map((cell) =>
          fc.array(cell, { minLength: length, maxLength: length }),
        ),
      );
    const columns = Object.entries(kinds).map(([name, some]) => [name, fc.oneof(...some.map(column))]);
    return fc
      .record(Object.fromEntries(columns))
      .map((cells) =>
        Array.from({ length }, (_, row) =>
          Object.fromEntries(Object.keys(kinds).map((name) => [name, cells[name][row]])),
        ),
      );
  });

const integers = [fc.constant(-7), fc.nat(3), fc.nat(), fc.integer({ min: 1 - 2 ** 31 })];
const bigIntegers = [...integers, fc.nat().map((low) => 2 ** 50 + low), fc.maxSafeInteger()];
const texts = [fc.constant(''), fc.constantFrom('a', 'b'), fc.string({ unit: 'binary' })];
const doubles = [fc.double({ noNaN: true, noDefaultInfinity: true })];

test.each([
  ['spans', { depth: integers, start_us: bigIntegers, name: texts, detail: texts }],
  ['stats', { value: doubles, unit: integers }],
])('DuckDB reads the %s that were written, whatever their range and NULLs', async (table, kinds) => {
  await fc.assert(
    fc.asyncProperty(rowsWith(kinds), async (rows) => {
      expect(await readBack(table, rows)).toEqual(rows);
    }),
    { numRuns: 60 },
  );
});

test('a filter finds its rows in every row group, among more names than two bytes can number', async () => {
  const rows = Array.from({ length: 280_000 }, (_, at) => ({
    depth: at,
    start_us: 1 - at ** 2,
    name: `f${at}`,
  }));
  const wanted = [0, 70_000, 93_333, 93_334, 186_667, 186_668, 279_999];
  for (const condition of [`depth IN (${wanted})`, `start_us IN (${wanted.map((at) => 1 - at ** 2)})`])
    expect(await readBack('spans', rows, `${condition} ORDER BY depth`)).toEqual(
      wanted.map((at) => rows[at]),
    );
});

test('a whole number is rounded, and one that its column cannot hold is missing and not wrong', async () => {
  expect(await readBack('spans', [{ depth: 2 ** 31, dur_us: 2.6, self_us: Infinity }])).toEqual([
    { depth: null, dur_us: 3, self_us: null },
  ]);
});
