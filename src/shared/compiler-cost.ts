import { formatQuantity, formatShare, plural } from './quantities';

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

export interface CompilerProfile {
  profiler: Profiler;
  cost: number;
  namelessCost: number;
  units: number;
}

export function profileSentence({ profiler, cost, namelessCost, units }: CompilerProfile): string {
  const how =
    profiler === 'callgrind'
      ? 'counted exactly by callgrind'
      : `taken by perf, ${SAMPLES_PER_SECOND} to a second of user time`;
  return (
    `${formatQuantity(cost, 'large')} ${COST_UNITS[profiler]} in ${plural(units, 'compile')}, ${how}. ` +
    `${formatShare(namelessCost / cost)} is in code that has no symbol${namelessCost / cost > 0.1 ? ": install the compiler's debug symbols, or use an unstripped build" : ''}.`
  );
}

export const instructionsDetail = (files: number, source: InstructionSource = 'cachegrind'): string =>
  `in ${plural(files, 'file')}, by ${INSTRUCTION_SOURCE_LABELS[source]}`;
