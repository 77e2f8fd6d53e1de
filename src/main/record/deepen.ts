import { NUM } from '../../shared/columns';
import { UserError } from '../../shared/errors';
import type { Run } from '../compile/workspace';
import { matchesGlobs } from '../project/source-files';
import type { SessionReader } from '../session/session-reader';
import { compiledUnits, keepUnchanged, Revisit } from './revisit';
import { runCollectors } from './runner';
import { reopenSession } from './sides';

export interface DeepenOptions {
  /** Globs on project-relative paths. With none, every file is deepened. */
  only: string[];
  replayLimitUs?: number;
  trust?: boolean;
}

/** Adds to a session what the deep level would have collected, for the files that are still as they were. */
export async function deepenSession(
  reader: SessionReader,
  { only, replayLimitUs, trust = false }: DeepenOptions,
  run: Run,
): Promise<void> {
  const { progress, signal } = run;
  const { manifest } = reader;
  const matches = matchesGlobs(only, manifest.projects[0]);
  const chosen = (await compiledUnits(reader)).filter(({ file }) => matches(file));
  if (chosen.length === 0)
    throw new UserError('No file that compiled in this session matches the choice of files.');
  const lacking = new Set(await reader.list(NUM, "SELECT unit FROM steps WHERE outcome <> 'ok'"));
  const wanted = chosen.filter(({ unit }) => lacking.has(unit));
  if (wanted.length === 0) return;

  progress.lanes = Math.min(progress.lanes, wanted.length);
  const revisit = await Revisit.start(reader, trust, run);
  const units = await keepUnchanged(wanted, revisit, run);
  if (units.length === 0)
    throw new UserError('No file is still as it was recorded. Record the project again.');

  signal.throwIfAborted();
  const settings = { ...manifest.options, level: 'deep' as const };
  const rest = { settings, progress, replayLimitUs, costTools: {}, planned: [] };
  const side = await reopenSession(reader, revisit, units, rest);
  const { writer, ledger } = side;
  try {
    await runCollectors([side]);
  } finally {
    progress.stage = 'saving';
    writer.replaceStepNotes(ledger.notes());
    const { planned, ok, failed } = manifest.units;
    if (ledger.isComplete() && ok + failed === planned) await writer.finish('complete', { level: 'deep' });
    else await writer.finish(manifest.state);
  }
}
