import { RUST_SYMBOL } from '../../../shared/function-names';
import type { Category, Phase } from '../../../shared/vocabulary';
import { memoise } from '../../platform/memoise';

export const INCLUDE_EVENT = 'Source';
export const WHOLE_MODULE = '[module]';

/** The legacy pass manager, which runs the back end, puts the pass in the detail of these. */
export const LEGACY_PASS_EVENTS = ['RunPass', 'RunLoopPass'];

export const PHASE_EVENTS = new Map<string, Phase>([
  ['Frontend', 'frontend'],
  ['Optimizer', 'optimizer'],
  ['PerFunctionPasses', 'optimizer'],
  ['PerModulePasses', 'optimizer'],
  ['CodeGenPasses', 'backend'],
]);

const TEMPLATE = /^(Instantiate|(PerformPendingInstantiations|DeduceTemplateArguments)$)/;

const GROUP =
  /^(Backend|Optimizer|CodeGenPasses|Opt(Module|Function)|Per(Function|Module)Passes|ModuleInlinerWrapperPass|DevirtSCCRepeatedPass|CoroConditionalWrapper|(Require|Invalidate)AnalysisPass<.*)$|^\w*(PassManager|PassAdaptor)(<|$)| Pass Manager$/;

const ANALYSIS =
  /(Analysis|AA|AAManager| Analysis Results|\(stateless AA impl\)| Construction| Information)$|^\w*AnalysisManager\w*Proxy|^(Slot index numbering|Virtual Register Map|Live Register Matrix|Bundle Machine CFG Edges|Induction Variable Users|Machine Trace Metrics|Memory SSA|(Machine )?Optimization Remark Emitter)$/;

const isGroup = memoise((name) => GROUP.test(name));
const isAnalysis = memoise((name) => ANALYSIS.test(name));

export function categoryOf(name: string, phase: Phase | null): Category {
  if (name === INCLUDE_EVENT) return 'include';
  if (TEMPLATE.test(name)) return 'template';
  if (phase === 'frontend') return 'frontend';
  if (isGroup(name)) return 'group';
  if (phase === null) return 'other';
  return isAnalysis(name) ? 'analysis' : 'pass';
}

/** How one program's trace tells its phases. */
export interface Dialect {
  phaseOf(name: string, outer: { phase: Phase | null } | null): Phase | null;
  categoryOf(name: string, phase: Phase | null): Category;
  /** True where ThinLTO may rename Rust's functions. */
  mayRename?: boolean;
}

export const CLANG_DIALECT: Dialect = {
  phaseOf: (name, outer) => PHASE_EVENTS.get(name) ?? outer?.phase ?? null,
  categoryOf,
};

const IR_PASS = /(Pass|Adaptor|Analysis|AA|Proxy|Wrapper)(<|$)|^PassManager</;

/** For a program that runs LLVM with no event around its phases, as lld and rustc do. Null if the event is its own. */
export function llvmPhaseOf(name: string, outer: { phase: Phase | null } | null): Phase | null {
  if (outer?.phase === 'optimizer' || outer?.phase === 'backend') return outer.phase;
  return name === 'OptModule' ? 'backend' : IR_PASS.test(name) ? 'optimizer' : null;
}

/** Said of an event that no pass manager ran. */
export const worksOnModule = (name: string): boolean =>
  !PHASE_EVENTS.has(name) && name !== 'OptFunction' && !isAnalysis(name);

/** The events below this one work on loops, whose names could pass for functions'. */
export const runsLoopPasses = (name: string): boolean => name === 'FunctionToLoopPassAdaptor';

/**
 * LLVM marks a name from an asm label with a leading byte 1, which the object does not have. rustc's ThinLTO renames
 * a function halfway through the crate's compile, which would make two of it.
 */
export function plainSymbol(name: string): string {
  if (name.includes('.llvm.') && RUST_SYMBOL.test(name)) return name.replace(/\.llvm\.\d+$/, '');
  return name.startsWith('\x01') ? name.slice(1) : name;
}
