import type { Phase } from '../../../shared/vocabulary';
import type { RustcPass } from '../../formats/rustc-time-passes';
import { EventList, type Events, NO_DETAIL, type Trace } from '../../formats/trace';
import { categoryOf, type Dialect, llvmPhaseOf } from '../clang/event-names';

/** With the time at which its line came, which is a little after it ended. */
export type StampedPass = RustcPass & { endUs: number };

/** rustc prints this once, as the sum over its codegen units. */
export const SUMMED_PASS = 'codegen_to_LLVM_IR';

/** The thread that hands modules to LLVM's workers prints these. */
const OF_COORDINATOR = /^LLVM_/;

/** These mostly wait for LLVM's threads, whose time would then be counted twice. */
const WAITING =
  /^(total|codegen_crate|finish_ongoing_codegen|join_worker_thread|llvm_dump_timing_file|self_profile_alloc_query_strings|LLVM_.*)$/;
const OWN_PASS = /^[a-z]\w*$|^(AST|MIR|LLVM)_/;

function ownPhaseOf(name: string, outer: { phase: Phase | null } | null): Phase | null {
  if (name.startsWith('LLVM_fat_lto_')) return 'link';
  if (WAITING.test(name)) return null;
  // An older rustc names its MIR passes as their types.
  if (!OWN_PASS.test(name)) return outer?.phase === 'frontend' ? 'frontend' : null;
  return outer?.phase === 'link' || /^(link(_|$)|run_linker$)/.test(name) ? 'link' : 'frontend';
}

export const RUSTC_DIALECT: Dialect = {
  phaseOf: (name, outer) => llvmPhaseOf(name, outer) ?? ownPhaseOf(name, outer),
  categoryOf: (name, phase) => categoryOf(name, phase === 'link' ? null : phase),
  mayRename: true,
};

interface Node {
  pass: StampedPass;
  children: Node[];
}

/**
 * Places one thread's passes, each at its exact length. The lines come with uneven delays, so a pass takes as its
 * children the ones before it that lie mostly inside it and fit, and they are then moved to lie wholly inside.
 */
export function placePasses(passes: readonly StampedPass[]): { pass: StampedPass; startUs: number }[] {
  const roots: Node[] = [];
  for (const pass of passes) {
    const children: Node[] = [];
    let roomUs = pass.durUs;
    for (let last; (last = roots.at(-1)?.pass); roomUs -= last.durUs) {
      const isInside = pass.name === 'total' || last.endUs - last.durUs / 2 > pass.endUs - pass.durUs;
      if (!isInside || last.durUs > roomUs) break;
      children.unshift(roots.pop()!);
    }
    roots.push({ pass, children });
  }

  const placed: { pass: StampedPass; startUs: number }[] = [];
  const place = (nodes: readonly Node[], fromUs: number, toUs: number): void => {
    // A late line must not push those after it, which may have come on time.
    const latestEnds = nodes.map(() => toUs);
    for (let at = nodes.length - 1, limitUs = toUs; at >= 0; at--) {
      latestEnds[at] = Math.min(limitUs, nodes[at]!.pass.endUs);
      limitUs = latestEnds[at]! - nodes[at]!.pass.durUs;
    }
    nodes.forEach(({ pass, children }, at) => {
      const startUs = Math.max(fromUs, latestEnds[at]! - pass.durUs);
      place(children, startUs, startUs + pass.durUs);
      placed.push({ pass, startUs });
      fromUs = startUs + pass.durUs;
    });
  };
  place(roots, 0, Infinity);
  return placed;
}

/** The coordinator's passes, which only rustc's lines tell, for a trace whose zero is `zeroUs` after the compile's start. */
export function coordinatorEvents(
  trace: Trace,
  passes: readonly StampedPass[],
  zeroUs: number,
  known: readonly Events[],
): Events {
  const list = new EventList();
  const threadId = [...trace.threadNames].find(([, name]) => name === 'coordinator')?.[0] ?? -2;
  trace.threadNames.set(threadId, 'coordinator');
  // Newer versions run fat LTO on rustc's own thread, whose events are `known`.
  const isOwn = ({ name }: StampedPass): boolean =>
    OF_COORDINATOR.test(name) && !known.some((events) => events.name.includes(trace.strings.idOf(name)));
  for (const { pass, startUs } of placePasses(passes.filter(isOwn))) {
    const name = trace.strings.idOf(pass.name);
    list.add({
      name,
      detail: NO_DETAIL,
      threadId,
      startUs: startUs - zeroUs,
      durUs: pass.durUs,
      bytes: null,
    });
  }
  return list.events();
}

/** Parts the passes where LLVM starts. From there on, a traced compile's memory is mostly that of the trace. */
export function splitAtLlvm(passes: readonly RustcPass[]): Record<'before' | 'after', RustcPass[]> {
  const first = passes.findIndex(({ name }) => /^(codegen_|LLVM_|total$)/.test(name));
  const at = first < 0 ? passes.length : first;
  return { before: passes.slice(0, at), after: passes.slice(at) };
}

/** Each event's net change of memory. A pass's lines and its events come in the same order. */
export function netBytesOf({ name, strings }: Trace, passes: readonly RustcPass[]): Float64Array {
  const waiting = new Map(
    passes.map((pass) => [strings.idOf(pass.name), passes.filter((one) => one.name === pass.name)]),
  );
  return new Float64Array(name).map((id) => waiting.get(id)?.shift()?.netBytes ?? NaN);
}
