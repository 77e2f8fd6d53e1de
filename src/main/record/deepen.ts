import { UserError } from '../../shared/errors';
import type { Compiler } from '../../shared/manifest';
import { matchesGlobs } from '../project/source-files';

import type { SessionReader } from '../session/session-reader';
import { SessionWriter } from '../session/session-writer';
import type { Run } from '../compile/workspace';
import { compiledUnits, keepUnchanged, Revisit } from './revisit';
import { runCollectors } from './collectors/runner';
import { StepLedger, storedSteps } from './collectors/ledger';

export interface DeepenOptions {
  /** Globs on project-relative paths. With none, every file is deepened. */
  only: string[];
  replayLimitUs?: number;
}

/** Adds to a session what the deep level would have collected, for the files that are still as they were. */
export async function deepenSession(
  reader: SessionReader,
  { only, replayLimitUs }: DeepenOptions,
  installed: readonly Compiler[],
  run: Run,
): Promise<void> {
  const { progress, signal } = run;
  const { manifest } = reader;
  const records = await storedSteps(reader);
  const matches = matchesGlobs(only);
  const chosen = (await compiledUnits(reader)).filter(({ file }) => matches(file));
  if (chosen.length === 0)
    throw new UserError('No file that compiled in this session matches the choice of files.');
  const lacking = new Set(records.filter(({ outcome }) => outcome !== 'ok').map(({ unit }) => unit));
  const wanted = chosen.filter(({ unit }) => lacking.has(unit));
  if (wanted.length === 0) return;

  progress.lanes = Math.min(progress.lanes, wanted.length);
  const revisit = await Revisit.start(reader, installed, run);
  const units = await keepUnchanged(wanted, revisit, run);
  if (units.length === 0)
    throw new UserError('No file is still as it was recorded. Record the project again.');

  signal.throwIfAborted();
  const writer = await SessionWriter.reopen(reader, progress.secrets);
  const ledger = new StepLedger();
  ledger.enter(records);
  const { runner, headers, inputs } = revisit;
  try {
    const settings = manifest.options;
    await runCollectors(units, 'deep', {
      settings,
      runner,
      headers,
      inputs,
      writer,
      progress,
      ledger,
      replayLimitUs,
    });
  } finally {
    progress.stage = 'saving';
    writer.replaceStepNotes(ledger.notes());
    const { planned, ok, failed } = manifest.units;
    if (ledger.isComplete() && ok + failed === planned) await writer.finish('complete', { level: 'deep' });
    else await writer.finish(manifest.state);
  }
}
