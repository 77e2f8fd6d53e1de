import { basename, dirname } from 'node:path';
import { messageOf, UserError } from '../../shared/errors';
import type { Compiler, Note } from '../../shared/manifest';
import { formatDuration } from '../../shared/quantities';
import type { RecordSettings } from '../../shared/settings';
import { epochUs } from '../platform/execution';
import { newManifest } from '../record/new-manifest';
import type { Workspace } from '../record/recording';
import { newLibraryPath } from '../session/library';
import { RowBatch } from '../session/row-batch';
import { SessionWriter } from '../session/session-writer';

const CLANG: Compiler = { family: 'clang', label: 'clang', version: '', target: '', path: '' };

const ONLY_TIMERS =
  "A trace holds timers only, and its wall time leaves out the compiler's start-up. Record the project for the rest.";

/** Makes a session in the library from one trace of `clang -ftime-trace`, and gives its folder. */
export async function importTrace(
  file: string,
  defaults: RecordSettings,
  { workers }: Workspace,
): Promise<string> {
  const { tables, lengthUs, granularityUs } = await workers
    .run('readForeignTrace', file)
    .catch((error: unknown) => {
      throw new UserError(`${file} cannot be read as a trace of clang -ftime-trace: ${messageOf(error)}.`);
    });
  const name = basename(file, '.json');
  const options = { ...defaults, level: 'time' as const, granularityUs, jobs: 1 };
  const notes: Note[] = [{ topic: 'project', text: ONLY_TIMERS }];
  if (granularityUs > 0) {
    const text = `Events under about ${formatDuration(granularityUs)} were not traced, so self times and counts leave them out. Pass -ftime-trace-granularity=0 for all.`;
    notes.push({ topic: 'timers', text });
  }
  const manifest = {
    ...(await newManifest([], [], options, epochUs())),
    name,
    projects: [{ name, root: dirname(file), kind: 'import' as const, gitCommit: null }],
    compilers: [CLANG],
    units: { planned: 1, ok: 1, failed: 0, wallUs: lengthUs },
    notes,
  };
  const batch = new RowBatch(0);
  const identity = { key: name, run: 0, project: name, file: name, kind: 'compile' as const };
  batch.add('units', {
    ...identity,
    compiler: CLANG.label,
    status: 'ok',
    lane: 0,
    start_us: 0,
    wall_us: lengthUs,
  });

  const writer = await SessionWriter.create(newLibraryPath(name), manifest, false);
  await writer.commit([...batch.pack(), ...tables]).finally(() => writer.finish('complete'));
  return writer.folder;
}
