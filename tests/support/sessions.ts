import { join } from 'node:path';
import { RowBatch } from '../../src/main/session/row-batch';
import { SessionWriter } from '../../src/main/session/session-writer';
import { readManifest } from './cli';
import { newFolder, STORED_SESSION } from './folders';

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
  const writer = await SessionWriter.create(
    folder,
    { ...readManifest(STORED_SESSION), notes: [], tables: {} },
    false,
  );
  await Promise.all(commits.map((tables) => writer.commit(tables)));
  await writer.finish('complete');
  return folder;
}
