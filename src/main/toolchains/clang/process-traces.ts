import { existsSync } from 'node:fs';
import type { Compiler } from '../../../shared/manifest';
import { readChromeTrace } from '../../formats/chrome-trace';
import { appendEvents, type Trace } from '../../formats/trace';
import type { StringPool } from '../../kernels/string-pool';
import { readFleetingChunks } from '../../platform/open-file';
import { besideOutput } from '../compiler-files';
import type { FinishedCompile, ScratchCompile, SideFiles } from '../toolchain';
import { markProfilerStalls } from './profiler-stalls';

const INTERFACE = /\.(cc|cpp|cxx|c\+\+)m( |$)|(^| )-x ?c\+\+-module/;
const OFFLOADS = /(^| )(-fopenmp-targets=|--offload-arch=)/;
const OWN_ASSEMBLER = /(^| )-f?no-integrated-as/;

/** Whether several of clang's own processes do a call's work, so that one trace holds only a part of it. */
export function hasSeveralTraces({ version }: Compiler, words: readonly string[]): boolean {
  const isParsedApart =
    Number.parseInt(version) < 22 && !words.includes('--precompile') && words[0] !== '-cc1';
  return OFFLOADS.test(words.join(' ')) || (isParsedApart && INTERFACE.test(words.join(' ')));
}

/**
 * clang may run a compile as several processes: for an assembler of its own, for each device, and before version 22 to parse
 * a module's interface. Each names its trace after a temporary file, so all are sent beside the output.
 */
export function divertTraces({ compiler, source, flags, output }: ScratchCompile): SideFiles {
  const granularity = flags.findLast((flag) => flag.startsWith('-ftime-trace-granularity='));
  if (
    !granularity ||
    ![INTERFACE, OFFLOADS, OWN_ASSEMBLER].some((one) => one.test([...flags, source].join(' ')))
  )
    return {};
  // From version 16 the driver has only one of a device's processes traced.
  const forAll =
    Number.parseInt(compiler.version) >= 16
      ? [`-ftime-trace=${besideOutput(output, '.json')}`, granularity]
      : [];
  return {
    flags: forAll.flatMap((flag) => ['-Xclang', flag]),
    diversion: { pattern: '*.json', stem: besideOutput(output, '') },
  };
}

/** The trace of a compile, with its processes laid on one thread. The preloaded library has numbered all but the last. */
export function readWholeTrace({ output, granularityUs }: FinishedCompile, strings: StringPool): Trace {
  const earlier: string[] = [];
  for (let file; existsSync((file = besideOutput(output, `.${earlier.length}`)));) earlier.push(file);
  const traces = [...earlier, besideOutput(output, '.json')].map((file) => {
    const trace = readChromeTrace(readFleetingChunks(file), strings);
    // At a coarser granularity the silence after an event is mostly work that was not traced.
    if (granularityUs === 0) markProfilerStalls(trace);
    return trace;
  });
  return traces.reduce((whole, next) => {
    const laterUs = next.beginningOfTimeUs! - whole.beginningOfTimeUs!;
    const threadId = next.threadId.map(() => whole.threadId[0]!);
    appendEvents(whole, [{ ...next, threadId, startUs: next.startUs.map((us) => us + laterUs) }]);
    for (const [name, { count, us }] of next.totals) {
      const before = whole.totals.get(name) ?? { count: 0, us: 0 };
      whole.totals.set(name, { count: before.count + count, us: before.us + us });
    }
    whole.hasIncludePairs ||= next.hasIncludePairs;
    return whole;
  });
}
