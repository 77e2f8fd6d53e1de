import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { mergedFlame, wholeFlame } from '../../../src/main/analysis/flames/merged';
import { tablePage } from '../../../src/main/analysis/tables/tables';
import { MAX_NESTING } from '../../../src/main/formats/limits';
import { withSession } from '../../support/cli';
import { flameRequest as ask } from '../../support/flames';
import { newFolder } from '../../support/folders';
import { storeTraces } from '../../support/sessions';
import { once } from '../../support/tools';
import { event } from '../../support/traces';

/** Every level has a name and 2 µs of its own, so that no two stacks are alike from either end. */
const nested = (depth) =>
  storeTraces([
    Array.from({ length: depth }, (_, level) => event(`P${level}`, level, 2 * (depth - level))).reverse(),
  ]);
const deepest = once(() => nested(MAX_NESTING));

test('every layout of a trace at the limit of nesting has frames in proportion to its events', async () => {
  await withSession(await deepest(), async (reader) => {
    const framesOf = async (layout, changes) => (await wholeFlame(reader, ask(layout, changes))).frames;
    expect(await framesOf('merged', { foldsRecursion: true, hidesManagers: true })).toHaveLength(MAX_NESTING);
    expect(await framesOf('callers', { pivot: 'pass P9000' })).toHaveLength(9001);
    expect(await framesOf('callees', { pivot: 'pass P9000' })).toHaveLength(1000);
    const table = await tablePage(reader, { table: 'frames', flame: ask('merged'), offset: 0, limit: 1 });
    expect([table.rowCount, table.sum.value]).toEqual([MAX_NESTING, 2 * MAX_NESTING]);

    const inverted = await framesOf('inverted');
    expect(inverted.length).toBeLessThan(25 * MAX_NESTING);
    expect(inverted.at(-1).name).toMatch(/^More callers/);
    const { frames } = await mergedFlame(reader, ask('inverted', { focus: ['pass P9999'] }));
    expect([frames.length, frames.at(-1).name]).toEqual([MAX_NESTING, 'P0']);
  });
});

test.each(['folded', 'speedscope'])('%s exports more than its heap could hold', async (format) => {
  const HEAP_MIB = 48;
  const file = join(newFolder(), 'export');
  const command = [
    resolve('out/main/passlight.js'),
    'report',
    await nested(5000),
    '--format',
    format,
    '-o',
    file,
  ];
  execFileSync(process.execPath, [`--max-old-space-size=${HEAP_MIB}`, ...command]);
  expect(statSync(file).size).toBeGreaterThan(HEAP_MIB * 2 ** 20);
});
