import {
  CATALOGUE,
  type CommonCounter,
  type Counter,
  LLVM_PREFIX,
  type MergeRule,
  OPEN_SETS,
  POINTER_KIND_PREFIX,
} from './counter-catalogue';
import { importedCounterFacts } from './imported-counters';

/** The user's rules, by counter name, which replace the catalogue's. */
export type MergeRules = Record<string, MergeRule>;

/** A null rule goes back to the counter's own. */
export type RuleChanges = Record<string, MergeRule | null>;

export function changeRules(rules: MergeRules, changes: RuleChanges): MergeRules {
  const entries = Object.entries({ ...rules, ...changes });
  return Object.fromEntries(entries.filter((entry): entry is [string, MergeRule] => entry[1] !== null));
}

export const SPILL_COUNTERS: CommonCounter[] = ['code.spills', 'code.fills'];

/** Not stored: tables add it up from those two. */
export const SPILLS_AND_FILLS = 'code.spills+fills';

/** The statistics that LLVM's source updates as a running maximum. `Max` in a name is no guide. */
const LLVM_MAXIMA = new Set([
  'AnalysisConsumer.MaxCFGSize',
  'BugReporter.MaxBugClassSize',
  'BugReporter.MaxValidBugClassSize',
  'WorkList.MaxQueueSize',
  'WorkList.MaxReachableSize',
  'cgscc.LargestCGSCC',
  'cgscc-passmgr.MaxSCCIterations',
  'count-visits.MaxVisited',
  'gvn.IsValueFullyAvailableInBlockNumSpeculationsMax',
  'instcombine.NegatorMaxDepthVisited',
  'instcombine.NegatorMaxInstructionsCreated',
  'instcombine.NegatorMaxTotalValuesVisited',
  'instcount.LargestFunctionBBCount',
  'instcount.LargestFunctionBBCountPreOptimization',
  'instcount.LargestFunctionSize',
  'instcount.LargestFunctionSizePreOptimization',
  'memprof-context-disambiguation.FoundProfiledCalleeMaxDepth',
  'memprof-context-disambiguation.MaxAllocVersionsThinBackend',
  'missing-frame-inferrer.TailCallMaxTailCallPath',
  'newgvn.NumGVNMaxIterations',
  'polly-detect.MaxNumLoopsInProfScop',
  'polly-detect.MaxNumLoopsInScop',
  'polly-scops.MaxNumLoopsInScop',
  'source-manager.MaxUsedSLocBytes',
  'sroa.MaxPartitionsPerAlloca',
  'sroa.MaxUsesPerAllocaPartition',
  'statepoint-lowering.StatepointMaxSlotsRequired',
]);

const LLVM_PERCENTAGE = 'AnalysisConsumer.PercentReachableBlocks';

export const openSetOf = (name: string): string | undefined =>
  Object.keys(OPEN_SETS).find((prefix) => name.startsWith(prefix));

/** False for the counters that only one compiler has. */
export const isCommonCounter = (name: string): boolean =>
  Object.hasOwn(CATALOGUE, name) || name === SPILLS_AND_FILLS || name.startsWith(POINTER_KIND_PREFIX);

export function describeCounter(name: string): Counter {
  if (Object.hasOwn(CATALOGUE, name)) return CATALOGUE[name as CommonCounter];
  if (name === SPILLS_AND_FILLS)
    return { ...CATALOGUE['code.spills'], label: 'Spills + fills', description: 'Spills plus fills.' };
  const imported = importedCounterFacts(name);
  if (imported) return { ...imported, label: name, methods: {} };
  const prefix = openSetOf(name) ?? '';
  const own = name.slice(prefix.length);
  const llvmRule = LLVM_MAXIMA.has(own) ? 'max' : own === LLVM_PERCENTAGE ? 'none' : 'sum';
  return {
    ...(OPEN_SETS[prefix] ?? { description: '', unit: 'count', methods: {} }),
    label: prefix === POINTER_KIND_PREFIX ? `Policy ${own}` : name,
    merge: prefix === LLVM_PREFIX ? llvmRule : 'sum',
  };
}

export const mergeValues = (rule: MergeRule, a: number, b: number): number =>
  rule === 'sum' ? a + b : Math.max(a, b);
