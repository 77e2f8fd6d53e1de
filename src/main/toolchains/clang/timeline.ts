import { posix } from 'node:path';
import { UNIDENTIFIED_HEADER } from '../../../shared/tables';
import { nest } from '../../formats/nesting';
import { NO_DETAIL, type Trace } from '../../formats/trace';
import { extentOf, replaceIds, shiftTimes, splitThreads } from '../../kernels/event-columns';
import { copyOfArray } from '../../kernels/recycled-arrays';
import { oncePerString } from '../../kernels/string-pool';
import type { Timeline } from '../../session/timeline';
import { headerPath } from '../compiler-files';
import type { FinishedCompile } from '../toolchain';
import { mayCrossIncludes, uncrossIncludes, unidentifyCrossed } from './crossed-includes';
import { CLANG_DIALECT, type Dialect, INCLUDE_EVENT, WHOLE_MODULE } from './event-names';
import { labelTrace } from './labeller';
import { withoutRenames } from './renames';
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
  if (!mayCrossIncludes(trace)) return timelineOf(trace, context, dialect);
  // LLVM's totals are of the events as it wrote them.
  const untraced = context.granularityUs > 0 ? timelineOf(trace, context, dialect).untraced : [];
  const mended = (untraced.length > 0 ? unidentifyCrossed : uncrossIncludes)(trace, context.directory);
  return { ...timelineOf(mended, { ...context, granularityUs: 0 }, dialect), untraced };
}

function timelineOf(trace: Trace, context: Context, dialect: Dialect): Timeline {
  // Includes overlap a thread's other events, so they get a track.
  const threads = splitThreads(trace, trace.strings.idOf(INCLUDE_EVENT));
  const nesting = nest(
    trace,
    threads.flatMap(({ tracks }) => tracks),
  );
  const labelling = labelTrace(trace, nesting, dialect);
  const timeline: Timeline = {
    ...nesting,
    ...labelling,
    strings: trace.strings,
    thread: nesting.trackEnds.map((_, track) => track >> 1),
    threadNames: threads.length > 1 ? threads.map(({ id }) => trace.threadNames.get(id) ?? null) : [],
    startUs: placeOnClock(trace, context),
    durUs: trace.durUs,
    detail: describeDetails(
      trace,
      threads.map(({ tracks }) => tracks[1]),
      context,
    ),
    ownBytes: trace.bytes,
    spanBytes: null,
    untraced: context.granularityUs > 0 ? findUntraced(trace, nesting, labelling.labels) : [],
  };
  return dialect.mayRename ? withoutRenames(timeline) : timeline;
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

/** Each event's detail as the session shows it. */
function describeDetails({ strings, detail }: Trace, includes: Int32Array[], context: Context): Int32Array {
  const { directory, sourceRoot } = context;
  const headerOf = (
    directory === null
      ? plainPathsIn
      : oncePerString((path) => strings.encode(headerPath(context, directory, path)))
  )(strings);
  const changed = new Map([
    [strings.idOf(''), NO_DETAIL],
    [strings.idOf(WHOLE_MODULE), NO_DETAIL],
  ]);
  const root = `${sourceRoot}/`;
  for (const id of directory === null ? [] : strings.idsContaining(root))
    changed.set(id, strings.encode(strings.decode(id).replaceAll(root, '')));
  const described = replaceIds(copyOfArray(detail), changed);
  const unidentified = strings.idOf(UNIDENTIFIED_HEADER);
  for (const track of includes)
    for (const event of track)
      if (described[event] !== NO_DETAIL && detail[event] !== unidentified)
        described[event] = headerOf(detail[event]!);
  return described;
}
