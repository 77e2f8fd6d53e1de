import type { RustcPassLine } from '../../formats/rustc-time-passes';
import type { Label } from '../../session/timeline';
import { overlappingTimer, type Timer, timerOver, totalOf } from '../../session/timer-totals';

const oneOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`);

const COLLECTING = 'monomorphization_collector\\w* partition_and_assert_distinct_symbols';

/** From 2020 on the lines give no depth. These are the passes that run others, as rustc's source nests them. */
const INNER_PASSES = new Map(
  Object.entries({
    expand_crate: 'pre_AST_expansion_lint_checks',
    macro_expand_crate: 'expand_crate check_unused_macros',
    resolve_crate: `finalize_imports finalize_macro_resolutions compute_effective_visibilities lint_reexports
      late_resolve_crate resolve_(?:access_levels|main|check_unused|report_errors|postprocess)`,
    configure_and_expand: `crate_injection pre_AST_expansion_lint_checks macro_expand_crate maybe_\\w+ AST_validation
      resolve_crate early_lint_checks complete_gated_feature_checking`,
    misc_checking_1: 'looking_for_\\w+ check_externally_implementable_items unused_lib_feature_checking',
    coherence_checking: 'unsafety_checking orphan_checking',
    type_check_crate: `type_collecting impl_wf_inference coherence_checking wf_checking item_(?:types|bodies)_checking
      emit_ast_lowering_delayed_lints`,
    misc_checking_2: 'match_checking liveness_\\w+',
    lint_checking: 'crate_lints module_lints',
    misc_checking_3: `lint_checking privacy_\\w+ check_lint_expectations death_checking unused_lib_feature_checking`,
    monomorphization_collector: 'monomorphization_collector_\\w+',
    generate_crate_metadata: COLLECTING,
    codegen_crate: `${COLLECTING} write_allocator_module write_compressed_metadata find_cgu_reuse codegen_to_LLVM_IR`,
    finish_ongoing_codegen: 'join_worker_thread llvm_dump_timing_file',
    link_binary: 'link_binary_\\w+ link_rlib run_linker',
    link_crate: 'link_binary',
    link: 'link_crate finish_ongoing_codegen serialize_work_products',
  }).map(([name, inner]) => [name, oneOf(inner)]),
);

/** These run no other timed pass. */
const OTHER_PASSES =
  oneOf(`parse_crate attributes_injection recursion_limit plugin_loading plugin_registration
  prepare_outputs write_dep_info hir_lowering drop_ast setup_global_ctxt MIR_borrow_checking MIR_effect_checking
  MIR_coroutine_by_move_body layout_testing abi_testing serialize_dep_graph free_global_ctxt`);

const isKnown = (name: string): boolean =>
  INNER_PASSES.has(name) ||
  OTHER_PASSES.test(name) ||
  [...INNER_PASSES.values()].some((inner) => inner.test(name));

/** The text rounds each time to a millisecond. */
const fits = (children: readonly Timer[], us: number): boolean =>
  totalOf(children) <= us + 500 * (children.length + 1);

export interface Nested {
  roots: Timer[];
  /** Passes on other threads, and those whose place is not known. */
  overlapping: Timer[];
}

type Labeller = (name: string) => Label;

/** A pass that is not known might hold others, so it stays out of every sum. Null if the result does not add up. */
export function nestByName(passes: readonly RustcPassLine[], labelOf: Labeller): Nested | null {
  let roots: Timer[] = [];
  const overlapping: Timer[] = [];
  for (const { name, durUs } of passes) {
    if (name === 'total') {
      if (!fits(roots, durUs)) return null;
      roots = [timerOver(labelOf(name), durUs, roots)];
    } else if (!isKnown(name)) overlapping.push(overlappingTimer(labelOf(name), durUs));
    else {
      const inner = INNER_PASSES.get(name);
      const children: Timer[] = [];
      for (let last, roomUs = durUs + 500; (last = roots.at(-1)) && inner?.test(last.name);) {
        if ((roomUs -= last.totalUs! - 500) < 0) break;
        children.push(roots.pop()!);
      }
      roots.push(timerOver(labelOf(name), durUs, children.reverse()));
    }
  }
  return { roots, overlapping };
}

/** For the oldest layout. Null if the indentation is lost. */
export function nestByIndent(passes: readonly RustcPassLine[], labelOf: Labeller): Nested | null {
  if (passes.every(({ indent }) => indent === passes[0]!.indent)) return null;
  const waiting: { indent: number; timer: Timer }[] = [];
  const overlapping: Timer[] = [];
  for (const { name, durUs, indent } of passes) {
    const first = waiting.findLastIndex((earlier) => earlier.indent <= indent) + 1;
    const children = waiting.splice(first).map(({ timer }) => timer);
    // Passes that ran side by side on LLVM's threads take longer than the one that waited for them.
    const areInside = fits(children, durUs);
    if (!areInside)
      for (const child of children) overlapping.push(overlappingTimer(labelOf(child.name), child.totalUs!));
    waiting.push({ indent, timer: timerOver(labelOf(name), durUs, areInside ? children : []) });
  }
  return { roots: waiting.map(({ timer }) => timer), overlapping };
}
