import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Compiler, Note } from '../../../shared/manifest';
import { readChromeTrace } from '../../formats/chrome-trace';
import { readRustcPasses, RUSTC_PASS_START, type RustcPass } from '../../formats/rustc-time-passes';
import { readSelfProfile } from '../../formats/self-profile';
import { appendEvents, emptyTrace } from '../../formats/trace';
import { resourcePath } from '../../platform/installation';
import { timesFileOf } from '../../platform/linux/process-meter';
import { readFleetingChunks } from '../../platform/open-file';
import type { UnitRows } from '../../session/unit-rows';
import { markProfilerStalls } from '../clang/profiler-stalls';
import { CODE_REMARK_PASSES, storeRemarkCounters } from '../clang/remark-counters';
import { buildTimeline } from '../clang/timeline';
import { linesOf } from '../compiler-files';
import { optimisationFlag } from '../flag-effects';
import { CODE_COUNTERS } from '../machine/assembly-counters';
import { probe } from '../probe';
import { storeTimeline } from '../store-timeline';
import type { Reader, Toolchain } from '../toolchain';
import { genericsFlags, storeGenerics, storeMacroSizes } from './expansions';
import { coordinatorEvents, netBytesOf, RUSTC_DIALECT, splitAtLlvm, SUMMED_PASS } from './phases';
import { queryEvents, withItems } from './queries';

const REPLAYED_CRATES = 5;

/** Stands for the compile's scratch folder, which is known only with its command line. */
const FOLDER = '(scratch)';
const TIMER_FLAGS = [
  ...['-Zllvm-time-trace', '--cap-lints=warn'],
  ...[
    `-Zself-profile=${FOLDER}`,
    '-Zself-profile-events=generic-activity,query-provider,query-keys,function-args',
  ],
  ...genericsFlags(`${FOLDER}/generics`),
];

const isAtLeast = ({ version }: Compiler, least: string): boolean =>
  version.localeCompare(least, 'en', { numeric: true }) >= 0;

/** Before 1.74 this prints a line for each run of each MIR pass, which takes longer than the pass. */
const printPasses = (compiler: Compiler): string[] =>
  isAtLeast(compiler, '1.74') ? ['-Ztime-passes', '-Ztime-passes-format=json'] : [];

/** A stable rustc takes -Z flags only with this. */
export const RUSTC_ENV = { RUSTC_BOOTSTRAP: '1' };

/** The crate as one module, as LLVM's optimiser would be given it. */
const rustcIrFlags = (output: string): string[] => [
  ...[`--emit=llvm-bc=${output}`, '-Cno-prepopulate-passes', '-Cpasses=name-anon-globals'],
  ...['-Ccodegen-units=1', '-Clto=off', '--cap-lints=allow'],
];

function storeNetBytes(passes: readonly RustcPass[], rows: UnitRows): void {
  for (const { name, netBytes: bytes } of passes)
    if (bytes !== null && name !== 'total') rows.add('pass_memory', { name, measure: 'net_resident', bytes });
}

const readTimers: Reader = (compile, rows) => {
  const folder = dirname(compile.output);
  // A crate that is only checked has no trace.
  const traceName = readdirSync(folder).find((name) => name.endsWith('.json'));
  const trace = traceName
    ? readChromeTrace(readFleetingChunks(join(folder, traceName)), rows.strings)
    : emptyTrace(rows.strings);
  markProfilerStalls(trace, { hasAftermath: false });
  const lines = [...linesOf(compile.logFile)];
  const passes = [...readRustcPasses(lines)];
  // rustc says how long a phase took and not when, so the time at which its line came places it.
  const endsUs = [...linesOf(timesFileOf(compile.logFile))].filter((_, at) =>
    lines[at]?.startsWith(RUSTC_PASS_START),
  );
  const stamped = passes.slice(0, endsUs.length).map((pass, at) => ({ ...pass, endUs: Number(endsUs[at]) }));

  const startEpochUs = compile.recordingEpochUs + compile.startUs;
  const zeroEpochUs = trace.beginningOfTimeUs ?? startEpochUs;
  const profileName = readdirSync(folder).find((name) => name.endsWith('.mm_profdata'))!;
  const profile = readSelfProfile(readFileSync(join(folder, profileName)));
  const { threads, macros, shared } = queryEvents(
    trace,
    profile,
    zeroEpochUs - (profile.startEpochUs ?? startEpochUs),
    true,
  );
  appendEvents(trace, [...threads, coordinatorEvents(trace, stamped, zeroEpochUs - startEpochUs, threads)]);
  // rustc traces every event, whatever granularity was asked for.
  const timeline = withItems(buildTimeline(trace, { ...compile, granularityUs: 0 }, RUSTC_DIALECT), shared);
  const { before } = splitAtLlvm(passes);
  timeline.spanBytes = netBytesOf(trace, before);
  storeNetBytes(before, rows);
  for (const [name, total_us] of macros) rows.add('macros', { name, total_us });
  storeGenerics(join(folder, 'generics'), rows);
  for (const { name, durUs } of passes)
    if (name === SUMMED_PASS)
      timeline.untraced.push({
        label: { name, category: 'frontend', phase: 'frontend' },
        count: 1,
        totalUs: durUs,
      });

  storeTimeline(rows, timeline, compile);
  return [];
};

const CODE_IN_LINK: Note = {
  topic: 'counters',
  text: 'With LTO a library crate holds no machine code. Its functions are counted in the crate that links it.',
  counters: CODE_COUNTERS,
};

export const rustc: Toolchain = {
  // From here on, rustc writes its remarks to files.
  oldestVersion: '1.72',
  reports: [
    "for a recorded build: phases with their memory, and a timeline of LLVM's passes on each codegen thread",
    'time in each query, item and procedural macro, and the copies of each generic function',
    'instructions, frame bytes, spills and fills for each function',
    `NewGVN iteration counts for the ${REPLAYED_CRATES} crates with most optimiser time, by replay`,
  ],
  lacks: ["frame and optimisation counters, and memory for LLVM's own passes"],
  caveats: [
    {
      topic: 'timers',
      isUsual: true,
      text: "A crate's timers are added over its threads, so they can exceed its wall time. Waits for LLVM's threads, such as finish_ongoing_codegen, count only on their own thread.",
    },
  ],
  replayedFiles: REPLAYED_CRATES,
  can: { runAsProcess: true, traceEveryEvent: true, useJobserver: true },
  usage: 'passlight record -- cargo build',
  bitcodeFlags: rustcIrFlags,
  leavesNothingToCount: (flags) => flags.includes('--emit=metadata'),
  adapt(options, compiler) {
    const level = isAtLeast(compiler, '1.86') ? 3 : 2;
    return options.flat().map((flag) => (flag === '-O' ? `-Copt-level=${level}` : flag));
  },
  async prepare(compiler) {
    const trial = await probe(compiler.path, ['--crate-type=lib', '--emit=asm=-', resourcePath('probe.rs')]);
    return trial?.stdout.includes('_ZN5probe') ? { ...compiler, manglesLegacy: true } : compiler;
  },
  // With RUSTC_BOOTSTRAP a stable rustc takes the default of a nightly one, which is v0.
  keepSymbols: ({ manglesLegacy }, flags, env) =>
    manglesLegacy &&
    !env.RUSTC_BOOTSTRAP &&
    !flags.some((flag) => /^-[CZ](symbol-mangling-version|instrument-coverage)/.test(flag))
      ? [['-Zunstable-options'], ['-Csymbol-mangling-version=legacy']]
      : [],
  commandLine(program, flags, source, output) {
    const folder = dirname(output);
    // An incremental build is divided into other codegen units, so it stays one, with a cache of its own.
    const inScratch = flags.map((flag) =>
      flag
        .replace(/^-Cincremental=.*/s, `-Cincremental=${FOLDER}/cache`)
        .replace(`=${FOLDER}`, () => `=${folder}`),
    );
    return [program, ...inScratch, source, `--out-dir=${folder}`];
  },
  // RUSTC_BOOTSTRAP, which a stable rustc needs for them, changes its symbols.
  timesApart: () => true,
  timerFlags: (compiler) => [...printPasses(compiler), ...TIMER_FLAGS],
  // On this line Cargo starts the crates that need this one.
  wrapTimers: () => ({ isUntimed: true, awaited: '"emit":"metadata"' }),
  dependencyFlags: (list) => [`--emit=dep-info=${list}`],
  counterCompiles({ compiler }, folder) {
    const output = join(folder, 'unit.o');
    const remarks = CODE_REMARK_PASSES.map((pass) => `-Cremark=${pass}`);
    // Printing every expansion would spoil the timers.
    const macros = isAtLeast(compiler, '1.90') ? ['-Zmacro-stats'] : [];
    return [
      {
        output,
        flags: [
          '--emit=link',
          '--cap-lints=allow',
          ...remarks,
          `-Zremark-dir=${join(folder, 'remarks')}`,
          ...macros,
          ...printPasses(compiler),
        ],
      },
    ];
  },
  readTimers,
  readCounters(compile, rows) {
    const { output, flags } = compile;
    storeMacroSizes(linesOf(compile.logFile), rows);
    storeNetBytes(splitAtLlvm([...readRustcPasses(linesOf(compile.logFile))]).after, rows);
    if (flags.includes('-Clinker-plugin-lto')) return [CODE_IN_LINK];
    return storeRemarkCounters(
      compile,
      rows,
      join(dirname(output), 'remarks'),
      optimisationFlag(flags) !== '-O0',
    );
  },
  *messagesIn(log) {
    for (const line of log) {
      // Cargo has rustc speak in JSON.
      if (line.startsWith('{"'))
        yield* (JSON.parse(line) as { rendered?: string }).rendered?.split('\n') ?? [];
      else if (!line.startsWith(RUSTC_PASS_START) && !line.startsWith('macro-stats')) yield line;
    }
  },
};
