import { join } from 'node:path';
import { RowBatch } from '../../src/main/session/row-batch';
import { SessionWriter } from '../../src/main/session/session-writer';
import { manifestSchema } from '../../src/shared/manifest';
import { readManifest } from './cli';
import { newFolder, STORED_SESSION } from './folders';
import { packTrace } from './traces';

export function unitRow(unit, fields = {}) {
  const batch = new RowBatch();
  const file = `file${unit}.c`;
  batch.add('units', {
    unit,
    key: file,
    file,
    run: 0,
    kind: 'compile',
    status: 'ok',
    lane: 0,
    start_us: 0,
    wall_us: 1000,
    ...fields,
  });
  return batch.pack();
}

/** Stores each list of packed tables as one commit of a new session. */
export async function storeSession(commits, name = 'session') {
  const folder = join(newFolder(), name);
  const stored = manifestSchema.parse(readManifest(STORED_SESSION));
  const writer = await SessionWriter.create(
    folder,
    { ...stored, options: { ...stored.options, only: [] }, notes: [], tables: {} },
    false,
  );
  await Promise.all(commits.map((tables) => writer.commit(tables)));
  await writer.finish('complete');
  return folder;
}

/** A session with one unit for each list of trace events. All start at 0, on one lane. */
export async function storeTraces(traces) {
  const units = traces.map(async (events, unit) => [
    ...unitRow(unit, {
      project: 'p',
      compiler: 'clang 19',
      family: 'clang',
      granularity_us: 0,
      wall_us: events.reduce((end, { ts, dur }) => Math.max(end, ts + dur), 0),
    }),
    ...(await packTrace(events, { unit })),
  ]);
  return storeSession([(await Promise.all(units)).flat()]);
}
