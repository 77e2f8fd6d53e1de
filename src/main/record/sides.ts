import type { MergeRules } from '../../shared/counters';
import { UserError } from '../../shared/errors';
import type { Manifest } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import type { CompileRunner } from '../compile/compile-runner';
import { Inputs } from '../compile/inputs';
import { Products } from '../compile/products';
import type { RunnableUnit } from '../compile/unit-job';
import type { Progress } from '../jobs/progress';
import type { Lock } from '../platform/file-lock';
import type { CostTools } from '../profilers/registry';
import type { Takeover } from '../session/destination';
import type { SessionReader } from '../session/session-reader';
import { SessionWriter } from '../session/session-writer';
import { churnRows } from './churn';
import type { Limits } from './collectors/collector';
import { Ledger } from './ledger';
import type { Revisit } from './revisit';
import { followersOf, type Side } from './schedule';
import { withTimings } from './stored-timings';

/** Where a recording goes, and what it is asked beyond its settings. */
export interface Destination extends Limits {
  session: string;
  replace: boolean;
  mergeRules?: MergeRules;
}

/** A recording has one, or with `against` two. */
export interface SideRequest extends Destination {
  settings: RecordSettings;
  side?: Manifest['side'];
  /** Shared by the two sides, so that neither replaces its session without the other. */
  takeover?: Takeover;
  /** The lock of the session that this side is to replace. */
  held?: Lock;
}

export type SideRequests = [SideRequest, ...SideRequest[]];

/** Makes the session, and gives all that its collectors work with. */
export async function openSession(
  { session, replace, mergeRules = {}, replayLimitUs, compileLimitUs, side, takeover, held }: SideRequest,
  manifest: Manifest,
  runner: CompileRunner,
  costTools: CostTools,
  progress: Progress,
): Promise<Side> {
  const tools = { instructionSource: costTools.counter?.source, profiler: costTools.profiler?.profiler };
  const writer = await SessionWriter.create(session, { ...manifest, ...tools, side, mergeRules }, replace, {
    secrets: progress.secrets,
    takeover,
    held,
  });
  progress.savesTo(session, side);
  if (manifest.projects.some(({ gitCommit }) => gitCommit))
    await writer.commit(await churnRows(manifest.projects));
  const [products, inputs] = [new Products(runner.scratch), new Inputs(runner.scratch)];
  const context = { settings: manifest.options, runner, products, inputs, writer, progress, costTools };
  return { ...context, replayLimitUs, compileLimitUs, ledger: new Ledger(), planned: [] };
}

/** Opens a session that has been read, to add to it. `units` are those of run 0 that can be followed. */
export async function reopenSession(
  reader: SessionReader,
  { runner, products, inputs }: Revisit,
  units: readonly RunnableUnit[],
  rest: Pick<Side, 'settings' | 'progress' | 'costTools' | 'planned' | keyof Limits>,
): Promise<Side> {
  const [ledger, timed] = [await Ledger.of(reader), await withTimings(reader, units)];
  const writer = await SessionWriter.reopen(reader, rest.progress.secrets);
  const side = { ...rest, runner, products, inputs, ledger, writer };
  const noted = new Set(reader.manifest.notes.map(({ text }) => text));
  for (const unit of timed) {
    const { steps, notes } = followersOf(unit, side);
    ledger.admit(unit, steps);
    for (const note of notes) if (!noted.has(note.text)) writer.note(note, unit.naming?.label ?? unit.file);
  }
  return side;
}

/** Opens the sessions, does the work, and saves them however it ends. */
export async function fillSessions(
  openers: readonly (() => Promise<Side>)[],
  work: (sides: Side[]) => Promise<void>,
): Promise<void> {
  const sides: Side[] = [];
  let isComplete = false;
  try {
    for (const open of openers) sides.push(await open());
    await work(sides);
    isComplete = true;
  } finally {
    await closeSessions(sides, isComplete);
  }
}

/** One session that cannot be saved does not keep the other from it. */
export async function closeSessions(sides: readonly Side[], isComplete: boolean): Promise<void> {
  // Whether a side replaces its session depends on the other's last rows.
  await Promise.allSettled(sides.map(({ writer }) => writer.write()));
  const closings = sides.map(({ writer, ledger, progress, runner }) => {
    progress.stage = 'saving';
    if (progress.status().buildOutput) writer.keepBuildOutput(progress.status().buildOutput);
    writer.replaceStepNotes(ledger.notes());
    if (isComplete) return writer.finish(writer.lacksUnits ? 'partial' : 'complete');
    return writer.finish(runner.signal.aborted ? 'cancelled' : 'interrupted');
  });
  await Promise.allSettled(closings);
  const unsaved = sides.filter(({ writer }) => writer.keepsOldSession);
  for (const { writer, progress } of unsaved)
    progress.savesTo(null, writer.folder === progress.base ? 'base' : undefined);
  await Promise.all(closings);
  if (isComplete && unsaved.length > 0)
    throw new UserError(
      `No unit succeeded${sides.length > 1 ? ' on one of the sides' : ''}, so nothing was saved.`,
    );
}
