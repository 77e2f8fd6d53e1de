import { UserError } from '../../shared/errors';
import type { RecordSettings } from '../../shared/settings';
import { PERF_RECORD, PERF_STAT } from './perf';
import type { CompilerProfiler, InstructionCounter, Tool } from './tool';
import { CACHEGRIND, CALLGRIND } from './valgrind';

export interface CostTools {
  counter?: InstructionCounter;
  profiler?: CompilerProfiler;
}

const INSTALL_VALGRIND = 'Install valgrind, on Debian with: apt install valgrind';

async function firstThatWorks<T extends Tool>(tools: T[], folder: string, otherwise: string): Promise<T> {
  for (const tool of tools) if (await tool.works(folder)) return tool;
  throw new UserError(otherwise);
}

export const findCounter = (folder: string): Promise<InstructionCounter> =>
  firstThatWorks(
    [PERF_STAT, CACHEGRIND],
    folder,
    `Counting instructions needs hardware counters that perf can read, or valgrind, and this machine has neither. ${INSTALL_VALGRIND}`,
  );

export const findProfiler = (isExact: boolean, folder: string): Promise<CompilerProfiler> =>
  isExact
    ? firstThatWorks(
        [CALLGRIND],
        folder,
        `An exact profile of the compiler needs callgrind. ${INSTALL_VALGRIND}`,
      )
    : firstThatWorks(
        [PERF_RECORD, CALLGRIND],
        folder,
        'Profiling the compiler needs perf (apt install linux-perf, with kernel.perf_event_paranoid at 2 or less) or valgrind, and neither works here.',
      );

/** Throws, with the remedy, if the settings ask for what this machine cannot do. Warns of a surprising cost. */
export async function findCostTools(
  { instructions, profileCompiler }: RecordSettings,
  folder: string,
  warnings: string[],
): Promise<CostTools> {
  const counter = instructions ? await findCounter(folder) : undefined;
  const profiler = profileCompiler ? await findProfiler(instructions, folder) : undefined;
  warnings.push(...[counter, profiler].flatMap((tool) => tool?.warning ?? []));
  return { counter, profiler };
}
