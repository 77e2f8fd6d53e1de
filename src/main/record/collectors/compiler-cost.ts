import { join } from 'node:path';
import { messageOf } from '../../../shared/errors';
import type { Note } from '../../../shared/manifest';
import { shorten } from '../../../shared/quantities';
import type { RecordSettings } from '../../../shared/settings';
import { type CostTools, findCostTools } from '../../profilers/registry';
import type { Tool } from '../../profilers/tool';
import { type PackedTable, RowBatch } from '../../session/row-batch';
import { checkInputs } from '../../compile/compile-again';
import { isNative } from '../../compile/compiler-choice';
import { runOnLanes } from '../../jobs/lanes';
import type { Run } from '../../compile/workspace';
import type { StepContext } from './step-context';
import { jobFor, type TimedUnit } from '../../compile/unit-job';

const NOT_A_PROCESS: Note = {
  topic: 'compiler',
  text: 'The embedded LLVM runs inside Passlight, so its instructions cannot be counted or profiled. Record with an installed compiler.',
};

/** Finds the tools that the settings need, and warns of their cost, before anything is compiled. */
export async function chooseCostTools(
  settings: RecordSettings,
  { scratch, progress }: Run,
): Promise<CostTools> {
  const tools = await findCostTools(settings, scratch);
  for (const tool of [tools.counter, tools.profiler]) if (tool?.warning) progress.warnings.push(tool.warning);
  return tools;
}

/** Counts each compile's instructions and profiles it, each in a compile of its own with no flag of Passlight's. */
export async function measureCompilers(timed: readonly TimedUnit[], context: StepContext): Promise<void> {
  const { counter, profiler } = context.costTools ?? {};
  if (!counter && !profiler) return;
  const { runner, progress, writer } = context;
  const compiles = timed.filter(({ kind }) => kind === 'compile').sort((a, b) => b.wallUs - a.wallUs);
  const units = compiles.filter(({ driver }) => isNative(driver.compiler));
  if (units.length < compiles.length) writer.note(NOT_A_PROCESS);
  const profileStage = profiler?.profiler === 'perf' ? 'sampling' : 'profiling';
  const lacking = (tool: keyof CostTools): TimedUnit[] =>
    units.filter(({ unit }) => !context.measured?.[tool].has(unit));
  if (profiler) progress.expect(profileStage, lacking('profiler'));

  async function runStage(
    stage: 'measuring' | 'sampling' | 'profiling',
    tool: Tool,
    missing: string,
    read: (unit: number, folder: string) => Promise<PackedTable[]>,
  ): Promise<void> {
    const chosen = lacking(stage === 'measuring' ? 'counter' : 'profiler');
    progress.expect(stage, chosen);
    progress.stage = stage;
    await runOnLanes(chosen, progress.lanes, runner.signal, async (unit, lane) => {
      const end = progress.begin(unit, lane, writer);
      try {
        const tables = await runner
          .inFolder(async (folder) => {
            const job = jobFor(context, unit, folder, join(folder, 'unit.o'), []);
            // Watching its files would add to what is counted.
            const failure = await runner
              .runOrThrow({ ...job, command: tool.wrap(job.command, folder) }, { isWatched: false })
              .then(
                () => null,
                (error: Error) => error,
              );
            await runner.inFolder((own) => checkInputs(context, unit, own));
            if (failure) throw failure;
            return read(unit.unit, folder);
          })
          .catch((error: unknown) => {
            runner.signal.throwIfAborted();
            progress.isPartial = true;
            writer.note(
              { topic: 'compiler', text: `${missing}: ${shorten(messageOf(error), 300)}` },
              unit.file,
            );
            return [];
          });
        await writer.commit(tables);
      } finally {
        end(runner.signal.aborted ? 'cancelled' : 'followUp');
      }
    });
  }

  if (counter)
    await runStage('measuring', counter, 'The count of instructions is missing', async (unit, folder) => {
      const instructions = await counter.count(folder);
      if (instructions === null) throw new Error('the counter did not run for the whole compile');
      const batch = new RowBatch(unit);
      batch.add('instruction_counts', { instructions });
      return batch.pack();
    });
  if (profiler) {
    await runStage(profileStage, profiler, "The compiler's profile is missing", async (unit, folder) => {
      const files = await profiler.files(folder, runner.signal);
      return runner.workers.run('readProfile', { unit, profiler: profiler.profiler, files });
    });
  }
}
