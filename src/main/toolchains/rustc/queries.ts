import type { SelfProfile } from '../../formats/self-profile';
import { EventList, type Events, NO_DETAIL, type Trace } from '../../formats/trace';
import { NO_FUNCTION, type Timeline } from '../../session/timeline';

/** These work on the body of one item, which their key names. All that they run is that item's time. */
const ON_ITEM =
  /^(typeck(_root)?|thir_body|check_(well_formed|match|unsafety|liveness)|mir_(built|borrowck|promoted|for_ctfe|drops_elaborated_and_const_checked)|optimized_mir|eval_static_initializer)$/;
const EVALUATES_CONSTANT = 'eval_to_allocation_raw';
/** These go through all implementations of a trait. */
const ON_TRAIT = ['coherent_trait', 'specialization_graph_of', 'trait_impls_of'];
const EXPANDS_MACRO = /^expand_(derive_)?proc_macro$/;

/**
 * With fat LTO these run on rustc's own thread, each around one run of LLVM's passes. The two clocks differ by more than
 * the room between them, so they would not nest.
 */
const AROUND_PASSES = /^LLVM_(lto_optimize|module_)/;

/** rustc does not wait for a thread that has sent its result to hand in its events. */
export const THREADS_LOST = 'rustc left some of its threads out of its trace, as it can on a busy machine.';

/** The item of this crate that a constant's key names, spelled as the keys of other queries are. */
function itemOfConstant(key: string): string | null {
  const [, crate, path] = /\bdef: Item\(DefId\(0:\d+ ~ (\w+)\[\w+\]([^)]*)\)/.exec(key) ?? [];
  const spell = (_: string, kind: string, number: string): string =>
    `{{${kind}}}${number === '0' ? '' : `[${number}]`}`;
  return crate && path ? crate + path.replace(/\{(\w+)#(\d+)\}/g, spell) : null;
}

/** Shorter events are not kept as spans, so their keys are not worth decoding. */
const SHOWN_US = 50;

/**
 * The profile's events by thread, for a trace whose zero is `zeroUs` after the profile's, the time of each procedural macro,
 * and the queries that work on many items at once. Where the trace has LLVM's passes, `onlyQueryThreads` leaves the threads
 * that ran those to it, and throws if it lacks one.
 */
export function queryEvents(
  trace: Trace,
  profile: SelfProfile,
  zeroUs: number,
  onlyQueryThreads: boolean,
): { threads: Events[]; macros: Map<string, number>; shared: Set<string> } {
  const { strings } = trace;
  const byThread = new Map<number, { events: EventList; runsQueries: boolean }>();
  const [macros, checked] = [new Map<string, number>(), new Set<string | null>()];
  const shared = new Set(ON_TRAIT);
  let objects = 0;
  for (const { label, thread, startUs, endUs, argument } of profile.events) {
    if (label === 'LLVM_module_codegen_emit_obj') objects++;
    if (onlyQueryThreads && AROUND_PASSES.test(label)) continue;
    const own =
      byThread.get(thread) ??
      byThread.set(thread, { events: new EventList(), runsQueries: false }).get(thread)!;
    const [durUs, isOnItem, expands] = [endUs - startUs, ON_ITEM.test(label), EXPANDS_MACRO.test(label)];
    let key = isOnItem || expands || durUs >= SHOWN_US ? argument() : null;
    // Another crate's MIR is only read from its metadata, and its items are none of this one's.
    if (label.startsWith('typeck')) checked.add(key);
    else if (/^(optimized_mir|mir_for_ctfe|eval_static_initializer)$/.test(label) && !checked.has(key))
      key = null;
    else if (label === EVALUATES_CONSTANT) key &&= itemOfConstant(key);
    if (key === '()') shared.add(label);
    if (expands && key) macros.set(key, (macros.get(key) ?? 0) + durUs);
    own.runsQueries ||= isOnItem || label === 'parse_crate';
    const detail = key && key !== '()' ? strings.encode(key) : NO_DETAIL;
    own.events.add({
      name: strings.idOf(label),
      detail,
      threadId: -10 - thread,
      startUs: startUs - zeroUs,
      durUs,
      bytes: null,
    });
  }

  const onModule = strings.idOf('OptModule');
  if (onlyQueryThreads && trace.name.filter((name) => name === onModule).length < objects)
    throw new Error(THREADS_LOST);

  const threads: Events[] = [];
  const ordered = [...byThread].sort(
    ([a, one], [b, other]) => Number(other.runsQueries) - Number(one.runsQueries) || a - b,
  );
  for (const [thread, { events, runsQueries }] of ordered) {
    if (onlyQueryThreads && !runsQueries) continue;
    const isMain = thread === ordered[0]![0];
    const id =
      (isMain ? [...trace.threadNames].find(([, name]) => name === 'rustc')?.[0] : undefined) ?? -10 - thread;
    trace.threadNames.set(id, isMain ? 'rustc' : `${runsQueries ? 'rustc' : 'codegen'} ${thread}`);
    const run = events.events();
    run.threadId.fill(id);
    threads.push(run);
  }
  return { threads, macros, shared };
}

/**
 * Makes each item a function of the timeline, which holds the queries on it and all inside them. A `shared` query runs
 * for the first item that asks, and is not its doing.
 */
export function withItems(timeline: Timeline, shared: ReadonlySet<string>): Timeline {
  const { labels, label, parent, event, detail, functionId } = timeline;
  const isOnItem = labels.map(({ name }) => ON_ITEM.test(name) || name === EVALUATES_CONSTANT);
  const isShared = labels.map(({ name }) => shared.has(name));
  const symbols = [...timeline.symbols];
  const [first, ids] = [symbols.length, new Map<number, number>()];
  // A node comes after its parent.
  label.forEach((own, node) => {
    const item = isOnItem[own] ? detail[event[node]!]! : NO_DETAIL;
    const outer = functionId[parent[node]!] ?? NO_FUNCTION;
    if (item !== NO_DETAIL)
      functionId[node] = ids.get(item) ?? ids.set(item, symbols.push(item) - 1).get(item)!;
    else if (outer >= first && !isShared[own]) functionId[node] = outer;
  });
  return { ...timeline, symbols: Int32Array.from(symbols) };
}
