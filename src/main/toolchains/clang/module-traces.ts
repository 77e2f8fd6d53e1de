import { existsSync } from 'node:fs';
import { readChromeTrace } from '../../formats/chrome-trace';
import { appendEvents, type Trace } from '../../formats/trace';
import type { StringPool } from '../../kernels/string-pool';
import { readFleetingChunks } from '../../platform/open-file';
import { besideOutput } from '../compiler-files';
import type { FinishedCompile, ScratchCompile, SideFiles } from '../toolchain';
import { markProfilerStalls } from './profiler-stalls';

const isInterface = ({ source, flags }: ScratchCompile): boolean =>
  /\.(cc|cpp|cxx|c\+\+)m$/.test(source) || /(^| )-x ?c\+\+-module( |$)/.test(flags.join(' '));

/**
 * Before version 22, clang parses a module's interface in one process and makes its code in another, and each writes a
 * trace. Both go beside the output, where the preloaded library keeps the first under another name.
 */
export const divertModuleTraces = (compile: ScratchCompile): SideFiles =>
  isInterface(compile) ? { diversion: { pattern: '*.json', stem: besideOutput(compile.output, '') } } : {};

/** The trace of a compile, with the processes that it had laid end to end on one thread. */
export function readWholeTrace({ output, granularityUs }: FinishedCompile, strings: StringPool): Trace {
  const read = (ending: string): Trace => {
    const trace = readChromeTrace(readFleetingChunks(besideOutput(output, ending)), strings);
    // At a coarser granularity the silence after an event is mostly work that was not traced.
    if (granularityUs === 0) markProfilerStalls(trace);
    return trace;
  };
  if (!existsSync(besideOutput(output, '.first'))) return read('.json');
  const [whole, second] = [read('.first'), read('.json')];
  const laterUs = second.beginningOfTimeUs! - whole.beginningOfTimeUs!;
  const threadId = second.threadId.map(() => whole.threadId[0]!);
  appendEvents(whole, [{ ...second, threadId, startUs: second.startUs.map((us) => us + laterUs) }]);
  for (const [name, { count, us }] of second.totals) {
    const before = whole.totals.get(name) ?? { count: 0, us: 0 };
    whole.totals.set(name, { count: before.count + count, us: before.us + us });
  }
  return whole;
}
