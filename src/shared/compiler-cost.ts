/** Each counts a little differently, so one's figure is never set against another's. */
export const INSTRUCTION_SOURCES = ['hardware', 'cachegrind'] as const;
export type InstructionSource = (typeof INSTRUCTION_SOURCES)[number];

export const INSTRUCTION_SOURCE_LABELS: Record<InstructionSource, string> = {
  hardware: 'hardware counters',
  cachegrind: 'cachegrind',
};

export const PROFILERS = ['perf', 'callgrind'] as const;
export type Profiler = (typeof PROFILERS)[number];

export const COST_UNITS = { perf: 'samples', callgrind: 'instructions' } as const;

/** How the name of code without a symbol begins. Its address or its library follows. */
export const NO_SYMBOL = '[no symbol]';

/** Not a round number, so that it keeps step with no timer. */
export const SAMPLES_PER_SECOND = 999;
