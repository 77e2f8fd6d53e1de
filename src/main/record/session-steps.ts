import type { MergeRules } from '../../shared/counters';
import { UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import type { Side } from '../../shared/vocabulary';
import type { Lock } from '../platform/file-lock';
import type { ProcessMeter } from '../platform/linux/process-meter';
import type { CostTools } from '../profilers/registry';
import type { Takeover } from '../session/destination';
import { SessionWriter } from '../session/session-writer';
import { CompileRunner } from '../compile/compile-runner';
import { Inputs } from '../compile/inputs';
import { PrecompiledHeaders } from '../compile/precompiled-headers';
import type { Run } from '../compile/workspace';
import { StepLedger } from './collectors/ledger';
import type { StepContext } from './collectors/step-context';

/** Where a recording goes, and what it is asked beyond its settings. */
export interface Destination {
  session: string;
  replace: boolean;
  mergeRules?: MergeRules;
  replayLimitUs?: number;
  compileLimitUs?: number;
}

/** A recording has one, or with `against` two. */
export interface SideRequest extends Destination {
  settings: RecordSettings;
  side?: Side;
  /** Shared by the two sides, so that neither replaces its session without the other. */
  takeover?: Takeover;
  /** The lock of the session that this side is to replace. */
  held?: Lock;
}

/** Makes the session, and gives all that its steps work with. */
export async function openSession(
  { session, replace, mergeRules = {}, replayLimitUs, compileLimitUs, side, takeover, held }: SideRequest,
  manifest: Manifest,
  meter: ProcessMeter,
  costTools: CostTools,
  { progress, workers, scratch, signal }: Run,
): Promise<StepContext> {
  const tools = { instructionSource: costTools.counter?.source, profiler: costTools.profiler?.profiler };
  const writer = await SessionWriter.create(session, { ...manifest, ...tools, side, mergeRules }, replace, {
    secrets: progress.secrets,
    takeover,
    held,
  });
  progress.savesTo(session, side);
  return {
    settings: manifest.options,
    runner: new CompileRunner(meter, workers, scratch, signal),
    headers: new PrecompiledHeaders(scratch),
    inputs: new Inputs(scratch),
    ledger: new StepLedger(),
    writer,
    progress,
    replayLimitUs,
    compileLimitUs,
    costTools,
  };
}

/** One session that cannot be saved does not keep the other from it. */
export async function closeSessions(contexts: readonly StepContext[], isComplete: boolean): Promise<void> {
  // Whether a side replaces its session depends on the other's last rows.
  await Promise.allSettled(contexts.map(({ writer }) => writer.write()));
  const closings = contexts.map(({ writer, ledger, progress, runner }) => {
    progress.stage = 'saving';
    writer.replaceStepNotes(ledger.notes());
    if (isComplete) return writer.finish(writer.lacksUnits ? 'partial' : 'complete');
    return writer.finish(runner.signal.aborted ? 'cancelled' : 'interrupted');
  });
  await Promise.allSettled(closings);
  const unsaved = contexts.filter(({ writer }) => writer.keepsOldSession);
  for (const { writer, progress } of unsaved)
    progress.savesTo(null, writer.folder === progress.base ? 'base' : undefined);
  await Promise.all(closings);
  if (isComplete && unsaved.length > 0)
    throw new UserError(
      `No unit succeeded${contexts.length > 1 ? ' on one of the sides' : ''}, so nothing was saved.`,
    );
}

/** The sides take turns to go first, so that neither always meets the caches as the other left them. */
export const inTurn = <T>(sides: readonly T[], turn: number): readonly T[] =>
  turn % 2 === 0 ? sides : sides.toReversed();
