import type { Note } from '../../../shared/manifest';
import { formatDuration } from '../../../shared/quantities';
import { resourcePath } from '../../platform/installation';
import { C_DRIVER, clangBitcodeFlags, inGccMode } from '../c-driver';
import { isSwitchedOn } from '../flag-effects';
import { probe } from '../probe';
import { storeTimeline } from '../store-timeline';
import type { Reader, Toolchain } from '../toolchain';
import { counterCompiles, readCounters } from './counters';
import { crossesIncludes, includeNotes } from './crossed-includes';
import { countInlinerRuns } from './inliner-runs';
import { divertTraces, readWholeTrace } from './process-traces';
import { loweringFlags, lowerIr } from './replayable-ir';
import { buildTimeline } from './timeline';
import { wrapTimers } from './wrapped-timers';

const REPLAYED_FILES = 5;

const TRACING_COST: Note = {
  topic: 'memory',
  text:
    'Times and memory include the cost of tracing every event, which can add more than half to the peak memory ' +
    'of a large C++ file. Record without --granularity for the figures of a plain build.',
};

const NO_INLINER_RUNS: Note = {
  topic: 'iterations',
  text: 'Runs of the inliner are counted in the trace, so they need every event. Record at granularity 0 for them.',
};

const SHARES_MODULES: Note = {
  topic: 'timers',
  text:
    'With -fmodules the first compile to need a module builds it, so a second one would do other work. These files have only events ' +
    'of 500 µs or more. Record at granularity 0 for all of them.',
};

const buildsModules = (flags: readonly string[]): boolean => isSwitchedOn(flags, '-f', 'modules') ?? false;

const readTimers: Reader = (compile, rows) => {
  const timeline = buildTimeline(readWholeTrace(compile, rows.strings), compile);
  storeTimeline(rows, timeline, compile);
  // Its second trace will say what then still holds.
  if (compile.tracesAgain) return [];
  const notes = includeNotes(timeline);
  // At any level, since deepening does not make a full trace again.
  if (compile.granularityUs > 0) notes.push(NO_INLINER_RUNS);
  else {
    for (const [symbol, count] of countInlinerRuns(timeline))
      rows.addIterations(symbol, {
        metric: 'inliner pipeline runs',
        pass: 'Inliner',
        count,
        origin: 'derived',
      });
  }
  if (compile.granularityUs > 0) {
    notes.push({
      topic: 'timers',
      text:
        `Events under ${formatDuration(compile.granularityUs)} were not traced. They count in each pass's total ` +
        'time, but their self time is unattributed and stays with whatever ran them. Record at granularity 0 for all of it.',
    });
  } else if (!compile.headline) notes.push(TRACING_COST);
  if (Number.parseInt(compile.compiler.version) < 16) {
    notes.push({
      topic: 'functions',
      isUsual: true,
      text: "This clang does not say which function its inliner is working on, so functions' times leave it out.",
    });
  }
  return notes;
};

export const clang: Toolchain = {
  ...C_DRIVER,
  oldestVersion: '14',
  reports: [
    'a timeline of every pass on every function',
    'code, frame and optimisation counters, and runs of the inliner, for each function',
    `NewGVN iteration counts for the ${REPLAYED_FILES} files with most optimiser time, by replay`,
    "each pass's net change of memory, at the deep level",
  ],
  lacks: ["LLVM's statistics, unless it was built with them: --collect deep replays every file for those"],
  caveats: [],
  replayedFiles: REPLAYED_FILES,
  can: { runAsProcess: true, buildHelpers: true, preprocess: true, printIr: true, trackPassMemory: true },
  bitcodeFlags: clangBitcodeFlags,
  lowering: { flags: loweringFlags, rewrite: lowerIr },
  tripleFlag: '-print-effective-triple',
  // A command that also linked still has its link flags, which -Werror would turn into errors.
  adapt: (options) => [...options.flat(), '-Qunused-arguments'],
  // No version string says so. A release build counts a few statistics too, but not the instructions that it prints.
  async prepare(compiler) {
    const args = [
      ...inGccMode(compiler.path),
      '-S',
      '-o',
      '-',
      '-x',
      'c',
      resourcePath('probe.c'),
      '-mllvm',
      '-stats',
    ];
    const trial = await probe(compiler.path, args);
    return /^ *\d+ asm-printer +- /m.test(trial?.stderr ?? '')
      ? { ...compiler, countsStatistics: true }
      : compiler;
  },
  // The trace goes beside the object, because clang 14 takes no path for it.
  timerFlags: (_compiler, granularityUs) => ['-ftime-trace', `-ftime-trace-granularity=${granularityUs}`],
  cacheEnv: (flags, folder): Record<string, string> =>
    buildsModules(flags) ? { XDG_CACHE_HOME: folder } : {},
  whyNotTraced: (flags) => buildsModules(flags) && SHARES_MODULES,
  needsEveryEvent: crossesIncludes,
  placeSideFiles: divertTraces,
  wrapTimers,
  counterCompiles,
  readTimers,
  readCounters,
};
