import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOutLeftHeavy, mergedFlame, visibleFrames } from '../../../src/main/analysis/merged-flame';
import { timelineFlame } from '../../../src/main/analysis/timeline-flame';
import { withSession } from '../../support/cli';
import { storeSession, unitRow } from '../../support/sessions';
import { event, nestedEvents, packTrace, rowsOf, sum } from '../../support/traces';

const endOf = (frame) => frame.startUs + frame.durUs;

test('a merged flame keeps each frame under its parent and clear of its neighbours, at any zoom', async () => {
  await fc.assert(
    fc.asyncProperty(nestedEvents, fc.integer({ min: 1, max: 300 }), async (events, narrowestUs) => {
      const paths = (await rowsOf(events))('call_paths').map((row) => ({ ...row, durUs: row.total_us }));
      const frames = layOutLeftHeavy(paths);
      expect(frames).toHaveLength(paths.length);
      for (const frame of frames.filter(({ row }) => row > 0)) {
        expect(
          frames.some(
            (outer) =>
              outer.row === frame.row - 1 && outer.startUs <= frame.startUs && endOf(outer) >= endOf(frame),
          ),
        ).toBe(true);
      }
      const visible = visibleFrames(frames, { fromUs: 0, toUs: Infinity, narrowestUs });
      expect(visible.reduce((count, frame) => count + (frame.bundled ? frame.count : 1), 0)).toBe(
        frames.length,
      );
      visible.slice(1).forEach((frame, at) => {
        if (frame.row === visible[at].row) expect(frame.startUs).toBeGreaterThanOrEqual(endOf(visible[at]));
      });
    }),
  );
});

test('files merge by stack, widest first, with their short events', async () => {
  const trace = (us) => [event('APass', 0, 10), event('BPass', 10, us), event('Optimizer', 0, 1000)];
  const session = await storeSession([await packTrace(trace(200)), await packTrace(trace(300), { unit: 1 })]);
  const shape = (unit) =>
    withSession(session, async (reader) => {
      const { frames } = await mergedFlame(reader, { unit, range: null, pixels: 4000 });
      return frames.map(({ name, row, startUs, durUs, count }) => [name, row, startUs, durUs, count]);
    });
  expect(await shape(null)).toEqual([
    ['Optimizer', 0, 0, 2000, 2],
    ['BPass', 1, 0, 500, 2],
    ['APass', 1, 500, 20, 2],
  ]);
  expect((await shape(1))[1]).toEqual(['BPass', 1, 0, 300, 1]);
});

test("a timeline's answer follows the pixels, and zooming in parts what was bundled", async () => {
  const passes = Array.from({ length: 20_000 }, (_, at) => event('AnAnalysis', at * 100, 60, `f${at}`));
  const events = [event('Source', 0, 500_000, '/p/a.h'), ...passes, event('Optimizer', 0, 2_000_000)];
  await withSession(await storeSession([unitRow(0), await packTrace(events)]), async (reader) => {
    const whole = await timelineFlame(reader, { unit: 0, range: null, pixels: 100 });
    expect(whole.frames.length).toBeLessThanOrEqual(52);
    expect(sum(whole.frames, 'count')).toBe(20_000);
    expect(whole.tracks).toEqual([
      { name: 'Compiler', firstRow: 1 },
      { name: 'Includes', firstRow: 4 },
    ]);
    expect(whole.frames.find(({ category }) => category === 'include')).toMatchObject({
      row: 4,
      detail: 'a.h',
    });

    const near = await timelineFlame(reader, {
      unit: 0,
      range: { fromUs: 700_010, toUs: 700_210 },
      pixels: 100,
    });
    expect(
      near.frames
        .filter(({ row }) => row === 2)
        .map((frame) => frame.function)
        .sort(),
    ).toEqual(['f7000', 'f7001', 'f7002']);
  });
});
