import { UserError } from '../../../shared/errors';
import type { Compiler, Note } from '../../../shared/manifest';
import { readChromeTrace } from '../../formats/chrome-trace';
import { GCC_REPORT_HEADING } from '../../formats/gcc-time-report';
import { resourcePath } from '../../platform/installation';
import { literalPattern } from '../../platform/linux/file-watch';
import { readFleetingChunks } from '../../platform/open-file';
import { C_DRIVER, VERBOSE } from '../c-driver';
import { buildTimeline } from '../clang/timeline';
import { besideOutput } from '../compiler-files';
import { usesGccProfile } from '../flag-effects';
import { probe } from '../probe';
import { storeTimeline } from '../store-timeline';
import type {
  Reader,
  ScratchCompile,
  SideFiles,
  Toolchain,
  WrappedCompile,
  WrappedTimers,
} from '../toolchain';
import { withAssembler } from './assembler';
import { counterCompiles, readCounters } from './counters';
import { gccLto } from './lto-link';
import { moduleFlags } from './modules';
import { buildPlugin, pluginPackage } from './plugin';
import { FAST_CLOCK_ENV, readTimeReport } from './time-report';

const SAMPLED: Note = {
  topic: 'timers',
  isUsual: true,
  text: "g++'s headers and templates are sampled every millisecond, so they have times but no counts. In C, parsing includes preprocessing.",
};

function withoutPlugin(compiler: Compiler, stepUs: number): Note[] {
  const remedy = `Passlight's gcc plugin needs g++ and the plugin headers of ${compiler.label}: on Debian, apt install ${pluginPackage(compiler)}.`;
  return [
    {
      topic: 'timers',
      text: `gcc's pass times are totals for each file, read in steps of ${stepUs / 1000} ms, with no timeline and no times of headers or templates. A short pass may read as 0. ${remedy}`,
    },
    {
      topic: 'functions',
      isUsual: true,
      text: "gcc's time report does not time each function. Passlight's gcc plugin does.",
    },
  ];
}

const readTimers: Reader = (compile, rows) => {
  if (!compile.compiler.timelinePlugin) return withoutPlugin(compile.compiler, readTimeReport(compile, rows));
  const own = readChromeTrace(readFleetingChunks(besideOutput(compile.output, '.json')), rows.strings);
  const trace = withAssembler(own, compile.readsFile);
  // The plugin writes every event, whatever granularity was asked for.
  storeTimeline(
    rows,
    { ...buildTimeline(trace, { ...compile, granularityUs: 0 }), hasSampledFrontEnd: true },
    compile,
  );
  const allocated = trace.bytes?.reduce((sum, bytes) => sum + bytes, 0) ?? 0;
  rows.addCounter('memory.arena_bytes', null, allocated, 'reported');
  return [SAMPLED];
};

function wrapTimers({ compiler, flags, scratchOutput }: WrappedCompile): WrappedTimers | string {
  // gcc would list -ftime-report among its options in debug information and LTO objects.
  if (!compiler.timelinePlugin) return { isUntimed: !flags.includes('-ftime-report') };
  if (flags.includes('-v')) return VERBOSE;
  const trace = besideOutput(scratchOutput, '.json');
  return { flags: [`-fplugin=${compiler.timelinePlugin}`, `-fplugin-arg-passlight-trace=${trace}`] };
}

/** gcc finds a profile by the name that its side files have, and tells static functions in it apart by that too. */
function keepName({ flags, auxiliaryName: name, output }: ScratchCompile): SideFiles {
  if (!usesGccProfile(flags)) return {};
  if (name === undefined)
    throw new UserError(
      "gcc finds its profile by the object's name, which is not known. Record the project again.",
    );
  return {
    flags: ['-dumpdir', '', '-dumpbase', name],
    diversion: { pattern: `${literalPattern(name)}.*`, stem: besideOutput(output, '') },
  };
}

export const gcc: Toolchain = {
  ...C_DRIVER,
  oldestVersion: '11',
  reports: [
    'a timeline of every pass on every function, with its collected-heap memory, and times of headers and templates, if its plugin headers are installed',
    'otherwise, the same as totals for each file',
    "code, frame and optimisation counters, gcc's own statistics and iteration counts, for each function",
  ],
  lacks: ['counts of instantiations, and removed checks: use clang'],
  caveats: [],
  replayedFiles: 0,
  can: { runAsProcess: true, buildHelpers: true, preprocess: true, traceEveryEvent: true },
  debianPackage: 'g++',
  timelineNeeds: (compiler) =>
    compiler.timelinePlugin ? null : `apt install g++ ${pluginPackage(compiler)}`,
  ownLto: gccLto,
  adapt: (options) => options.flat(),
  async prepare(compiler, hostCompilers) {
    const timelinePlugin = await buildPlugin(compiler, [compiler.path, ...hostCompilers]);
    const dump = ['-S', '-o', '-', '-fdump-rtl-pro_and_epilogue=stdout', resourcePath('probe.c')];
    const probesByDefault = (await probe(compiler.path, dump))?.stdout.includes('Stack clash') ?? true;
    return {
      ...compiler,
      ...(timelinePlugin && { timelinePlugin }),
      ...(probesByDefault && { probesByDefault }),
    };
  },
  timesApart: ({ timelinePlugin }) => !timelinePlugin,
  timerFlags: ({ timelinePlugin }) => [timelinePlugin ? `-fplugin=${timelinePlugin}` : '-ftime-report'],
  traceEnv: FAST_CLOCK_ENV,
  placeSideFiles(compile) {
    const { flags = [], diversion } = keepName(compile);
    return { flags: [...flags, ...moduleFlags(compile)], diversion };
  },
  wrapTimers,
  counterCompiles,
  readTimers,
  readCounters,
  *messagesIn(log) {
    for (const line of log) {
      if (GCC_REPORT_HEADING.test(line)) return;
      yield line;
    }
  },
};
