export interface IterationMetricFacts {
  label: string;
  family: 'gcc' | 'llvm';
  description: string;
}

const gcc = (label: string, description: string): IterationMetricFacts => ({
  label,
  family: 'gcc',
  description,
});

/** The keys are the values of `iterations.metric`, which users' scripts rely on. */
export const ITERATION_METRICS = {
  NumGVNMaxIterations: {
    label: 'NewGVN sweeps',
    family: 'llvm',
    description:
      "The sweeps that NewGVN needed to reach a fixed point. In a recording it stands in for GVN, which counts none, and the time is GVN's, in your compile.",
  },
  'inliner pipeline runs': {
    label: 'Inliner runs',
    family: 'llvm',
    description:
      'Runs in a row of the inliner and the passes after it, which repeat while calls become direct. 1 is no repeat.',
  },
  'RPO block visited times': gcc(
    'Value numbering',
    'The most visits that value numbering paid to any one block of the function.',
  ),
  'RPO iterations': gcc(
    'Mean VN visits',
    "Value numbering's mean visits to a block. gcc prints it in tenths, so its 28 is 2.8 here.",
  ),
  'compute_antic iterations': gcc(
    'PRE anticipation',
    "Sweeps of PRE's backward dataflow, with the last, which changes nothing. 2 is the least.",
  ),
  'insert iterations': gcc('PRE insertion', "Rounds of PRE's insertion loop."),
  'dataflow visits per block': gcc(
    'RTL dataflow',
    'Mean visits to a block in the slowest dataflow problem that the register allocator solved, to two digits.',
  ),
  'LRA rounds': gcc('LRA rounds', "Rounds of LRA's constraint pass. 2 is usual."),
} satisfies Record<string, IterationMetricFacts>;

export type IterationMetric = keyof typeof ITERATION_METRICS;

export const describeMetric = (metric: string): IterationMetricFacts =>
  Object.hasOwn(ITERATION_METRICS, metric)
    ? ITERATION_METRICS[metric as IterationMetric]
    : { label: metric, family: 'llvm', description: '' };
