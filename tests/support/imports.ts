import { join } from 'node:path';
import { expect } from 'vitest';
import { RowBatch, unpack } from '../../src/main/session/row-batch';
import { UnitRows } from '../../src/main/session/unit-rows';
import { readContent } from '../../src/main/import/readers/read-content';
import { describeSession, passlight } from './cli';
import { newFolder } from './folders';
import { inChunks } from './traces';

const byKey = (rows, key, value) => Object.fromEntries(rows.map((row) => [row[key], value(row)]));

function describeUnit(facts, rows) {
  return {
    ...facts,
    rows,
    notes: facts.notes.map(({ text }) => text).join('\n'),
    /** The counters of a function, by its name, or else those of the whole file. */
    counters: (owner = null) =>
      byKey(
        rows('stats').filter((row) => row.function === owner),
        'name',
        ({ value }) => value,
      ),
    /** Each timer's self and total time. */
    timers: () => byKey(rows('unit_passes'), 'name', (row) => [row.self_us, row.total_us]),
    functions: () => byKey(rows('functions'), 'function', (row) => row.whole_us),
    phases: () => byKey(rows('unit_phases'), 'phase', (row) => row.dur_us),
    /** The names from the root of the flame down to this one. */
    pathTo(name) {
      const paths = rows('call_paths');
      const names = [];
      for (
        let row = paths.find((one) => one.name === name);
        row;
        row = paths.find(({ path }) => path === row.parent)
      )
        names.unshift(row.name);
      return names;
    },
  };
}

export const draftsOf = (content, batch = new RowBatch()) =>
  readContent((firstByte) => inChunks(Buffer.from(content).subarray(firstByte), 4096), batch.strings);

/** Reads a file's content on this thread, with no session. */
export async function read(content) {
  const batch = new RowBatch();
  const { units: drafts, damage, skips } = draftsOf(content, batch);
  for (const [number, draft] of drafts.entries()) await draft.addTo(new UnitRows(number, batch));
  const tables = batch.pack();
  const units = drafts.map(({ facts }, number) =>
    describeUnit(facts, (table) => unpack(tables, table).filter(({ unit }) => unit === number)),
  );
  return { units, unit: units[0], damage, skips };
}

/** Imports through the command line, and expects the exit status. */
export async function imported(paths, status = 0) {
  const session = join(newFolder(), 'session');
  const result = await passlight(['import', ...paths, '-o', session]);
  expect(result.status, result.stderr).toBe(status);
  return { ...result, ...describeSession(session) };
}
