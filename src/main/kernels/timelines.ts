import { type Host, kernels, NONE, tablesFrom, upload, withHost } from './module';
import type { StringPool } from './string-pool';

/** Events as trees, one track after another. A node comes before all that it contains. */
export interface Nesting {
  /** The event at each node. */
  event: Int32Array;
  parent: Int32Array;
  depth: Int32Array;
  /** The event's duration, less any part that a later neighbour overlaps: no time is covered twice. */
  coveredUs: Float64Array;
  /** By track, the node after its last. */
  trackEnds: Int32Array;
}

/** By event. */
export interface EventColumns {
  name: Int32Array;
  detail: Int32Array;
  startUs: Float64Array;
  durUs: Float64Array;
}

/** `event` lists each track's events from the last to end to the first. Null if they nest `mostDepth` deep. */
export function nestEvents(
  { name, startUs, durUs }: Omit<EventColumns, 'detail'>,
  { event, trackEnds }: Pick<Nesting, 'event' | 'trackEnds'>,
  mostDepth: number,
): Nesting | null {
  const { nodes } = tablesFrom(() =>
    kernels.nest(
      upload(name),
      upload(startUs),
      upload(durUs),
      upload(event),
      upload(trackEnds),
      trackEnds.length,
      mostDepth,
    ),
  );
  if (!nodes) return null;
  const { parent, depth, coveredUs } = nodes as Pick<Nesting, 'parent' | 'depth' | 'coveredUs'>;
  return { event, parent, depth, coveredUs, trackEnds };
}

/** What an event's name and the names around it say of its detail. c/labels.c has the same. */
export const ROLE = { onIr: 1, namesFunction: 2, namesModule: 4, mayNameAsSource: 8 } as const;
const ROLE_BITS = 4;

/** Asked once for each distinct case, and the answers are the roles 0, 1, 2 and so on. */
export type RoleOf = (outerRole: number, name: number, pass: number) => { label: number; flags: number };

/** By node, and the symbols by function id. */
export interface Labelling {
  label: Int32Array;
  functionId: Int32Array;
  symbols: Int32Array;
}

/** An event with one of the names in `passEvents` has its pass in its detail. */
export function labelEvents(
  { name, detail, strings }: EventColumns & { strings: StringPool },
  { event, parent }: Nesting,
  passEvents: number[],
  roleOf: RoleOf,
): Labelling {
  const { nodes, symbols } = tablesFrom(
    () =>
      kernels.label(
        strings.address,
        upload(name),
        upload(detail),
        upload(event),
        upload(parent),
        event.length,
        upload(new Int32Array([...passEvents, NONE])),
      ),
    (outerRole, ownName, pass) => {
      const { label, flags } = roleOf(outerRole, ownName, pass);
      return (label << ROLE_BITS) | flags;
    },
  );
  return { label: nodes!.label, functionId: nodes!.functionId, symbols: symbols!.id } as Labelling;
}

type NameSums = { id: Int32Array; count: Float64Array; us: Float64Array };

/** For each name, the events that no other of that name contains. */
export const sumOutermost = ({ name, durUs }: EventColumns, { event, parent }: Nesting): NameSums =>
  tablesFrom(() =>
    kernels.sumByName(upload(name), upload(durUs), upload(event), upload(parent), event.length),
  ).names as NameSums;

/** c/timeline.h has the same. */
export const LABEL = { include: 1, template: 2, analysis: 4, optimizer: 8, backend: 16 } as const;

/** A timeline without its names. */
export interface TimelineColumns extends Omit<EventColumns, 'name'>, Nesting, Labelling {
  /** What each event allocated, less the events inside it. Null if the compiler does not say. */
  ownBytes: Float64Array | null;
  /** An event's own figure for memory, which is no sum of others, or NaN. Only spans keep it. */
  spanBytes: Float64Array | null;
  /** By track. */
  thread: Int32Array;
}

/** By label: the cells that name it, and its `LABEL` flags. */
export type LabelColumns = Record<'name' | 'category' | 'phase', Float64Array> & { flags: Int32Array };

/** Sends the rows of each stored table that a timeline fills, some in several pieces. */
export function sendTimelineRows(
  timeline: TimelineColumns,
  labels: LabelColumns,
  { strings, shortestSpanUs }: { strings: StringPool; shortestSpanUs: number },
  receive: Host['receive'],
): void {
  const { startUs, durUs, detail, ownBytes, spanBytes, event, parent, depth, label, functionId } = timeline;
  const { coveredUs, trackEnds, thread, symbols } = timeline;
  const arrays = [
    ...[startUs, durUs, detail, ownBytes, spanBytes, event, parent, depth, label, functionId, coveredUs],
    ...[trackEnds, thread, labels.name, labels.category, labels.phase, labels.flags],
  ];
  const lengths = [event.length, trackEnds.length, labels.flags.length, symbols.length];
  withHost({ receive }, () =>
    kernels.timelineRows(
      strings.address,
      upload(new Uint32Array([...arrays.map(upload), ...lengths])),
      shortestSpanUs,
    ),
  );
}
