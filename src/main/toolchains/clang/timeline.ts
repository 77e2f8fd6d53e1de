import { realpathSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { PAUSE_EVENTS, PHASES, type Phase } from '../../../shared/vocabulary';
import { NO_DETAIL, type Trace } from '../../formats/chrome-trace';
import { nest, NO_PARENT } from '../../formats/nesting';
import { memoise } from '../../platform/memoise';
import { type Label, NO_FUNCTION, type Timeline, type Track } from '../../session/timeline-rows';
import { sessionPath } from '../compiler-files';
import type { FinishedCompile } from '../toolchain';
import {
  categoryOf,
  CLANG_DIALECT,
  type Dialect,
  INCLUDE_EVENT,
  LEGACY_PASS_EVENTS,
  PHASE_EVENTS,
  runsLoopPasses,
  symbolInDetail,
  WHOLE_MODULE,
  worksOnModule,
} from './event-names';

type Context = Pick<
  FinishedCompile,
  'sourceRoot' | 'buildRoot' | 'recordingEpochUs' | 'startUs' | 'wallUs' | 'granularityUs'
> & {
  /** Null where it is not known, and paths stay as the compiler spelled them. */
  directory: string | null;
};

/** Says what each event of an LLVM trace is, or of the gcc plugin's, which uses the same names, and on which function it worked. */
export function buildTimeline(trace: Trace, context: Context, dialect = CLANG_DIALECT): Timeline {
  const labeller = new Labeller(trace, dialect);
  const threads = splitThreads(trace);
  const tracks = threads.flatMap(({ lists }, thread) =>
    lists.map((events) => labeller.label(thread, events)),
  );
  const offsetUs = placeOnClock(trace, context);
  // Spans and the sums of headers and templates each ask for the same text.
  const details = new Array<string | null | undefined>(trace.strings.size);
  return {
    labels: labeller.labels,
    symbols: [...labeller.functionIds.keys()],
    tracks,
    threadNames: threads.length > 1 ? threads.map(({ id }) => trace.threadNames.get(id) ?? null) : [],
    startUs: (event) => offsetUs + trace.startUs[event]!,
    durUs: (event) => trace.durUs[event]!,
    ownBytes: trace.bytes.length > 0 ? (event) => trace.bytes[event] ?? 0 : null,
    detail: (event) =>
      trace.detail[event] === NO_DETAIL
        ? null
        : (details[trace.detail[event]!] ??= describeDetail(trace, event, context)),
    untraced: context.granularityUs > 0 ? findUntraced(trace, tracks, labeller.labels) : [],
  };
}

/** Threads come in the order in which they began. Includes overlap a thread's other events, so they get a list. */
function splitThreads(trace: Trace): { id: number; lists: [events: number[], includes: number[]] }[] {
  const threads = new Map<number, { id: number; firstUs: number; lists: [number[], number[]] }>();
  trace.name.forEach((name, event) => {
    const id = trace.threadId[event]!;
    let thread = threads.get(id);
    if (!thread) threads.set(id, (thread = { id, firstUs: Infinity, lists: [[], []] }));
    thread.firstUs = Math.min(thread.firstUs, trace.startUs[event]!);
    thread.lists[trace.strings.text(name) === INCLUDE_EVENT ? 1 : 0].push(event);
  });
  return [...threads.values()].sort((a, b) => a.firstUs - b.firstUs);
}

class Labeller {
  readonly labels: Label[] = [];
  readonly functionIds = new Map<string, number>();
  private readonly labelIds = new Map<number, number>();
  private readonly functionOfDetail = new Map<number, number>();

  constructor(
    private readonly trace: Trace,
    private readonly dialect: Dialect,
  ) {}

  label(thread: number, events: number[]): Track {
    const { trace, labels } = this;
    const nesting = nest(trace, events);
    const label = new Int32Array(events.length);
    const functionId = new Int32Array(events.length);
    const inLoop = new Uint8Array(events.length);

    for (let node = 0; node < events.length; node++) {
      const event = nesting.event[node]!;
      const parent = nesting.parent[node]!;
      const outer = parent === NO_PARENT ? null : labels[label[parent]!]!;
      const name = trace.strings.text(trace.name[event]!);
      const detail = trace.detail[event]!;
      const phase = PAUSE_EVENTS.includes(name) ? null : this.dialect.phaseOf(name, outer);
      const detailIsPass = detail !== NO_DETAIL && LEGACY_PASS_EVENTS.has(name);
      label[node] = this.labelId(detailIsPass ? detail : trace.name[event]!, phase);

      inLoop[node] = Number(outer !== null && (inLoop[parent] === 1 || runsLoopPasses(outer.name)));
      const onIr = phase === 'optimizer' || phase === 'backend' || phase === 'optimizer_and_backend';
      // The outermost pass works on the module, which has the name of its file or codegen unit.
      const isOutermost =
        onIr && (outer?.phase !== phase || PHASE_EVENTS.has(outer.name) || outer.name === 'Backend');
      if (isOutermost && worksOnModule(name)) this.functionOfDetail.set(detail, NO_FUNCTION);
      const namesOwn = onIr && detail !== NO_DETAIL && !detailIsPass && !inLoop[node];
      const inherited = outer && onIr ? functionId[parent]! : NO_FUNCTION;
      functionId[node] = namesOwn ? this.functionNamedBy(detail, name === 'OptFunction') : inherited;
    }
    // A spread would give every track a shape of its own, and V8 would compile the loops over it anew.
    const { event, parent, depth, coveredUs } = nesting;
    return { event, parent, depth, coveredUs, thread, label, functionId };
  }

  private labelId(nameId: number, phase: Phase | null): number {
    const key = nameId * (PHASES.length + 1) + (phase === null ? 0 : PHASES.indexOf(phase) + 1);
    let id = this.labelIds.get(key);
    if (id === undefined) {
      const name = this.trace.strings.text(nameId);
      this.labelIds.set(
        key,
        (id = this.labels.push({ name, category: this.dialect.categoryOf(name, phase), phase }) - 1),
      );
    }
    return id;
  }

  /** clang 9 names a function as its source does, with commas that would pass for a list of functions. */
  private functionNamedBy(detail: number, isFunction: boolean): number {
    let id = this.functionOfDetail.get(detail);
    if (id === undefined) {
      const text = this.trace.strings.text(detail);
      const symbol = symbolInDetail(text) ?? (isFunction && text.includes(', ') ? text : null);
      if (symbol !== null && !this.functionIds.has(symbol))
        this.functionIds.set(symbol, this.functionIds.size);
      this.functionOfDetail.set(detail, (id = symbol === null ? NO_FUNCTION : this.functionIds.get(symbol)!));
    }
    return id;
  }
}

/** Keeps the trace within its compile, should the system's clock be set while it runs. */
function placeOnClock(trace: Trace, { recordingEpochUs, startUs, wallUs }: Context): number {
  const lengthUs = trace.startUs.reduce((end, start, event) => Math.max(end, start + trace.durUs[event]!), 0);
  const statedUs = trace.beginningOfTimeUs === null ? startUs : trace.beginningOfTimeUs - recordingEpochUs;
  return Math.max(startUs, Math.min(statedUs, startUs + wallUs - lengthUs));
}

const plainPath = memoise((path) => posix.normalize(path.replaceAll('\\', '/')));

function describeDetail(trace: Trace, event: number, context: Context): string | null {
  const { directory, sourceRoot } = context;
  const detail = trace.strings.text(trace.detail[event]!);
  if (detail === WHOLE_MODULE || detail === '') return null;
  const isInclude = trace.strings.text(trace.name[event]!) === INCLUDE_EVENT;
  if (directory === null) return isInclude ? plainPath(detail) : detail;
  if (!isInclude) return detail.replaceAll(`${sourceRoot}/`, '');
  // Every spelling of one header becomes the same path. `..` after a link needs the file system.
  let header: string;
  try {
    header = realpathSync.native(detail.startsWith('/') ? detail : `${directory}/${detail}`);
  } catch {
    header = resolve(directory, detail);
  }
  return sessionPath(context, header);
}

const UNTRACED_BACKEND: Label = {
  name: 'Back-end passes too short to trace',
  category: 'pass',
  phase: 'backend',
};

/** What is in LLVM's totals beyond the events of the trace. Like them, it counts outermost events only. */
function findUntraced(trace: Trace, tracks: Track[], labels: Label[]): Timeline['untraced'] {
  const left = new Map([...trace.totals].map(([name, { count, us }]) => [name, { count, totalUs: us }]));
  for (const { event, depth } of tracks) {
    const openNames: number[] = [];
    event.forEach((index, node) => {
      const name = trace.name[index]!;
      openNames.length = depth[node]!;
      const rest = openNames.includes(name) ? undefined : left.get(trace.strings.text(name));
      openNames.push(name);
      if (!rest) return;
      rest.count--;
      rest.totalUs -= trace.durUs[index]!;
    });
  }

  return [...left].flatMap(([name, rest]) => {
    if (rest.count <= 0 || rest.totalUs <= 0 || name === 'RunLoopPass') return [];
    const known = name === 'RunPass' ? UNTRACED_BACKEND : labels.find((label) => label.name === name);
    return [{ label: known ?? labelByNameAlone(name), count: rest.count, totalUs: rest.totalUs }];
  });
}

/** With no event to show where it ran, a name is placed only if it is plainly an IR pass or analysis. */
const labelByNameAlone = memoise((name): Label => {
  const phase = /Pass$/.test(name) || categoryOf(name, 'optimizer') === 'analysis' ? 'optimizer' : null;
  return { name, category: categoryOf(name, phase), phase };
});
