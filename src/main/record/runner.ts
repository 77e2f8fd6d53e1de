import { messageOf, UserError } from '../../shared/errors';
import { shorten } from '../../shared/quantities';
import type { LaneBar } from '../../shared/recording-status';
import { scratchProblem } from '../compile/diagnostics';
import type { PlannedUnit } from '../compile/plan';
import { CompileGraph } from '../compile/products';
import { runOnLanes } from '../jobs/lanes';
import type { Step } from '../jobs/progress';
import type { Collector, Result } from './collectors/collector';
import { followersOf, laterTurns, type Side, timingTurns, type Turn } from './schedule';
import { describeWaiting } from './waiting';

/** Threads that have grown by more do not carry that into the next stage. */
const MOST_KEPT_BYTES = 64 * 2 ** 20;

/**
 * Runs the collectors that the units still lack. Recording, resuming, deepening and a focus differ only in that.
 * Every timed compile ends before any other work starts, so that nothing disturbs the timers.
 */
export async function runCollectors(sides: readonly Side[]): Promise<void> {
  const { progress, settings, runner } = sides[0]!;
  for (const [stage, turns] of laterTurns(sides, ({ planned }) => planned))
    progress.expect(stage, turns.map(stepOf));
  for (let run = 0; run < settings.repeat; run++) {
    const left = Array.from({ length: settings.repeat - run }, (_, later) => timingTurns(sides, run + later));
    progress.expect('timing', left.flat().map(stepOf));
    const graph = new CompileGraph(sides.flatMap(({ planned }) => planned));
    const waves = graph.inWaves(left[0]!.map((turn) => ({ ...turn, command: turn.unit.command })));
    for (const wave of waves) await runTurns(wave, left.length === 1 && wave === waves.at(-1));
  }
  for (const { ledger, writer } of sides) {
    const note = describeWaiting(ledger.timed.filter(({ kind }) => kind === 'compile'));
    if (note) writer.dropNotes(({ saysBusy }) => saysBusy === true);
    if (note) writer.note(note);
  }
  const stages = laterTurns(sides, ({ ledger }) => ledger.timed);
  for (const [stage, turns] of stages) progress.expect(stage, turns.map(stepOf));
  const [next] = [...stages.values()].flat();
  if (!next) return;
  // The overview can be read while the rest goes on.
  for (const { writer } of sides) await writer.write();
  progress.stage = next.collectors[0]!.stage;
  await progress.beforeLaterStages?.();
  const mostBytes = process.memoryUsage.rss() + MOST_KEPT_BYTES;
  for (const turns of stages.values()) {
    if (turns.length > 0 && process.memoryUsage.rss() > mostBytes) await runner.workers.endIdle();
    await runTurns(turns);
  }
}

/** Collectors with the same `run` make one call. */
const callsOf = <Unit>(collectors: readonly Collector<Unit>[]): Collector<Unit>[][] =>
  [...new Set(collectors.map(({ run }) => run))].map((run) => collectors.filter((one) => one.run === run));

/** What progress knows a turn by. Both sides number their units alike. */
const stepOf = ({ side, unit, collectors }: Turn<PlannedUnit, never>): Step => ({
  unit: side.writer.folder === side.progress.base ? -1 - unit.unit : unit.unit,
  file: unit.file,
  cost: callsOf(collectors).reduce((sum, [first]) => sum + first!.cost, 0),
});

async function runTurns<Unit extends PlannedUnit>(
  turns: readonly Turn<Unit>[],
  endsTiming = false,
): Promise<void> {
  let turnsLeft = turns.length;
  if (!turns[0]) return;
  const { progress, runner } = turns[0].side;
  progress.stage = turns[0].collectors[0]!.stage;
  progress.clock.join();
  await runOnLanes(turns, progress.lanes, runner.signal, async (turn, lane) => {
    const { side, unit, collectors } = turn;
    const end = progress.begin(stepOf(turn), lane, side.writer);
    let status: LaneBar['status'] | undefined;
    try {
      for (const call of callsOf(collectors)) status = (await attempt(side, unit, lane, call)).ending?.status;
    } finally {
      end(status ?? (runner.signal.aborted ? 'cancelled' : 'followUp'));
    }
    // This lane has nothing more to time, so its core can store the rows that would else wait for the last compile.
    if (endsTiming && --turnsLeft === 1 && progress.lanes > 1) await side.writer.write();
  });
}

/** What cannot be collected for one file is stored with its cause, and the other files go on. */
async function attempt<Unit extends PlannedUnit>(
  side: Side,
  unit: Unit,
  lane: number,
  collectors: readonly Collector<Unit>[],
): Promise<Result> {
  const { runner, progress } = side;
  const [{ run, absence }, steps] = [collectors[0]!, collectors.map(({ id }) => id)];
  let [result, failure]: [Result, string | null] = [{ tables: [], notes: [] }, null];
  try {
    result = await runner.inFolder((folder) => run({ ...side, unit, folder, lane, steps }));
  } catch (error) {
    runner.signal.throwIfAborted();
    if (!absence) throw error;
    const cause = error instanceof UserError ? null : scratchProblem(runner.scratch);
    failure = shorten(cause ?? messageOf(error), 300);
    if (collectors.some(({ isEssential }) => isEssential)) progress.isPartial = true;
  }
  await store(side, unit, steps, result, failure);
  return result;
}

/** Commits what the steps found together with how they went, so that a session never has one without the other. */
export async function store(
  side: Side,
  { unit, file, run, command, naming }: PlannedUnit,
  steps: readonly string[],
  { tables, notes, ending }: Result,
  message: string | null = null,
): Promise<void> {
  const { writer, ledger, progress } = side;
  const { status = message === null ? 'ok' : 'failed', timed, wallUs = 0 } = ending ?? {};
  if (ending) progress.secrets.learnCall(command);
  const followers = timed && followersOf(timed, side);
  for (const note of [...notes, ...(followers?.notes ?? [])]) writer.note(note, naming?.label ?? file);
  const entries =
    status === 'cancelled' ? [] : steps.map((step) => ({ unit, file, step, outcome: status, message }));
  const rows = [
    ...tables,
    ...ledger.enter(entries),
    ...(followers ? ledger.admit(timed, followers.steps) : []),
  ];
  await writer.commit(rows, (units) => {
    // The manifest counts the units of run 0.
    if (!ending || run > 0 || status === 'cancelled') return;
    units[status]++;
    if (status === 'ok') units.wallUs += wallUs;
  });
  if (ending?.status === 'failed') progress.fail({ file, message: ending.message });
}
