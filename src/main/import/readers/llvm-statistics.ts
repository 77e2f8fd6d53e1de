import { LLVM_PREFIX } from '../../../shared/counter-catalogue';
import type { Pair } from '../../formats/llvm-stats-json';
import type { DescribedStatistic } from '../../formats/llvm-stats-text';
import { NEWGVN_MAXIMUM } from '../../toolchains/clang/statistics';
import type { UnitDraft } from './unit-draft';

/**
 * The text form has no names. These are the counters whose name matters, because they are no sums or feed a
 * common counter, each with enough of its description to tell it from the others of its group.
 */
const DESCRIPTIONS: [name: string, description: RegExp][] = [
  ['AnalysisConsumer.MaxCFGSize', /maximum number of basic blocks/],
  ['AnalysisConsumer.PercentReachableBlocks', /% of reachable basic blocks/],
  ['BugReporter.MaxValidBugClassSize', /maximum number of bug reports.*valid/],
  ['BugReporter.MaxBugClassSize', /maximum number of bug reports/],
  ['WorkList.MaxQueueSize', /Maximum size of the worklist/],
  ['WorkList.MaxReachableSize', /Maximum size of auxiliary/],
  ['asm-printer.EmittedInsts', /^Number of machine instrs printed/],
  ['cgscc-passmgr.MaxSCCIterations', /Maximum CGSCCPassMgr iterations/],
  ['cgscc.LargestCGSCC', /in the largest SCC/],
  ['count-visits.MaxVisited', /Max number of times/],
  ['frame-info.NumProbedStacksDynamic', /^Number of probed stacks dynamic/],
  ['frame-info.NumProbedStacksFixed', /^Number of probed stacks fixed/],
  ['frame-info.NumRedZoneFunctions', /^Number of functions using red zone/],
  ['gvn.IsValueFullyAvailableInBlockNumSpeculationsMax', /IsValueFullyAvailableInBlock\(\), max/],
  ['inline.NumInlined', /^Number of functions inlined$/],
  ['instcombine.NegatorMaxDepthVisited', /Negator: Maximal traversal depth/],
  ['instcombine.NegatorMaxInstructionsCreated', /Negator: Maximal number of new instructions/],
  ['instcombine.NegatorMaxTotalValuesVisited', /Negator: Maximal number of values/],
  ['instcombine.NumCombined', /^Number of insts combined/],
  ['instcombine.NumConstProp', /^Number of constant folds/],
  ['instcombine.NumDeadInst', /^Number of dead inst eliminated/],
  ['licm.NumHoisted', /^Number of instructions hoisted out of loop/],
  ['licm.NumSunk', /^Number of instructions sunk out of loop/],
  ['loop-idiom.NumMemCpy', /^Number of memcpy's formed/],
  ['loop-idiom.NumMemMove', /^Number of memmove's formed/],
  ['loop-idiom.NumMemSet', /^Number of memset's formed/],
  ['memprof-context-disambiguation.FoundProfiledCalleeMaxDepth', /Maximum depth/],
  ['memprof-context-disambiguation.MaxAllocVersionsThinBackend', /Maximum number of allocation versions/],
  ['missing-frame-inferrer.TailCallMaxTailCallPath', /longest tail call path/],
  ['newgvn.NumGVNMaxIterations', /Maximum Number of iterations/],
  ['prologepilog.NumBytesStackSpace', /^Number of bytes used for stack in all functions/],
  ['prolog-epilog.NumBytesStackSpace', /^Number of bytes used for stack in all functions/],
  ['regalloc.NumLoads', /^Number of loads added/],
  ['regalloc.NumReloads', /^Number of reloads inserted/],
  ['regalloc.NumSpills', /^Number of spills inserted/],
  ['regalloc.NumStores', /^Number of stores added/],
  ['source-manager.MaxUsedSLocBytes', /Maximum number of bytes/],
  ['sroa.MaxPartitionsPerAlloca', /Maximum number of partitions/],
  ['sroa.MaxUsesPerAllocaPartition', /Maximum number of uses/],
  ['statepoint-lowering.StatepointMaxSlotsRequired', /Maximum number of stack slots/],
];

/** Maxima that keep their description for a name, since several of a group begin alike. */
const OTHER_MAXIMA = /^(instcount\.Largest number of|polly-(detect|scops)\.Maximal number of loops)/;

/** A fork may declare the probe counters in another file, and so in another group. LLVM 23 renamed the frames' group. */
const asCatalogued = (name: string): string =>
  name.replace(/^[^.]*(?=\.NumProbedStacks)/, 'frame-info').replace(/^prolog-epilog\./, 'prologepilog.');

function addStatistic(unit: UnitDraft, name: string, value: number): void {
  unit.count(LLVM_PREFIX + name, null, value, OTHER_MAXIMA.test(name) ? 'max' : undefined);
  unit.countAsCommon('llvm-stats', asCatalogued(name), null, value);
  if (LLVM_PREFIX + name !== NEWGVN_MAXIMUM) return;
  const metric = 'NumGVNMaxIterations';
  unit.otherRows.push((rows) =>
    rows.addIterations(null, { metric, pass: 'NewGVN', count: value, origin: 'reported' }),
  );
  unit.note(
    'iterations',
    "LLVM's statistics give each file's largest count of NewGVN sweeps, and do not name the function.",
  );
}

export function addDescribedStatistics(unit: UnitDraft, statistics: readonly DescribedStatistic[]): void {
  for (const { group, description, value } of statistics) {
    const known = DESCRIPTIONS.find(
      ([name, pattern]) => name.startsWith(`${group}.`) && pattern.test(description),
    );
    addStatistic(unit, known?.[0] ?? `${group}.${description}`, value);
  }
  unit.note(
    'counters',
    "The text of -stats has no counter names, so most counters go by their description, and do not line up with a JSON file's. Pass -stats-json for names.",
  );
}

export function addNamedStatistics(unit: UnitDraft, pairs: readonly Pair[]): void {
  for (const [name, value] of pairs) addStatistic(unit, name, value);
}
