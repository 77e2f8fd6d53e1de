import { existsSync } from 'node:fs';
import type { Note } from '../../../shared/manifest';
import type { Phase } from '../../../shared/vocabulary';
import { readChromeTrace } from '../../formats/chrome-trace';
import { readFleetingChunks } from '../../platform/open-file';
import { categoryOf, type Dialect, llvmPhaseOf } from '../clang/event-names';
import { markProfilerStalls } from '../clang/profiler-stalls';
import { buildTimeline } from '../clang/timeline';
import { storeTimeline } from '../store-timeline';
import type { Reader, Toolchain } from '../toolchain';
import { ltoCompiles, readLtoCounters } from './lto-counters';

/** The one spelling that every version of lld takes, which names the trace after the output. */
const traceFlags = (granularityUs: number): string[] => [
  '--time-trace',
  `--time-trace-granularity=${granularityUs}`,
];
const TRACE = '.time-trace';

/** Under `LTO` the main thread mostly waits for the others, which is no phase of its own. */
function ownPhaseOf(name: string, outer: { phase: Phase | null } | null): Phase | null {
  if (name === 'ExecuteLinker') return 'link';
  return name === 'LTO' ? null : (outer?.phase ?? null);
}

export const LLD_DIALECT: Dialect = {
  phaseOf: (name, outer) => llvmPhaseOf(name, outer) ?? ownPhaseOf(name, outer),
  categoryOf: (name, phase) => categoryOf(name, phase === 'link' ? null : phase),
  mayRename: true,
};

const WAITS_FOR_THREADS: Note = {
  topic: 'timers',
  isUsual: true,
  text: "A link's timers are added over its threads, so they can exceed its wall time. The main thread's wait for the others, LTO, counts only on that thread.",
};

const readTimers: Reader = (compile, rows) => {
  const trace = readChromeTrace(readFleetingChunks(compile.output + TRACE), rows.strings);
  if (compile.granularityUs === 0) markProfilerStalls(trace);
  const timeline = buildTimeline(trace, compile, LLD_DIALECT);
  storeTimeline(rows, timeline, compile);
  return timeline.threadNames.length > 0 ? [WAITS_FOR_THREADS] : [];
};

/** A link through the compiler's driver. Its options hold its inputs. lld has timers, and so has gcc's LTO. */
export const linkingWith = (driver: Toolchain): Toolchain => ({
  ...driver,
  replayedFiles: 0,
  can: {},
  bitcodeFlags: undefined,
  commandLine: (program, flags, _source, output) => [program, ...flags, '-o', output],
  placeSideFiles: undefined,
  timesApart: (compiler) => driver.ownLto?.whyUntimed(compiler) === null,
  timerFlags: (compiler, granularityUs, again) =>
    driver.ownLto?.whyUntimed(compiler) === null && again && !again.flags.includes('-fuse-ld=lld')
      ? driver.ownLto.timerFlags(compiler, again.cores)
      : [['-Wl', ...traceFlags(granularityUs)].join()],
  // The linker itself is wrapped, so these flags are not for the driver.
  wrapTimers({ flags, granularityUs }) {
    if (flags.some((flag) => /^--time-trace(=|-file|$)/.test(flag)))
      return "The build has lld write a trace of its own. Remove --time-trace for Passlight's.";
    return { flags: traceFlags(granularityUs), tracePattern: `*${TRACE}` };
  },
  dependencyFlags: () => [],
  counterCompiles: ltoCompiles,
  readTimers: (compile, rows) =>
    driver.ownLto && compile.headline && !existsSync(compile.output + TRACE)
      ? [...driver.ownLto.readTimers(compile, rows), WAITS_FOR_THREADS]
      : readTimers(compile, rows),
  readCounters: readLtoCounters,
});
