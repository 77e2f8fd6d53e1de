import type { MergeRules } from '../../shared/counters';
import type { Manifest } from '../../shared/manifest';
import type { ProcessMeter } from '../platform/process-meter';
import { SessionWriter } from '../session/session-writer';
import { CompileRunner } from './compile-runner';
import { Inputs } from './inputs';
import { PrecompiledHeaders } from './precompiled-headers';
import type { Run } from './recording';
import { StepLedger } from './step-ledger';
import type { StepContext } from './unit-steps';

/** Where a recording goes, and what it is asked beyond its settings. */
export interface Destination {
  session: string;
  replace: boolean;
  mergeRules?: MergeRules;
  replayLimitUs?: number;
}

/** Makes the session, and gives all that its steps work with. */
export async function openSession(
  { session, replace, mergeRules = {}, replayLimitUs }: Destination,
  manifest: Manifest,
  meter: ProcessMeter,
  { progress, workers, scratch, signal }: Run,
): Promise<StepContext> {
  const writer = await SessionWriter.create(session, { ...manifest, mergeRules }, replace);
  progress.session = session;
  return {
    settings: manifest.options,
    runner: new CompileRunner(meter, workers, scratch, signal),
    headers: new PrecompiledHeaders(scratch),
    inputs: new Inputs(scratch),
    ledger: new StepLedger(),
    writer,
    progress,
    replayLimitUs,
  };
}

export async function closeSession(
  { writer, ledger, progress, runner }: StepContext,
  isComplete: boolean,
): Promise<void> {
  progress.stage = 'saving';
  writer.replaceStepNotes(ledger.notes());
  await writer.finish(isComplete ? 'complete' : runner.signal.aborted ? 'cancelled' : 'interrupted');
}
