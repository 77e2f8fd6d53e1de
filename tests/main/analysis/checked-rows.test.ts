import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NUM } from '../../../src/shared/columns';
import { findings } from '../../../src/main/analysis/findings/findings';
import { distribution } from '../../../src/main/analysis/summaries/distribution';
import { growthPlot } from '../../../src/main/analysis/summaries/growth-plot';
import { summarise } from '../../../src/main/analysis/summaries/overview';
import { tablePage } from '../../../src/main/analysis/tables/tables';
import { RowBatch } from '../../../src/main/session/row-batch';
import { timeParts } from '../../../src/shared/time-parts';
import { withSession } from '../../support/cli';
import { makeProject, STORED_SESSION } from '../../support/folders';
import { imported } from '../../support/imports';
import { storeSession, unitRow } from '../../support/sessions';

const span = (pid, dur) => ({ ph: 'X', pid, tid: 1, ts: 0, dur, name: 'Fold' });
const counter = (cat, name, args) => ({ ph: 'C', pid: 1, ts: 0, cat, name, args });

async function withTraces(traces, work) {
  const files = Object.fromEntries(traces.map((events, at) => [`${at}.json`, JSON.stringify(events)]));
  const folder = makeProject(files);
  return withSession((await imported(Object.keys(files).map((file) => join(folder, file)))).session, work);
}

test('a streamed row is checked, and keeps only the stated columns', () =>
  withSession(STORED_SESSION, async (reader) => {
    const first = async (sql) => {
      for await (const row of reader.stream({ n: NUM }, sql)) return row;
    };
    expect(await first('SELECT 1 AS n, 2 AS other')).toEqual({ n: 1 });
    await expect(first('SELECT NULL AS n')).rejects.toThrow('other columns than it states');
    await expect(first("SELECT '1' AS n")).rejects.toThrow('other columns than it states');
  }));

test('figures that a double cannot hold exactly are still numbers', () => {
  const spills = ['f', 'g'].map((name) => counter('sum', 'code.spills', { value: 1e308, function: name }));
  return withTraces([[span(1, 8e15), span(2, 8e15), ...spills]], async (reader) => {
    expect((await summarise(reader)).wallUs).toBe(16e15);
    expect(await distribution(reader, { table: 'fileStats' }, 'code.spills')).toBeNull();
  });
});

test("an imported unit's threads are in its share, and in the whole", () =>
  withTraces(
    [[1, 2, 3].map((tid) => ({ ...span(1, 1e6), cat: 'group', args: { phase: 'optimizer' }, tid }))],
    async (reader) => {
      const { wallUs, compileUs } = await summarise(reader);
      expect([wallUs, compileUs]).toEqual([1e6, 3e6]);
      expect((await tablePage(reader, { table: 'files', offset: 0, limit: 9 })).rows).toMatchObject([
        { share: 1 },
      ]);
    },
  ));

test('units that share no clock have no tail', () =>
  withTraces([[span(1, 9e6)], [span(1, 1e3)]], async (reader) => {
    expect((await findings(reader)).map(({ kind }) => kind)).toEqual(['file']);
  }));

test('where the median count is 0, each point of the growth plot still has an excess', () => {
  const events = Object.entries({ f: 0, g: 0, h: 9 }).flatMap(([name, value]) => [
    counter('iterations', 'rounds', { value, function: name }),
    counter('sum', 'code.instructions', { value: 10, function: name }),
  ]);
  return withTraces([events], async (reader) => {
    expect((await growthPlot(reader, 'rounds')).points.map(({ excess }) => excess)).toEqual([9, 0, 0]);
  });
});

test('a compile without timers is a part of its own, and an empty file is only start-up', async () => {
  const phases = new RowBatch(0);
  phases.add('unit_phases', { phase: 'frontend', dur_us: 900 });
  phases.add('unit_passes', { unit: 2, name: 'ExecuteCompiler', count: 1, self_us: 10, total_us: 10 });
  const units = [1000, 7000, 50].flatMap((wall_us, unit) => unitRow(unit, { wall_us }));
  const session = await storeSession([[...units, ...phases.pack()]]);
  const summary = await withSession(session, summarise);
  expect(summary.untimedCompiles).toBe(1);
  expect(timeParts(summary)).toMatchObject([
    { label: 'Front end', us: 900 },
    { label: 'No timers', us: 7000 },
    { label: 'The rest', us: 150 },
  ]);
});
