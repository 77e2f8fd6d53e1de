import type { Phase, UnitKind } from '../../../shared/vocabulary';
import type { Trace, TracedProcess } from '../../formats/trace';
import { extentOf, shiftTimes } from '../../kernels/event-columns';
import { addTimeline } from '../../session/timeline-rows';
import { includeNotes } from '../../toolchains/clang/crossed-includes';
import { categoryOf, CLANG_DIALECT, type Dialect, llvmPhaseOf } from '../../toolchains/clang/event-names';
import { markProfilerStalls } from '../../toolchains/clang/profiler-stalls';
import { buildTimeline } from '../../toolchains/clang/timeline';
import { LLD_DIALECT } from '../../toolchains/linker/linker';
import { RUSTC_DIALECT } from '../../toolchains/rustc/phases';
import { LLVM } from './llvm-reports';
import { RUSTC } from './rustc';
import { UnitDraft, type UnitFacts } from './unit-draft';

export interface Tracer {
  compiler: UnitFacts['compiler'];
  kind: UnitKind;
  dialect: Dialect;
}

/** An old clang has no event around its optimiser, and clang 9 none around its back end either. */
const OLD_CLANG_DIALECT: Dialect = {
  phaseOf: (name, outer): Phase | null =>
    name === 'Backend' ? 'optimizer_and_backend' : CLANG_DIALECT.phaseOf(name, outer),
  categoryOf,
};

/** An imported trace has no known folder, and its clock starts at its first event. */
export const PLACELESS = {
  directory: null,
  sourceRoot: '',
  buildRoot: null,
  recordingEpochUs: 0,
  startUs: 0,
};

const TOOL_DIALECT: Dialect = { phaseOf: llvmPhaseOf, categoryOf };

/** Which of LLVM's programs wrote these events. A pid or a process name says little, so their own names tell. */
export function tracerOf(trace: TracedProcess): Tracer | null {
  const has = (name: string): boolean =>
    trace.totals.has(trace.strings.idOf(name)) || trace.name.includes(trace.strings.idOf(name));
  if (has('ExecuteCompiler')) {
    const isOld = !has('Optimizer');
    const compiler = { family: 'clang', label: 'clang' } as const;
    return { compiler, kind: 'compile', dialect: isOld ? OLD_CLANG_DIALECT : CLANG_DIALECT };
  }
  if (has('ExecuteLinker'))
    return { compiler: { family: 'clang', label: 'lld' }, kind: 'link', dialect: LLD_DIALECT };
  if (trace.processName?.startsWith('rustc') || has('codegen_crate'))
    return { compiler: RUSTC, kind: 'compile', dialect: RUSTC_DIALECT };
  return trace.totals.size > 0 ? { compiler: LLVM, kind: 'compile', dialect: TOOL_DIALECT } : null;
}

/** Counts the trace's times from its first event, and gives where that was and how long all of them take. */
export function startAtZero(
  trace: Trace,
  firstUs = Infinity,
  lastUs = -Infinity,
): { startUs: number; wallUs: number; shortestUs: number } {
  const extent = extentOf(trace);
  const startUs = Math.min(firstUs, extent.startUs);
  const endUs = Math.max(lastUs, extent.endUs);
  shiftTimes(trace.startUs, -startUs);
  return { startUs, wallUs: endUs - startUs, shortestUs: extent.shortestUs };
}

/** A trace that was written without Passlight, so with a granularity and a folder that are not known. */
export function llvmTraceUnit(trace: TracedProcess, { compiler, kind, dialect }: Tracer): UnitDraft {
  const unit = new UnitDraft('llvm-trace', compiler);
  const { startUs, wallUs, shortestUs } = startAtZero(trace);
  const context = { ...PLACELESS, wallUs };
  let timeline = buildTimeline(trace, { ...context, granularityUs: 1 }, dialect);
  const untracedUs = timeline.untraced.reduce((sum, { totalUs }) => sum + totalUs, 0);
  // Events of no length can nest in several ways, so a few of them may seem to be missing.
  const isCoarse = untracedUs > (shortestUs === 0 ? wallUs / 1000 : 0);
  // At a coarser granularity the silence after an event is mostly work that was not traced.
  if (!isCoarse) {
    const events = trace.name.length;
    markProfilerStalls(trace, { hasAftermath: compiler !== RUSTC });
    if (trace.name.length > events || untracedUs > 0)
      timeline = buildTimeline(trace, { ...context, granularityUs: 0 }, dialect);
  }
  unit.timers = (rows) => addTimeline(rows, timeline, { shortestSpanUs: 0 });
  const granularityUs = isCoarse ? Math.max(1, Math.floor(Math.min(shortestUs, 2 ** 31))) : 0;
  Object.assign(unit.facts, {
    kind,
    wallUs,
    timeline: { startUs, epochUs: trace.beginningOfTimeUs, granularityUs },
  });

  if (isCoarse)
    unit.note(
      'timers',
      "Short events were not traced. They count in each pass's total time, but their self time stays with whatever ran them. Pass -ftime-trace-granularity=0 for all.",
    );
  for (const { topic, text } of includeNotes(timeline)) unit.note(topic, text);
  if (compiler === RUSTC)
    unit.note(
      'timers',
      "rustc's trace holds LLVM's passes alone, so it leaves out the front end and the link.",
    );
  if (timeline.threadNames.length > 0)
    unit.note('timers', "A trace's timers are added over its threads, so they can exceed its wall time.");
  return unit;
}
