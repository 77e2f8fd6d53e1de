import { realpathSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { nest } from '../../formats/nesting';
import { extentOf, NO_DETAIL, shiftTimes, type Trace } from '../../formats/trace';
import { copyOfArray, unsetArray } from '../../kernels/recycled-arrays';
import { oncePerString } from '../../kernels/string-pool';
import type { Timeline } from '../../session/timeline';
import { sessionPath } from '../compiler-files';
import type { FinishedCompile } from '../toolchain';
import { CLANG_DIALECT, INCLUDE_EVENT, WHOLE_MODULE } from './event-names';
import { labelTrace } from './labeller';
import { findUntraced } from './untraced';

type Context = Pick<
  FinishedCompile,
  'sourceRoot' | 'buildRoot' | 'recordingEpochUs' | 'startUs' | 'wallUs' | 'granularityUs'
> & {
  /** Null where it is not known, and paths stay as the compiler spelled them. */
  directory: string | null;
};

/** Says what each event of an LLVM trace is, or of the gcc plugin's, which uses the same names, and on which function it worked. */
export function buildTimeline(trace: Trace, context: Context, dialect = CLANG_DIALECT): Timeline {
  const threads = splitThreads(trace);
  const nesting = nest(
    trace,
    threads.flatMap(({ tracks }) => tracks),
  );
  const labelling = labelTrace(trace, nesting, dialect);
  return {
    ...nesting,
    ...labelling,
    strings: trace.strings,
    thread: nesting.trackEnds.map((_, track) => track >> 1),
    threadNames: threads.length > 1 ? threads.map(({ id }) => trace.threadNames.get(id) ?? null) : [],
    startUs: placeOnClock(trace, context),
    durUs: trace.durUs,
    detail: describeDetails(trace, context),
    ownBytes: trace.bytes,
    spanBytes: null,
    untraced: context.granularityUs > 0 ? findUntraced(trace, nesting, labelling.labels) : [],
  };
}

interface Thread {
  id: number;
  firstUs: number;
  /** Includes overlap a thread's other events, so they get a track. */
  tracks: [events: Int32Array, includes: Int32Array];
}

/** Threads come in the order in which they began. */
function splitThreads(trace: Trace): Thread[] {
  const { threadId } = trace;
  const runsById = new Map<number, [from: number, to: number][]>();
  for (let from = 0, to = 0; from < threadId.length; from = to) {
    const id = threadId[from]!;
    while (to < threadId.length && threadId[to] === id) to++;
    const runs = runsById.get(id) ?? [];
    runs.push([from, to]);
    runsById.set(id, runs);
  }
  return [...runsById].map(([id, runs]) => threadOf(trace, id, runs)).sort((a, b) => a.firstUs - b.firstUs);
}

function threadOf({ strings, name, startUs }: Trace, id: number, runs: [from: number, to: number][]): Thread {
  const include = strings.idOf(INCLUDE_EVENT);
  // Events fill it from the front, and includes from the back.
  const both = unsetArray(
    Int32Array,
    runs.reduce((count, [from, to]) => count + to - from, 0),
  );
  let front = 0;
  let back = both.length;
  let firstUs = Infinity;
  for (const [from, to] of runs) {
    for (let event = from; event < to; event++) {
      if (startUs[event]! < firstUs) firstUs = startUs[event]!;
      both[name[event] === include ? --back : front++] = event;
    }
  }
  return { id, firstUs, tracks: [both.subarray(0, front), both.subarray(front).reverse()] };
}

/** Keeps the trace within its compile, should the system's clock be set while it runs. */
function placeOnClock(trace: Trace, { recordingEpochUs, startUs, wallUs }: Context): Float64Array {
  const statedUs = trace.beginningOfTimeUs === null ? startUs : trace.beginningOfTimeUs - recordingEpochUs;
  const offsetUs = Math.max(
    startUs,
    Math.min(statedUs, startUs + wallUs - Math.max(0, extentOf(trace).endUs)),
  );
  return offsetUs === 0 ? trace.startUs : shiftTimes(copyOfArray(trace.startUs), offsetUs);
}

const plainPathsIn = oncePerString((path, strings) =>
  strings.encode(posix.normalize(path.replaceAll('\\', '/'))),
);

/** Every spelling of one header becomes the same path. `..` after a link needs the file system. */
function realPath(path: string, directory: string): string {
  try {
    return realpathSync.native(path.startsWith('/') ? path : `${directory}/${path}`);
  } catch {
    return resolve(directory, path);
  }
}

/** Each event's detail as the session shows it. */
function describeDetails({ strings, name, detail }: Trace, context: Context): Int32Array {
  const { directory, sourceRoot } = context;
  const headerOf = (
    directory === null
      ? plainPathsIn
      : oncePerString((path) => strings.encode(sessionPath(context, realPath(path, directory))))
  )(strings);
  const changed = new Map([
    [strings.idOf(''), NO_DETAIL],
    [strings.idOf(WHOLE_MODULE), NO_DETAIL],
  ]);
  const root = `${sourceRoot}/`;
  for (const id of directory === null ? [] : strings.idsContaining(root))
    changed.set(id, strings.encode(strings.decode(id).replaceAll(root, '')));
  return replaceDetails({ name, detail }, strings.idOf(INCLUDE_EVENT), headerOf, changed);
}

function replaceDetails(
  { name, detail }: Pick<Trace, 'name' | 'detail'>,
  include: number,
  headerOf: (id: number) => number,
  changed: Map<number, number>,
): Int32Array {
  const described = copyOfArray(detail);
  for (let event = 0; event < detail.length; event++) {
    const id = detail[event]!;
    if (id === NO_DETAIL) continue;
    const other = changed.get(id) ?? id;
    described[event] = name[event] === include && other !== NO_DETAIL ? headerOf(id) : other;
  }
  return described;
}
